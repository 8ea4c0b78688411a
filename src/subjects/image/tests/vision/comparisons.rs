//! Several runs, ranked.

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
    let own = compare(&[&weak, &strong]).unwrap();
    assert_eq!(
        own.finding,
        "strong ranks first by its mean over the changes, with 90%, clearly ahead of weak."
    );
    assert_eq!(own.ranking, ["strong", "weak"]);
    // Ten images favour one run and none the other: twice a half to the tenth.
    assert_eq!(own.table.rows[1][5], "0.002");
    assert_eq!(own.differences.rows.len(), 6);
    assert_eq!(own.differences.rows[1][..3], ["fog/1", "strong", "+50.0"]);
    assert_eq!(own.figure.categories[1], "Fog (mean of 5 levels)");
    assert_near(own.figure.series[0].values[1].unwrap().value, 0.4);
}

#[test]
fn augmented_validation_decides_where_all_have_it() {
    let a = model("a", "augment fog", |id| if id.starts_with("fog") { 0 } else { 3 });
    let b = model("b", "augment fog", |id| if id.starts_with("fog") { 20 } else { 2 });
    assert_near(b.summary(SITE).analysis.augmented_validation.unwrap().value, 0.9);
    let finding = compare(&[&a, &b]).unwrap().finding;
    assert_eq!(
        finding,
        "b ranks first by augmented validation, with 90%, but its lead over a could be luck."
    );
}

#[test]
fn runs_on_other_data_are_not_tested() {
    let (a, mut b) = (model("a", "fog", |_| 0), model("a", "fog", |_| 20));
    b.experiment.data.sha256 = "other".into();
    assert_eq!(names(&[&a, &b]), ["a, run 1", "a, run 2"]);
    let own = compare(&[&a, &b]).unwrap();
    assert!(own.finding.ends_with("so they are not tested.") && own.differences.rows.is_empty());
}

#[test]
fn a_run_without_results_comes_last_and_fits_any_other() {
    let empty = of_model("empty", failing("fog", 0, |_| 0));
    for other in [model("a", "fog", |_| 20), unlabelled(model("a", "fog", |_| 20))] {
        let own = compare(&[&empty, &other]).unwrap();
        assert_eq!(own.ranking, ["a", "empty"]);
        assert_eq!(own.figure.value_name, other.metric().label);
        assert_sound(&own.table);
    }
    assert_eq!(compare(&[&empty, &empty]).unwrap().finding, "No image has a score.");
}

#[test]
fn what_cannot_be_compared_is_refused() {
    let own = model("a", "fog", |_| 0);
    assert_fails(compare(&[&own]), "2 to 6 runs, not 1");
    assert_fails(compare(&[&own; 7]), "not 7");
    assert_fails(compare(&[&own, &unlabelled(own.clone())]), "with labels");
}

#[test]
fn a_comparison_says_what_each_run_was_and_its_tests_are_in_the_spreadsheet() {
    let (weak, strong) = (model("weak", "fog:severity=1", |_| 12), model("strong", "fog:severity=1", |_| 2));
    let notes = compare(&[&weak, &strong]).unwrap().notes;
    assert!(notes[0].starts_with("weak on the built-in scenes (generated), 20 images"), "{notes:?}");
    let csv = brittle_image::export::conditions_csv(&[&weak, &strong], &[]);
    let row = csv.lines().find(|line| line.starts_with(r#""strong","fog/1 against weak""#)).unwrap();
    assert!(row.contains(",0,10,,\"comparison\","), "{row}");
}
