//! What the labs' declarations share.

pub use brittle_base::figure::Scale;
pub use brittle_base::format::{exact_percent, percent};
pub use brittle_base::paper;

pub use super::quoting::{at_least, quote_numbers, quote_shares};
pub use crate::history::SeedHistory;
pub use crate::lab::{Idea, Lab, LabChart, LabVerdict};
pub use crate::setting::Allowed::{Choice, Number, Whole};
pub use crate::setting::{Labelled, Setting, Settings};

pub const TRAIN: &str = "train_accuracy";
pub const TEST: &str = "test_accuracy";
/// What version 2 corrected in every lab that has a validation set.
pub const EARLY_STOPPING_CORRECTION: &str = "what early stopping watches";
pub const ONE_ARM: &[Labelled] = &[["model", "The model"]];
pub const ACCURACY_AXIS: (&str, Scale) = ("Accuracy", Scale::Shares);

pub const fn accuracy_chart(note: &'static str) -> LabChart {
    LabChart {
        title: "Accuracy",
        x_axis: None,
        y_axis: ACCURACY_AXIS,
        lines: &[[TEST, "Test"], [TRAIN, "Training"]],
        note,
    }
}

pub const fn rate(default: &'static str) -> Setting {
    let suggestions = &[0.0001, 0.0003, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0];
    Setting::new("rate", "Learning rate", default, Number(suggestions)).live()
}

pub const fn decay(default: &'static str) -> Setting {
    Setting::new("decay", "Weight decay", default, Number(&[0.0, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0])).live()
}

pub const fn width(default: &'static str) -> Setting {
    Setting::new("width", "Hidden units", default, Whole(&[16.0, 32.0, 64.0, 128.0, 256.0]))
}

pub const fn examples(default: &'static str, suggestions: &'static [f64]) -> Setting {
    Setting::new("examples", "Training examples", default, Whole(suggestions))
}

pub const fn pixel_noise(default: &'static str) -> Setting {
    Setting::new("noise", "Noise on each pixel", default, Number(&[0.0, 0.1, 0.2, 0.3, 0.5, 0.7, 1.0]))
}

/// Whether the first arm's test accuracy reached 95% at least `factor` times as late as
/// its training accuracy.
pub fn judge_delay(history: &SeedHistory, factor: f64) -> LabVerdict {
    let [train, test] = [TRAIN, TEST].map(|key| history.reaches(0, key, 0.95));
    let [train_now, now] = [TRAIN, TEST].map(|key| exact_percent(history.last(0, key)));
    let statement = match (train, test) {
        (Some(train), Some(test)) => format!(
            "Training accuracy reached 95% at step {train}, and test accuracy at step {test}. It is now \
             {now}."
        ),
        (Some(train), None) => {
            format!("Training accuracy reached 95% at step {train}. Test accuracy is {now}.")
        }
        _ => format!("Training accuracy is {train_now}, and test accuracy {now}."),
    };
    let shown =
        train.zip(test).is_some_and(|(train, test)| f64::from(test) >= factor * f64::from(train.max(1)));
    LabVerdict { shown, statement }
}

impl LabVerdict {
    /// The verdict on a claim that holds only if all of its clauses do.
    pub(super) fn of(clauses: &[bool], statement: String) -> Self {
        Self { shown: !clauses.contains(&false), statement }
    }

    /// Adds to the statement what guessing among this many answers earns.
    pub(super) fn beside_chance(self, answers: usize) -> Self {
        Self { statement: format!("{} Chance is {}.", self.statement, percent(1.0 / answers as f64)), ..self }
    }
}

/// The height of a profile at its point nearest to `x`, or zero if it has no points.
pub fn height_near(profile: &[[f64; 2]], x: f64) -> f64 {
    let nearest = profile.iter().min_by(|a, b| (a[0] - x).abs().total_cmp(&(b[0] - x).abs()));
    nearest.map_or(0.0, |&[_, height]| height)
}
