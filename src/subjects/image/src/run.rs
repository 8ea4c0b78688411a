//! One model's results so far.

use brittle_core::figure::Share;
use brittle_core::message::DeviceInfo;
use brittle_core::stats::{Paired, wilson};
use serde::{Deserialize, Serialize};

use crate::album::Skipped;
use crate::classes::Match;
use crate::experiment::{Among, Experiment};
use crate::guard::Guard;
use crate::result::PhotoResult;
use crate::spec::Condition;

/// One model's run, with all that is needed to report on it without the model or the data.
///
/// A trial is known by its place in a result: 0 is the baseline, and the conditions follow.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Run {
    /// The valid experiment of this model alone.
    pub experiment: Experiment,
    /// Images in the run; more than the results if it was stopped.
    pub planned: usize,
    /// Where it ran.
    pub device: Option<DeviceInfo>,
    /// The name of each possible answer.
    pub answers: Vec<String>,
    /// What was left out when the data was read.
    pub unread: Vec<Skipped>,
    /// Which of the data's images the run is of. Reports from before it was recorded lack it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sample: Option<Sample>,
    /// What each label was taken to mean; none for the scenes, or for a model that trained on the labels.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub matches: Vec<Match>,
    /// The trials that do not count. Their classes are answers.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub guards: Vec<Guard>,
    /// One for each finished image.
    pub results: Vec<PhotoResult>,
}

/// What a run's images were drawn from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sample {
    /// How many images could have been tested.
    pub available: usize,
    /// The splits that they are in, if the data has others too.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub splits: Vec<String>,
}

impl Run {
    /// Its conditions apart from the baseline.
    pub fn conditions(&self) -> Vec<Condition> {
        self.experiment.conditions().expect("a run’s experiment is valid")
    }

    /// The results that were not skipped.
    pub fn scored(&self) -> impl Iterator<Item = &PhotoResult> + Clone {
        self.results.iter().filter(|result| !result.trials.is_empty())
    }

    /// Whether a result's trial at `place` counts: its change leaves alone what the label names.
    pub fn counts(&self, result: &PhotoResult, place: usize) -> bool {
        let covers = |guard: &Guard| {
            guard.places.contains(&place) && result.gold.is_some_and(|gold| guard.classes.contains(&gold))
        };
        !self.guards.iter().any(covers)
    }

    /// The results whose trial at `place` counts.
    pub fn under(&self, place: usize) -> impl Iterator<Item = &PhotoResult> + Clone {
        self.scored().filter(move |result| self.counts(result, place))
    }

    /// How many of the scored images are of the commonest class, and which that is.
    pub fn commonest_class(&self) -> Option<(usize, usize)> {
        let mut counts = vec![0; self.answers.len()];
        self.scored().filter_map(|result| result.gold).for_each(|gold| counts[gold] += 1);
        counts
            .into_iter()
            .zip(0..self.answers.len())
            .rev()
            .max_by_key(|&(count, _)| count)
            .filter(|&(count, _)| count > 0)
    }

    /// The accuracy of always giving the commonest class.
    pub fn majority(&self) -> Option<f64> {
        Some(self.commonest_class()?.0 as f64 / self.scored().count() as f64)
    }

    /// Whether its images have right answers.
    pub fn is_labelled(&self) -> bool {
        self.experiment.among != Among::Unlabelled && self.results.iter().all(|result| result.gold.is_some())
    }

    /// Whether every image has a result.
    pub fn is_complete(&self) -> bool {
        self.results.len() == self.planned
    }

    /// What [`share`](Self::share) measures.
    pub fn measure(&self) -> &'static str {
        if self.is_labelled() { "Accuracy" } else { "Same answer" }
    }

    /// The baseline against the trial at `place`.
    pub fn pairs(&self, place: usize) -> Paired {
        let mut pairs = Paired::default();
        self.under(place).for_each(|result| pairs.add(result.holds(0), result.holds(place)));
        pairs
    }

    /// How often the trials at `places` gave the target. An image counts once, with its mean.
    pub fn share(&self, places: &[usize]) -> Option<Share> {
        let (mut sum, mut n) = (0.0, 0);
        for result in self.scored() {
            let counted = || places.iter().filter(|&&place| self.counts(result, place));
            if counted().next().is_some() {
                sum +=
                    counted().filter(|&&place| result.holds(place)).count() as f64 / counted().count() as f64;
                n += 1;
            }
        }
        (n > 0).then(|| Share { value: sum / n as f64, interval: Some(wilson(sum, n)) })
    }

    /// The place of each trial whose condition `is_wanted`.
    pub fn places(&self, is_wanted: impl Fn(&Condition) -> bool) -> Vec<usize> {
        (1..)
            .zip(self.conditions())
            .filter(|(_, condition)| is_wanted(condition))
            .map(|(place, _)| place)
            .collect()
    }
}
