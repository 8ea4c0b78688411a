//! The critical band: the spatial frequencies at which noise hurts a model most.

use brittle_base::figure::Table;
use brittle_pixels::perturb::{BAND_DEVIATIONS, band_centre};
use serde::Serialize;

use super::{MIN_IMAGES, table};
use crate::ImageRun;
use crate::run::ImageResults;

/// The fit tries centres and deviations in this many steps to a band.
const FIT_STEPS_PER_BAND: usize = 50;

/// A Gaussian bell over octaves, fitted to how little noise halves the score in each band.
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
        // The first level has no noise. After it, each band has one level for each deviation.
        let levels = run.swept("band-noise")?;
        let side = run.scored().next()?.side;
        let without_noise = run.share(&levels[..1])?;
        let chance = 1.0 / run.details.answers.len() as f64;
        let score = |&condition: &usize| run.share(&[condition]).map_or(0.0, |share| share.value);
        let sensitivity: Vec<_> = levels[1..]
            .chunks(BAND_DEVIATIONS.len())
            .map(|band| sensitivity(without_noise.value / 2.0, band.iter().map(score)))
            .collect();
        let refusal = if run.scored().count() < MIN_IMAGES {
            "it takes at least 20 images"
        } else if without_noise.interval?[0] <= 2.0 * chance {
            "on the grey images without noise, the score is not clearly above twice chance, so it cannot \
             be seen to halve"
        } else if sensitivity.iter().filter(|&&halvings| halvings > 0.0).count() < 2 {
            "noise halves the score in fewer than two bands"
        } else {
            return Some(Self::fitted(sensitivity, side));
        };
        Some(Self { sensitivity, refusal: Some(refusal), ..Self::default() })
    }

    /// Fits the bell, and converts it from bands to the frequencies of a picture with this side.
    fn fitted(sensitivity: Vec<f64>, side: usize) -> Self {
        let bell = fit(&sensitivity);
        // In a small picture, the bands lie less than an octave apart.
        let octaves_per_band = (band_centre(1, side) / band_centre(0, side)).log2();
        // A Gaussian's full width at half its height is √(8 ln 2) deviations.
        let width = bell.deviation * octaves_per_band * (8.0 * std::f64::consts::LN_2).sqrt();
        Self {
            sensitivity,
            centre: Some(band_centre(0, side) * (bell.centre * octaves_per_band).exp2()),
            width: Some(width),
            peak: Some(bell.height),
            refusal: None,
        }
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
            None => "A bell over octaves, fitted to how little noise halves the score in each band. The \
                     fit is a simplified one."
                .into(),
        };
        table("The critical band", &note, &["Measure", "Value"], rows)
    }
}

/// One band's sensitivity, from its `scores` under each of [`BAND_DEVIATIONS`]. The deviation at which the
/// score falls to `half` is interpolated between the two on either side.
fn sensitivity(half: f64, scores: impl Iterator<Item = f64>) -> f64 {
    let mut previous = None;
    for (step, score) in scores.enumerate() {
        if score <= half {
            let fraction = previous.map_or(0.0, |previous| (half - score) / (previous - score));
            return (BAND_DEVIATIONS.len() - step) as f64 + fraction;
        }
        previous = Some(score);
    }
    0.0
}

/// A Gaussian curve, whose centre and deviation are in bands.
#[derive(Default)]
struct Bell {
    centre: f64,
    deviation: f64,
    height: f64,
}

/// The bell nearest to `values` by least squares, from a grid of centres and of deviations from 0.3 to 5.
///
/// For a curve `g` of height 1, the best height is `g·v / g·g`, and it lowers the squared
/// error by `(g·v)² / g·g`.
fn fit(values: &[f64]) -> Bell {
    let grid = |from: usize, to: usize| (from..=to).map(|step| step as f64 / FIT_STEPS_PER_BAND as f64);
    let mut best = Bell::default();
    let mut best_gain = 0.0;
    for centre in grid(0, FIT_STEPS_PER_BAND * (values.len() - 1)) {
        for deviation in grid(15, 250) {
            let mut overlap = 0.0;
            let mut energy = 0.0;
            for (band, value) in values.iter().enumerate() {
                let curve = (-0.5 * ((band as f64 - centre) / deviation).powi(2)).exp();
                overlap += curve * value;
                energy += curve * curve;
            }
            let gain = overlap * overlap / energy;
            if gain > best_gain {
                best_gain = gain;
                best = Bell { centre, deviation, height: overlap / energy };
            }
        }
    }
    best
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_planted_bell_is_found_again() {
        let values: Vec<_> =
            (0..7).map(|band| 3.5 * (-0.5 * ((f64::from(band) - 3.7) / 1.2).powi(2)).exp()).collect();
        let Bell { centre, deviation, height } = fit(&values);
        for (fitted, planted) in [(centre, 3.7), (deviation, 1.2), (height, 3.5)] {
            assert!((fitted - planted).abs() < 1e-9, "{fitted} is not {planted}");
        }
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
