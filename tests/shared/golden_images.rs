//! The golden report on images, whose link the native tests and the browser tests both replay.

use brittle_eval::report_file::ReportFile;
use brittle_image::run::ImageResults;
use brittle_image::{ImageExperiment, ImageRun, Images};

use crate::golden::fixture;

pub const REPORT: &str = "golden/images-report-1.json";

pub fn golden() -> (ImageExperiment, ImageRun) {
    let mut report = ReportFile::open(&std::fs::read(fixture(REPORT)).unwrap()).unwrap();
    (report.experiments.remove(0), report.runs.remove(0))
}

/// Checks the first run of a report. The model's weights are random, so other pixels would move its
/// probabilities.
pub fn assert_replayed(report: &str) {
    let (got, (_, expected)) =
        (ReportFile::<Images>::open(report.as_bytes()).unwrap().runs.remove(0), golden());
    let conditions = expected.perturbed_conditions();
    assert_eq!(got.results.len(), expected.results.len());
    for (got, expected) in got.results.iter().zip(&expected.results) {
        assert_eq!((&got.item, got.trials.len()), (&expected.item, 1 + conditions.len()));
        for (place, (got, own)) in got.trials.iter().zip(&expected.trials).enumerate() {
            let is_close =
                (got.confidence - own.confidence).abs() < 0.002 && (got.target - own.target).abs() < 0.002;
            let condition = place.checked_sub(1).map(|index| conditions[index].id());
            assert!(is_close && got.edit == own.edit, "{condition:?}: {got:?}, but it was {own:?}");
        }
    }
}
