//! Answers by a vote of remembered items, which the test items then join.

use brittle_base::format::points;
use brittle_base::paper;
use brittle_eval::probe::FITTED_PER_CLASS;

use super::outcome::{RepairedSet, RepairedTrial, compare_with_unrepaired};
use crate::maths::neighbours::adanpc;
use crate::maths::statistics::{argmax, mean};
use crate::method::{Probe, ProbeInput, ProbeOutput};
use crate::run::{FOLDS, ItemTrial, ProbedRun, TrialSet, features, in_fold, outside_fold};

pub static ADANPC: Probe = Probe {
    id: "adanpc",
    how_to_read: super::HOW_TO_READ,
    caveat: "The memory is the labelled unchanged items of the other four of five folds, where the paper \
             has the training set. The number of voters follows the size of that memory, and the \
             threshold for joining it follows the number of classes; both rules are Brittle’s own. \
             Answers depend on the order of the items.",
    sources: &[paper!("2304.12566", "AdaNPC: Exploring Non-Parametric Classifier for Test-Time Adaptation")],
    examine,
};

fn examine(input: &ProbeInput) -> Result<ProbeOutput, String> {
    let run = input.run;
    let sets = run.feature_sets()?;
    let baseline = &sets[0].trials;
    run.require_named_classes()?;
    let classes = run.classes_among(baseline, FITTED_PER_CLASS)?;
    let repaired: Vec<_> = sets.iter().map(|set| vote(baseline, set)).collect();
    if repaired[0].trials.is_empty() {
        return Err("The items fall in too few folds.".into());
    }
    let mut output = compare_with_unrepaired(input, &repaired);
    // The vote can only give a class that it remembers, and that alone is a help.
    if baseline[0].trial.scores.len() > classes.len() {
        output.statement += &format!(
            " Merely limiting the model to the {} remembered classes gives {} over all conditions.",
            classes.len(),
            points(gain_from_limiting(run, &sets, &classes))
        );
    }
    Ok(output)
}

/// Answers each fold of a set, with the baseline's other folds as the memory.
fn vote<'a>(baseline: &[ItemTrial], set: &TrialSet<'a>) -> RepairedSet<'a> {
    let mut trials = Vec::new();
    for fold in 0..FOLDS {
        let memory = outside_fold(baseline, fold);
        let tests = in_fold(&set.trials, fold);
        if memory.is_empty() || tests.is_empty() {
            continue;
        }
        let labels: Vec<_> =
            memory.iter().map(|ItemTrial { trial, .. }| trial.gold.unwrap_or(usize::MAX)).collect();
        let answers = adanpc(&features(&memory), &labels, &features(&tests));
        trials.extend(
            tests.into_iter().zip(answers).map(|(unrepaired, answer)| RepairedTrial { unrepaired, answer }),
        );
    }
    RepairedSet { condition: set.condition, trials }
}

/// The change in accuracy if the unrepaired model may answer only these classes.
fn gain_from_limiting(run: &ProbedRun, sets: &[TrialSet], classes: &[usize]) -> f64 {
    let gain = |item_trial: &ItemTrial| {
        let trial = item_trial.trial;
        let scores: Vec<_> =
            classes.iter().map(|&class| trial.scores.get(class).copied().unwrap_or(f64::MIN)).collect();
        let is_right = Some(classes[argmax(&scores)]) == trial.gold;
        f64::from(is_right) - f64::from(run.succeeds(item_trial))
    };
    mean(sets.iter().flat_map(|set| &set.trials).map(gain)).expect("a set has trials")
}
