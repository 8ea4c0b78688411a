//! The tests of the perturbations. They are a program of their own, so that they run soon
//! after an edit to one.

mod forms;
mod guards;
mod nouns;
mod numbers;
mod perturbations;
mod registry;
mod samples;
#[path = "../support/mod.rs"]
mod support;
mod wording;
