//! One model's run as probes see it, whether of text or of images.
//!
//! A `condition` is an index among [`ProbedRun::conditions`], so 0 is the baseline, and an `item` is an index
//! among [`ProbedRun::items`].

mod images;
mod recorded;
mod text;
mod trials;

use std::collections::BTreeMap;

use brittle_base::figure::Word;
use brittle_base::format::count;
use brittle_eval::probe::{ChosenMethods, Classes, MIN_ITEMS};

pub(crate) use self::trials::{
    FOLDS, ItemTrial, TrialSet, features, in_fold, labels, layer, majority, outside_fold,
};
use crate::maths::statistics::{argmax, probabilities};

/// A probe that compares every item with every other takes only this many of the first items.
pub(crate) const MAX_PAIRED: usize = 500;

/// Every item under every condition.
#[derive(Clone, Debug, Default)]
pub struct ProbedRun {
    /// Tells it from the other runs in a table.
    pub name: String,
    /// A key that is equal for runs of one checkpoint.
    pub checkpoint: String,
    /// A key that is equal for runs whose scores are on one scale: of one model,
    /// choosing among the same answers.
    pub model: String,
    /// A key that is equal for runs in which an item's id stands for the same trials.
    pub data: String,
    /// What an item is called.
    pub noun: &'static str,
    /// Whether the conditions are domains, each with items of its own, and not changes to the same items.
    pub has_domains: bool,
    /// The experiment's seed, from which the probes make their own random choices.
    pub seed: u32,
    /// The probes and repairs to report on.
    pub methods: ChosenMethods,
    /// What an answer's index means.
    pub classes: Classes,
    /// The name of each of a trial's layers.
    pub layers: Vec<String>,
    /// In the run's order, which is random.
    pub items: Vec<ProbedItem>,
    /// The baseline first.
    pub conditions: Vec<ProbedCondition>,
}

/// A question or an image.
#[derive(Clone, Debug, Default)]
pub struct ProbedItem {
    pub id: String,
    /// What a chart shows on hover.
    pub text: String,
}

/// Every item under one condition.
#[derive(Clone, Debug, Default)]
pub struct ProbedCondition {
    pub id: String,
    /// Its name in a table.
    pub title: String,
    /// One for each item, which is `None` if the item was left out.
    pub trials: Vec<Option<ProbedTrial>>,
}

/// One item under one condition. A list is empty if it was not recorded.
#[derive(Clone, Debug, Default)]
pub struct ProbedTrial {
    /// The right answer, if there are labels and the trial is one choice.
    pub gold: Option<usize>,
    /// Whether the model was right, if there are labels.
    pub is_right: Option<bool>,
    /// The model's answer.
    pub answer: usize,
    /// Where that answer stood among the unchanged options, if those were moved.
    pub moved_from: Option<usize>,
    /// A logit for each possible answer.
    pub scores: Vec<f64>,
    /// A summary of each layer. The last is the *features*, which the output layer reads.
    pub layers: Vec<Vec<f32>>,
    /// The features' angle to the output layer's null space, in degrees.
    pub null_angle: Option<f64>,
    /// For each answer, the angle to its row and to the null space of the other rows.
    pub angles: Vec<[f32; 2]>,
    /// The prompt, with how far the answer's probability falls without each word.
    pub words: Vec<Word>,
    /// The answer in words, if there are `words`.
    pub answer_text: String,
    /// By a repair's id, its answer.
    pub repaired: BTreeMap<String, usize>,
}

impl ProbedTrial {
    pub(crate) fn has_scores(&self) -> bool {
        !self.scores.is_empty()
    }

    pub(crate) fn has_features(&self) -> bool {
        self.has_scores() && !self.layers.is_empty()
    }

    pub(crate) fn feature_count(&self) -> usize {
        self.layers.last().map_or(0, Vec::len)
    }

    /// The probability of the likeliest answer.
    pub(crate) fn confidence(&self) -> f64 {
        probabilities(&self.scores)[argmax(&self.scores)]
    }
}

/// The words that a finding uses.
impl ProbedRun {
    pub(crate) fn id(&self, condition: usize) -> &str {
        &self.conditions[condition].id
    }

    pub(crate) fn title(&self, condition: usize) -> String {
        self.conditions[condition].title.clone()
    }

    /// What the baseline's items are called.
    pub(crate) fn baseline_term(&self) -> &'static str {
        if self.has_domains { "in-domain" } else { "unchanged" }
    }

    /// What the items of the other conditions are called.
    pub(crate) fn perturbed_term(&self) -> &'static str {
        if self.has_domains { "held-out" } else { "perturbed" }
    }

    /// What [`score`](Self::score) measures, as a heading.
    pub(crate) fn metric_label(&self) -> &'static str {
        if self.is_labelled() { "Accuracy" } else { "Same answer" }
    }

    /// What [`score`](Self::score) measures, in a sentence.
    pub(crate) fn metric_in_words(&self) -> &'static str {
        if self.is_labelled() { "accuracy" } else { "the share of answers that stay" }
    }
}

/// The trials that a probe can use. An error is a sentence on what the run lacks.
impl ProbedRun {
    pub(crate) fn trial(&self, condition: usize, item: usize) -> Option<&ProbedTrial> {
        self.conditions[condition].trials[item].as_ref()
    }

    /// A condition's trials that are usable, of the items whose baseline is usable too.
    pub(crate) fn trials(&self, condition: usize, is_usable: fn(&ProbedTrial) -> bool) -> Vec<ItemTrial<'_>> {
        let usable = |condition, item| self.trial(condition, item).filter(|trial| is_usable(trial));
        (0..self.items.len())
            .filter(|&item| self.has_domains || usable(0, item).is_some())
            .filter_map(|item| Some(ItemTrial { item, trial: usable(condition, item)? }))
            .collect()
    }

    /// The usable [`trials`](Self::trials) of each condition that has enough of them.
    /// The baseline must have enough.
    pub(crate) fn sets(&self, is_usable: fn(&ProbedTrial) -> bool) -> Result<Vec<TrialSet<'_>>, String> {
        let set = |condition| TrialSet { condition, trials: self.trials(condition, is_usable) };
        let mut sets: Vec<_> = (0..self.conditions.len()).map(set).collect();
        let usable = sets[0].trials.len();
        if usable == 0 && !self.trials(0, |_| true).is_empty() {
            return Err("This run has no record of what that takes: the model must choose among scored \
                        answers, here in Brittle."
                .into());
        }
        if usable < MIN_ITEMS {
            return Err(format!("It needs at least {MIN_ITEMS} {}s, and this run has {usable}.", self.noun));
        }
        sets.retain(|set| set.trials.len() >= MIN_ITEMS);
        Ok(sets)
    }

    /// The sets that have features, cut to the first [`MAX_PAIRED`] items. Those whose features are the
    /// baseline's are left out.
    pub(crate) fn feature_sets(&self) -> Result<Vec<TrialSet<'_>>, String> {
        let mut sets = self.sets(ProbedTrial::has_features)?;
        let baseline = &sets[0].trials;
        let last_item = baseline[baseline.len().min(MAX_PAIRED) - 1].item;
        for set in &mut sets {
            set.trials.retain(|trial| trial.item <= last_item);
        }
        sets.retain(|set| set.trials.len() >= MIN_ITEMS && !self.leaves_features_unchanged(set.condition));
        Ok(sets)
    }

    /// The baseline's trials of the same items.
    pub(crate) fn baseline_of(&self, trials: &[ItemTrial]) -> Vec<ItemTrial<'_>> {
        trials
            .iter()
            .filter_map(|&ItemTrial { item, .. }| Some(ItemTrial { item, trial: self.trial(0, item)? }))
            .collect()
    }

    /// Whether a perturbed condition leaves every item's features as they were. A change to options that are
    /// scored but not listed in the prompt does so.
    pub(crate) fn leaves_features_unchanged(&self, condition: usize) -> bool {
        let trials = self.trials(condition, ProbedTrial::has_features);
        let mut pairs = trials.iter().zip(self.baseline_of(&trials));
        condition > 0
            && !trials.is_empty()
            && pairs.all(|(after, before)| after.trial.layers == before.trial.layers)
    }

    pub(crate) fn is_labelled(&self) -> bool {
        self.conditions[0].trials.iter().flatten().all(|trial| trial.is_right.is_some())
    }

    pub(crate) fn require_labels(&self) -> Result<(), String> {
        if self.is_labelled() { Ok(()) } else { Err("It needs labels, and this run has none.".into()) }
    }

    /// Refuses a run whose answers are not the same classes for every item.
    pub(crate) fn require_named_classes(&self) -> Result<(), String> {
        if self.classes == Classes::Named {
            return Ok(());
        }
        Err("It needs classes that every item shares, and a question has options of its own.".into())
    }

    /// The right answers among the baseline's `trials`, in order. There must be at least two, with
    /// `per_class` items each on average.
    pub(crate) fn classes_among(&self, trials: &[ItemTrial], per_class: usize) -> Result<Vec<usize>, String> {
        self.require_labels()?;
        if self.classes == Classes::None {
            return Err("It needs classes: labelled texts, or questions scored by letter.".into());
        }
        let mut classes: Vec<_> = trials.iter().filter_map(|ItemTrial { trial, .. }| trial.gold).collect();
        classes.sort();
        classes.dedup();
        if classes.len() < 2 || trials.len() < per_class * classes.len() {
            return Err(format!(
                "It needs two classes or more with {per_class} {}s each, and has {} in {}.",
                self.noun,
                count(trials.len(), self.noun),
                classes.len()
            ));
        }
        Ok(classes)
    }
}

/// How trials are scored.
impl ProbedRun {
    pub(crate) fn is_baseline_answer(&self, item: usize, answer: usize) -> bool {
        self.trial(0, item).is_some_and(|baseline| baseline.answer == answer)
    }

    /// Whether the model chose the same option as for the unchanged item, wherever that option has moved.
    pub(crate) fn has_baseline_answer(&self, &ItemTrial { item, trial }: &ItemTrial) -> bool {
        self.is_baseline_answer(item, trial.moved_from.unwrap_or(trial.answer))
    }

    /// Whether a trial is right, or without labels has the baseline's answer.
    pub(crate) fn succeeds(&self, item_trial: &ItemTrial) -> bool {
        item_trial.trial.is_right.unwrap_or_else(|| self.has_baseline_answer(item_trial))
    }

    /// The share of some trials that [succeed](Self::succeeds).
    pub(crate) fn score(&self, trials: &[ItemTrial]) -> f64 {
        trials.iter().filter(|trial| self.succeeds(trial)).count() as f64 / trials.len() as f64
    }
}
