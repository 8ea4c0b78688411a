//! Where early-stopping rules would stop. The first three are from Prechelt, "Early Stopping: But When?"
//! (1998), with a measurement in place of an epoch.

use serde::{Deserialize, Serialize};

use crate::reading::Metrics;

/// In a lab whose validation set must be a part of the test set, the key of the accuracy on the rest of the
/// test set.
pub const UNWATCHED: &str = "unwatched_accuracy";
/// The number of measurements in one of Prechelt's strips.
const STRIP: usize = 5;
/// The thresholds in the rules' names.
const MAX_RISE_PERCENT: f64 = 5.0;
const MAX_RISING_STRIPS: usize = 3;
const PATIENCE: usize = 10;

/// A rule that ends training by the validation loss.
pub struct Rule {
    pub id: &'static str,
    pub name: &'static str,
    /// Completes the sentence "It stops when…".
    pub condition: &'static str,
}

pub const RULES: [Rule; 4] = [
    Rule { id: "gl", name: "GL 5", condition: "the validation loss is over 5% above its best" },
    Rule {
        id: "pq",
        name: "PQ 1",
        condition: "that rise in percent passes the training loss’s progress over a strip of five \
            measurements, in thousandths",
    },
    Rule { id: "up", name: "UP 3", condition: "the validation loss has risen in three strips in a row" },
    Rule { id: "patience", name: "Patience 10", condition: "ten measurements bring no new best" },
];

/// Where a rule stops.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stop {
    /// The step at which it ends training.
    pub step: u32,
    /// The step with the lowest validation loss until then, whose model it keeps.
    pub kept: u32,
    /// That model's accuracy, on test examples that no rule has watched.
    pub test_accuracy: Option<f64>,
}

/// For each of [`RULES`], where it has stopped, if it has.
pub type Stops = [Option<Stop>; RULES.len()];

/// Applies every rule to one model.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct EarlyStopping {
    /// `None` until the model has had a validation loss.
    pub stops: Option<Stops>,
    best: Option<Checkpoint>,
    measurements_since_best: usize,
    /// The training losses of the strip that is under way.
    strip: Vec<f64>,
    /// The validation loss at the end of the last strip.
    last_strip_loss: Option<f64>,
    /// In how many strips in a row the validation loss has risen.
    rising_strips: usize,
}

/// A model that a rule could keep.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Checkpoint {
    step: u32,
    validation_loss: f64,
    test_accuracy: Option<f64>,
}

impl EarlyStopping {
    /// The rules as a report file has them, which takes no more measurements.
    pub(crate) fn finished(stops: Option<Stops>) -> Self {
        Self { stops, ..Self::default() }
    }

    /// Takes the next measurement, if that has `train_loss` and `validation_loss`.
    pub fn observe(&mut self, step: u32, values: &Metrics) {
        let (Some(&train_loss), Some(&validation_loss)) =
            (values.get("train_loss"), values.get("validation_loss"))
        else {
            return;
        };
        let test_accuracy = values.get(UNWATCHED).or(values.get("test_accuracy")).copied();
        let best = match self.best {
            Some(best) if best.validation_loss <= validation_loss => best,
            _ => Checkpoint { step, validation_loss, test_accuracy },
        };
        self.best = Some(best);
        self.measurements_since_best = if best.step == step { 0 } else { self.measurements_since_best + 1 };

        let rise_percent = 100.0 * (validation_loss / best.validation_loss - 1.0);
        self.strip.push(train_loss);
        // Two of the rules are checked only at the end of a strip.
        let progress = (self.strip.len() == STRIP).then(|| self.end_strip(validation_loss));
        let are_due = [
            rise_percent > MAX_RISE_PERCENT,
            progress.is_some_and(|progress| rise_percent > progress.max(0.0)),
            progress.is_some() && self.rising_strips >= MAX_RISING_STRIPS,
            self.measurements_since_best >= PATIENCE,
        ];
        for (stop, is_due) in self.stops.get_or_insert_default().iter_mut().zip(are_due) {
            if is_due {
                stop.get_or_insert(Stop { step, kept: best.step, test_accuracy: best.test_accuracy });
            }
        }
    }

    /// Returns the strip's progress: how far its mean training loss is above its lowest, in thousandths.
    fn end_strip(&mut self, validation_loss: f64) -> f64 {
        let has_risen = self.last_strip_loss.is_some_and(|before| validation_loss > before);
        self.rising_strips = if has_risen { self.rising_strips + 1 } else { 0 };
        self.last_strip_loss = Some(validation_loss);
        let lowest = self.strip.iter().copied().fold(f64::MAX, f64::min);
        let total: f64 = self.strip.drain(..).sum();
        1000.0 * (total / (STRIP as f64 * lowest) - 1.0)
    }
}
