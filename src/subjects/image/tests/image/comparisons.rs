//! Several runs, ranked.

use std::slice;

use brittle_eval::compare::{compare, names};

use crate::*;

/// A run on 20 images that is always right on the unchanged ones.
fn model(id: &str, perturbations: &str, wrong: impl Fn(&str) -> usize) -> ImageRun {
    of_model(id, failing(perturbations, 20, |id| if is_baseline(id) { 0 } else { wrong(id) }))
}

#[test]
fn runs_are_ranked_by_their_mean_over_the_shared_conditions() {
    let weak = model("weak", "fog snow", |id| if id.starts_with("fog") { 12 } else { 0 });
    let strong = model("strong", "frost fog", |id| if id.starts_with("fog") { 2 } else { 20 });
    let comparison = compare(&[weak, strong]).unwrap();
    assert_eq!(
        comparison.finding,
        "strong ranks first by its mean over the changes, with 90%, clearly ahead of weak."
    );
    assert_eq!(comparison.ranking, ["strong", "weak"]);
    // Ten images favour one run and none the other: twice a half to the tenth.
    assert_eq!(comparison.ranking_table.unwrap().rows[1][5], "0.002");
    assert_eq!(comparison.differences.len(), 6);
    let difference = &comparison.differences[1];
    assert_eq!((&*difference.condition, difference.run), ("fog/1", 1));
    assert_near(difference.change.delta, 0.5);
    let row = comparison.table.rows.iter().find(|row| row[..2] == ["Fog (severity 1)", "strong"]).unwrap();
    assert_eq!(row[5], "+50.0");
    assert_eq!(comparison.figure.reference, None);
    assert_eq!(comparison.figure.categories[1], "Fog (mean of 5 levels)");
    assert_near(comparison.figure.series[0].values[1].unwrap().value, 0.4);
}

#[test]
fn augmented_validation_decides_where_all_have_it() {
    let a = model("a", "augment fog", |id| if id.starts_with("fog") { 0 } else { 3 });
    let b = model("b", "augment fog", |id| if id.starts_with("fog") { 20 } else { 2 });
    assert_near(b.summary(SITE).analysis.augmented_validation.unwrap().value, 0.9);
    let finding = compare(&[a, b]).unwrap().finding;
    assert_eq!(
        finding,
        "b ranks first by augmented validation, with 90%, but its lead over a could be luck."
    );
}

#[test]
fn runs_on_other_data_are_not_tested() {
    let mut runs = [model("a", "fog", |_| 0), model("a", "fog", |_| 20)];
    assert_eq!(names(&runs), ["a, run 1", "a, run 2"]);
    runs[0].experiment.data.sha256 = "first".into();
    runs[1].experiment.data.sha256 = "second".into();
    assert_eq!(names(&runs), ["a, scenes #first", "a, scenes #second"]);
    let comparison = compare(&runs).unwrap();
    assert!(comparison.finding.ends_with("so they are not tested.") && comparison.differences.is_empty());
}

#[test]
fn a_run_without_results_comes_last_and_fits_any_other() {
    let empty = of_model("empty", failing("fog", 0, |_| 0));
    for other in [model("a", "fog", |_| 20), unlabelled(model("a", "fog", |_| 20))] {
        let comparison = compare(&[empty.clone(), other.clone()]).unwrap();
        assert_eq!(comparison.ranking, ["a", "empty"]);
        assert_eq!(comparison.figure.value_name, other.metric().label);
        comparison.tables().for_each(assert_well_formed);
    }
    assert_eq!(compare(&[empty.clone(), empty]).unwrap().finding, "No image has a score.");
}

#[test]
fn what_cannot_be_compared_is_refused() {
    let run = model("a", "fog", |_| 0);
    assert_fails(compare(slice::from_ref(&run)), "2 to 6 runs, not 1");
    assert_fails(compare(&vec![run.clone(); 7]), "not 7");
    assert_fails(compare(&[run.clone(), unlabelled(run)]), "with labels");
}

#[test]
fn a_comparison_says_what_each_run_was_and_its_tests_are_in_the_spreadsheet() {
    let runs = [model("weak", "fog:severity=1", |_| 12), model("strong", "fog:severity=1", |_| 2)];
    let notes = compare(&runs).unwrap().notes;
    assert!(notes[0].starts_with("weak on the built-in scenes (generated), 20 images"), "{notes:?}");
    let csv = results_sheet(&runs);
    let row = csv.lines().find(|line| line.starts_with(r#""strong","fog/1 against weak""#)).unwrap();
    assert!(row.contains(",0,10,,\"comparison\","), "{row}");
}

#[test]
fn a_difference_between_runs_carries_the_accuracy_of_each() {
    // Both get the last eight images right, so the accuracies are not the shares of wins and losses.
    let runs = [model("weak", "fog:severity=1", |_| 12), model("strong", "fog:severity=1", |_| 2)];
    let difference = compare(&runs).unwrap().differences.remove(1);
    assert_eq!((difference.n, difference.change.gained, difference.change.lost), (20, 10, 0));
    assert_near(difference.change.before, 0.4);
    assert_near(difference.change.after(), 0.9);

    let sheet = results_sheet(&runs);
    let row = sheet.lines().find(|line| line.contains("fog/1 against weak")).unwrap();
    let cell = |heading: &str| {
        let column = sheet.split(',').position(|name| name.trim_matches('"') == heading).unwrap();
        row.split(',').nth(column).unwrap().parse().unwrap()
    };
    assert_near(cell("baseline_accuracy"), 0.4);
    assert_near(cell("accuracy"), 0.9);
}
