//! No probe sees a label that it claims not to need, or says more than its items allow.

use brittle_eval::probe::Reading;
use brittle_probes::{ProbedRun, ProbedTrial, examine};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::Value;

use crate::{SWEEP, finding, numbers, study, values};

/// `study` with another label, or none, for each trial whose condition's place and item are chosen.
fn relabelled(
    mut study: ProbedRun,
    label: impl Fn(usize, usize, &ProbedTrial) -> Option<usize>,
) -> ProbedRun {
    for (place, condition) in study.conditions.iter_mut().enumerate() {
        for (item, trial) in condition.trials.iter_mut().flatten().enumerate() {
            trial.gold = label(place, item, trial);
            trial.is_right = trial.gold.map(|gold| gold == trial.answer);
        }
    }
    study
}

fn column(values: &Value, name: &str) -> Vec<Value> {
    values["conditions"].as_array().unwrap().iter().map(|own| own[name].clone()).collect()
}

#[test]
fn label_free_measures_are_the_same_with_scrambled_labels_or_none() {
    let measures = |study: ProbedRun| {
        let all = [study];
        let estimates = values(&all, "gdscore")["estimates"].take();
        let columns = [
            ("layer-probe", "cka"),
            ("null-space", "angle"),
            ("geometry", "participation_ratio"),
            ("sage", "sage"),
        ];
        (
            ["gdscore", "confidence", "entropy"].map(|name| numbers(&estimates[name]["scores"])),
            columns.map(|(id, name)| column(&values(&all, id), name)),
            finding(&all, "embedding-map").figure,
        )
    };
    let own = study(60, 3, &SWEEP, 0);
    assert_eq!(
        measures(relabelled(own.clone(), |place, item, _| Some((item * 7 + place) % 3))),
        measures(own.clone())
    );
    assert_eq!(measures(relabelled(own.clone(), |_, _, _| None)), measures(own));
}

#[test]
fn an_estimate_does_not_see_the_labels_of_the_condition_that_it_is_for() {
    let own = study(60, 3, &SWEEP, 0);
    let scrambled =
        relabelled(own.clone(), |place, item, trial| if place == 2 { Some(item % 3) } else { trial.gold });
    for (id, estimate) in [("atc", "atc"), ("atc", "entropy"), ("gdscore", "gdscore")] {
        let [before, after] = [&own, &scrambled].map(|own| values(std::slice::from_ref(own), id));
        assert_ne!(before["conditions"][2]["accuracy"], after["conditions"][2]["accuracy"]);
        assert_eq!(
            numbers(&before["estimates"][estimate]["predicted"][2]),
            numbers(&after["estimates"][estimate]["predicted"][2])
        );
    }
}

#[test]
fn adanpc_does_not_see_the_labels_of_the_items_that_it_answers() {
    // Were an item in its own memory, it would often be given its own random label.
    let own = relabelled(study(400, 4, &[0.0], 0), |_, item, _| Some(item * item / 7 % 4));
    assert!(numbers(&values(&[own], "adanpc")["conditions"][0]["repaired"])[0] < 0.4);
    // Were perturbed items' labels used, moving each on by one would leave it right.
    let shifted =
        relabelled(study(100, 4, &[6.0, 5.9], 0), |place, _, trial| Some((trial.gold? + place) % 4));
    assert_eq!(column(&values(&[shifted], "adanpc"), "repaired"), [1.0, 0.0]);
}

#[test]
fn unlabelled_items_get_an_accuracy_from_a_labelled_run_of_the_same_model() {
    let hidden = study(400, 4, &[1.6], 1);
    let truth =
        numbers(&values(std::slice::from_ref(&hidden), "calibration")["conditions"][0]["accuracy"])[0];
    let mut all = [relabelled(hidden, |_, _, _| None), study(400, 4, &SWEEP, 0)];
    for id in ["atc", "gdscore"] {
        let predicted = numbers(&values(&all, id)["estimates"][id]["predicted"])[0];
        assert!((predicted - truth).abs() < 0.15, "{id}: {predicted} for {truth}");
    }
    all[1].model = "another".into();
    assert!(finding(&all, "atc").finding.contains("needs some labels"));
}

#[test]
fn too_few_items_classes_or_conditions_give_a_message() {
    let few = [0, 1, 2].map(|seed| study(19, 2, &SWEEP, seed));
    // A recorded repair's exact test holds for any number of items.
    for own in examine(&few, 0, "").0.into_iter().filter(|finding| finding.method.id != "tent") {
        assert!(!own.available && own.figure.is_none() && own.finding.ends_with('.'), "{}", own.method.id);
    }
    let one_class = [relabelled(study(60, 3, &[3.0], 0), |_, _, _| Some(0))];
    for id in ["layer-probe", "open-set", "adanpc"] {
        assert!(finding(&one_class, id).finding.contains("two classes or more"), "{id}");
    }
    let short = finding(&[study(60, 3, &SWEEP[..4], 0)], "atc");
    assert!(
        short.finding.contains("at least 5 conditions")
            && short.values["estimates"]["atc"]["spearman"].is_null()
    );
}

#[test]
fn no_claim_rests_on_a_definition_or_on_a_model_agreeing_with_itself() {
    let unlabelled = [relabelled(study(60, 3, &[3.0], 0), |_, _, _| None)];
    let tent = finding(&unlabelled, "tent");
    assert!(tent.finding.ends_with("for better or worse.") && tent.tables[0].rows[0][7] == "–");
    assert!(!finding(&unlabelled, "sage").available);
    assert!(
        finding(&[study(60, 3, &[3.0], 0), study(40, 3, &[3.0], 0)], "difficulty")
            .finding
            .contains("and has 1.")
    );
    let unread = finding(&[study(60, 3, &[3.0, 3.0], 0)], "layer-probe").finding;
    assert!(unread.ends_with("cannot show a change.") && !unread.contains("moves most"), "{unread}");
    assert!(finding(&[study(60, 6, &[0.01], 0)], "open-set").finding.contains("could be chance"));
}

#[test]
fn a_users_text_is_escaped_in_every_drawing() {
    let mut own = study(20, 2, &[3.0, 1.0], 0);
    own.items[0].id = "\"><script>".into();
    (own.items[0].text, own.conditions[1].title) = ("<img src=x>".into(), "<b>".into());
    let drawings = examine(&[own], 0, "").0.into_iter().filter_map(|own| own.panel("<i>").drawing);
    let all: String = drawings.map(|own| own.markup.concat() + &own.file).collect();
    assert!(
        all.contains("&lt;img src=x&gt;")
            && ["<script", "<img", "<b>", "<i>"].iter().all(|tag| !all.contains(tag))
    );
}

proptest! {
    #![proptest_config(Config { cases: 60, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn no_study_gives_a_panic_or_a_nan(
        items in 0..50_usize, classes in 1..6_usize, conditions in 1..8_usize, models in 1..4_u32, harm in 0..64_u8, gap in 2..9_usize,
    ) {
        let harmed = |seed| {
            let mut own = study(items, classes, &SWEEP[..conditions], seed);
            for (place, condition) in own.conditions.iter_mut().enumerate() {
                for (item, slot) in condition.trials.iter_mut().enumerate() {
                    let (trial, has) = (slot.as_mut().unwrap(), |bit: u8| harm >> bit & 1 == 1);
                    trial.layers.iter_mut().flatten().filter(|_| has(0) && (place > 0 || has(5))).for_each(|value| *value = 0.0);
                    trial.scores.iter_mut().filter(|_| has(1)).for_each(|score| *score *= if has(5) { 0.0 } else { 1e6 });
                    trial.is_right = trial.is_right.map(|own| own || has(2)).filter(|_| !has(3));
                    trial.gold = trial.gold.filter(|_| !has(3));
                    slot.take_if(|_| has(4) && (item + place) % gap == 0);
                }
            }
            own
        };
        for found in examine(&Vec::from_iter((0..models).map(harmed)), 0, "").0 {
            let text = format!("{:?}", found.panel(""));
            prop_assert!(["NaN", "inf%", " inf"].iter().all(|word| !text.contains(word)), "{text}");
        }
    }

    #[test]
    fn a_reading_keeps_its_values_to_a_part_in_30000(values in prop::collection::vec(-1.0..1.0_f32, 1..50), power in -8..8) {
        let values: Vec<_> = values.iter().map(|own| own * 10_f32.powi(power)).collect();
        let (reading, largest) = (Reading::new(&[("a.0".into(), values.clone())]), values.iter().fold(0.0, |most, own| own.abs().max(most)));
        let [(name, kept)] = &reading.parts().unwrap()[..] else { panic!("one part") };
        prop_assert!(*name == "a.0" && kept.len() == values.len());
        prop_assert!(kept.iter().zip(values).all(|(a, b)| (a - b).abs() <= largest / 30_000.0));
    }
}
