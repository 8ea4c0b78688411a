//! A report's figures: what `brittle run --json` prints and the page draws.

mod row;

use std::collections::BTreeMap;

use brittle_base::device::DeviceInfo;
use brittle_base::format::{count, percent, quote};
use brittle_base::stats::is_above;
use serde::{Deserialize, Serialize};

pub use self::row::{ConditionSummary, plural_heading};
use crate::condition::Reason;
use crate::experiment::{Experiment, Subject};
use crate::metric::Metric;

/// With more perturbations than this, a run's weaknesses are worth showing as a ranking.
const MAX_NARROW_PERTURBATIONS: usize = 3;

/// Everything that a run found. Shares run from 0 to 1, and intervals are 95%. `A` is what the subject adds.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(bound = "A: Serialize")]
pub struct Summary<S: Subject, A = ()> {
    /// Opens the experiment in the page.
    pub link: String,
    /// What was run.
    pub experiment: Experiment<S>,
    /// The same, in one line.
    pub caption: String,
    /// Items in the run.
    pub planned: usize,
    /// Items done; fewer than planned if the run was stopped.
    pub finished: usize,
    /// The result in a sentence or two.
    pub finding: String,
    /// Reasons not to take the finding at face value.
    pub warnings: Vec<Warning>,
    /// What always giving the commonest right answer earns on the unchanged items: the commonest class, or in
    /// multiple choice the commonest position. Absent where no answer is right.
    pub majority: Option<f64>,
    /// That answer.
    pub majority_answer: Option<String>,
    /// The baseline, then each perturbed condition.
    pub conditions: Vec<ConditionSummary>,
    /// The conditions under which the model did worse, the worst first.
    pub weaknesses: Vec<Weakness>,
    /// The subject's further figures. In JSON they stand beside the other fields.
    #[serde(flatten)]
    pub analysis: A,
    pub device: Option<DeviceInfo>,
}

/// A reason not to take a finding at face value.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Warning {
    /// Such as `at-chance`, `unfinished` or `corrected`.
    pub id: String,
    pub message: String,
}

/// A condition under which the model did worse.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Weakness {
    /// The condition's id.
    pub id: String,
    /// Its label with its method.
    pub title: String,
    /// The items that it changed.
    pub n: usize,
    /// The change in the first metric on those.
    pub delta: f64,
    /// The paired interval, widened by Bonferroni's rule for all conditions but the controls.
    pub interval: [f64; 2],
    /// Whether its `p_holm` is under 0.05.
    pub clear: bool,
}

impl Weakness {
    /// The headings over its [`cells`](Self::cells), where items are called `noun`.
    pub fn columns(noun: &str, metric: &Metric) -> [String; 5] {
        let (items, change) = (plural_heading(noun), metric.change_heading("Change"));
        ["Weakness", &items, &change, "Joint 95% interval", "Verdict"].map(String::from)
    }

    /// Its row in a table of weaknesses.
    pub fn cells(&self, metric: &Metric) -> [String; 5] {
        [
            self.title.clone(),
            self.n.to_string(),
            metric.format_change(self.delta),
            metric.format_interval(self.interval, Metric::format_change),
            if self.clear { "clear" } else { "could be luck" }.into(),
        ]
    }
}

impl<S: Subject> Summary<S> {
    /// The same with the subject's further figures.
    pub fn with_analysis<A>(self, analysis: A) -> Summary<S, A> {
        Summary {
            link: self.link,
            experiment: self.experiment,
            caption: self.caption,
            planned: self.planned,
            finished: self.finished,
            finding: self.finding,
            warnings: self.warnings,
            majority: self.majority,
            majority_answer: self.majority_answer,
            conditions: self.conditions,
            weaknesses: self.weaknesses,
            analysis,
            device: self.device,
        }
    }
}

impl<S: Subject, A> Summary<S, A> {
    /// The metric that is tested, charted and compared.
    pub fn metric(&self) -> &'static Metric {
        self.conditions[0].metric
    }

    /// How far an unfinished run has come: "10 of 40 questions".
    pub fn progress(&self) -> Option<String> {
        (self.finished < self.planned)
            .then(|| format!("{} of {}", self.finished, count(self.planned, S::NOUN)))
    }

    /// What an accuracy is to be read against: guessing, and always giving the commonest answer.
    pub fn nulls(&self) -> Option<String> {
        let (answer, majority) = (quote(self.majority_answer.as_ref()?), percent(self.majority?));
        let commonest = format!("answering {answer}, the commonest right answer, earns {majority}.");
        Some(match self.conditions[0].chance.filter(|&chance| chance > 0.0) {
            Some(chance) => format!("Guessing earns {}, and always {commonest}", percent(chance)),
            None => format!("Always {commonest}"),
        })
    }

    /// Whether one answer is right so often that it, and not chance, is the line to beat.
    pub fn is_lopsided(&self) -> bool {
        let ConditionSummary { n, chance, .. } = self.conditions[0];
        let (Some(majority), Some(chance)) = (self.majority, chance) else { return false };
        chance > 0.0 && is_above((majority * n as f64).round() as usize, n, chance)
    }

    /// The line to beat on a chart of `rows`, with its name: the commonest answer's where the data is
    /// lopsided, or else chance, if a guess can be right and earns about the same in every row.
    pub fn null_line<'a>(
        &self,
        rows: impl IntoIterator<Item = &'a ConditionSummary>,
    ) -> Option<(String, f64)> {
        if self.is_lopsided() {
            return Some(("commonest answer".into(), self.majority?));
        }
        let mut chances = rows.into_iter().filter_map(|row| row.chance);
        let first = chances.next().filter(|&chance| chance > 0.0)?;
        chances.all(|chance| (chance - first).abs() < 0.02).then(|| ("chance".into(), first))
    }

    /// Whether the run has so many perturbations that its weaknesses are worth showing as a ranking.
    pub fn is_broad(&self) -> bool {
        self.experiment.perturbations.len() > MAX_NARROW_PERTURBATIONS
    }

    /// One sentence for each count and cause of items left out, naming the conditions. It passes over the
    /// reasons for which `is_routine` holds.
    pub fn left_out_notes(&self, is_routine: impl Fn(Reason) -> bool) -> Vec<String> {
        let mut groups: BTreeMap<(Reason, usize), Vec<String>> = BTreeMap::new();
        for condition in &self.conditions {
            for (&reason, &n) in condition.left_out.iter().filter(|(reason, _)| !is_routine(**reason)) {
                let label = format!("“{}”", condition.label);
                let labels = groups.entry((reason, n)).or_default();
                if !labels.contains(&label) {
                    labels.push(label);
                }
            }
        }
        let note = |((reason, n), labels): ((Reason, usize), Vec<String>)| {
            format!("{} left out of {}, because {}.", count(n, S::NOUN), labels.join(", "), reason.because)
        };
        groups.into_iter().map(note).collect()
    }
}
