//! A report's figures: what `brittle run --json` prints and the page draws.

use std::collections::BTreeMap;

use brittle_base::device::DeviceInfo;
use brittle_base::figure::Share;
use brittle_base::format::{capitalize, count, p_value, percent, quote};
use brittle_base::stats::is_above;
use serde::{Deserialize, Serialize};

use crate::change::Change;
use crate::condition::{Condition, Params, Reason};
use crate::experiment::{Experiment, Subject};
use crate::metric::{Aggregate, Metric};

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
    /// Where it ran.
    pub device: Option<DeviceInfo>,
}

/// A reason not to take a finding at face value.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Warning {
    /// Such as `at-chance`, `unfinished` or `corrected`.
    pub id: String,
    /// The explanation.
    pub message: String,
}

/// The figures of one condition.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ConditionSummary {
    /// `baseline`, or an id such as `option-length/right`.
    pub id: String,
    /// Its name in a table.
    pub label: String,
    /// Its settings in words, such as "by padding".
    pub method: String,
    /// Its settings.
    pub params: Params,
    /// The run's first metric.
    #[serde(skip)]
    pub metric: &'static Metric,
    /// Items answered. Under a perturbation, those that were answered both with it and without it.
    pub n: usize,
    /// The share of those that were right; absent without items, and where answers are not right or wrong.
    pub accuracy: Option<f64>,
    /// Wilson's interval for the accuracy.
    pub accuracy_interval: [f64; 2],
    /// The value of each metric other than accuracy, by its id.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub metrics: BTreeMap<&'static str, f64>,
    /// The intervals of those.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub metric_intervals: BTreeMap<&'static str, [f64; 2]>,
    /// What uniform guessing would earn.
    pub chance: Option<f64>,
    /// Items not in `n`, by reason.
    pub left_out: BTreeMap<Reason, usize>,
    /// The first metric against the baseline; absent for the baseline and without items.
    #[serde(flatten)]
    pub change: Option<Change>,
    /// How often the answer was not the unchanged item's, where answers can be compared.
    pub changed: Option<Share>,
}

impl ConditionSummary {
    /// The row of a condition that has no items.
    pub fn empty(Condition { id, label, method, params, .. }: Condition, metric: &'static Metric) -> Self {
        Self {
            id,
            label,
            method,
            params,
            metric,
            n: 0,
            accuracy: None,
            accuracy_interval: [0.0, 1.0],
            metrics: BTreeMap::new(),
            metric_intervals: BTreeMap::new(),
            chance: None,
            left_out: BTreeMap::new(),
            change: None,
            changed: None,
        }
    }

    /// Records the value of one metric.
    pub fn set(&mut self, metric: &'static Metric, Share { value, interval }: Share) {
        if metric.aggregate == Aggregate::Accuracy && metric == self.metric {
            self.accuracy = Some(value);
            self.accuracy_interval = interval.unwrap_or(self.accuracy_interval);
        } else {
            self.metrics.insert(metric.id, value);
            if let Some(interval) = interval {
                self.metric_intervals.insert(metric.id, interval);
            }
        }
    }

    /// The first metric's value with its interval, unless nothing was scored.
    pub fn estimate(&self) -> Option<Share> {
        let id = self.metric.id;
        match self.accuracy {
            Some(value) => Some(Share { value, interval: Some(self.accuracy_interval) }),
            None => Some(Share {
                value: *self.metrics.get(id)?,
                interval: self.metric_intervals.get(id).copied(),
            }),
        }
    }

    /// Whether it is one point of a sweep of strengths.
    pub fn is_swept(&self) -> bool {
        self.id.contains('@')
    }

    /// The label with the method: "Right option longer (by padding)".
    pub fn title(&self) -> String {
        self.with_method(&self.label)
    }

    /// `text` with the method after it, in brackets.
    pub fn with_method(&self, text: &str) -> String {
        if self.method.is_empty() { text.into() } else { format!("{text} ({})", self.method) }
    }

    /// The headings over its [`cells`](Self::cells), where items are called `noun`.
    pub fn columns(&self, noun: &str) -> [String; 10] {
        let (test, worse, better) = match self.metric.is_binary() {
            true => ("McNemar p", "Right → wrong", "Wrong → right"),
            false => ("Permutation p", "Worse", "Better"),
        };
        let (items, change) = (plural_heading(noun), self.metric.change_heading("Change"));
        [
            "Condition",
            &items,
            "Unchanged",
            self.metric.label,
            &change,
            "95% interval",
            test,
            "Holm p",
            worse,
            better,
        ]
        .map(String::from)
    }

    /// Its row in a table of results.
    pub fn cells(&self) -> [String; 10] {
        let metric = self.metric;
        let of_change = |cell: fn(&Change) -> String| self.change.as_ref().map(cell).unwrap_or_default();
        [
            self.title(),
            self.n.to_string(),
            of_change(|change| change.metric.format_finely(change.before)),
            self.estimate().map(|estimate| metric.format_finely(estimate.value)).unwrap_or_default(),
            of_change(|change| change.metric.format_change(change.delta)),
            of_change(|change| change.metric.format_interval(change.interval, Metric::format_change)),
            of_change(|change| p_value(change.p)),
            of_change(|change| p_value(change.p_holm)),
            of_change(|change| change.lost.to_string()),
            of_change(|change| change.gained.to_string()),
        ]
    }
}

/// The heading of a column that counts items: "Questions".
pub fn plural_heading(noun: &str) -> String {
    capitalize(noun) + "s"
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

    /// The line to beat on a chart of `rows`, with its name: the commonest answer's where the data is lopsided, or
    /// else chance, if a guess can be right and earns about the same in every row.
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

    /// One sentence for each count and cause of items left out, naming the conditions. It passes over the reasons
    /// for which `is_routine` holds.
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
