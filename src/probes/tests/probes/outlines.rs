//! What is said of a run before it starts is what its findings bear out.

use brittle_eval::probe::{ChosenMethods, Classes, Normalisation, RunOutline};
use brittle_probes::{ProbedRun, examine};

use crate::{SWEEP, edit_trials, finding, simulated_run};

fn outline(run: &ProbedRun) -> RunOutline {
    RunOutline {
        noun: run.noun,
        items: run.items.len(),
        is_scored: true,
        classes: run.classes,
        golds: run.conditions[0].trials.iter().flatten().filter_map(|trial| trial.gold).collect(),
        conditions: run.conditions.len() - 1,
        models: 1,
        normalisation: Normalisation::Batch,
    }
}

#[test]
fn a_method_is_refused_beforehand_just_when_it_would_find_nothing() {
    let ids = "layer-probe embedding-map calibration gdscore null-space geometry sage open-set adanpc";
    let methods = ChosenMethods::new(&ids.split(' ').map(String::from).collect::<Vec<_>>(), &[]);
    for (items, classes) in [(19, 2), (20, 1), (20, 2), (20, 4), (30, 3)] {
        for case in 0..12 {
            // The cases are every mix of one or two conditions, labels or none, and three kinds of classes.
            let conditions = 1 + case % 2;
            let is_labelled = case / 2 % 2 == 0;
            let mut run = simulated_run(items, classes, &SWEEP[..conditions], 0);
            run.classes = [Classes::Named, Classes::Places, Classes::None][case / 4];
            run.methods = methods.clone();
            if !is_labelled {
                edit_trials(&mut run, |_, _, trial| {
                    trial.gold = None;
                    trial.is_right = None;
                });
            }

            let shortfalls = methods.shortfalls(&outline(&run));
            let refused =
                shortfalls.iter().filter(|shortfall| shortfall.is_fatal).map(|shortfall| shortfall.method.id);
            let findings = examine(&[run], 0, "").0;
            let empty = findings.iter().filter(|found| !found.available).map(|found| found.method.id);
            assert_eq!(
                refused.collect::<Vec<_>>(),
                empty.collect::<Vec<_>>(),
                "{items} in {classes}, case {case}"
            );
        }
    }
}

#[test]
fn a_pooled_repair_says_beforehand_what_it_leaves_out_and_still_gives_its_finding() {
    let tent = ChosenMethods::new(&[], &["tent".into()]);
    let mut twenty = simulated_run(20, 2, &[3.0, 1.0], 0);
    let shortfall_of = |outline: &RunOutline| {
        tent.shortfalls(outline).pop().map(|shortfall| (shortfall.is_fatal, shortfall.why))
    };
    let (is_fatal, why) = shortfall_of(&outline(&twenty)).unwrap();
    assert!(!is_fatal && why.contains("the last 4 of 20. With 24"), "{why}");
    assert_eq!(shortfall_of(&RunOutline { items: 24, ..outline(&twenty) }), None);
    assert!(shortfall_of(&RunOutline { items: 7, ..outline(&twenty) }).unwrap().0);
    assert!(shortfall_of(&RunOutline { normalisation: Normalisation::None, ..outline(&twenty) }).unwrap().0);

    let unpooled = twenty.conditions.iter_mut().flat_map(|condition| &mut condition.trials[16..]).flatten();
    unpooled.for_each(|trial| trial.repaired.clear());
    let found = finding(&[twenty], "tent");
    assert!(found.available && found.finding.contains("leaves out 4 images"), "{}", found.finding);
}

#[test]
fn written_answers_and_short_sweeps_are_named_beforehand() {
    let run = outline(&simulated_run(20, 2, &SWEEP[..3], 0));
    let atc = ChosenMethods::new(&["atc".into()], &[]);
    let short = &atc.shortfalls(&run)[0];
    assert!(!short.is_fatal && short.why.contains("5 conditions or more"), "{short}");
    let written = &atc.shortfalls(&RunOutline { is_scored: false, ..run })[0];
    assert!(written.is_fatal && written.to_string().contains("(atc) cannot work here"), "{written}");
}
