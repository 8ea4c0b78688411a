//! Each analysis finds what was planted in the synthetic hospitals.

use brittle_transfer_spec::synthetic::Synthetic;

use super::studies::hospitals;
use super::*;

fn planted(covariate: u32, concept: u32, analyses: &str) -> Value {
    hospitals(Synthetic { covariate, concept, sites: 4, rows: 500, seed: 0 }, analyses)
}

fn values<'a>(report: &'a Value, id: &str) -> &'a Value {
    &report["analyses"][id]["values"]
}

#[test]
fn each_kind_of_shift_moves_its_own_measure_and_only_concept_shift_costs_much() {
    // The mean covariate shift and concept shift of the six pairs, and the optimism.
    let measure = |(covariate, concept): (u32, u32)| {
        let results = planted(covariate, concept, "shift");
        let pairs = values(&results, "shift")["pairs"].as_array().unwrap();
        let mean = |pointer: &str| {
            pairs.iter().map(|pair| number(pair.pointer(pointer).unwrap())).sum::<f64>() / 6.0
        };
        [mean("/covariate"), mean("/concept/0"), number(&results["optimism"]["mean"])]
    };
    let [none, covariate, concept] = [(0, 0), (100, 0), (0, 200)].map(measure);
    assert!(none[0] < 0.06 && none[1] < 0.01 && none[2].abs() < 0.01, "{none:?}");
    assert!(covariate[0] > 0.8 && covariate[1] < 0.01 && covariate[2].abs() < 0.02, "{covariate:?}");
    assert!(concept[0] < 0.06 && concept[1] > 0.25 && concept[2] > 0.04, "{concept:?}");
}

#[test]
fn the_columns_whose_meaning_changes_do_not_travel_and_local_labels_mend_that() {
    let results = planted(0, 200, "groups, new-samples");
    let groups = &values(&results, "groups")["groups"];
    assert_eq!(
        [0, 1, 2, 3].map(|index| groups[index]["name"].as_str().unwrap()),
        ["All columns", "ward", "vital", "lab"]
    );
    assert!(
        number(&groups[2]["optimism"]["mean"]).abs() < 0.02 && number(&groups[3]["optimism"]["mean"]) > 0.05,
        "{groups}"
    );
    let gains = values(&results, "new-samples");
    assert_eq!(
        (&gains["sizes"][5], &gains["by_time"], &gains["alone"][0]),
        (&100.into(), &true.into(), &Value::Null)
    );
    let [before, pooled, tuned] =
        [&gains["pooled"][0], &gains["pooled"][5], &gains["fine_tuned"][5]].map(number);
    assert!(before < pooled && pooled + 0.1 < tuned, "{gains}");
}

#[test]
fn a_time_column_keeps_later_rows_out_of_training() {
    // Each domain's label turns round on day 101, which only rows drawn at random can reveal.
    let line = |row: usize| {
        let patient = row / 2;
        let x = patient % 2;
        format!("{},{},{x},{}\n", row % 2, 300 - patient, x ^ usize::from(patient < 200))
    };
    let sheet = sheet(&format!("clinic,day,x,ill\n{}", (0..600).map(line).collect::<String>())).unwrap();
    let alone = |time: Option<&str>| {
        let study =
            TransferStudy { time: time.map(String::from), analyses: list("new-samples"), ..study("x") };
        number(&values(&report(&sheet, &study).unwrap(), "new-samples")["alone"][5])
    };
    assert!(alone(Some("day")) == 0.0 && alone(None) > 0.55);
}

#[test]
fn a_useless_column_has_no_importance_and_small_samples_vary_more() {
    let results = planted(0, 0, "importance, shrink, slices, calibration, atc");
    let columns = &values(&results, "importance")["columns"];
    assert!(
        columns[8]["name"] == "ward"
            && number(&columns[8]["drop"]["mean"]).abs() < 0.01
            && number(&columns[7]["drop"]["mean"]) > 0.025
    );
    let [small, large] = [0, 6].map(|index| &values(&results, "shrink")["sizes"][index]);
    assert!(number(&small["deviation"]) > 4.0 * number(&large["deviation"]));
    let excess = |size: &Value| number(&size["confidence"]) - number(&size["accuracy"]);
    assert!(excess(small) > 0.05 && excess(large).abs() < 0.02, "{small} {large}");
    let subgroups = values(&results, "slices")["subgroups"].as_array().unwrap();
    assert_eq!(subgroups.iter().map(|subgroup| number(&subgroup["held_out"]["n"])).sum::<f64>(), 2000.0);

    // Without a shift, accuracy can be foretold. Every row of a held-out domain counts, however few the
    // baseline has.
    assert!(number(&results["probes"]["atc"]["values"]["estimates"]["atc"]["mean_error"]) < 0.05);
    let conditions = &results["probes"]["calibration"]["values"]["conditions"];
    assert_eq!([0, 1, 2].map(|index| number(&conditions[index]["n"])), [250.0, 500.0, 500.0]);
    assert!(!results["probes"].to_string().to_lowercase().contains("unchanged"));
}

#[test]
fn concepts_limit_a_text_to_their_words() {
    let note = |row: usize| {
        format!(
            "{} n{row} {}",
            ["Slept WELL.", "a panic-attack, sleepless", "panic; no attack"][row % 3],
            ["dog", "cat"][row % 2]
        )
    };
    let line = |row: usize| format!("{},\"{}\",{}\n", row / 60, note(row), usize::from(row % 3 == 1));
    let sheet = sheet(&format!("clinic,note,ill\n{}", (0..120).map(line).collect::<String>())).unwrap();
    let held_out = |concepts: &str| {
        let study = TransferStudy { concepts: list(concepts), analyses: list("groups"), ..study("note") };
        number(&values(&report(&sheet, &study).unwrap(), "groups")["groups"][1]["held_out"])
    };
    assert_eq!(["Panic attack", "sleep*", "sleep, dog"].map(held_out), [1.0, 1.0, 2.0 / 3.0]);
}

#[test]
fn methods_have_intervals_over_seeds_a_worst_domain_and_a_stability() {
    let study =
        TransferStudy { methods: list("logistic, mlp, mixup"), seeds: 2, ..study("age, pulse, dose") };
    let results = report(&sheet(&clinics()).unwrap(), &study).unwrap();
    let comparison = values(&results, "methods");
    let [logistic, mlp] = ["logistic", "mlp"].map(|id| &comparison["methods"][id]);
    assert_eq!(
        (&logistic["accuracy"]["mean"], &logistic["worst_domain"]),
        (&results["mean"]["held_out"]["accuracy"], &results["worst_domain"])
    );
    assert!(
        logistic["auroc"]["interval"].is_null()
            && number(&mlp["auroc"]["interval"][0]) < number(&mlp["auroc"]["mean"])
    );
    assert!(number(&comparison["rank_stability"]).abs() <= 1.0);
}
