//! The subject of images: classifiers, the sets that they are tested on, and what perturbations do to them.
//!
//! An [`ImageExperiment`] picks [`Photo`](album::Photo)s from an album, the engine answers each under every condition
//! with a [`PhotoResult`](result::PhotoResult), and an [`ImageRun`] of those gives an [`ImageSummary`].

pub mod album;
pub mod classes;
mod compare;
pub mod corrections;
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

/// The subject of images, which implements the traits of [`brittle_eval`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Images;

/// An experiment on images.
pub type ImageExperiment = brittle_eval::experiment::Experiment<Images>;
/// One model's run on images. [`ImageResults`](run::ImageResults) has its further methods.
pub type ImageRun = brittle_eval::run::Run<Images>;
/// The figures of a run on images.
pub type ImageSummary = brittle_eval::report::SummaryOf<Images>;
