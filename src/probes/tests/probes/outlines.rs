//! What is said of a run before it starts is what its findings bear out.

use brittle_eval::probe::{ChosenMethods, Classes, Normalisation, RunOutline};
use brittle_probes::{ProbedRun, examine};

use crate::{SWEEP, finding, study};

fn outline(study: &ProbedRun) -> RunOutline {
    RunOutline {
        noun: study.noun,
        items: study.items.len(),
        is_scored: true,
        classes: study.classes,
        golds: study.conditions[0].trials.iter().flatten().filter_map(|trial| trial.gold).collect(),
        conditions: study.conditions.len() - 1,
        models: 1,
        normalisation: Normalisation::Batch,
    }
}

#[test]
fn a_method_is_refused_beforehand_just_when_it_would_find_nothing() {
    let ids = "layer-probe embedding-map calibration gdscore null-space geometry sage open-set adanpc";
    let methods = ChosenMethods::new(&Vec::from_iter(ids.split(' ').map(String::from)), &[]);
    for (items, classes) in [(19, 2), (20, 1), (20, 2), (20, 4), (30, 3)] {
        for case in 0..12 {
            let (conditions, is_labelled) = (1 + case % 2, case / 2 % 2 == 0);
            let mut study = study(items, classes, &SWEEP[..conditions], 0);
            (study.classes, study.methods) =
                ([Classes::Named, Classes::Places, Classes::None][case / 4], methods.clone());
            let trials = study.conditions.iter_mut().flat_map(|condition| &mut condition.trials).flatten();
            trials.filter(|_| !is_labelled).for_each(|trial| (trial.gold, trial.is_right) = (None, None));

            let shortfalls = methods.shortfalls(&outline(&study));
            let refused = shortfalls.iter().filter(|lack| lack.is_fatal).map(|lack| lack.method.id);
            let findings = examine(&[study], 0, "").0;
            let empty = findings.iter().filter(|found| !found.available).map(|found| found.method.id);
            assert_eq!(Vec::from_iter(refused), Vec::from_iter(empty), "{items} in {classes}, case {case}");
        }
    }
}

#[test]
fn a_pooled_repair_says_beforehand_what_it_leaves_out_and_still_gives_its_finding() {
    let (tent, mut twenty) = (ChosenMethods::new(&[], &["tent".into()]), study(20, 2, &[3.0, 1.0], 0));
    let said = |outline: &RunOutline| tent.shortfalls(outline).pop().map(|lack| (lack.is_fatal, lack.why));
    let (is_fatal, why) = said(&outline(&twenty)).unwrap();
    assert!(!is_fatal && why.contains("the last 4 of 20. With 24"), "{why}");
    assert_eq!(said(&RunOutline { items: 24, ..outline(&twenty) }), None);
    assert!(said(&RunOutline { items: 7, ..outline(&twenty) }).unwrap().0);
    assert!(said(&RunOutline { normalisation: Normalisation::None, ..outline(&twenty) }).unwrap().0);

    let unpooled = twenty.conditions.iter_mut().flat_map(|condition| &mut condition.trials[16..]).flatten();
    unpooled.for_each(|trial| trial.repaired.clear());
    let found = finding(&[twenty], "tent");
    assert!(found.available && found.finding.contains("leaves out 4 images"), "{}", found.finding);
}

#[test]
fn written_answers_and_short_sweeps_are_named_beforehand() {
    let (run, atc) = (outline(&study(20, 2, &SWEEP[..3], 0)), ChosenMethods::new(&["atc".into()], &[]));
    let short = &atc.shortfalls(&run)[0];
    assert!(!short.is_fatal && short.why.contains("5 conditions or more"), "{short}");
    let written = &atc.shortfalls(&RunOutline { is_scored: false, ..run })[0];
    assert!(written.is_fatal && written.to_string().contains("(atc) cannot work here"), "{written}");
}
