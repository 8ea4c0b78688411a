//! The perturbations' tests, as one program that needs no engine.

mod forms;
mod guards;
mod nouns;
mod numbers;
mod perturbations;
mod registry;
mod support;
mod wording;
