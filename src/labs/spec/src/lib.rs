//! What a lab is, apart from its training, which is in `brittle-labs-train`.
//!
//! A [`LabPlan`](plan::LabPlan) names a [`Lab`](lab::Lab) and its settings. A plan has one or two *runs*,
//! each run is repeated for several *seeds*, and each seed trains every *arm* of the lab:
//! the models that it compares.
//!
//! The trainer answers with a [`Frame`](frame::Frame) every few steps, and a [`LabRecord`](record::LabRecord)
//! collects those. [`figures`] draws a record, and [`report`] and [`export`] write it to files.

pub mod catalog;
pub mod export;
pub mod figures;
pub mod frame;
pub mod history;
pub mod lab;
pub mod plan;
pub mod reading;
pub mod record;
pub mod report;
pub mod setting;
pub mod stopping;
