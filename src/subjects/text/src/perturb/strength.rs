//! The setting `strength`: a number from 0, for no change, to 1, or `sweep` for several in one run.

use serde::Serialize;

use super::Params;

/// The setting's id.
pub const KEY: &str = "strength";
/// The value that asks for each of [`STEPS`].
pub const SWEEP: &str = "sweep";
/// The strengths of a sweep. Links depend on them.
pub const STEPS: [f64; 5] = [0.2, 0.4, 0.6, 0.8, 1.0];

/// What a perturbation's strength means.
#[derive(Serialize)]
pub struct Strength {
    /// Its value unless one is given.
    pub default: f64,
    /// What it sets.
    pub help: &'static str,
}

/// Reads a strength other than [`SWEEP`].
pub fn parse(text: &str) -> Option<f64> {
    text.parse::<f64>().ok().filter(|value| (0.0..=1.0).contains(value)).map(f64::abs)
}

/// The strength in the settings of one step of a plan.
pub(super) fn of(params: &Params) -> f64 {
    parse(&params[KEY]).expect("a plan's settings are valid")
}

/// The strength as one of the levels from 0 to `levels`, where any strength above 0 is at least level 1.
pub(super) fn level(params: &Params, levels: usize) -> usize {
    let value = of(params);
    ((value * levels as f64).round() as usize).max((value > 0.0).into())
}
