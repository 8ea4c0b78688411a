//! The known-answer tests that a device takes before it is trusted, against burn's own operations on the CPU.

mod case;
mod gradients;
mod kernels;

use burn::tensor::Device;

use crate::Result;

pub(super) async fn of_kernels(device: &Device) -> Result<()> {
    case::check(kernels::cases(device)).await
}

pub(super) async fn of_gradients(device: &Device) -> Result<()> {
    case::check(gradients::cases(device)).await
}
