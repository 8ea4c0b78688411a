//! The crops and flips of a picture that a model is surest of.

use brittle_image::answer_rule::AnswerRule;
use brittle_pixels::{Noise, Picture};
use brittle_probes::maths::statistics::{entropy, order};

use super::classifier::Classifier;
use crate::Result;
use crate::files::ModelFiles;

/// How many views are scored, counting the picture itself.
const VIEWS: usize = 64;
/// The surest tenth of them is kept.
const KEPT_VIEWS: usize = 6;

pub(super) struct ConfidentViews {
    pub pictures: Vec<Picture>,
    /// For each possible answer, its mean probability over those pictures.
    pub mean_probabilities: Vec<f32>,
}

pub(super) fn mean_probabilities(of_views: &[Vec<f32>]) -> Vec<f32> {
    let mean = |answer: usize| of_views.iter().map(|view| view[answer]).sum::<f32>() / of_views.len() as f32;
    (0..of_views[0].len()).map(mean).collect()
}

impl<F: ModelFiles> Classifier<F> {
    /// The views whose answers have the least entropy, among the picture itself and its random views.
    pub(super) async fn confident_views(
        &self,
        picture: &Picture,
        rule: &AnswerRule,
        noise: &mut Noise,
    ) -> Result<ConfidentViews> {
        let mut views = vec![picture.clone()];
        views.extend((1..VIEWS).map(|_| picture.random_view(noise)));
        let probabilities = self.answer_probabilities(&views, rule).await?;
        let entropy_of = |view: &Vec<f32>| entropy(&view.iter().copied().map(f64::from).collect::<Vec<_>>());
        let entropies: Vec<_> = probabilities.iter().map(entropy_of).collect();
        let kept = order(&entropies).into_iter().take(KEPT_VIEWS);
        let (pictures, kept_probabilities): (_, Vec<_>) =
            kept.map(|view| (views[view].clone(), probabilities[view].clone())).unzip();
        Ok(ConfidentViews { pictures, mean_probabilities: mean_probabilities(&kept_probabilities) })
    }
}
