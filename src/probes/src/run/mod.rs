//! One model's run as probes see it, whether of text or of images.

mod images;
mod recorded;
mod text;

use std::collections::BTreeMap;

use brittle_base::figure::Word;
use brittle_base::format::count;
use brittle_eval::probe::{ChosenMethods, Classes, MIN_ITEMS};

use crate::maths::Vectors;
use crate::maths::linear::vectors;
use crate::maths::statistics::{argmax, probabilities};

/// What compares every item with every other takes this many of the first.
pub(crate) const MAX_PAIRED: usize = 500;
/// The folds of every cross-validation. An item's is its index modulo this.
pub(crate) const FOLDS: usize = 5;

/// Every item under every condition.
#[derive(Clone, Debug, Default)]
pub struct ProbedRun {
    /// Tells it from the others.
    pub name: String,
    /// The same for runs of one checkpoint.
    pub checkpoint: String,
    /// The same for runs whose scores are on one scale: of one model, choosing among the same answers.
    pub model: String,
    /// The same for runs that give an item's id the same trial.
    pub data: String,
    /// What an item is called.
    pub noun: &'static str,
    /// Whether the conditions are domains, each with items of its own, and not changes to the same items.
    pub has_domains: bool,
    /// The experiment's.
    pub seed: u32,
    /// What is to be found.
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
    /// As the data has it.
    pub id: String,
    /// What shows on hover.
    pub text: String,
}

/// One condition.
#[derive(Clone, Debug, Default)]
pub struct ProbedCondition {
    /// As in a report.
    pub id: String,
    /// Its name in a table.
    pub title: String,
    /// For each item, unless it was left out.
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
    /// One for each possible answer.
    pub scores: Vec<f64>,
    /// A summary of each layer. The last is what the output layer reads.
    pub layers: Vec<Vec<f32>>,
    /// The angle to the null space, in degrees.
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

/// Trials, each with its item's index.
pub(crate) type Trials<'a> = Vec<(usize, &'a ProbedTrial)>;

impl ProbedTrial {
    pub(crate) fn has_scores(&self) -> bool {
        !self.scores.is_empty()
    }

    pub(crate) fn has_features(&self) -> bool {
        self.has_scores() && !self.layers.is_empty()
    }

    pub(crate) fn confidence(&self) -> f64 {
        probabilities(&self.scores)[argmax(&self.scores)]
    }
}

/// One layer of at least one trial that has features.
pub(crate) fn layer(trials: &[(usize, &ProbedTrial)], layer: usize) -> Vectors {
    vectors(trials.iter().map(|(_, trial)| &trial.layers[layer][..]))
}

/// Their last layer.
pub(crate) fn features(trials: &[(usize, &ProbedTrial)]) -> Vectors {
    layer(trials, trials[0].1.layers.len() - 1)
}

/// The trials outside a fold, and those in it.
pub(crate) fn split<'a>(trials: &[(usize, &'a ProbedTrial)], fold: usize) -> (Trials<'a>, Trials<'a>) {
    trials.iter().partition(|(item, _)| item % FOLDS != fold)
}

impl ProbedRun {
    pub(crate) fn trial(&self, place: usize, item: usize) -> Option<&ProbedTrial> {
        self.conditions[place].trials[item].as_ref()
    }

    /// A condition's trials that have what is wanted, of the items whose baseline has it too.
    pub(crate) fn trials(&self, place: usize, is_wanted: fn(&ProbedTrial) -> bool) -> Trials<'_> {
        let wanted = |place, item| self.trial(place, item).filter(|own| is_wanted(own));
        let home = if self.has_domains { place } else { 0 };
        (0..self.items.len())
            .filter_map(|item| wanted(home, item).and(Some((item, wanted(place, item)?))))
            .collect()
    }

    /// What the baseline's items are called, and those of the other conditions.
    pub(crate) fn terms(&self) -> [&'static str; 2] {
        if self.has_domains { ["in-domain", "held-out"] } else { ["unchanged", "perturbed"] }
    }

    /// The same for each condition that has enough of them, with its place. The baseline must.
    pub(crate) fn sets(
        &self,
        is_wanted: fn(&ProbedTrial) -> bool,
    ) -> Result<Vec<(usize, Trials<'_>)>, String> {
        let mut sets: Vec<_> =
            (0..self.conditions.len()).map(|place| (place, self.trials(place, is_wanted))).collect();
        match (sets[0].1.len(), self.trials(0, |_| true).len()) {
            (0, 1..) => return Err("This run has no record of what that takes: the model must choose among scored answers, here in Brittle.".into()),
            (n @ ..MIN_ITEMS, _) => return Err(format!("It needs at least {MIN_ITEMS} {}s, and this run has {n}.", self.noun)),
            _ => sets.retain(|(_, trials)| trials.len() >= MIN_ITEMS),
        }
        Ok(sets)
    }

    /// The sets with features, of the items that are few enough to be compared with each other.
    pub(crate) fn paired_sets(&self) -> Result<Vec<(usize, Trials<'_>)>, String> {
        let mut sets = self.sets(ProbedTrial::has_features)?;
        let last = sets[0].1[..sets[0].1.len().min(MAX_PAIRED)].last().expect("there are enough").0;
        sets.iter_mut().for_each(|(_, trials)| trials.retain(|&(item, _)| item <= last));
        sets.retain(|(place, trials)| trials.len() >= MIN_ITEMS && !self.is_unread(*place));
        Ok(sets)
    }

    /// The baseline's trials of the same items.
    pub(crate) fn before(&self, trials: &[(usize, &ProbedTrial)]) -> Trials<'_> {
        trials.iter().filter_map(|&(item, _)| Some((item, self.trial(0, item)?))).collect()
    }

    pub(crate) fn is_labelled(&self) -> bool {
        self.conditions[0].trials.iter().flatten().all(|trial| trial.is_right.is_some())
    }

    pub(crate) fn need_labels(&self) -> Result<(), String> {
        self.is_labelled().then_some(()).ok_or_else(|| "It needs labels, and this run has none.".into())
    }

    /// What [`share`](Self::share) measures.
    pub(crate) fn measure(&self) -> &'static str {
        if self.is_labelled() { "Accuracy" } else { "Same answer" }
    }

    pub(crate) fn keeps_answer(&self, item: usize, answer: usize) -> bool {
        self.trial(0, item).is_some_and(|baseline| baseline.answer == answer)
    }

    /// Whether a trial has the baseline's answer.
    pub(crate) fn stays(&self, &(item, trial): &(usize, &ProbedTrial)) -> bool {
        self.keeps_answer(item, trial.moved_from.unwrap_or(trial.answer))
    }

    /// Whether a perturbed condition leaves every item's features as they were, as a change to options does
    /// that are scored but not listed.
    pub(crate) fn is_unread(&self, place: usize) -> bool {
        let trials = self.trials(place, ProbedTrial::has_features);
        let is_same =
            |(own, before): (&(usize, &ProbedTrial), (usize, &ProbedTrial))| own.1.layers == before.1.layers;
        place > 0 && !trials.is_empty() && trials.iter().zip(self.before(&trials)).all(is_same)
    }

    /// Whether a trial is right, or without labels has the baseline's answer.
    pub(crate) fn holds(&self, own: &(usize, &ProbedTrial)) -> bool {
        own.1.is_right.unwrap_or_else(|| self.stays(own))
    }

    /// How many of some trials hold.
    pub(crate) fn share(&self, trials: &[(usize, &ProbedTrial)]) -> f64 {
        trials.iter().filter(|own| self.holds(own)).count() as f64 / trials.len() as f64
    }

    /// What always giving the commonest right answer would earn on some trials.
    pub(crate) fn majority(trials: &[(usize, &ProbedTrial)]) -> f64 {
        let mut counts = BTreeMap::<_, usize>::new();
        trials.iter().for_each(|(_, trial)| *counts.entry(trial.gold).or_default() += 1);
        counts.into_values().max().unwrap_or(0) as f64 / trials.len() as f64
    }

    /// The right answers among the baseline's `trials`, if there are at least two with `each` items on average.
    pub(crate) fn classes(
        &self,
        trials: &[(usize, &ProbedTrial)],
        each: usize,
    ) -> Result<Vec<usize>, String> {
        self.need_labels()?;
        if self.classes == Classes::None {
            return Err("It needs classes: labelled texts, or questions scored by letter.".into());
        }
        let mut classes: Vec<_> = trials.iter().filter_map(|(_, trial)| trial.gold).collect();
        classes.sort();
        classes.dedup();
        if classes.len() < 2 || trials.len() < each * classes.len() {
            let (items, found) = (count(trials.len(), self.noun), classes.len());
            return Err(format!(
                "It needs two classes or more with {each} {}s each, and has {items} in {found}.",
                self.noun
            ));
        }
        Ok(classes)
    }

    /// Refuses a run whose answers are not the same classes for every item.
    pub(crate) fn need_named_classes(&self) -> Result<(), String> {
        let why = "It needs classes that every item shares, and a question has options of its own.";
        (self.classes == Classes::Named).then_some(()).ok_or_else(|| why.into())
    }
}

/// Each trial's class as an index of `classes`, or one past them if it is not there.
pub(crate) fn labels(trials: &[(usize, &ProbedTrial)], classes: &[usize]) -> Vec<usize> {
    let label = |trial: &ProbedTrial| classes.binary_search(&trial.gold?).ok();
    trials.iter().map(|(_, trial)| label(trial).unwrap_or(classes.len())).collect()
}
