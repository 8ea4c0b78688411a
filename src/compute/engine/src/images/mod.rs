//! Image classifiers, and the run loop for images.
//!
//! `classifier.rs` loads a [`Classifier`] and runs its plain passes. The files for gradients, styles, tuning
//! and views each add the methods of one technique to it.

mod classifier;
mod evaluation;
mod gradient;
mod perturbing;
mod photos;
mod preprocessing;
mod repairs;
mod scored;
mod styles;
mod tuning;
mod views;

pub use self::classifier::Classifier;
pub use self::evaluation::ImageEvaluation;
pub use self::photos::PhotoSource;
pub use self::scored::ScoredImage;
pub use self::styles::StyledPicture;
