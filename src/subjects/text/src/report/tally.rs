//! The counts behind each row of a report.

use std::collections::BTreeMap;

use super::summary::{Change, ConditionSummary, MeasureSummary, Unit, Warning};
use crate::item::{MAX_OPTIONS, letter};
use crate::order::sort;
use crate::perturb::{Measure, Observe, Params};
use crate::query::{Form, Mode};
use crate::result::{Answer, BASELINE, BASELINE_LABEL, ItemResult, LeftOut, Trial, all_right};
use crate::stats::{Paired, wilson};
use crate::step::Step;

/// With fewer items than this, a report says nothing about the model's habits.
pub(super) const MIN_ITEMS_TO_WARN: usize = 20;

#[derive(Clone, Default)]
pub(super) struct Accuracy {
    pub n: usize,
    pub right: usize,
    chance_sum: f64,
    left_out: BTreeMap<LeftOut, usize>,
}

impl Accuracy {
    fn add(&mut self, outcome: Result<&Vec<Answer>, &LeftOut>) {
        match outcome {
            Ok(answers) => {
                self.n += 1;
                self.right += usize::from(all_right(answers));
                self.chance_sum += answers.iter().map(|answer| answer.query.chance()).product::<f64>();
            }
            Err(&why) => *self.left_out.entry(why).or_default() += 1,
        }
    }

    fn summary(&self, id: String, label: &str) -> ConditionSummary {
        let mean = |sum: f64| (self.n > 0).then(|| sum / self.n as f64);
        ConditionSummary {
            id,
            label: label.into(),
            method: String::new(),
            params: Params::new(),
            n: self.n,
            accuracy: mean(self.right as f64),
            accuracy_interval: wilson(self.right as f64, self.n),
            chance: mean(self.chance_sum),
            left_out: self.left_out.clone(),
            change: None,
        }
    }
}

#[derive(Clone, Default)]
pub(super) struct BaselineTally {
    pub accuracy: Accuracy,
    /// How often each position was picked.
    pub picked: [usize; MAX_OPTIONS],
    /// How often each position was right.
    pub gold: [usize; MAX_OPTIONS],
    /// For each form, how often each answer was the right one.
    classes: BTreeMap<u8, BTreeMap<String, usize>>,
    /// The forms that were asked, in their declared order.
    pub forms: Vec<Form>,
    /// Whether a classifier answered.
    pub is_classified: bool,
    /// The fewest and the most examples that the model read before a question.
    pub shots: Option<[usize; 2]>,
}

/// The right answer that is commonest, and what always giving it earns.
pub(super) struct Majority {
    pub answer: String,
    pub share: f64,
}

impl BaselineTally {
    pub fn add(&mut self, trial: &Trial<Answer>) {
        self.accuracy.add(trial.outcome.as_ref());
        for Answer { query, request, predicted, .. } in trial.outcome.iter().flatten() {
            if !self.forms.contains(&query.form) {
                self.forms.push(query.form);
                sort(&mut self.forms, |&a, &b| (a as u8).cmp(&(b as u8)));
            }
            if query.form.has_answer() {
                let class = if query.form.is_choice() {
                    letter(query.gold).into()
                } else {
                    query.options[query.gold].clone()
                };
                *self.classes.entry(query.form as u8).or_default().entry(class).or_default() += 1;
            }
            if request.mode == Mode::Classify {
                self.is_classified = true;
                continue;
            }
            let shots = query.shots.len();
            let [fewest, most] = self.shots.unwrap_or([shots; 2]);
            self.shots = Some([fewest.min(shots), most.max(shots)]);
            if query.form.is_choice() {
                self.picked[*predicted] += 1;
                self.gold[query.gold] += 1;
            }
        }
    }

    /// In data of several forms, each form has its own commonest answer, and the commonest of those is named.
    pub fn majority(&self) -> Option<Majority> {
        let commonest: Vec<_> = self
            .classes
            .values()
            .filter_map(|counts| counts.iter().rev().max_by_key(|(_, times)| **times))
            .collect();
        let share = commonest.iter().map(|(_, times)| **times).sum::<usize>() as f64 / self.accuracy.n as f64;
        commonest
            .iter()
            .max_by_key(|(_, times)| **times)
            .map(|(answer, _)| Majority { answer: (*answer).clone(), share })
    }

    pub fn summary(&self) -> ConditionSummary {
        self.accuracy.summary(BASELINE.into(), BASELINE_LABEL)
    }
}

#[derive(Clone, Default)]
pub(super) struct ConditionTally {
    accuracy: Accuracy,
    pub pairs: Paired,
    /// Items that the step left as they were, and how many of those were right.
    pub untouched: (usize, usize),
    /// Where questions became statements to judge, how often each reply was given.
    pub replies: BTreeMap<String, usize>,
}

impl ConditionTally {
    pub fn add(&mut self, baseline: &Trial<Answer>, trial: &Trial<Answer>) {
        self.accuracy.add(baseline.outcome.as_ref().and(trial.outcome.as_ref()));
        if let (Ok(before), Ok(after)) = (&baseline.outcome, &trial.outcome) {
            self.pairs.add(all_right(before), all_right(after));
            let is_statement =
                |answer: &&Answer| answer.query.form == Form::Reply && before[0].query.form.is_choice();
            for Answer { query, predicted, .. } in after.iter().filter(is_statement) {
                *self.replies.entry(query.options[*predicted].clone()).or_default() += 1;
            }
        } else if let (Ok(before), Err(why)) = (&baseline.outcome, &trial.outcome)
            && ![LeftOut::TooLong, LeftOut::UnknownToken].contains(why)
        {
            self.untouched = (self.untouched.0 + 1, self.untouched.1 + usize::from(all_right(before)));
        }
    }

    pub fn summary(&self, step: &Step) -> ConditionSummary {
        ConditionSummary {
            method: step.method(),
            params: step.first.params.clone(),
            change: Change::of(self.pairs),
            ..self.accuracy.summary(step.id(), step.first.condition.label)
        }
    }
}

#[derive(Clone)]
pub(super) struct MeasureTally {
    id: String,
    measure: &'static Measure,
    shares: (usize, f64),
    pairs: Paired,
}

impl MeasureTally {
    pub fn new(perturbation: &str, measure: &'static Measure) -> Self {
        Self {
            id: format!("{perturbation}/{}", measure.id),
            measure,
            shares: (0, 0.0),
            pairs: Paired::default(),
        }
    }

    pub fn add(&mut self, result: &ItemResult) {
        match self.measure.observe {
            Observe::Share(observe) => {
                if let Some(share) = observe(result) {
                    self.shares = (self.shares.0 + 1, self.shares.1 + share);
                }
            }
            Observe::Difference(observe) => {
                if let Some((first, second)) = observe(result) {
                    self.pairs.add(first, second);
                }
            }
        }
    }

    pub fn summary(&self) -> Option<MeasureSummary> {
        let (unit, n, value, interval) = match (self.measure.observe, self.shares) {
            (Observe::Share(_), (n, sum)) => (Unit::Share, n, sum / n as f64, wilson(sum, n)),
            (Observe::Difference(_), _) => {
                (Unit::Difference, self.pairs.n, self.pairs.delta(), self.pairs.interval())
            }
        };
        let Measure { label, help, .. } = *self.measure;
        (n > 0).then(|| MeasureSummary { id: self.id.clone(), label, help, unit, n, value, interval })
    }

    pub fn warning(&self) -> Option<Warning> {
        let summary = self.summary().filter(|summary| summary.n >= MIN_ITEMS_TO_WARN)?;
        Some(Warning { message: self.measure.warn?(summary.value)?, id: summary.id })
    }
}
