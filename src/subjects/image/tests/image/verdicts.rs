//! Each kind of verdict on seeded results: seldom claimed without an effect, nearly always with a large one,
//! and the same in its sentence, its table and its export.

use brittle_base::draw::Draws;
use brittle_eval::change::Verdict;
use brittle_eval::compare::compare;
use brittle_image::export::classes_csv;
use brittle_image::report::{analysis_tables, by_class};

use crate::*;

const IMAGES: usize = 60;

/// A number from 0 to 1 that its arguments decide.
fn uniform(seed: u32, image: usize, purpose: &str) -> f64 {
    f64::from(Draws::new(seed, &image.to_string(), purpose).bits() as u32) / 2_f64.powi(32)
}

/// A run on four classes, in which each trial is right with the chance that `rate` gives its
/// class and condition.
fn noisy(seed: u32, model: &str, perturbations: &str, rate: impl Fn(usize, &str) -> f64) -> ImageRun {
    let answer = |image: usize, id: &str| {
        let is_right = uniform(seed, image, &format!("{model} {id}")) < rate(image % 4, id);
        (image + usize::from(!is_right)) % 4
    };
    let mut run = of_model(model, run(perturbations, IMAGES, answer));
    run.experiment.version = 3;
    results_mut(&mut run).into_iter().zip(0..).for_each(|(result, image)| result.gold = Some(image % 4));
    run
}

/// `claims` is given a seed and whether to plant an effect.
#[track_caller]
fn assert_calibrated(claims: impl Fn(u32, bool) -> bool) {
    let [without, with] =
        [false, true].map(|is_planted| (0..100).filter(|&seed| claims(seed, is_planted)).count());
    assert!(without <= 5 && with >= 95, "claimed {without} times without an effect, and {with} with one");
}

fn has_effect(csv: &str) -> bool {
    [Verdict::Rise, Verdict::Fall].iter().any(|verdict| csv.contains(&format!("\"{}\"", verdict.label())))
}

#[test]
fn of_a_condition() {
    assert_calibrated(|seed, is_planted| {
        let run = noisy(seed, "a", "fog", |_, id| if is_planted && id == "fog/5" { 0.3 } else { 0.8 });
        let summary = run.summary(SITE);
        let claims = !summary.finding.starts_with("No change moved");
        assert_eq!(claims, has_effect(&results_sheet(&[run])));
        assert_eq!(
            summary.finding.contains("lowered"),
            summary.weaknesses.iter().any(|weakness| weakness.clear)
        );
        claims
    });
}

#[test]
fn of_a_class() {
    assert_calibrated(|seed, is_planted| {
        let rate = |class, id: &str| if is_planted && class == 2 && !is_baseline(id) { 0.0 } else { 0.8 };
        let run = noisy(seed, "a", "fog:severity=1", rate);
        let claims = by_class(&run, 1).drops.rows.iter().any(|row| row[7] != Verdict::Unclear.label());
        assert_eq!(claims, has_effect(&classes_csv(&[run])));
        claims
    });
}

#[test]
fn of_shape_bias() {
    assert_calibrated(|seed, is_planted| {
        let mut run = noisy(seed, "a", "cue-conflict", |_, _| if is_planted { 0.15 } else { 0.5 });
        for result in results_mut(&mut run) {
            result.trials[1..]
                .iter_mut()
                .for_each(|trial| trial.rival = result.gold.map(|gold| (gold + 1) % 4));
        }
        let summary = run.summary(SITE);
        let table = analysis_tables(&summary).into_iter().find(|table| table.title == "Shape bias").unwrap();
        let cues: Vec<_> = summary.analysis.shape_bias.iter().map(|bias| bias.preferred_cue()).collect();
        assert_eq!(summary.finding.contains("so it prefers"), cues[0].is_some());
        assert_eq!(table.rows[0][6], cues[0].unwrap_or("neither clearly"));
        cues.iter().any(Option::is_some)
    });
}

#[test]
fn of_a_classs_bias() {
    assert_calibrated(|seed, is_planted| {
        let mut run = noisy(seed, "a", "counterfactual", |_, _| 1.0);
        for (image, result) in results_mut(&mut run).into_iter().enumerate() {
            for (condition, trial) in result.trials.iter_mut().enumerate() {
                let floor = if is_planted && condition == 2 && image % 4 == 0 { 0.0 } else { 0.5 };
                trial.target = (floor + uniform(seed, image, &format!("target {condition}")) / 2.0) as f32;
                trial.edit = (condition > 0).then(|| format!("edit {condition} {}", image % 3));
            }
        }
        let summary = run.summary(SITE);
        let claims = summary.analysis.class_bias.iter().any(|bias| !bias.clear.is_empty());
        assert_eq!(claims, analysis_tables(&summary)[0].rows.concat().concat().contains('*'));
        claims
    });
}

#[test]
fn of_the_best_of_several_models() {
    assert_calibrated(|seed, is_planted| {
        let rate = |model| if is_planted && model == "c" { 0.95 } else { 0.5 };
        let runs = ["a", "b", "c", "d"].map(|model| noisy(seed, model, "fog:severity=1", |_, _| rate(model)));
        let comparison = compare(&runs).unwrap();
        let ranking = comparison.ranking_table.unwrap();
        assert_eq!(comparison.finding.contains("clearly ahead"), ranking.rows[1][6] == "clearly behind");
        ranking.rows.iter().any(|row| row[6] == "clearly behind")
    });
}
