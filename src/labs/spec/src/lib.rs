//! What a lab is, apart from its training, which is in `brittle-trainer`.
//!
//! A [`Plan`](plan::LabPlan) names a [`Lab`](lab::Lab) and its settings. The trainer answers with a
//! [`Frame`](frame::Frame) every few steps, a [`Record`](record::LabRecord) folds those, and [`figures`] draws it.

pub mod catalog;
pub mod figures;
pub mod frame;
pub mod lab;
pub mod plan;
pub mod record;
pub mod report;
pub mod setting;
pub mod stopping;
pub mod trail;
