//! Repairs that set the normalisation layers. Each starts from the trained model, gives logits, and gives
//! `None` if the model has no such layers.

use brittle_image::judge::{AnswerRule, probabilities};
use brittle_pixels::Picture;
use burn::tensor::Tensor;

use super::Classifier;
use super::views::mean_probabilities;
use crate::Result;
use crate::files::ModelFiles;
use crate::models::Seeing;
use crate::models::dial::Dials;
use crate::tuning::{self, Recipe, TENT, TPT, entropy_slopes};

/// Schneider et al.'s n / (n + N), with as many images as the prior is worth.
const BATCH_SHARE: f32 = 0.5;

pub(super) type Tunable = tuning::Tunable<dyn Seeing>;

/// Pictures go one at a time, which takes less memory, unless they share statistics.
fn batches<'a>(
    tunable: &Tunable,
    pictures: &'a [Picture],
    batch_share: f32,
) -> std::slice::Chunks<'a, Picture> {
    let is_shared = batch_share > 0.0 && tunable.dials.iter().any(|dial| dial.is_batch_norm());
    pictures.chunks(if is_shared { pictures.len() } else { 1 })
}

impl<F: ModelFiles> Classifier<F> {
    async fn tunable(&self) -> Result<Option<&Tunable>> {
        if self.tunable.get().is_none() {
            let (device, dials) = (self.compute.device().clone().autodiff(), Dials::default());
            let network = self.source.network(self.framing.size, &device, Some(&dials)).await?;
            self.tunable.get_or_init(|| Tunable { network, dials: dials.take() });
        }
        Ok(self.tunable.get().filter(|own| !own.dials.is_empty()))
    }

    fn traced_logits(&self, tunable: &Tunable, batch: &[Picture]) -> Tensor<2> {
        let rgb = Vec::from_iter(batch.iter().flat_map(|picture| &picture.rgb).copied());
        let pixels = self.levels.of(&rgb, &self.compute.device().clone().autodiff());
        tunable.network.logits(pixels, self.framing.size, &mut |_, activations| activations)
    }

    async fn logits_as_set(&self, tunable: &Tunable, pictures: &[Picture]) -> Result<Vec<Vec<f32>>> {
        let batches = batches(tunable, pictures, tunable.dials[0].batch_share.get());
        self.read_rows(batches.map(|batch| self.traced_logits(tunable, batch).inner()).collect()).await
    }

    /// `slopes` gives those of the loss along a picture's scores.
    async fn tune(
        &self,
        tunable: &Tunable,
        (pictures, judge): (&[Picture], &AnswerRule),
        recipe: Recipe,
        slopes: impl Fn(&[f32]) -> Vec<f32>,
    ) -> Result<()> {
        let passes =
            batches(tunable, pictures, recipe.batch_share).map(|batch| self.traced_logits(tunable, batch));
        tunable.tune(&self.compute, recipe, passes, |own| judge.spread(own, slopes(&judge.scores(own)))).await
    }

    /// With batch normalisation's statistics taken half from these pictures.
    pub async fn with_batch_statistics(&self, pictures: &[Picture]) -> Result<Option<Vec<Vec<f32>>>> {
        let Some(tunable) = self.tunable().await?.filter(|own| own.dials[0].is_batch_norm()) else {
            return Ok(None);
        };
        tunable.set(&tunable.trained(), BATCH_SHARE, false);
        self.logits_as_set(tunable, pictures).await.map(Some)
    }

    /// After one step that lowers these pictures' mean entropy, with their own batch statistics.
    pub async fn tent(&self, pictures: &[Picture], judge: &AnswerRule) -> Result<Option<Vec<Vec<f32>>>> {
        let Some(tunable) = self.tunable().await? else { return Ok(None) };
        let slopes = |scores: &[f32]| entropy_slopes(scores, &probabilities(scores), pictures.len());
        self.tune(tunable, (pictures, judge), TENT, slopes).await?;
        self.logits_as_set(tunable, pictures).await.map(Some)
    }

    /// For `picture`, after one step that lowers the entropy of these views' mean probabilities.
    pub async fn tuned_on(
        &self,
        views: &[Picture],
        picture: &Picture,
        judge: &AnswerRule,
    ) -> Result<Option<Vec<f32>>> {
        let Some(tunable) = self.tunable().await? else { return Ok(None) };
        let mean = mean_probabilities(&Vec::from_iter(
            self.logits(views).await?.iter().map(|own| probabilities(&judge.scores(own))),
        ));
        self.tune(tunable, (views, judge), TPT, |scores| entropy_slopes(scores, &mean, views.len())).await?;
        Ok(self.logits_as_set(tunable, std::slice::from_ref(picture)).await?.pop())
    }
}
