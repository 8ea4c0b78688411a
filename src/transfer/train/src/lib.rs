//! Whether a model that is built in some domains works in another.
//!
//! A sheet and a study make [`Data`]. A [`Case`] fits models to any of its rows, through burn on the CPU, and
//! [`run`] gives a [`TransferFinding`] for each analysis. Errors are sentences for the user.

mod analyses;
mod case;
mod data;
mod encoder;
pub mod frozen;
mod gain;
mod leaks;
mod methods;
mod optimism;
mod report;
mod scores;
mod words;

pub use case::{Case, Recipe};
pub use data::Data;
pub use methods::Fitted;
pub use report::{TransferFinding, TransferReport, run};
pub use scores::Answer;
