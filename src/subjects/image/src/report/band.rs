//! The critical band: the spatial frequencies at which noise hurts a model most.

use brittle_base::figure::Table;
use brittle_pixels::perturb::{BAND_DEVIATIONS, band_centre};
use serde::Serialize;

use super::prose::MIN_IMAGES;
use super::table;
use crate::ImageRun;
use crate::run::ImageResults;

/// A bell over octaves, fitted to how little noise halves the score in each band.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct CriticalBand {
    /// For each band from the coarsest: 1 if the strongest noise just halves the score, one more for
    /// each halving of the noise that still does, and 0 if none does.
    pub sensitivity: Vec<f64>,
    /// The bell's centre, in cycles per image.
    pub centre: Option<f64>,
    /// Its full width at half its height, in octaves.
    pub width: Option<f64>,
    /// Its height.
    pub peak: Option<f64>,
    /// Why there is no bell, if there is none.
    pub refusal: Option<&'static str>,
}

impl CriticalBand {
    pub(super) fn of(run: &ImageRun) -> Option<Self> {
        let (places, side) = (run.swept("band-noise")?, run.scored().next()?.side);
        let (grey, chance) = (run.share(&places[..1])?, 1.0 / run.details.answers.len() as f64);
        let score = |place: &usize| run.share(&[*place]).map_or(0.0, |share| share.value);
        let bands = places[1..].chunks(BAND_DEVIATIONS.len());
        let sensitivity: Vec<_> =
            bands.map(|band| sensitivity(grey.value / 2.0, band.iter().map(score))).collect();
        let refusal = if run.scored().count() < MIN_IMAGES {
            "it takes at least 20 images"
        } else if grey.interval?[0] <= 2.0 * chance {
            "on the grey images without noise, the score is not clearly above twice chance, so it cannot be seen to halve"
        } else if sensitivity.iter().filter(|&&own| own > 0.0).count() < 2 {
            "noise halves the score in fewer than two bands"
        } else {
            let [centre, deviation, peak] = fit(&sensitivity);
            // In a small picture, the bands lie less than an octave apart.
            let octaves = (band_centre(1, side) / band_centre(0, side)).log2();
            let centre = band_centre(0, side) * (centre * octaves).exp2();
            let width = deviation * octaves * (8.0 * std::f64::consts::LN_2).sqrt();
            return Some(Self {
                sensitivity,
                centre: Some(centre),
                width: Some(width),
                peak: Some(peak),
                refusal: None,
            });
        };
        Some(Self { sensitivity, refusal: Some(refusal), ..Self::default() })
    }

    pub(super) fn table(&self) -> Table {
        let fitted = [
            ("Centre, cycles per image", self.centre),
            ("Width at half height, octaves", self.width),
            ("Peak sensitivity", self.peak),
        ];
        let rows = fitted.map(|(name, value)| {
            vec![name.into(), value.map_or("not measured".into(), |value| format!("{value:.1}"))]
        });
        let note = match self.refusal {
            Some(why) => format!("No band was fitted, because {why}."),
            None => "A bell over octaves, fitted to how little noise halves the score in each band. The fit is a simplified one.".into(),
        };
        table("The critical band", &note, &["Measure", "Value"], rows)
    }
}

/// `scores` are under each of [`BAND_DEVIATIONS`], each twice the last. The crossing is interpolated.
fn sensitivity(half: f64, scores: impl Iterator<Item = f64>) -> f64 {
    let mut before = None;
    for (step, score) in scores.enumerate() {
        if score <= half {
            let early = before.map_or(0.0, |before| (half - score) / (before - score));
            return (BAND_DEVIATIONS.len() - step) as f64 + early;
        }
        before = Some(score);
    }
    0.0
}

/// The centre, deviation and height of the Gaussian nearest to `values` in squares, to a fiftieth of a band.
fn fit(values: &[f64]) -> [f64; 3] {
    let grid = |from: usize, to: usize| (from..=to).map(|step| step as f64 / 50.0);
    let mut best = (0.0, [0.0; 3]);
    for centre in grid(0, 50 * (values.len() - 1)) {
        for deviation in grid(15, 250) {
            let bell =
                (0..values.len()).map(|band| (-0.5 * ((band as f64 - centre) / deviation).powi(2)).exp());
            let (overlap, energy) = bell.zip(values).fold((0.0, 0.0), |(overlap, energy), (bell, value)| {
                (overlap + bell * value, energy + bell * bell)
            });
            if overlap * overlap / energy > best.0 {
                best = (overlap * overlap / energy, [centre, deviation, overlap / energy]);
            }
        }
    }
    best.1
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_planted_bell_is_found_again() {
        let values: Vec<_> =
            (0..7).map(|band| 3.5 * (-0.5 * ((f64::from(band) - 3.7) / 1.2).powi(2)).exp()).collect();
        assert!(
            fit(&values).iter().zip([3.7, 1.2, 3.5]).all(|(found, planted)| (found - planted).abs() < 1e-9)
        );
    }

    #[test]
    fn sensitivity_counts_the_halvings_of_the_noise_that_halves_the_score() {
        let of = |scores: [f64; 4]| sensitivity(0.5, scores.into_iter());
        assert_eq!(
            [[1.0; 4], [1.0, 1.0, 1.0, 0.5], [1.0, 0.75, 0.25, 0.0], [0.0; 4]].map(of),
            [0.0, 1.0, 2.5, 4.0]
        );
    }
}
