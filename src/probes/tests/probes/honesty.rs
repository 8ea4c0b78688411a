//! No probe sees a label that it claims not to need, or says more than its items allow.

use brittle_eval::probe::Reading;
use brittle_probes::{ProbedRun, ProbedTrial, examine};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::Value;

use crate::{SWEEP, edit_trials, finding, numbers, simulated_run, values};

/// The run with the label, or none, that `label` gives each trial from its condition, its item and itself.
fn relabelled(mut run: ProbedRun, label: impl Fn(usize, usize, &ProbedTrial) -> Option<usize>) -> ProbedRun {
    edit_trials(&mut run, |condition, item, trial| {
        trial.gold = label(condition, item, trial);
        trial.is_right = trial.gold.map(|gold| gold == trial.answer);
    });
    run
}

fn column(values: &Value, name: &str) -> Vec<Value> {
    values["conditions"].as_array().unwrap().iter().map(|row| row[name].clone()).collect()
}

#[test]
fn label_free_measures_are_the_same_with_scrambled_labels_or_none() {
    let measures = |run: ProbedRun| {
        let runs = [run];
        let estimates = values(&runs, "gdscore")["estimates"].take();
        let columns = [
            ("layer-probe", "cka"),
            ("null-space", "angle"),
            ("geometry", "participation_ratio"),
            ("sage", "sage"),
        ];
        (
            ["gdscore", "confidence", "entropy"].map(|name| numbers(&estimates[name]["scores"])),
            columns.map(|(id, name)| column(&values(&runs, id), name)),
            finding(&runs, "embedding-map").figure,
        )
    };
    let run = simulated_run(60, 3, &SWEEP, 0);
    assert_eq!(
        measures(relabelled(run.clone(), |condition, item, _| Some((item * 7 + condition) % 3))),
        measures(run.clone())
    );
    assert_eq!(measures(relabelled(run.clone(), |_, _, _| None)), measures(run));
}

#[test]
fn an_estimate_does_not_see_the_labels_of_the_condition_that_it_is_for() {
    let run = simulated_run(60, 3, &SWEEP, 0);
    let scrambled = relabelled(
        run.clone(),
        |condition, item, trial| if condition == 2 { Some(item % 3) } else { trial.gold },
    );
    for (id, estimate) in [("atc", "atc"), ("atc", "entropy"), ("gdscore", "gdscore")] {
        let [before, after] = [&run, &scrambled].map(|run| values(std::slice::from_ref(run), id));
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
    let run = relabelled(simulated_run(400, 4, &[0.0], 0), |_, item, _| Some(item * item / 7 % 4));
    assert!(numbers(&values(&[run], "adanpc")["conditions"][0]["repaired"])[0] < 0.4);
    // Were perturbed items' labels used, moving each on by one would leave it right.
    let shifted = relabelled(simulated_run(100, 4, &[6.0, 5.9], 0), |condition, _, trial| {
        Some((trial.gold? + condition) % 4)
    });
    assert_eq!(column(&values(&[shifted], "adanpc"), "repaired"), [1.0, 0.0]);
}

#[test]
fn unlabelled_items_get_an_accuracy_from_a_labelled_run_of_the_same_model() {
    let hidden = simulated_run(400, 4, &[1.6], 1);
    let truth =
        numbers(&values(std::slice::from_ref(&hidden), "calibration")["conditions"][0]["accuracy"])[0];
    let mut runs = [relabelled(hidden, |_, _, _| None), simulated_run(400, 4, &SWEEP, 0)];
    for id in ["atc", "gdscore"] {
        let predicted = numbers(&values(&runs, id)["estimates"][id]["predicted"])[0];
        assert!((predicted - truth).abs() < 0.15, "{id}: {predicted} for {truth}");
    }
    runs[1].model = "another".into();
    assert!(finding(&runs, "atc").finding.contains("needs some labels"));
}

#[test]
fn too_few_items_classes_or_conditions_give_a_message() {
    let few = [0, 1, 2].map(|seed| simulated_run(19, 2, &SWEEP, seed));
    // A recorded repair's exact test holds for any number of items.
    for finding in examine(&few, 0, "").0.into_iter().filter(|finding| finding.method.id != "tent") {
        let is_message = !finding.available && finding.figure.is_none() && finding.finding.ends_with('.');
        assert!(is_message, "{}", finding.method.id);
    }
    let one_class = [relabelled(simulated_run(60, 3, &[3.0], 0), |_, _, _| Some(0))];
    for id in ["layer-probe", "open-set", "adanpc"] {
        assert!(finding(&one_class, id).finding.contains("two classes or more"), "{id}");
    }
    let short = finding(&[simulated_run(60, 3, &SWEEP[..4], 0)], "atc");
    assert!(
        short.finding.contains("at least 5 conditions")
            && short.values["estimates"]["atc"]["spearman"].is_null()
    );
}

#[test]
fn no_claim_rests_on_a_definition_or_on_a_model_agreeing_with_itself() {
    let unlabelled = [relabelled(simulated_run(60, 3, &[3.0], 0), |_, _, _| None)];
    let tent = finding(&unlabelled, "tent");
    assert!(tent.finding.ends_with("for better or worse.") && tent.tables[0].rows[0][7] == "–");
    assert!(!finding(&unlabelled, "sage").available);
    assert!(
        finding(&[simulated_run(60, 3, &[3.0], 0), simulated_run(40, 3, &[3.0], 0)], "difficulty")
            .finding
            .contains("and has 1.")
    );
    let unread = finding(&[simulated_run(60, 3, &[3.0, 3.0], 0)], "layer-probe").finding;
    assert!(unread.ends_with("cannot show a change.") && !unread.contains("moves most"), "{unread}");
    assert!(finding(&[simulated_run(60, 6, &[0.01], 0)], "open-set").finding.contains("could be chance"));
}

#[test]
fn a_users_text_is_escaped_in_every_drawing() {
    let mut run = simulated_run(20, 2, &[3.0, 1.0], 0);
    run.items[0].id = "\"><script>".into();
    run.items[0].text = "<img src=x>".into();
    run.conditions[1].title = "<b>".into();
    let drawings = examine(&[run], 0, "").0.into_iter().filter_map(|finding| finding.panel("<i>").drawing);
    let markup: String = drawings.map(|drawing| drawing.markup.concat() + &drawing.file).collect();
    assert!(markup.contains("&lt;img src=x&gt;"));
    assert!(["<script", "<img", "<b>", "<i>"].iter().all(|tag| !markup.contains(tag)));
}

/// Makes a run degenerate in the ways that the bits of `harms` choose.
/// With gaps, one trial in `gap` is left out.
fn degenerate(mut run: ProbedRun, harms: u8, gap: usize) -> ProbedRun {
    let [zero_features, scaled_scores, all_right, no_labels, has_gaps, is_total] =
        [0, 1, 2, 3, 4, 5].map(|bit| harms >> bit & 1 == 1);
    edit_trials(&mut run, |condition, _, trial| {
        if zero_features && (condition > 0 || is_total) {
            trial.layers.iter_mut().for_each(|layer| layer.fill(0.0));
        }
        if scaled_scores {
            trial.scores.iter_mut().for_each(|score| *score *= if is_total { 0.0 } else { 1e6 });
        }
        if all_right {
            trial.is_right = Some(true);
        }
        if no_labels {
            trial.is_right = None;
            trial.gold = None;
        }
    });
    for (index, condition) in run.conditions.iter_mut().enumerate() {
        for (item, trial) in condition.trials.iter_mut().enumerate() {
            trial.take_if(|_| has_gaps && (item + index) % gap == 0);
        }
    }
    run
}

proptest! {
    #![proptest_config(Config {
        cases: 60,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn no_run_gives_a_panic_or_a_nan(
        items in 0..50_usize,
        classes in 1..6_usize,
        conditions in 1..8_usize,
        models in 1..4_u32,
        harms in 0..64_u8,
        gap in 2..9_usize,
    ) {
        let run = |seed| degenerate(simulated_run(items, classes, &SWEEP[..conditions], seed), harms, gap);
        let runs: Vec<_> = (0..models).map(run).collect();
        for finding in examine(&runs, 0, "").0 {
            let text = format!("{:?}", finding.panel(""));
            prop_assert!(["NaN", "inf%", " inf"].iter().all(|word| !text.contains(word)), "{text}");
        }
    }

    #[test]
    fn a_reading_keeps_its_values_to_a_part_in_30000(
        values in prop::collection::vec(-1.0..1.0_f32, 1..50),
        power in -8..8,
    ) {
        let values: Vec<_> = values.iter().map(|value| value * 10_f32.powi(power)).collect();
        let largest = values.iter().fold(0.0, |largest, value| value.abs().max(largest));
        let reading = Reading::new(&[("a.0".into(), values.clone())]);
        let [(name, kept)] = &reading.parts().unwrap()[..] else { panic!("one part") };
        prop_assert!(*name == "a.0" && kept.len() == values.len());
        prop_assert!(kept.iter().zip(values).all(|(a, b)| (a - b).abs() <= largest / 30_000.0));
    }
}
