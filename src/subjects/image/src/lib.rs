//! What a run on images is, apart from the model.
//!
//! An [`Experiment`](experiment::Experiment) picks [`Photo`](album::Photo)s from an album, the engine answers
//! each under every condition with a [`PhotoResult`](result::PhotoResult), and a [`Run`](run::Run) of
//! those gives a [`Summary`](report::Summary).

pub mod album;
pub mod classes;
pub mod compare;
mod corrections;
pub mod experiment;
pub mod export;
pub mod guard;
pub mod judge;
pub mod message;
pub mod overlay;
pub mod plan;
pub mod report;
pub mod result;
pub mod run;
mod sets;
pub mod spec;
pub mod split;
mod words;

pub use sets::HUB_SETS;
