//! Takes the place of `adapter.rs` in a build without the `gpu` feature, where no adapter can be opened.

use burn::tensor::Device;

use crate::{Error, Result};

#[derive(Clone)]
pub(super) enum Adapter {}

impl Adapter {
    pub async fn open(_allow_software: bool) -> Result<(Self, Device, String)> {
        Err(Error::NoGpu("this build of Brittle leaves out the `gpu` feature".into()))
    }

    pub async fn guard<T>(&self, _: impl Future<Output = Result<T>>) -> Result<T> {
        match *self {}
    }
}
