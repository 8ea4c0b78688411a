//! Whether a model goes by low or by high spatial frequencies.

use brittle_base::figure::Table;
use brittle_base::format::percent;
use brittle_pixels::perturb::ImagePerturbation;
use serde::Serialize;

use super::table;
use crate::ImageRun;
use crate::run::ImageResults;

/// The levels that get a column in the table.
const SHOWN_LEVELS: [&str; 5] = ["0.1", "0.3", "0.5", "0.7", "0.9"];

/// How much of its accuracy a model keeps under a filter.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct SpectralBias {
    /// `low-pass` or `high-pass`.
    pub filter: &'static str,
    /// Each level's id, with the accuracy at that level divided by the unchanged accuracy.
    pub kept: Vec<(&'static str, f64)>,
    /// The mean of those ratios.
    pub mean: f64,
}

impl SpectralBias {
    /// One for each filter that was run at every level.
    pub(super) fn of_run(run: &ImageRun) -> Vec<Self> {
        ["low-pass", "high-pass"].into_iter().filter_map(|filter| Self::under(run, filter)).collect()
    }

    fn under(run: &ImageRun, filter: &'static str) -> Option<Self> {
        let unchanged = run.share(&[0]).filter(|share| share.value > 0.0)?.value;
        let ratio = |condition: usize| Some(run.share(&[condition])?.value / unchanged);
        let ratios = run.swept(filter)?.into_iter().filter_map(ratio);
        let kept: Vec<_> = ImagePerturbation::find(filter)?.levels.iter().copied().zip(ratios).collect();
        let mean = kept.iter().map(|(_, ratio)| ratio).sum::<f64>() / kept.len() as f64;
        Some(Self { filter, kept, mean })
    }

    pub(super) fn table(biases: &[Self]) -> Table {
        let note = "The part of the unchanged score that remains, by the share of frequencies kept. A \
                    high mean under the low-pass filter says that coarse structure is enough for the \
                    model.";
        let columns = [&["Filter"], &SHOWN_LEVELS[..], &["Mean of all levels"]].concat();
        table("Spectral bias", note, &columns, biases.iter().map(Self::cells))
    }

    fn cells(&self) -> Vec<String> {
        let shown = self.kept.iter().filter(|(level, _)| SHOWN_LEVELS.contains(level));
        let mut cells = vec![self.filter.into()];
        cells.extend(shown.map(|&(_, ratio)| percent(ratio)));
        cells.push(percent(self.mean));
        cells
    }
}
