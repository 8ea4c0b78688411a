//! Whether a model that is built in some domains works in another.
//!
//! A sheet and a study make [`Data`]. A [`StudyRun`] fits models to any of its rows, through burn on the CPU,
//! and [`run`] gives a [`TransferFinding`] for each analysis. Errors are sentences for the user.

mod analyses;
mod data;
mod encoder;
mod feature;
mod finding;
pub mod frozen;
mod gain;
mod methods;
mod optimism;
mod recipe;
mod report;
mod scores;
mod study_run;
mod words;

pub use data::Data;
pub use finding::TransferFinding;
pub use methods::Fitted;
pub use recipe::Recipe;
pub use report::{SUBJECT, TransferReport, run};
pub use scores::Answer;
pub use study_run::StudyRun;
