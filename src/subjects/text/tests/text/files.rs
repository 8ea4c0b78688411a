//! Report files and spreadsheets.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use brittle_base::model::Precision;
use brittle_eval::export::{items_csv, results_csv};
use brittle_eval::probe::{Effect, RepairRow};
use brittle_eval::report_file::{OpenError, ReportFile};
use brittle_text::{Text, TextExperiment, TextRun};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use serde_json::{Value, json};

use crate::fake_models::{SITE, planted_run, results_mut, sampled};
use crate::support::seeded;

fn write(experiment: &TextExperiment, runs: &[TextRun]) -> String {
    ReportFile::of_one(experiment.clone(), runs.to_vec()).write(SITE)
}

fn open(bytes: &[u8]) -> Result<ReportFile<Text>, OpenError> {
    ReportFile::open(bytes)
}

fn report() -> Value {
    let experiment = sampled(&["boolean"], 2);
    serde_json::from_str(&write(&experiment, &[planted_run(&experiment, |item, _| item == 0)])).unwrap()
}

fn rows(csv: &str) -> Vec<BTreeMap<String, String>> {
    let text = csv.strip_prefix('\u{feff}').unwrap();
    csv::Reader::from_reader(text.as_bytes()).deserialize().map(Result::unwrap).collect()
}

#[test]
fn the_runs_of_several_models_open_as_they_were_saved() {
    let mut together = sampled(&["boolean", "typos:strength=sweep"], 3);
    let mut other = together.model.clone();
    other.id = "some/other".into();
    together.others = vec![(together.model.clone(), Precision::Int8), (other, Precision::Exact)];
    let together = together.versioned();
    let runs: Vec<_> = together
        .each()
        .enumerate()
        .map(|(index, experiment)| planted_run(&experiment, |item, _| item < index))
        .collect();
    for count in 1..=3 {
        let file = write(&together, &runs[..count]);
        assert_eq!(
            open(file.as_bytes()).unwrap(),
            ReportFile::of_one(together.clone(), runs[..count].to_vec())
        );
        let top_level = serde_json::from_str::<Value>(&file).unwrap()["experiment"].to_string();
        assert_eq!(TextExperiment::from_json(top_level.as_bytes()).unwrap(), together);
    }
}

#[test]
fn a_summary_or_an_experiment_alone_opens_as_an_experiment() {
    let experiment = sampled(&["boolean"], 2);
    for file in [json!(planted_run(&experiment, |_, _| true).summary(SITE)), json!(experiment)] {
        assert_eq!(
            open(file.to_string().as_bytes()).unwrap(),
            ReportFile::of_one(experiment.clone(), Vec::new())
        );
    }
}

#[test]
fn a_damaged_report_is_refused_with_its_reason() {
    let report = report();
    assert_eq!(report["conditions"][0]["accuracy"], 0.5);
    for (pointer, value, message) in [
        ("/format", json!(7), "report format 7"),
        ("/experiment/version", json!(99), "newer version"),
        ("/manifest/experiment/seed", json!(5), "does not belong"),
        ("/planned", json!(1), "more results"),
        ("/results/1", report["results"][0].clone(), "twice"),
        ("/results/0/trials/1/condition", json!("typos/question"), "conditions"),
        ("/results/0/trials/0/outcome/Ok", json!([]), "number of answers"),
        ("~/predicted", json!(4), "not one of the options"),
        ("~/query/gold", json!(26), "not one of the options"),
        ("~/query/options", json!(vec!["a"; 27]), "too many options"),
        ("~/query/form", json!("number"), "form"),
        ("~/probabilities", json!([1.0]), "score for each"),
        ("~/probabilities/0", json!(-2), "out of range"),
        ("~/loglikelihoods/0", json!(1e300), "out of range"),
    ] {
        let mut file = report.clone();
        *file.pointer_mut(&pointer.replace('~', "/results/0/trials/0/outcome/Ok/0")).unwrap() = value;
        let error = open(file.to_string().as_bytes()).unwrap_err().to_string();
        assert!(error.contains(message), "{pointer}: {error}");
    }
}

#[test]
fn a_sheet_of_conditions_has_plain_numbers() {
    let run = planted_run(&sampled(&["no-change"], 4), |item, trial| item + 2 * trial < 3);
    let rows = rows(&results_csv(&[run], &[]).unwrap());
    let cells =
        |row: usize| ["questions", "accuracy", "change", "lost"].map(|column| rows[row][column].as_str());
    assert_eq!([cells(0), cells(1)], [["4", "0.75", "", ""], ["4", "0.25", "-0.5", "2"]]);
}

#[test]
fn a_sheet_of_results_has_both_kinds_of_repair_and_the_test_between_models() {
    let first =
        TextExperiment { repairs: vec!["calibrate".into()], ..sampled(&["no-change"], 20) }.versioned();
    let mut second = first.clone();
    second.model.id = "big/model".into();
    let runs =
        [planted_run(&first, |item, trial| item < 10 || trial == 2), planted_run(&second, |_, _| true)];
    let repair = RepairRow {
        repair: "t3a",
        id: "baseline".into(),
        title: "Unchanged".into(),
        n: 20,
        unrepaired: 0.5,
        repaired: 0.25,
        delta: -0.25,
        interval: [-0.5, 0.0],
        lost: 5,
        gained: 0,
        p: 0.0625,
        p_holm: 0.0625,
        verdict: Some(Effect::Unclear),
    };
    let rows = rows(&results_csv(&runs, &[vec![repair]]).unwrap());
    let cells = |model: &str, condition: &str| {
        let row = rows.iter().find(|row| row["model"] == model && row["condition"] == condition).unwrap();
        ["kind", "baseline_accuracy", "accuracy", "gained", "verdict"].map(|column| row[column].as_str())
    };
    assert_eq!(cells("flan-t5-small", "baseline~calibrate"), ["repair", "0.5", "1", "10", "clear rise"]);
    assert_eq!(cells("flan-t5-small", "baseline~t3a"), ["repair", "0.5", "0.25", "0", "could be luck"]);
    assert_eq!(
        cells("model", "baseline against flan-t5-small"),
        ["comparison", "0.5", "1", "10", "clear rise"]
    );
}

#[test]
fn a_sheet_of_items_keeps_text_from_becoming_a_formula() {
    let mut run = planted_run(&sampled(&[], 1), |_, _| false);
    for (text, cell) in [
        ("=1+1", "'=1+1"),
        ("\t@A1", "' @A1"),
        ("-2+3", "'-2+3"),
        ("-4.5", "-4.5"),
        ("é, \"b\"\nc", "é, \"b\"\nc"),
    ] {
        let result = results_mut(&mut run).next().unwrap();
        result.item = text.into();
        result.tags.insert("=kind".into(), text.into());
        let row = rows(&items_csv(std::slice::from_ref(&run))).remove(0);
        assert_eq!([&row["item"], &row["tag:=kind"], &row["right"]], [cell, cell, "0"]);
        assert_ne!(row["answer"], row["right_answer"]);
    }
}

/// The JSON pointer of `value`, which is at `path`, and of everything in it.
fn pointers(value: &Value, path: String) -> Vec<String> {
    let children: Vec<_> = match value {
        Value::Array(list) => {
            list.iter().enumerate().map(|(index, child)| (index.to_string(), child)).collect()
        }
        Value::Object(map) => map.iter().map(|(key, child)| (key.clone(), child)).collect(),
        _ => Vec::new(),
    };
    let below = children.into_iter().flat_map(|(key, child)| pointers(child, format!("{path}/{key}")));
    below.chain([path.clone()]).collect()
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn whatever_opens_can_be_shown(
        pointer: Index,
        value in select(vec![json!(0), json!(3), json!(99), json!(null), json!([]), json!("text")]),
    ) {
        static REPORT: LazyLock<Value> = LazyLock::new(report);
        let mut file = REPORT.clone();
        let pointers = pointers(&REPORT["results"], "/results".into());
        *file.pointer_mut(pointer.get::<String>(&pointers)).unwrap() = value;
        if let Ok(ReportFile { runs, .. }) = open(file.to_string().as_bytes())
            && !runs.is_empty()
        {
            let [run]: &[TextRun; 1] = runs[..].try_into().unwrap();
            prop_assert_eq!(run.summary(SITE).finished, run.results.len());
            prop_assert_eq!(rows(&items_csv(&runs)).len(), 2 * run.results.len());
        }
    }
}
