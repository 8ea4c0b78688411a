//! Answers by a vote of remembered items, which the test items then join.

use brittle_base::format::points;
use brittle_base::paper;
use brittle_eval::probe::FITTED_PER_CLASS;

use super::outcome::{Answers, found};
use crate::finding::{Case, Found, Probe};
use crate::maths::neighbours::adanpc;
use crate::maths::statistics::{argmax, mean};
use crate::study::{FOLDS, Trials, features, split};

pub static ADANPC: Probe = Probe {
    id: "adanpc",
    how_to_read: super::HOW_TO_READ,
    caveat: "The memory is the labelled unchanged items of the other four of five folds, where the paper has the training set. The number of voters follows the size of that memory, and the threshold for joining it follows the number of classes; both rules are Brittle’s own. Answers depend on the order of the items.",
    sources: &[paper!("2304.12566", "AdaNPC: Exploring Non-Parametric Classifier for Test-Time Adaptation")],
    examine,
};

fn examine(case: &Case) -> Result<Found, String> {
    let (study, sets) = (case.own, case.own.paired_sets()?);
    study.need_named_classes()?;
    let classes = study.classes(&sets[0].1, FITTED_PER_CLASS)?;
    let answers = |trials| {
        let mut answers = Answers::new();
        for fold in 0..FOLDS {
            let (memory, tests): (_, Trials) = (split(&sets[0].1, fold).0, split(trials, fold).1);
            if !memory.is_empty() && !tests.is_empty() {
                let labels: Vec<_> = memory.iter().map(|own| own.1.gold.unwrap_or(usize::MAX)).collect();
                answers.extend(tests.iter().copied().zip(adanpc(
                    &features(&memory),
                    &labels,
                    &features(&tests),
                )));
            }
        }
        answers
    };
    let all: Vec<_> = sets.iter().map(|(place, trials)| (*place, answers(trials))).collect();
    if all[0].1.is_empty() {
        return Err("The items fall in too few folds.".into());
    }
    let mut found = found(case, &all);
    // The vote can only give a class that it remembers, and that alone is a help.
    if sets[0].1[0].1.scores.len() > classes.len() {
        let gain = mean(sets.iter().flat_map(|set| &set.1).map(|own| {
            let scores: Vec<_> =
                classes.iter().map(|&class| own.1.scores.get(class).copied().unwrap_or(f64::MIN)).collect();
            f64::from(Some(classes[argmax(&scores)]) == own.1.gold) - f64::from(study.holds(own))
        }));
        let (count, gain) = (classes.len(), points(gain.expect("a set has trials")));
        found.statement += &format!(
            " Merely limiting the model to the {count} remembered classes gives {gain} over all conditions."
        );
    }
    Ok(found)
}
