//! What the trainer measures of a model.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// Measured numbers by their keys, such as `test_accuracy`.
pub type Metrics = BTreeMap<String, f64>;

/// Curves by their keys, as `[x, y]` points whose `x` is not the step but, say, the length of the input.
pub type Profiles = BTreeMap<String, Vec<[f64; 2]>>;

/// The state of one seed of one run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum LabOutcome {
    /// A reading for each of the lab's arms.
    Measured(Vec<LabReading>),
    /// The arm with this index has diverged, and the seed has stopped training.
    Diverged(usize),
}

/// The measurements of one arm at one step.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LabReading {
    /// The values that are drawn against the step.
    pub values: Metrics,
    pub profiles: Profiles,
    /// What the model has learned. Only a run's first seed has a picture.
    pub picture: Option<LabPicture>,
}

/// A grid of signed values.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LabPicture {
    /// What it shows, and how to read it.
    pub note: String,
    /// The number of cells in a row.
    pub width: usize,
    /// Values from −100 to 100, row by row from the top.
    pub cells: Vec<i8>,
    /// Examples to draw over the grid.
    pub dots: Vec<Dot>,
}

/// An example on a [`LabPicture`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Dot {
    /// Its position, as shares of the picture's width and height from the top left.
    pub at: [f32; 2],
    /// Whether its label is the class that positive cells stand for.
    pub positive: bool,
}
