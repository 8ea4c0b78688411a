//! What the labs' declarations share.

pub use brittle_base::figure::Scale;
pub use brittle_base::format::{exact_percent, percent};
pub use brittle_base::paper;

pub use super::quoting::{at_least, quote_numbers, quote_shares};
pub use crate::lab::{Idea, Lab, LabChart, LabVerdict};
pub use crate::setting::Values::{Choice, Number, Whole};
pub use crate::setting::{Setting, Settings};
pub use crate::trail::Trail;

pub const TRAIN: &str = "train_accuracy";
pub const TEST: &str = "test_accuracy";
pub const EARLY_STOPPING: &str = "what early stopping watches";
pub const ALONE: &[[&str; 2]] = &[["model", "The model"]];
pub const SHARES: (&str, Scale) = ("Accuracy", Scale::Shares);

pub const fn accuracy(note: &'static str) -> LabChart {
    LabChart {
        title: "Accuracy",
        across: None,
        up: SHARES,
        lines: &[[TEST, "Test"], [TRAIN, "Training"]],
        note,
    }
}

pub const fn rate(default: &'static str) -> Setting {
    let offers = &[0.0001, 0.0003, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0];
    Setting::new("rate", "Learning rate", default, Number(offers)).live()
}

pub const fn decay(default: &'static str) -> Setting {
    Setting::new("decay", "Weight decay", default, Number(&[0.0, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0])).live()
}

pub const fn width(default: &'static str) -> Setting {
    Setting::new("width", "Hidden units", default, Whole(&[16.0, 32.0, 64.0, 128.0, 256.0]))
}

pub const fn examples(default: &'static str, offers: &'static [f64]) -> Setting {
    Setting::new("examples", "Training examples", default, Whole(offers))
}

pub const fn pixel_noise(default: &'static str) -> Setting {
    Setting::new("noise", "Noise on each pixel", default, Number(&[0.0, 0.1, 0.2, 0.3, 0.5, 0.7, 1.0]))
}

/// Whether the first arm's test accuracy reached 95% at least `factor` times as late as its training accuracy.
pub fn delay(trail: &Trail, factor: f64) -> LabVerdict {
    let [train, test] = [TRAIN, TEST].map(|key| trail.reaches(0, key, 0.95));
    let now = exact_percent(trail.last(0, TEST));
    let statement = match (train, test) {
        (Some(train), Some(test)) => {
            format!(
                "Training accuracy reached 95% at step {train}, and test accuracy at step {test}. It is now {now}."
            )
        }
        (Some(train), None) => {
            format!("Training accuracy reached 95% at step {train}. Test accuracy is {now}.")
        }
        _ => {
            format!("Training accuracy is {}, and test accuracy {now}.", exact_percent(trail.last(0, TRAIN)))
        }
    };
    let shown =
        train.zip(test).is_some_and(|(train, test)| f64::from(test) >= factor * f64::from(train.max(1)));
    LabVerdict { shown, statement }
}

impl LabVerdict {
    /// That a claim holds if it meets all of its clauses.
    pub(super) fn of(clauses: &[bool], statement: String) -> Self {
        Self { shown: !clauses.contains(&false), statement }
    }

    /// The same with what guessing among this many answers earns.
    pub(super) fn beside_chance(self, answers: usize) -> Self {
        Self { statement: format!("{} Chance is {}.", self.statement, percent(1.0 / answers as f64)), ..self }
    }
}

/// The height of a profile at the point nearest to `place`, or zero if it has none.
pub fn near(profile: &[[f64; 2]], place: f64) -> f64 {
    let nearest = profile.iter().min_by(|a, b| (a[0] - place).abs().total_cmp(&(b[0] - place).abs()));
    nearest.map_or(0.0, |point| point[1])
}
