//! What a page asks of the trainer, and the trainer's answer.

use brittle_base::device::DeviceChoice;
use serde::{Deserialize, Serialize};

use crate::plan::LabPlan;
use crate::reading::LabOutcome;

/// Asks the trainer to train up to a step. The tag tells a new worker what it is for.
#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "kind", rename = "lab")]
pub struct Advance {
    /// Comes back with the reply. A new id starts the plan from its beginning.
    pub id: u32,
    /// While the id stays the same, the plan may change only in the steps that are still to come.
    pub plan: LabPlan,
    /// Where to train. A worker keeps the choice that came with its first request.
    pub device: DeviceChoice,
    /// How many steps will then have been taken in all.
    pub to: u32,
}

/// The measurements of every model of a plan at one step.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Frame {
    /// How many steps have been taken.
    pub step: u32,
    /// Indexed by run, and then by seed.
    pub trials: Vec<Vec<LabOutcome>>,
}
