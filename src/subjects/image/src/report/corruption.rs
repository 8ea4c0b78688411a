//! Mean corruption error, after Hendrycks and Dietterich.

use brittle_base::figure::{Share, Table};
use brittle_pixels::perturb::{ImageFamily, REGISTRY, alexnet_error};
use serde::Serialize;

use super::{table, with_interval};
use crate::run::ImageResults;
use crate::{ImageRun, classes};

/// AlexNet's error on unchanged ImageNet images.
const ALEXNET_CLEAN: f64 = 0.435;

/// The error over those of the 15 corruptions that were run at all five severities.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct CorruptionError {
    /// How many corruptions were run at all five severities.
    pub corruptions: usize,
    /// The share of wrong answers under them.
    pub mean_error: Share,
    /// The mean, over the corruptions, of the error divided by AlexNet's. It needs all 15, and a choice among
    /// ImageNet's classes.
    pub mce: Option<f64>,
    /// As `mce`, but each error is first reduced by that model's error on unchanged images.
    pub relative_mce: Option<f64>,
}

impl CorruptionError {
    pub(super) fn of(run: &ImageRun) -> Option<Self> {
        let corruptions =
            || REGISTRY.iter().filter(|perturbation| perturbation.family == ImageFamily::Corruption);
        let swept: Vec<_> = corruptions()
            .filter_map(|perturbation| Some((perturbation.id, run.swept(perturbation.id)?)))
            .collect();
        let conditions: Vec<_> = swept.iter().flat_map(|(_, conditions)| conditions).copied().collect();
        let accuracy = run.share(&conditions).filter(|_| run.is_labelled())?;
        let error = |conditions: &[usize]| Some(1.0 - run.share(conditions)?.value);
        let is_standard = swept.len() == corruptions().count() && run.details.answers == classes::names(&[]);
        let normalised = |our_baseline: f64, alexnet_baseline: f64| {
            let ratios = swept.iter().map(|(id, conditions)| {
                Some((error(conditions)? - our_baseline) / (alexnet_error(id)? - alexnet_baseline))
            });
            Some(ratios.sum::<Option<f64>>().filter(|_| is_standard)? / swept.len() as f64)
        };
        Some(Self {
            corruptions: swept.len(),
            mean_error: Share {
                value: 1.0 - accuracy.value,
                interval: accuracy.interval.map(|[low, high]| [1.0 - high, 1.0 - low]),
            },
            mce: normalised(0.0, 0.0),
            relative_mce: normalised(error(&[0])?, ALEXNET_CLEAN),
        })
    }

    pub(super) fn table(&self) -> Table {
        let mean = vec![
            format!("Mean error over {} of the 15 corruptions", self.corruptions),
            with_interval(self.mean_error),
        ];
        let scaled = [("mCE", self.mce), ("Relative mCE", self.relative_mce)];
        let scaled = scaled
            .into_iter()
            .filter_map(|(name, value)| Some(vec![name.into(), format!("{:.1}", 100.0 * value?)]));
        let note = if self.mce.is_some() {
            "AlexNet’s published errors on ImageNet-C are 100. These are ImageNet-C-style corruptions of \
             other images, so compare models here, and not with published figures."
        } else {
            "At all five severities. mCE needs all 15, and a choice among ImageNet’s 1,000 classes."
        };
        table("Mean corruption error", note, &["Measure", "Value"], [mean].into_iter().chain(scaled))
    }
}
