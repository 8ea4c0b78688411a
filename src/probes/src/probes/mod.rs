//! The probes. Each is one file, one line of [`REGISTRY`], and one entry of
//! [`METHODS`](brittle_eval::probe::METHODS).

mod calibration;
mod correlation;
mod difficulty;
mod embedding_map;
mod estimates;
mod geometry;
mod layers;
mod marker;
mod null_space;
mod on_the_line;
mod open_set;
mod peers;
mod sage;
mod words;

use crate::method::Probe;

pub(crate) static REGISTRY: &[&Probe] = &[
    &layers::LAYER_PROBE,
    &embedding_map::EMBEDDING_MAP,
    &words::WORDS,
    &calibration::CALIBRATION,
    &estimates::ATC,
    &estimates::GDSCORE,
    &null_space::NULL_SPACE,
    &geometry::GEOMETRY,
    &sage::SAGE,
    &open_set::OPEN_SET,
    &on_the_line::ON_THE_LINE,
    &difficulty::DIFFICULTY,
];
