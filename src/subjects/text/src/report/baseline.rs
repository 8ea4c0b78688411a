//! A report's caption, and the warnings that the unchanged questions call for.

use brittle_base::data::form::Form;
use brittle_base::format::{percent, quote};
use brittle_base::stats::{is_above, is_clear, p_above};
use brittle_eval::summary::{ConditionSummary, Warning};

use super::tally::{BaselineTally, MIN_ITEMS_TO_WARN, Majority};
use crate::item::letter;
use crate::perturb::TextSpec;
use crate::query::Scoring;
use crate::{TextExperiment, experiment};

/// A model that is stuck on one letter picks it at least this often.
const STUCK_SHARE: f64 = 0.7;
/// It also picks it by this much more often than that letter is right.
const STUCK_EXCESS: f64 = 0.3;
/// Where guessing earns nothing, an accuracy up to this counts as no better than guessing.
const FLOOR: f64 = 0.05;

/// What was run, worded from what the model was really asked.
pub(super) fn caption(baseline: &BaselineTally, experiment: &TextExperiment) -> String {
    if baseline.forms.is_empty() {
        return experiment::caption(experiment, Form::Choice);
    }
    let method = |form: &Form| {
        if baseline.is_classified {
            "the classifier’s label"
        } else {
            experiment.options.scoring.method(*form)
        }
    };
    let mut methods: Vec<_> = baseline.forms.iter().map(method).collect();
    methods.dedup();
    experiment::caption_with(
        experiment,
        &format!("scored by {}", methods.join(" or ")),
        baseline.shots.unwrap_or_default(),
    )
}

/// A letter that a model gives to nearly every question.
pub(super) struct Stuck {
    pub letter: char,
    /// The share of the questions to which the model gives it.
    pub given: f64,
    /// The share for which it is right.
    pub right: f64,
}

pub(super) fn stuck(baseline: &BaselineTally, experiment: &TextExperiment) -> Option<Stuck> {
    let questions: usize = baseline.gold.iter().sum();
    let (favourite, &picked) = baseline.picked.iter().enumerate().max_by_key(|(_, times)| **times)?;
    let given = picked as f64 / questions as f64;
    let right = baseline.gold[favourite] as f64 / questions as f64;
    let letters = baseline.gold.iter().rposition(|&times| times > 0)?.max(favourite) + 1;
    // On few questions, a run of one letter must be too long for luck with any of the letters.
    let is_beyond_luck = || is_clear(letters as f64 * p_above(picked, questions, right));
    let is_habit = questions >= MIN_ITEMS_TO_WARN || questions >= MIN_ITEMS_TO_WARN / 2 && is_beyond_luck();
    let is_stuck = is_habit && given >= STUCK_SHARE && given - right >= STUCK_EXCESS;
    let is_by_letter = experiment.options.scoring == Scoring::Letter;
    (is_stuck && is_by_letter).then(|| Stuck { letter: letter(favourite), given, right })
}

/// What the commonest answer earns, unless the model is clearly better.
pub(super) fn unbeaten(baseline: &BaselineTally) -> Option<Majority> {
    baseline.majority().filter(|majority| !is_above(baseline.right, baseline.answered, majority.share))
}

pub(super) fn warnings(
    baseline: &BaselineTally,
    row: &ConditionSummary,
    experiment: &TextExperiment,
) -> Vec<Warning> {
    let warnings = [
        stuck_warning(baseline, experiment),
        low_accuracy_warning(baseline, row),
        length_warning(experiment),
    ];
    warnings.into_iter().flatten().collect()
}

fn stuck_warning(baseline: &BaselineTally, experiment: &TextExperiment) -> Option<Warning> {
    let Stuck { letter, given, right } = stuck(baseline, experiment)?;
    let [given, right] = [given, right].map(percent);
    let message = format!(
        "The model is stuck on one letter: it answers {letter} to {given} of the questions, though {letter} \
         is right for {right}. Scoring by option text may show what it knows."
    );
    Some(Warning { id: "stuck".into(), message })
}

/// Warns of an accuracy that guessing, or always giving the commonest answer, could have earned.
fn low_accuracy_warning(baseline: &BaselineTally, row: &ConditionSummary) -> Option<Warning> {
    let (accuracy, chance) = row.accuracy.zip(row.chance).filter(|_| row.n >= MIN_ITEMS_TO_WARN)?;
    let score = percent(accuracy);
    if chance == 0.0 && accuracy <= FLOOR {
        let message = format!(
            "Unchanged, the model gets {score} of these questions right, so it has almost no accuracy to \
             lose."
        );
        return Some(Warning { id: "at-chance".into(), message });
    }
    if chance > 0.0 && !is_above(baseline.right, row.n, chance) {
        let message = format!(
            "Unchanged, the model’s {score} is not clearly above chance ({}) on these questions, so it may \
             have little accuracy to lose.",
            percent(chance)
        );
        return Some(Warning { id: "at-chance".into(), message });
    }
    let majority = unbeaten(baseline)?;
    let message = format!(
        "The right answer is {} for {} of these questions, so the model’s {score} does not show that it \
         reads them.",
        quote(&majority.answer),
        percent(majority.share)
    );
    Some(Warning { id: "majority".into(), message })
}

fn length_warning(experiment: &TextExperiment) -> Option<Warning> {
    const MESSAGE: &str = "When option text is scored, an option’s length changes its score by arithmetic \
        alone. That is a different test from the paper’s, which scores letters.";
    let mut stages = experiment.perturbations.iter().flat_map(TextSpec::stages);
    let applies =
        experiment.options.scoring != Scoring::Letter && stages.any(|stage| stage.id == "option-length");
    applies.then(|| Warning { id: "length-penalty".into(), message: MESSAGE.into() })
}
