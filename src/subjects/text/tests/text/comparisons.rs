//! Comparisons of runs, slices of a run, and what a summary says of where its figures come from.

use brittle_eval::compare::{compare, names};
use brittle_eval::export::results_csv;
use brittle_eval::slices::{MAX_SLICES, columns, slice};
use brittle_text::query::Scoring;
use brittle_text::{TextExperiment, data};

use crate::fake_models::{planted_run, results_mut, run_of, sampled};

#[test]
fn runs_on_the_same_items_are_paired_whatever_their_order() {
    let first = sampled(&["no-change"], 20);
    let mut second = first.clone();
    second.model.id = "big/model".into();
    let mut runs =
        [planted_run(&first, |item, _| item < 10), planted_run(&second, |item, trial| item < 18 - 8 * trial)];
    runs[1].results.reverse();
    let comparison = compare(&runs).unwrap();
    // Eight gains and no loss: 2 / 2⁸, doubled for two tests.
    assert!((comparison.differences[0].change.p_holm - 4.0 / 256.0).abs() < 1e-9);
    assert_eq!(comparison.differences[1].change.p_holm, 1.0);
    assert!(comparison.finding.starts_with("model scored 40.0 points higher than"), "{}", comparison.finding);
    assert_eq!(comparison.table.rows[1][..6], ["Unchanged", "model", "20", "90%", "20", "+40.0"]);
    assert!(comparison.notes.iter().all(|note| !note.contains("differ")), "{:?}", comparison.notes);
}

#[test]
fn a_comparison_keeps_its_size_its_data_and_what_would_mislead() {
    let first = sampled(&[], 40);
    let mut second = first.clone();
    second.model.id = "big/stuck".into();
    let mut stuck = planted_run(&second, |_, _| true);
    for result in results_mut(&mut stuck) {
        result.trials[0].outcome.as_mut().unwrap()[0].predicted = 1;
    }
    stuck.results.truncate(30);
    let comparison = compare(&[planted_run(&first, |_, _| true), stuck]).unwrap();
    assert!(comparison.finding.starts_with("So far: stuck is stuck on one letter"), "{}", comparison.finding);
    let data = data::label(&first.data);
    assert!(
        comparison.figure.note.ends_with(&format!(
            "40 questions of {data} for flan-t5-small; 30 questions of {data} for stuck."
        ))
    );
    assert!(comparison.notes.iter().any(|note| note.starts_with("stuck: The model is stuck on one letter")));

    let close =
        compare(&[planted_run(&first, |item, _| item < 30), planted_run(&second, |item, _| item < 34)])
            .unwrap();
    assert!(
        close
            .finding
            .contains("The largest is +10.0 points for stuck under “Unchanged”, on 40 questions; about ")
    );
}

#[test]
fn an_unfinished_run_says_so_wherever_its_figures_go() {
    let mut stopped = planted_run(&sampled(&["no-change"], 40), |_, _| true);
    stopped.results.truncate(10);
    let summary = stopped.summary("");
    assert!(summary.finding.starts_with("So far, after 10 of 40 questions: The model scored 100%"));
    assert!(summary.caption.ends_with("; so far 10 of 40 questions"));
    assert_eq!(summary.warnings.iter().map(|warning| &warning.id[..]).collect::<Vec<_>>(), ["unfinished"]);
    assert_eq!(results_csv(&[stopped], &[]).unwrap().matches(",10,40,\"so far\"").count(), 2);
}

#[test]
fn a_stored_run_of_an_earlier_method_says_where_its_figures_come_from() {
    let current = planted_run(&sampled(&["boolean"], 4), |_, _| true);
    let mut stored = current.clone();
    stored.experiment.version = 1;
    let [current, stored] = [current, stored].map(|run| run.summary(""));
    assert_eq!((current.warnings.len(), &current.conditions), (0, &stored.conditions));
    assert!(stored.warnings[0].id == "corrected" && stored.warnings[0].message.contains("earlier method"));
}

#[test]
fn runs_on_other_items_or_data_are_not_paired() {
    let first = sampled(&[], 20);
    let mut moved = first.clone();
    moved.data.sha256 = "0".repeat(64);
    for (second, cause) in [(TextExperiment { seed: 1, ..first.clone() }, "in seed"), (moved, "in data")] {
        let comparison =
            compare(&[planted_run(&first, |_, _| true), planted_run(&second, |_, _| false)]).unwrap();
        assert!(comparison.differences.is_empty() && comparison.finding.contains("cannot be paired"));
        assert!(
            comparison.notes[0].contains(cause) && comparison.notes[0].contains("not tested"),
            "{:?}",
            comparison.notes
        );
    }
}

#[test]
fn a_condition_with_other_settings_has_its_own_row() {
    let runs = ["pad", "restate"]
        .map(|how| planted_run(&sampled(&[&format!("option-length:how={how}")], 3), |_, _| true));
    let comparison = compare(&runs).unwrap();
    assert_eq!((comparison.figure.categories.len(), comparison.differences.len()), (9, 1));
    assert!(comparison.notes[0].contains("settings"));
}

#[test]
fn names_say_only_what_tells_runs_apart() {
    let mut experiments = [(); 4].map(|()| sampled(&[], 1));
    experiments.iter_mut().for_each(|experiment| experiment.model.id = "a/m".into());
    experiments[2].options.scoring = Scoring::Text;
    experiments[3].model.id = "a/n".into();
    assert_eq!(
        names(&experiments.map(|experiment| run_of(&experiment, Vec::new()))),
        ["m, by letter, run 1", "m, by letter, run 2", "m, by option text", "n"]
    );
}

#[test]
fn slices_are_paired_and_corrected_for_their_number() {
    let mut run = planted_run(&sampled(&["no-change"], 21), |item, trial| trial == 0 || item >= 10);
    for (index, result) in results_mut(&mut run).enumerate().take(20) {
        result.tags.insert("level".into(), if index < 10 { "10" } else { "9" }.into());
    }
    assert_eq!(columns(&run), ["level"]);
    let sliced = slice(&run, "level", &run.results[0].trials[1].condition).unwrap();
    assert_eq!(sliced.figure.categories, ["9", "10", "(none)"]);
    // Ten losses and no gain: 2 / 2¹⁰, times three slices.
    let row = &sliced.table.rows[1];
    assert_eq!([1, 2, 3, 4, 6].map(|index| &row[index]), ["10", "100%", "0%", "−100.0", "0.006"]);
    assert!(slice(&run, "subject", "baseline").unwrap_err().to_string().contains("“level”"));
    assert!(slice(&run, "level", "typos").unwrap_err().to_string().contains("“baseline”"));
}

#[test]
fn the_smallest_of_too_many_slices_are_pooled() {
    let mut run = planted_run(&sampled(&[], 120), |_, _| true);
    for result in results_mut(&mut run) {
        result.tags.insert("id".into(), result.item.clone());
    }
    let rows = slice(&run, "id", "baseline").unwrap().table.rows;
    assert_eq!(
        (rows.len(), &rows[MAX_SLICES - 1][..2]),
        (MAX_SLICES, &["(21 others)".into(), "21".into()][..])
    );
}
