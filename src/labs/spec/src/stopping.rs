//! Where early-stopping rules would stop. The first three are from Prechelt, "Early Stopping: But When?"
//! (1998), with a measurement in place of an epoch.

use serde::Serialize;

use crate::frame::Values;

/// The key of the accuracy on the rest of the test set, in a lab whose validation set must be a part of that.
pub const UNWATCHED: &str = "unwatched_accuracy";
/// The measurements in a strip.
const STRIP: usize = 5;
const PATIENCE: usize = 10;

/// Each rule's id, its name, and when it stops.
pub const RULES: [[&str; 3]; 4] = [
    ["gl", "GL 5", "the validation loss is over 5% above its best"],
    [
        "pq",
        "PQ 1",
        "that rise in percent passes the training loss’s progress over a strip of five measurements, in thousandths",
    ],
    ["up", "UP 3", "the validation loss has risen in three strips in a row"],
    ["patience", "Patience 10", "ten measurements bring no new best"],
];

/// Where a rule stops.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Stop {
    /// The step at which it ends training.
    pub step: u32,
    /// The step with the lowest validation loss until then, whose model it keeps.
    pub kept: u32,
    /// That model's accuracy, on test examples that no rule has watched.
    pub test_accuracy: Option<f64>,
}

/// The rules' view of one model.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Watch {
    /// For each of [`RULES`].
    pub stops: [Option<Stop>; 4],
    /// The lowest validation loss, with its step and accuracy.
    best: Option<(f64, u32, Option<f64>)>,
    since_best: usize,
    /// The training losses of the strip under way.
    strip: Vec<f64>,
    /// The validation loss at the end of the last strip, and in how many strips it has risen.
    rising: Option<(f64, usize)>,
}

impl Watch {
    /// Whether it has seen any losses.
    pub fn is_active(&self) -> bool {
        self.best.is_some()
    }

    /// Takes the next measurement, if that has `train_loss` and `validation_loss`.
    pub fn observe(&mut self, step: u32, values: &Values) {
        let (Some(&training), Some(&validation)) = (values.get("train_loss"), values.get("validation_loss"))
        else {
            return;
        };
        let accuracy = values.get(UNWATCHED).or(values.get("test_accuracy")).copied();
        let now = (validation, step, accuracy);
        let (best, kept, test_accuracy) =
            *self.best.insert(self.best.filter(|best| best.0 <= validation).unwrap_or(now));
        self.since_best = if kept == step { 0 } else { self.since_best + 1 };
        let rise = 100.0 * (validation / best - 1.0);
        let mut stops = [rise > 5.0, false, false, self.since_best >= PATIENCE];
        self.strip.push(training);
        if self.strip.len() == STRIP {
            let lowest = self.strip.iter().copied().fold(f64::MAX, f64::min);
            let progress = 1000.0 * (self.strip.drain(..).sum::<f64>() / (STRIP as f64 * lowest) - 1.0);
            let rises =
                self.rising.filter(|(before, _)| validation > *before).map_or(0, |(_, count)| count + 1);
            self.rising = Some((validation, rises));
            (stops[1], stops[2]) = (rise > progress.max(0.0), rises >= 3);
        }
        for (stop, _) in self.stops.iter_mut().zip(stops).filter(|(_, is_due)| *is_due) {
            stop.get_or_insert(Stop { step, kept, test_accuracy });
        }
    }
}
