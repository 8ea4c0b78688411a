//! What a Brittle run is, apart from the model: experiments and their links, items,
//! perturbations, statistics and reports.
//!
//! Data flows one way: an [`Experiment`](experiment::Experiment) picks [`Item`](item::Item)s,
//! a [`Plan`](plan::Plan) turns each into queries, the engine answers them with an
//! [`ItemResult`](result::ItemResult), and a [`Report`](report::Report) folds those.

pub mod clerk;
pub mod compare;
mod corrections;
pub mod data;
pub mod draw;
mod examples;
pub mod experiment;
pub mod export;
pub mod figure;
pub mod format;
pub mod inquiry;
pub mod item;
pub mod link;
pub mod machine;
pub mod message;
pub mod model;
pub mod order;
pub mod perturb;
pub mod plan;
pub mod probe;
pub mod query;
pub mod repair;
pub mod report;
pub mod result;
pub mod shares;
pub mod slices;
pub mod stats;
pub mod step;
pub mod tasks;
pub mod written;
