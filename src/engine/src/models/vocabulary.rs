//! The two ends of a language model: token ids to vectors, and vectors to log-probabilities.

use burn::tensor::activation::log_softmax;
use burn::tensor::{Device, Int, Tensor, TensorData};

use super::layers::Linear;
use crate::Result;
use crate::files::Files;
use crate::packing::Target;
use crate::weights::{Stored, Weights, upload};

/// The most values in one piece of the output layer, or of its logits: 32 MiB. Whole, they would
/// pass the 128 MiB that WebGPU lets a phone bind.
const MAX_VALUES: usize = 1 << 23;

pub(crate) struct Vocabulary {
    /// `[size, width]`. It stays on the host, as stored, since only a few rows are ever needed.
    embedding: Stored,
    /// The output layer, cut by token.
    head: Vec<Linear>,
    pub size: usize,
    width: usize,
    device: Device,
}

impl Vocabulary {
    /// With `tied`, the output layer is the embedding; otherwise it is `lm_head.weight`.
    pub async fn load(
        weights: &Weights<'_, impl Files>,
        embedding: &str,
        tied: bool,
        [size, width]: [usize; 2],
    ) -> Result<Self> {
        let embedding = weights.stored(embedding, &[size, width]).await?;
        let untied = if tied { None } else { Some(weights.stored("lm_head.weight", &[size, width]).await?) };
        let step = (MAX_VALUES / width).max(1);
        let piece = |start: usize| {
            let end = size.min(start + step);
            let values = untied.as_ref().unwrap_or(&embedding).widen(start * width..end * width);
            Linear { weight: upload(values, [1, end - start, width], weights.device) }
        };
        let head = (0..size).step_by(step).map(piece).collect();
        Ok(Self { embedding, head, size, width, device: weights.device.clone() })
    }

    /// `[rows, length, width]`, from `rows × length` ids.
    pub fn embed(&self, ids: impl Iterator<Item = u32>, rows: usize, length: usize) -> Tensor<3> {
        let values = ids
            .map(|id| id as usize * self.width)
            .flat_map(|start| self.embedding.widen(start..start + self.width));
        upload(values.collect(), [rows, length, self.width], &self.device)
    }

    /// The log-probability of each target. Logits are computed only for the slots that have one.
    pub fn log_probabilities(&self, hidden: Tensor<3>, targets: &[Target]) -> Tensor<1> {
        let [rows, length, width] = hidden.dims();
        let hidden = hidden.reshape([1, rows * length, width]);
        let part = |targets: &[Target]| {
            let mut slots: Vec<usize> = targets.iter().map(|target| target.slot).collect();
            slots.sort_unstable();
            slots.dedup();
            let selected = hidden.clone().select(1, indices(slots.iter().copied(), &self.device));
            let logits =
                Tensor::cat(self.head.iter().map(|piece| piece.forward(selected.clone())).collect(), 2);
            let place = |target: &Target| {
                slots.partition_point(|&slot| slot < target.slot) * self.size + target.token as usize
            };
            pick_log_probabilities(logits.reshape([slots.len(), self.size]), targets.iter().map(place))
        };
        Tensor::cat(targets.chunks((MAX_VALUES / self.size).max(1)).map(part).collect(), 0)
    }
}

/// The log-softmax of each row of `logits`, read at row-major `places`.
pub(crate) fn pick_log_probabilities(logits: Tensor<2>, places: impl Iterator<Item = usize>) -> Tensor<1> {
    let [rows, columns] = logits.dims();
    let places = indices(places, &logits.device());
    log_softmax(logits, 1).reshape([rows * columns]).select(0, places)
}

fn indices(values: impl Iterator<Item = usize>, device: &Device) -> Tensor<1, Int> {
    let values: Vec<i32> = values.map(|value| value as i32).collect();
    let count = values.len();
    Tensor::from_data(TensorData::new(values, [count]), device)
}
