//! What takes a gradient: attacks, and Grad-CAM.

use brittle_image::judge::{AnswerRule, probabilities};
use brittle_pixels::perturb::Attack;
use brittle_pixels::{Noise, Picture};
use burn::tensor::Tensor;

use super::Classifier;
use crate::Result;
use crate::files::ModelFiles;
use crate::kernels::upload;
use crate::models::Seeing;

/// How many times its reach the steps of a search add up to, as in Madry et al.
const PATH: f32 = 2.5;

impl<F: ModelFiles> Classifier<F> {
    async fn traced(&self) -> Result<&dyn Seeing> {
        if self.traced.get().is_none() {
            let network = self
                .source
                .network(self.framing.size, &self.compute.device().clone().autodiff(), None)
                .await?;
            self.traced.get_or_init(|| network);
        }
        Ok(&**self.traced.get().expect("it was just made"))
    }

    /// The activations at a tap, or without one the input, and the gradient there of a weighted sum of
    /// the judge's scores. `weigh` gives the weights for the scores.
    async fn gradient(
        &self,
        levels: &[f32],
        tap: Option<&str>,
        judge: &AnswerRule,
        weigh: impl FnOnce(Vec<f32>) -> Vec<f32>,
    ) -> Result<(Tensor<2>, Vec<f32>)> {
        let device = self.compute.device().clone().autodiff();
        let input = self.levels.of(levels, &device);
        let mut leaf = if tap.is_none() { input.require_grad() } else { input };
        let logits =
            self.traced().await?.logits(leaf.clone(), self.framing.size, &mut |name, activations| {
                if tap != Some(name) {
                    return activations;
                }
                leaf = activations.require_grad();
                leaf.clone()
            });
        let values = self.compute.read(logits.clone().inner()).await?;
        let weights = judge.spread(&values, weigh(judge.scores(&values)));
        let gradients = (logits * upload(weights, [1, values.len()], &device)).sum().backward();
        let gradient = self.compute.read(leaf.grad(&gradients).expect("the logits depend on it")).await?;
        Ok((leaf.inner(), gradient))
    }

    /// The picture that FGSM or PGD finds against the answer `target`, with no channel changed by more
    /// than the reach of `level`. It is rounded to whole levels, so that it could be saved as a file.
    pub async fn attack(
        &self,
        picture: &Picture,
        (Attack { reach, steps }, level): (Attack, usize),
        (judge, target): (&AnswerRule, usize),
        noise: &mut Noise,
    ) -> Result<Picture> {
        let reach = f32::from(reach[level]);
        let (stride, start) = if steps == 1 { (reach, 0.0) } else { (PATH * reach / steps as f32, reach) };
        let near = |value: f32, own: u8| {
            value.clamp(f32::from(own) - reach, f32::from(own) + reach).clamp(0.0, 255.0)
        };
        let mut levels: Vec<f32> =
            picture.rgb.iter().map(|&own| near(f32::from(own) + noise.between(-start, start), own)).collect();
        // The cross-entropy's gradient, scaled so that it does not vanish where the model is sure.
        let weigh = |mut scores: Vec<f32>| {
            scores[target] = f32::MIN;
            let mut weights = probabilities(&scores);
            weights[target] = -1.0;
            weights
        };
        for _ in 0..steps {
            let (_, gradient) = self.compute.guard(self.gradient(&levels, None, judge, weigh)).await?;
            for ((value, slope), &own) in levels.iter_mut().zip(gradient).zip(&picture.rgb) {
                *value = near(if slope == 0.0 { *value } else { *value + stride.copysign(slope) }, own);
            }
        }
        Ok(Picture { rgb: levels.iter().map(|value| value.round() as u8).collect(), ..*picture })
    }

    /// Grad-CAM for an answer, on the network's last map: a square of values from 0 to 1, row by row.
    pub async fn explain(&self, picture: &Picture, judge: &AnswerRule, answer: usize) -> Result<Vec<f32>> {
        let levels: Vec<f32> = picture.rgb.iter().map(|&own| own.into()).collect();
        let weigh = |scores: Vec<f32>| (0..scores.len()).map(|own| (own == answer).into()).collect();
        let (channels, activations, gradient) = self
            .compute
            .guard(async {
                let (map, gradient) =
                    self.gradient(&levels, Some(&self.network.last_map()), judge, weigh).await?;
                Ok((map.dims()[1], self.compute.read(map).await?, gradient))
            })
            .await?;
        // A class token comes before the square.
        let first = activations.len() - (activations.len() / channels).isqrt().pow(2) * channels;
        let weights: Vec<f32> =
            (0..channels).map(|own| gradient[first + own..].iter().step_by(channels).sum()).collect();
        let heat = |pixel: &[f32]| {
            pixel.iter().zip(&weights).map(|(value, weight)| value * weight).sum::<f32>().max(0.0)
        };
        let map: Vec<f32> = activations[first..].chunks(channels).map(heat).collect();
        let hottest = map.iter().copied().fold(f32::MIN_POSITIVE, f32::max);
        Ok(map.iter().map(|value| value / hottest).collect())
    }
}
