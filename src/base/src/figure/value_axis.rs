//! The axis along which a [`Figure`](super::Figure) shows its values.

use crate::format::{percent, significant};

/// A share may miss 0 or 1 by this much through rounding, and still have the usual axis.
const ROUNDING_SLACK: f64 = 1e-6;
/// About the most steps from one end of an axis to the other.
const MAX_STEPS: f64 = 5.0;

/// An axis with evenly spaced ticks, the first and last of which are its ends.
pub(super) struct ValueAxis {
    step: f64,
    /// The low end, as a whole number of steps from zero.
    first_tick: f64,
    step_count: u32,
    /// Writes a value or a tick.
    pub format: fn(f64) -> String,
}

impl ValueAxis {
    /// From 0% to 100%.
    pub const SHARES: Self = Self { step: 0.25, first_tick: 0.0, step_count: 4, format: percent };

    /// Whether `value` lies on [`SHARES`](Self::SHARES).
    pub fn is_share(value: f64) -> bool {
        (-ROUNDING_SLACK..=1.0 + ROUNDING_SLACK).contains(&value)
    }

    /// An axis of percentages or of plain numbers, with round ticks, that holds zero and all finite `values`.
    pub fn around(values: &[f64], in_percent: bool) -> Self {
        let format = if in_percent { percent } else { significant };
        let [mut low, mut high] = [0.0_f64; 2];
        for &value in values.iter().filter(|value| value.is_finite()) {
            low = low.min(value);
            high = high.max(value);
        }
        let rough_step = (high - low) / MAX_STEPS;
        // The values are all zero, or too extreme to calculate with.
        if !(1e-100..1e100).contains(&rough_step) {
            return Self { format, ..Self::SHARES };
        }
        // A percentage is written without decimals, so it needs a step of whole points.
        let step = round_step(if in_percent { rough_step.max(0.01) } else { rough_step });
        let first_tick = (low / step).floor();
        Self { step, first_tick, step_count: ((high / step).ceil() - first_tick) as u32, format }
    }

    /// How far along the axis `value` lies, from 0 to 1. A value beyond an end lies at that end.
    pub fn fraction(&self, value: f64) -> f64 {
        ((value / self.step - self.first_tick) / f64::from(self.step_count)).clamp(0.0, 1.0)
    }

    /// The values that are marked, from the lowest up.
    pub fn ticks(&self) -> impl Iterator<Item = f64> {
        (0..self.step_count + 1).map(|index| (self.first_tick + f64::from(index)) * self.step)
    }
}

/// The least of 1, 2 and 5 times a power of ten that is at least `rough_step`.
fn round_step(rough_step: f64) -> f64 {
    let power = 10_f64.powi(libm::floor(libm::log10(rough_step)) as i32);
    let steps = [1.0, 2.0, 5.0, 10.0].map(|factor| factor * power);
    steps.into_iter().find(|&step| step >= rough_step).unwrap_or(rough_step)
}
