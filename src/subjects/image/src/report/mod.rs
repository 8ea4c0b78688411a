//! What the summary of a run on images says beyond the shared figures.

mod band;
mod biases;
mod classes;
mod corruption;
mod figures;
mod prose;
mod tables;
mod warnings;

use brittle_base::figure::{Figure, Share};
use brittle_eval::report::{Report, Reported, Section};
use brittle_eval::summary::{ConditionSummary, Summary};
use serde::Serialize;

pub use self::band::CriticalBand;
pub use self::biases::{ClassBias, ShapeBias, SpectralBias};
pub use self::classes::{ByClass, ClassDrop, by_class, class_drops};
pub use self::corruption::CorruptionError;
pub use self::tables::{analysis_tables, results_table, skipped_table};
pub(crate) use self::tables::{table, with_interval};
use crate::album::Skipped;
use crate::classes::Match;
use crate::result::PhotoResult;
use crate::run::ImageResults;
use crate::{ImageRun, ImageSummary, Images};

/// The figures that only a run on images has.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ImageAnalysis {
    /// What each label was taken to mean.
    pub matches: Vec<Match>,
    /// The mean error over corruptions, if any were swept.
    pub corruption_error: Option<CorruptionError>,
    /// For each condition that has cue-conflict images.
    pub shape_bias: Vec<ShapeBias>,
    /// For each filter that was swept.
    pub spectral_bias: Vec<SpectralBias>,
    /// If band-limited noise was swept.
    pub critical_band: Option<CriticalBand>,
    /// For each class, under counterfactual edits.
    pub class_bias: Vec<ClassBias>,
    /// Accuracy over the ten copies of augmented validation.
    pub augmented_validation: Option<Share>,
    /// Class by class, under the condition that changed most answers.
    pub by_class: Option<ByClass>,
    /// The images that have no result, and why.
    pub skipped: Vec<Skipped>,
}

impl Reported for Images {
    type Tally = ();
    type Analysis = ImageAnalysis;

    fn new_tally(_: &ImageRun) {}

    fn analyse(report: &Report<Self>, mut summary: Summary<Self>) -> ImageSummary {
        let run = report.run();
        let answers = &run.details.answers;
        for row in &mut summary.conditions {
            row.chance = row.accuracy.map(|_| 1.0 / answers.len() as f64);
        }
        let shape_bias = biases::shape(run, &summary.conditions);
        summary.caption = prose::caption(run);
        summary.finding = prose::finding(run, &summary.conditions, &shape_bias);
        summary.warnings = warnings::all(run, &summary.conditions[0]);
        summary.majority = run.majority();
        summary.majority_answer = run.commonest_class().map(|(_, class)| answers[class].clone());
        let skipped = |result: &PhotoResult| {
            Some(Skipped { item: result.item.clone(), reason: result.skipped.clone()? })
        };
        let analysis = ImageAnalysis {
            matches: run.details.matches.clone(),
            corruption_error: CorruptionError::of(run),
            shape_bias,
            spectral_bias: biases::spectral(run),
            critical_band: CriticalBand::of(run),
            class_bias: biases::by_class(run),
            augmented_validation: run.swept("augment").and_then(|places| run.share(&places)),
            by_class: worst_condition(&summary.conditions).map(|place| by_class(run, place)),
            skipped: run.details.unread.iter().cloned().chain(run.results().filter_map(skipped)).collect(),
        };
        summary.with_analysis(analysis)
    }

    fn sections(summary: &ImageSummary) -> Vec<Section> {
        let analysis = &summary.analysis;
        let classes =
            analysis.by_class.iter().flat_map(|classes| [classes.drops.clone(), classes.magnets.clone()]);
        let mut tables = vec![results_table(summary)];
        tables.extend(analysis_tables(summary));
        tables.extend(classes.filter(|table| !table.rows.is_empty()));
        tables.extend(skipped_table(summary));
        tables.extend(Match::table(&analysis.matches));
        tables.into_iter().map(Section::Table).collect()
    }

    fn figures(run: &ImageRun, _: &ImageSummary) -> Vec<Figure> {
        figures::all(run)
    }
}

/// The place of the condition that changed most answers; the first, in a tie.
pub fn worst_condition(rows: &[ConditionSummary]) -> Option<usize> {
    let changed = |place: &usize| rows[*place].changed.map_or(0.0, |share| share.value);
    (1..rows.len()).filter(|&place| rows[place].n > 0).rev().max_by(|a, b| changed(a).total_cmp(&changed(b)))
}
