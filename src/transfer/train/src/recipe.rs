//! The choices that go into one model.

use crate::feature::Feature;

/// How a model is made of some rows.
#[derive(Clone)]
pub struct Recipe<'a> {
    pub(crate) features: Vec<&'a Feature>,
    /// The id of a method in the catalogue.
    pub(crate) method: &'a str,
    pub(crate) seed: u32,
}
