//! A report's caption and warnings.

use brittle_base::data::form::Form;
use brittle_base::format::{percent, quote};
use brittle_base::stats::{is_above, is_clear, p_above};
use brittle_eval::summary::{ConditionSummary, Warning};

use super::tally::{BaselineTally, MIN_ITEMS_TO_WARN, Majority};
use crate::item::letter;
use crate::query::Scoring;
use crate::{TextExperiment, experiment};

/// A model is stuck if it picks one letter at least this often…
const STUCK_SHARE: f64 = 0.7;
/// …and by this much more often than that letter is right.
const STUCK_EXCESS: f64 = 0.3;
/// Where guessing earns nothing, an accuracy up to this is about as low.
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

/// The letter that a model is stuck on, with how often it gives it and how often that is right.
pub(super) fn stuck(baseline: &BaselineTally, experiment: &TextExperiment) -> Option<(char, [f64; 2])> {
    let choices: usize = baseline.gold.iter().sum();
    let (index, &picked) = baseline.picked.iter().enumerate().max_by_key(|(_, times)| **times)?;
    let [given, right] = [picked, baseline.gold[index]].map(|times| times as f64 / choices as f64);
    // On few questions, a run of one letter must be too long for luck with any of the letters.
    let letters = baseline.gold.iter().rposition(|&times| times > 0)?.max(index) + 1;
    let is_habit = choices >= MIN_ITEMS_TO_WARN
        || choices >= MIN_ITEMS_TO_WARN / 2 && is_clear(letters as f64 * p_above(picked, choices, right));
    let is_stuck = is_habit && given >= STUCK_SHARE && given - right >= STUCK_EXCESS;
    (is_stuck && experiment.options.scoring == Scoring::Letter).then(|| (letter(index), [given, right]))
}

/// What the commonest answer earns, unless the model is clearly better.
pub(super) fn unbeaten(baseline: &BaselineTally) -> Option<Majority> {
    baseline.majority().filter(|majority| !is_above(baseline.right, baseline.answered, majority.share))
}

pub(super) fn baseline_warnings(
    baseline: &BaselineTally,
    row: &ConditionSummary,
    experiment: &TextExperiment,
) -> Vec<Warning> {
    let mut warnings = Vec::new();
    let mut warn = |id: &str, message: String| warnings.push(Warning { id: id.into(), message });
    let scoring = experiment.options.scoring;
    if let Some((letter, shares)) = stuck(baseline, experiment) {
        let [given, right] = shares.map(percent);
        warn(
            "stuck",
            format!(
                "The model is stuck on one letter: it answers {letter} to {given} of the questions, though {letter} is right for {right}. Scoring by option text may show what it knows."
            ),
        );
    }
    if let (Some(accuracy), Some(chance), true) = (row.accuracy, row.chance, row.n >= MIN_ITEMS_TO_WARN) {
        let score = percent(accuracy);
        if chance == 0.0 && accuracy <= FLOOR {
            warn(
                "at-chance",
                format!(
                    "Unchanged, the model gets {score} of these questions right, so it has almost no accuracy to lose."
                ),
            );
        } else if chance > 0.0 && !is_above(baseline.right, row.n, chance) {
            let chance = percent(chance);
            warn(
                "at-chance",
                format!(
                    "Unchanged, the model’s {score} is not clearly above chance ({chance}) on these questions, so it may have little accuracy to lose."
                ),
            );
        } else if let Some(Majority { answer, share }) = unbeaten(baseline) {
            let (answer, share) = (quote(&answer), percent(share));
            warn(
                "majority",
                format!(
                    "The right answer is {answer} for {share} of these questions, so the model’s {score} does not show that it reads them."
                ),
            );
        }
    }
    if scoring != Scoring::Letter
        && experiment
            .perturbations
            .iter()
            .any(|spec| [spec].into_iter().chain(&spec.then).any(|link| link.id == "option-length"))
    {
        warn("length-penalty", "When option text is scored, an option’s length changes its score by arithmetic alone. That is a different test from the paper’s, which scores letters.".into());
    }
    warnings
}
