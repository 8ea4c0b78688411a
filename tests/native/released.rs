//! What the released commit wrote still opens: reports with their figures,
//! and links with the corrected methods.

use std::fs;

use serde::Deserialize;
use serde_json::Value;

use crate::golden::fixture;
use crate::support::{assert_refused, brittle, model_folder, printed};

#[derive(Deserialize)]
struct Released {
    report: String,
    link: String,
    /// The flags that give the model folders and the data that the link pins.
    pinned: Vec<String>,
}

fn read(path: &str) -> Value {
    serde_json::from_slice(&fs::read(fixture(path)).unwrap()).unwrap()
}

fn all() -> Vec<Released> {
    serde_json::from_value(read("released/index.json")).unwrap()
}

fn run(link: &str, pinned: &[String]) -> Value {
    serde_json::from_str(&printed(brittle(&["run", link, "--device", "cpu", "--json"]).args(pinned))).unwrap()
}

fn says_corrected(report: &Value) -> bool {
    report["warnings"].as_array().unwrap().iter().any(|warning| warning["id"] == "corrected")
}

/// Checks that `opened` has every number of `stored` in the same place. It may have more, and other words.
fn assert_keeps_numbers(stored: &Value, opened: &Value, place: &str) {
    match stored {
        Value::Number(_) => assert_eq!(stored, opened, "{place}"),
        Value::Array(values) => (values.iter().enumerate()).for_each(|(index, value)| {
            assert_keeps_numbers(value, &opened[index], &format!("{place}/{index}"))
        }),
        Value::Object(fields) => (fields.iter())
            .for_each(|(key, value)| assert_keeps_numbers(value, &opened[key], &format!("{place}/{key}"))),
        _ => {}
    }
}

#[test]
fn reports_open_with_their_links_and_figures() {
    for Released { report, link, .. } in all() {
        let opened: Value =
            serde_json::from_str(&printed(&mut brittle(&["report", &report, "--json"]))).unwrap();
        assert_eq!(opened["link"], link, "{report}");
        let file = read(&report);
        let stored = file.pointer("/summaries/0").unwrap_or(&file);
        assert!(stored["conditions"][0]["n"].is_number());
        for key in ["experiment", "planned", "finished", "conditions", "measures"] {
            assert_keeps_numbers(&stored[key], &opened[key], &format!("{report}/{key}"));
        }
        assert_keeps_numbers(&stored["repairs"]["rows"], &opened["repairs"]["rows"], &report);
        assert_keeps_numbers(&stored["others"][0]["conditions"], &opened["others"][0]["conditions"], &report);
    }
}

#[test]
fn a_link_that_no_correction_touches_gives_the_same_link_and_figures() {
    model_folder("google/flan-t5-small");
    let released = all().remove(0);
    let (again, stored) = (run(&released.link, &[]), read(&released.report));
    assert!(again["link"] == released.link && !says_corrected(&again));
    assert_keeps_numbers(&stored["conditions"], &again["conditions"], "conditions");
}

#[test]
fn a_link_that_a_correction_touches_runs_and_says_so_and_its_new_link_does_not() {
    for Released { report, link, mut pinned } in all().into_iter().skip(1) {
        if report.contains("digits") {
            // A language model can make nothing of the labels 0 and 1.
            assert_refused(brittle(&["run", &link]).args(&pinned), "--map classes=");
            pinned.extend(["--map", "classes=negative,positive"].map(String::from));
        }
        let corrected = run(&link, &pinned);
        assert!(says_corrected(&corrected), "{report}");
        let again = run(corrected["link"].as_str().unwrap(), &pinned);
        assert!(!says_corrected(&again), "{report}");
        assert_eq!((&again["link"], &again["conditions"]), (&corrected["link"], &corrected["conditions"]));
    }
}
