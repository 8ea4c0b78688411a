//! What the page asks of the trainer, and what the trainer measures.

use std::collections::BTreeMap;

use brittle_base::device::DeviceChoice;
use serde::{Deserialize, Serialize};

use crate::plan::LabPlan;

/// Numbers by their keys, such as `test_accuracy`.
pub type Values = BTreeMap<String, f64>;

/// Asks for training up to a step.
#[derive(Debug, Serialize, Deserialize)]
pub struct Advance {
    /// Comes back with the reply. A new one starts the plan from its beginning.
    pub id: u32,
    /// Under one id, it may differ from the last only in what is still to come.
    pub plan: LabPlan,
    /// Where to train. A worker keeps the choice of its first.
    pub device: DeviceChoice,
    /// How many steps will then have been taken in all.
    pub to: u32,
}

/// Every model of a plan after some steps.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Frame {
    /// How many.
    pub step: u32,
    /// By run, and then by seed.
    pub trials: Vec<Vec<LabOutcome>>,
}

/// One seed of one run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum LabOutcome {
    /// A reading for each of the lab's arms.
    Measured(Vec<LabReading>),
    /// The arm at this place has blown up, and the trial has stopped.
    Diverged(usize),
}

/// One arm at one step.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LabReading {
    /// Drawn against the step.
    pub values: Values,
    /// Drawn against something else, such as the length of the input.
    pub profiles: BTreeMap<String, Vec<[f64; 2]>>,
    /// What it has learned. Only a run's first seed has one.
    pub picture: Option<LabPicture>,
}

/// A grid of signed values.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LabPicture {
    /// What it shows, and how to read it.
    pub note: String,
    /// The cells in a row.
    pub width: usize,
    /// Row by row from the top, from −100 to 100.
    pub cells: Vec<i8>,
    /// Examples to draw on it.
    pub dots: Vec<Dot>,
}

/// An example on a [`LabPicture`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Dot {
    /// Shares of the way across and down.
    pub at: [f32; 2],
    /// Whether its label is the class that positive cells stand for.
    pub positive: bool,
}
