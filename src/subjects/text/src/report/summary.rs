//! A report's figures: what `brittle run --json` prints and the page draws.

use std::collections::BTreeMap;

use serde::Serialize;

use super::overview::{Sweep, Weakness};
use super::repairs::Repairs;
use crate::experiment::Experiment;
use crate::format::{count, p_value, percent, points, quote, range};
use crate::message::DeviceInfo;
use crate::perturb::Params;
use crate::result::LeftOut;
use crate::stats::{Paired, holm, is_above, is_clear};
use crate::tasks::TaskSummary;

/// Everything that a run found. Shares run from 0 to 1, and intervals are 95%.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Summary {
    /// Opens the experiment in the page.
    pub link: String,
    /// What was run.
    pub experiment: Experiment,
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
    /// What always giving the commonest right answer earns on the unchanged questions: the commonest class,
    /// or in multiple choice the commonest position. Absent where no answer is right.
    pub majority: Option<f64>,
    /// That answer.
    pub majority_answer: Option<String>,
    /// The baseline, then each perturbed condition.
    pub conditions: Vec<ConditionSummary>,
    /// Further figures, from the perturbations that declare them.
    pub measures: Vec<MeasureSummary>,
    /// Accuracy against strength, for each condition that was swept.
    pub sweeps: Vec<Sweep>,
    /// The conditions that lowered accuracy, the worst first.
    pub weaknesses: Vec<Weakness>,
    /// What the remedies did, if the experiment has any.
    pub repairs: Option<Repairs>,
    /// The analysis of a generated task, if the data is one.
    pub task: Option<TaskSummary>,
    /// Where it ran, for the host to fill in.
    pub device: Option<DeviceInfo>,
}

/// A reason not to take a finding at face value.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Warning {
    /// `at-chance`, `majority`, `stuck`, `length-penalty`, `unfinished`, `corrected`, or a measure's id.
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
    /// Items scored. Under a perturbation: really changed, and scored both with and without it.
    pub n: usize,
    /// The share of those that were right; absent without items.
    pub accuracy: Option<f64>,
    /// Wilson's interval for the accuracy.
    pub accuracy_interval: [f64; 2],
    /// What uniform guessing would earn.
    pub chance: Option<f64>,
    /// Items not in `n`, by reason.
    pub left_out: BTreeMap<LeftOut, usize>,
    /// The comparison with the baseline; absent for the baseline and without items.
    #[serde(flatten)]
    pub change: Option<Change>,
}

/// A condition against the baseline, on the same items.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Change {
    /// The baseline's accuracy on this condition's items.
    pub baseline_accuracy: f64,
    /// The accuracy less that.
    pub delta: f64,
    /// Tango's paired interval for `delta`.
    pub interval: [f64; 2],
    /// McNemar's exact test.
    pub p: f64,
    /// `p` after Holm's correction over the run's conditions. Controls are outside it.
    pub p_holm: f64,
    /// Items that went from wrong to right.
    pub gained: usize,
    /// Items that went from right to wrong.
    pub lost: usize,
}

/// What a change is called, in a sentence, a table, a chart and an export.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "`label` says it")]
pub enum Verdict {
    Rise,
    Fall,
    Unclear,
}

impl Verdict {
    /// The verdict on a difference whose p has been adjusted by Holm's rule.
    pub fn of(delta: f64, p_holm: f64) -> Self {
        match (is_clear(p_holm), delta > 0.0) {
            (false, _) => Self::Unclear,
            (true, true) => Self::Rise,
            (true, false) => Self::Fall,
        }
    }

    /// Its name in a table.
    pub fn label(self) -> &'static str {
        match self {
            Self::Rise => "clear rise",
            Self::Fall => "clear fall",
            Self::Unclear => "could be luck",
        }
    }
}

impl Change {
    /// The change in `pairs`, unless there are none, as if it were the only one tested.
    pub fn of(pairs: Paired) -> Option<Self> {
        let (Paired { n, kept, gained, lost }, p) = (pairs, pairs.p());
        (n > 0).then(|| Self {
            baseline_accuracy: (kept + lost) as f64 / n as f64,
            delta: pairs.delta(),
            interval: pairs.interval(),
            p,
            p_holm: p,
            gained,
            lost,
        })
    }

    /// Applies Holm's correction to changes that are looked at together.
    pub fn adjust<'a>(family: impl Iterator<Item = &'a mut Self>) {
        let family: Vec<_> = family.collect();
        let adjusted = holm(&family.iter().map(|change| change.p).collect::<Vec<_>>());
        family.into_iter().zip(adjusted).for_each(|(change, p)| change.p_holm = p);
    }

    /// Whether luck is an unlikely cause, allowing for the number of conditions.
    pub fn is_clear(&self) -> bool {
        is_clear(self.p_holm)
    }

    /// Which way it clearly goes, if either.
    pub fn verdict(&self) -> Verdict {
        Verdict::of(self.delta, self.p_holm)
    }

    /// The accuracy after the change.
    pub fn accuracy(&self) -> f64 {
        (self.baseline_accuracy + self.delta).max(0.0)
    }

    /// How many more items went one way than the other. Unlike `delta`, it is small on few items.
    pub fn net_flips(&self) -> usize {
        self.gained.abs_diff(self.lost)
    }

    /// Names it as the largest of `conditions` changes that could all be luck, and says how many
    /// items would settle it. It was measured on `n` of `noun`. `None` if it is zero.
    pub fn unsettled(&self, title: &str, n: usize, conditions: usize, noun: &str) -> Option<String> {
        let pairs = Paired { n, kept: 0, gained: self.gained, lost: self.lost };
        let needed = count(pairs.items_to_settle(conditions)?, noun);
        Some(format!(
            "The largest change is under “{title}”, from {} to {} on {}; about {needed} would settle it.",
            percent(self.baseline_accuracy),
            percent(self.accuracy()),
            count(n, noun)
        ))
    }
}

impl ConditionSummary {
    /// The headings of a table of conditions.
    pub const COLUMNS: [&str; 10] = [
        "Condition",
        "Questions",
        "Unchanged",
        "Accuracy",
        "Change, points",
        "95% interval",
        "McNemar p",
        "Holm p",
        "Right → wrong",
        "Wrong → right",
    ];

    /// Whether it is one point of a sweep.
    pub fn is_swept(&self) -> bool {
        self.id.contains('@')
    }

    /// The label with the method: "Right option longer (by padding)".
    pub fn title(&self) -> String {
        self.with_method(&self.label)
    }

    pub(super) fn with_method(&self, text: &str) -> String {
        if self.method.is_empty() { text.into() } else { format!("{text} ({})", self.method) }
    }

    /// Its row under [`COLUMNS`](Self::COLUMNS).
    pub fn cells(&self) -> [String; 10] {
        let share = |share: f64| format!("{:.1}%", share * 100.0);
        let change = |cell: fn(&Change) -> String| self.change.as_ref().map(cell).unwrap_or_default();
        [
            self.title(),
            self.n.to_string(),
            self.change.as_ref().map(|change| share(change.baseline_accuracy)).unwrap_or_default(),
            self.accuracy.map(share).unwrap_or_default(),
            change(|change| points(change.delta)),
            change(|change| range(change.interval, points)),
            change(|change| p_value(change.p)),
            change(|change| p_value(change.p_holm)),
            change(|change| change.lost.to_string()),
            change(|change| change.gained.to_string()),
        ]
    }
}

/// What a measure's value is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Unit {
    /// A share.
    Share,
    /// A difference of two shares.
    Difference,
}

/// The value of one measure.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct MeasureSummary {
    /// Such as `boolean/true-share`.
    pub id: String,
    /// Its name in a table.
    pub label: &'static str,
    /// How to read it.
    pub help: &'static str,
    /// What the value is.
    pub unit: Unit,
    /// Items observed. Each counts once, however many queries it made.
    pub n: usize,
    /// The figure.
    pub value: f64,
    /// Wilson's interval for a share, Tango's for a difference.
    pub interval: [f64; 2],
}

impl MeasureSummary {
    /// The headings of a table of measures.
    pub const COLUMNS: [&str; 3] = ["Measure", "Value", "95% interval"];

    /// Its row under [`COLUMNS`](Self::COLUMNS).
    pub fn cells(&self) -> [String; 3] {
        match self.unit {
            Unit::Share => [self.label.into(), percent(self.value), range(self.interval, percent)],
            Unit::Difference => {
                [self.label.into(), format!("{} points", points(self.value)), range(self.interval, points)]
            }
        }
    }
}

impl Summary {
    /// The summary of a run on a generated task, whose finding comes first.
    pub(super) fn led_by(mut self, task: TaskSummary) -> Self {
        if !task.has_accuracy {
            for condition in &mut self.conditions {
                (condition.accuracy, condition.chance, condition.change) = (None, None, None);
                condition.accuracy_interval = [0.0, 1.0];
            }
            (self.sweeps, self.weaknesses, self.warnings, self.repairs) = Default::default();
            (self.majority, self.majority_answer) = (None, None);
        }
        let has_changes = self.conditions.iter().any(|condition| condition.change.is_some());
        self.finding =
            if has_changes { format!("{} {}", task.finding, self.finding) } else { task.finding.clone() };
        // A task knows better than its mean accuracy whether there was anything to lose.
        self.warnings.retain(|warning| has_changes || !["at-chance", "majority"].contains(&&*warning.id));
        self.warnings.splice(..0, task.warnings.clone());
        Self { task: Some(task), ..self }
    }

    /// The summary with what must be said of a run that is unfinished, or was made by an earlier method.
    pub(super) fn with_provenance(mut self) -> Self {
        if let Some(progress) = self.progress() {
            self.finding = format!("So far, after {progress}: {}", self.finding);
            self.caption += &format!("; so far {progress}");
            self.repairs.iter_mut().for_each(|repairs| repairs.finding.insert_str(0, "So far: "));
            let message = format!(
                "Only {progress} were finished. Stopping at a moment that looks good makes luck seem less likely than it is."
            );
            self.warnings.push(Warning { id: "unfinished".into(), message });
        }
        if self.finished > 0 && self.experiment.correction().is_some() {
            let message = format!(
                "These figures were stored before Brittle corrected {}, and come from the earlier method. Run the experiment again for corrected ones.",
                crate::corrections::touching(&self.experiment).join("; ")
            );
            self.warnings.push(Warning { id: "corrected".into(), message });
        }
        self
    }

    /// How far an unfinished run has come: "10 of 40 questions".
    pub fn progress(&self) -> Option<String> {
        (self.finished < self.planned)
            .then(|| format!("{} of {}", self.finished, count(self.planned, "question")))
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
        let is_above_chance =
            |(majority, chance): (f64, f64)| is_above((majority * n as f64).round() as usize, n, chance);
        self.majority.zip(chance).filter(|&(_, chance)| chance > 0.0).is_some_and(is_above_chance)
    }

    /// Whether its conditions are worth showing. Those of a task are not, unless it was perturbed.
    pub fn has_conditions(&self) -> bool {
        self.task.as_ref().is_none_or(|task| task.has_accuracy && self.conditions.len() > 1)
    }

    /// Whether the run has so many perturbations that its weaknesses are worth showing as a ranking.
    pub fn is_broad(&self) -> bool {
        self.experiment.perturbations.len() > 3
    }

    /// One sentence for each count and cause of items left out, naming the conditions.
    pub fn left_out_notes(&self) -> Vec<String> {
        let mut groups: BTreeMap<(LeftOut, usize), Vec<String>> = BTreeMap::new();
        for condition in &self.conditions {
            for (&why, &n) in &condition.left_out {
                // Those are plain from each condition's count, and there would be a note for each.
                let is_routine = why == LeftOut::Unchanged && (self.is_broad() || !self.sweeps.is_empty());
                let (label, labels) = (format!("“{}”", condition.label), groups.entry((why, n)).or_default());
                if !is_routine && !labels.contains(&label) {
                    labels.push(label);
                }
            }
        }
        let note = |((why, n), labels): ((LeftOut, usize), Vec<String>)| {
            format!("{} left out of {}, because {}.", count(n, "question"), labels.join(", "), why.reason())
        };
        groups.into_iter().filter(|(_, labels)| !labels.is_empty()).map(note).collect()
    }
}
