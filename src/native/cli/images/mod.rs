//! The commands on images, and how they are told from those on text.

mod advice;
mod data;
mod list;
mod output;
mod resolve;
mod run;

use std::path::Path;

use brittle_core::model::{Architecture, CONFIG, image_catalog};
use brittle_image::experiment::Experiment;
use brittle_image::export::is_of_images;
use brittle_image::plan::SMALL_CNN;
use brittle_image::spec::{Spec, SpecError};

pub use self::data::{is_data, show};
pub use self::list::{catalogue, changes, offers};
pub use self::output::report;
pub use self::run::run;
use crate::resolve::Setup;
use crate::saved::read;

/// Whether a file is a report or an experiment on images.
pub fn is_file(path: &Path) -> bool {
    read(path).is_ok_and(|bytes| is_of_images(&bytes))
}

/// The link or the file decides, or else the data, or else the perturbations.
pub fn is_asked_for(setup: &Setup) -> bool {
    match (&setup.experiment, &setup.data) {
        (Some(source), _) => Experiment::is_link(source) || is_file(Path::new(source)),
        (None, Some(name)) => is_data(name),
        (None, None) => {
            setup.perturb.iter().any(|text| !matches!(Spec::parse(text), Err(SpecError::Unknown(_))))
        }
    }
}

/// Where nothing else says, the model does.
pub fn is_wanted(args: &crate::run::Args) -> bool {
    let is_open = args.setup.experiment.is_none() && args.setup.data.is_none();
    is_asked_for(&args.setup) || is_open && args.model.iter().any(|name| is_model(name))
}

fn is_model(name: &str) -> bool {
    let is_named = |own: &str| own.eq_ignore_ascii_case(name);
    name == SMALL_CNN
        || image_catalog().iter().any(|card| is_named(&card.model.id) || is_named(card.model.name()))
        || std::fs::read(Path::new(name).join(CONFIG))
            .is_ok_and(|config| Architecture::parse(&config).is_ok_and(|own| own.takes_images()))
}
