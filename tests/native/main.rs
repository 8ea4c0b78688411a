//! The native tests, as one program so that burn is linked once.

mod architectures;
mod batches;
mod builtin_data;
mod classifiers;
mod command_line;
mod downloads;
mod fast;
#[path = "../shared/golden.rs"]
mod golden;
#[path = "../shared/golden_images.rs"]
mod golden_images;
#[path = "../shared/golden_labs.rs"]
mod golden_labs;
mod hub;
#[path = "../shared/hub.rs"]
mod hub_files;
mod images;
mod labs;
mod lessons;
mod links;
mod lost_work;
mod metrics;
mod model_files;
mod passes;
mod precision;
mod probes;
mod released;
mod reports;
mod resuming;
mod scoring;
mod statistics;
mod support;
mod toy_subject;
mod transfer;
mod workers;
