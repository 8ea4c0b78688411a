//! The crops and flips of a picture that a model is surest of.

use brittle_image::judge::{AnswerRule, probabilities};
use brittle_pixels::{Noise, Picture};
use brittle_probes::maths::statistics::{entropy, order};

use super::Classifier;
use crate::Result;
use crate::files::ModelFiles;

const VIEWS: usize = 64;
const KEPT: usize = 6;

pub(super) struct Views {
    pub pictures: Vec<Picture>,
    pub mean_probabilities: Vec<f32>,
}

pub(super) fn mean_probabilities(all: &[Vec<f32>]) -> Vec<f32> {
    (0..all[0].len())
        .map(|answer| all.iter().map(|own| own[answer]).sum::<f32>() / all.len() as f32)
        .collect()
}

impl<F: ModelFiles> Classifier<F> {
    /// Those of least entropy, among the picture itself and its random views.
    pub(super) async fn confident_views(
        &self,
        picture: &Picture,
        judge: &AnswerRule,
        noise: &mut Noise,
    ) -> Result<Views> {
        let views: Vec<_> =
            [picture.clone()].into_iter().chain((1..VIEWS).map(|_| picture.random_view(noise))).collect();
        let shares: Vec<_> =
            self.logits(&views).await?.iter().map(|own| probabilities(&judge.scores(own))).collect();
        let doubts = shares.iter().map(|own| entropy(&Vec::from_iter(own.iter().map(|&p| p.into()))));
        let kept = order(&Vec::from_iter(doubts)).into_iter().take(KEPT);
        let (pictures, shares): (_, Vec<_>) =
            kept.map(|view| (views[view].clone(), shares[view].clone())).unzip();
        Ok(Views { pictures, mean_probabilities: mean_probabilities(&shares) })
    }
}
