//! Test-time style shifting: an early map takes the channel statistics of the nearest source domain.

use brittle_pixels::Picture;
use brittle_probes::maths::styles::Domains;
use burn::tensor::Tensor;

use super::Classifier;
use crate::Result;
use crate::files::ModelFiles;
use crate::kernels::{means, upload};
use crate::recording::in_turn;

/// The first stage of a convolutional network, and the first block of a transformer.
const TAPS: [&str; 2] = ["stage.0", "encoder.0"];
/// Added to a variance, for channels that are all zero.
const EPSILON: f32 = 1e-6;

impl<F: ModelFiles> Classifier<F> {
    /// Each picture's style, which is its channels' means and then their deviations, and its logits.
    pub async fn styles(&self, pictures: &[Picture]) -> Result<Vec<[Vec<f32>; 2]>> {
        let mut all = Vec::new();
        for batch in pictures.chunks(self.batch()) {
            let mut moments = Vec::new();
            let logits = self.launch(batch, &mut |name, x| {
                if TAPS.contains(&name) {
                    let rows = in_turn(vec![x.dims()[0] / batch.len(); batch.len()]);
                    moments.extend([false, true].map(|squared| means(&x, &rows, squared)));
                }
                x
            });
            let (moments, logits) = (self.read_rows(moments).await?, self.read_rows(vec![logits]).await?);
            for ((means, squares), logits) in moments.iter().zip(&moments[batch.len()..]).zip(logits) {
                let deviations = means
                    .iter()
                    .zip(squares)
                    .map(|(mean, square)| ((square - mean * mean).max(0.0) + EPSILON).sqrt());
                all.push([means.iter().copied().chain(deviations).collect(), logits]);
            }
        }
        Ok(all)
    }

    /// The logits of a picture of the style `from`, when it is given the style `to`.
    pub async fn restyled(&self, picture: &Picture, from: &[f32], to: &[f32]) -> Result<Vec<f32>> {
        let width = from.len() / 2;
        let scale: Vec<_> = (width..2 * width).map(|own| to[own] / from[own]).collect();
        let shift: Vec<_> = (0..width).map(|own| to[own] - from[own] * scale[own]).collect();
        let row = |values: &[f32]| upload(values.into(), [1, width], self.compute.device());
        let restyle = &mut |name: &str, x: Tensor<2>| {
            if TAPS.contains(&name) { x * row(&scale) + row(&shift) } else { x }
        };
        Ok(self.logits_tapped(std::slice::from_ref(picture), restyle).await?.remove(0))
    }

    /// The logits of each picture, shifted if it is far from the styles of the others of `unchanged`.
    pub(super) async fn style_shifted(
        &self,
        pictures: &[Picture],
        unchanged: &[Vec<f32>],
    ) -> Result<Vec<Vec<f32>>> {
        let mut all = Vec::new();
        for (index, [style, logits]) in self.styles(pictures).await?.into_iter().enumerate() {
            let others = unchanged.iter().enumerate().filter(|own| own.0 != index).map(|own| &own.1[..]);
            all.push(match Domains::cluster(others).shift(&style) {
                Some(nearest) => self.restyled(&pictures[index], &style, &nearest).await?,
                None => logits,
            });
        }
        Ok(all)
    }
}
