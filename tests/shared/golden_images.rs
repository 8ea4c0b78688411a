//! The golden report on images, whose link the native tests and the browser tests both replay.

use brittle_eval::report_file::ReportFile;
use brittle_image::{ImageExperiment, ImageRun, Images};

use crate::golden::fixture;

pub const REPORT: &str = "golden/images-report-1.json";

/// How far a replayed probability may be from the stored one. It allows for another device's rounding.
const TOLERANCE: f32 = 0.002;

pub fn golden() -> (ImageExperiment, ImageRun) {
    let mut report = ReportFile::open(&std::fs::read(fixture(REPORT)).unwrap()).unwrap();
    (report.experiments.remove(0), report.runs.remove(0))
}

/// Checks that the first run of a report has the golden answer for every image under every condition, and its
/// probabilities within [`TOLERANCE`]. The model's weights are random, so it is the probabilities that would
/// show a change to the pixels.
pub fn assert_replayed(report: &str) {
    let replayed = ReportFile::<Images>::open(report.as_bytes()).unwrap().runs.remove(0);
    let (_, expected) = golden();
    let conditions = expected.conditions();
    assert_eq!(replayed.conditions(), conditions);
    assert_eq!(replayed.details.answers, expected.details.answers);
    assert_eq!(replayed.results.len(), expected.results.len());
    for (result, expected) in replayed.results().zip(expected.results()) {
        assert_eq!((&result.item, result.gold, result.side), (&expected.item, expected.gold, expected.side));
        assert_eq!([result.trials.len(), expected.trials.len()], [conditions.len(); 2]);
        for ((trial, stored), condition) in result.trials.iter().zip(&expected.trials).zip(&conditions) {
            let context = format!("{} under {}: {trial:?}, but it was {stored:?}", result.item, condition.id);
            assert!(trial.answer == stored.answer, "another answer for {context}");
            assert!(trial.edit == stored.edit && trial.rival == stored.rival, "another edit for {context}");
            for difference in [trial.confidence - stored.confidence, trial.target - stored.target] {
                assert!(difference.abs() < TOLERANCE, "another probability for {context}");
            }
        }
    }
}
