//! Probes, which explain a drop in accuracy or foretell it, and the findings of test-time repairs.
//!
//! A run's results become a [`ProbedRun`], and [`examine`] gives a [`ProbeFinding`] for each method that its
//! experiment asks for. Nothing here needs the model, so a saved run or a report serves
//! as well as a live one.

mod finding;
pub mod maths;
mod method;
mod probes;
mod repairs;
mod run;
pub mod show;

pub use finding::{ProbeFinding, ProbeFindings, examine, repair_rows, sources};
pub use run::{ProbedCondition, ProbedItem, ProbedRun, ProbedTrial};
