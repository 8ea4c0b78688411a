//! Each kind of verdict over 100 seeded data sets: seldom claimed by luck,
//! and nearly always for a large effect.

use brittle_base::draw::Draws;
use brittle_eval::change::Verdict;
use brittle_eval::compare::compare;
use brittle_eval::export::results_csv;
use brittle_eval::slices::slice;
use brittle_text::{TextExperiment, TextRun};

use crate::fake_models::{planted_run, results_mut, sampled};

const QUESTIONS: u32 = 120;

/// Counts the data sets for which `is_claimed` holds, without an effect and with one.
///
/// `is_claimed` gets a maker of runs. In those a question is known or not, and each answer slips from that
/// one time in five. With the effect, the trials that `is_hit` picks also fail three questions in four.
fn assert_calibrated(
    kind: &str,
    experiment: &TextExperiment,
    is_claimed: impl Fn(&mut dyn FnMut(fn(usize) -> bool) -> TextRun) -> bool,
) {
    let mut blank = planted_run(experiment, |_, _| true);
    for (index, result) in results_mut(&mut blank).enumerate() {
        result.tags.insert("part".into(), (index % 2).to_string());
    }
    let [by_luck, planted] = [0.0, 0.75].map(|harm| {
        let claims = |&seed: &u32| {
            let mut draws = Draws::new(seed, kind, "verdicts");
            let is_known_by_item: Vec<_> = blank.results.iter().map(|_| draws.chance(0.7)).collect();
            is_claimed(&mut |is_hit| {
                let mut run = blank.clone();
                for (result, &is_known) in results_mut(&mut run).zip(&is_known_by_item) {
                    for (trial_index, trial) in result.trials.iter_mut().enumerate() {
                        let is_right =
                            is_known != draws.chance(0.2) && !(is_hit(trial_index) && draws.chance(harm));
                        for answer in trial.outcome.iter_mut().flatten() {
                            answer.predicted = (answer.query.gold + usize::from(!is_right)) % 4;
                        }
                    }
                }
                run
            })
        };
        (0..100).filter(claims).count()
    });
    println!("{kind}: {by_luck} by luck, {planted} when planted");
    assert!(by_luck <= 5 && planted >= 95, "{kind}: {by_luck} by luck, {planted} when planted");
}

#[test]
fn a_perturbations_sentence_table_ranking_and_sheet_share_one_calibrated_verdict() {
    assert_calibrated("perturbation", &sampled(&["option-labels"], QUESTIONS), |make| {
        let run = make(|trial_index| trial_index == 2);
        let summary = run.summary("");
        let changes = || summary.conditions.iter().flat_map(|row| &row.change);
        let [rises, falls] = [Verdict::Rise, Verdict::Fall]
            .map(|verdict| changes().filter(|change| change.verdict() == verdict).count());
        assert_eq!(
            [summary.finding.contains("raised"), summary.finding.contains("lowered")],
            [rises > 0, falls > 0]
        );
        assert_eq!(summary.weaknesses.iter().filter(|weakness| weakness.clear).count(), falls);
        let shown = summary.conditions[1..].iter().filter(|row| is_shown_clear(&row.cells()[7]));
        assert_eq!(shown.count(), rises + falls);
        assert_eq!(results_csv(&[run], &[]).unwrap().matches("\"clear ").count(), rises + falls);
        rises + falls > 0
    });
}

fn is_shown_clear(p: &str) -> bool {
    p.trim_start_matches("< ").parse::<f64>().unwrap() < 0.05
}

#[test]
fn a_sweeps_verdict_is_calibrated() {
    assert_calibrated("sweep", &sampled(&["pressure:strength=sweep"], QUESTIONS), |make| {
        !make(|trial_index| trial_index >= 4).summary("").finding.starts_with("No change moved")
    });
}

#[test]
fn a_repairs_verdict_is_calibrated() {
    let repairs = vec!["calibrate".into(), "choice-shuffle".into()];
    let experiment = TextExperiment { repairs, ..sampled(&["option-labels:only=lower"], QUESTIONS) };
    assert_calibrated("repair", &experiment.versioned(), |make| {
        let repairs = make(|trial_index| trial_index < 2).summary("").analysis.repairs.unwrap();
        let is_said = repairs.finding.contains("helped") || repairs.finding.contains("hurt");
        assert_eq!(is_said, repairs.table.rows.iter().any(|row| is_shown_clear(&row[8])));
        is_said
    });
}

#[test]
fn a_comparisons_verdict_is_calibrated() {
    assert_calibrated("comparison", &sampled(&["option-labels:only=lower"], QUESTIONS), |make| {
        let comparison = compare(&[make(|_| false), make(|_| false), make(|_| true)]).unwrap();
        let is_said = !comparison.finding.contains("No run differs clearly");
        assert_eq!(
            is_said,
            comparison.table.rows.iter().any(|row| !row[7].is_empty() && is_shown_clear(&row[7]))
        );
        is_said
    });
}

#[test]
fn the_verdict_on_slices_is_calibrated() {
    assert_calibrated("slices", &sampled(&["option-labels:only=lower"], QUESTIONS), |make| {
        let rows =
            slice(&make(|trial_index| trial_index == 1), "part", "option-labels/lower").unwrap().table.rows;
        rows.iter().any(|row| is_shown_clear(&row[6]))
    });
}
