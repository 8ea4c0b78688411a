//! The two ends of a language model: token ids to vectors, and vectors to log-probabilities.

use std::rc::Rc;

use brittle_cpu::Matrix;
use burn::tensor::{Device, Tensor};

use crate::Result;
use crate::files::Files;
use crate::kernels::{Linear, pick_log_softmax, select_rows, upload};
use crate::packing::Target;
use crate::weights::Weights;

/// The most logits held at once: 32 MiB, a quarter of what WebGPU lets a phone bind.
const MAX_LOGITS: usize = 1 << 23;

pub(crate) struct Vocabulary {
    /// `[size, width]`. It stays on the host, since only a few rows are ever needed.
    embedding: Rc<Matrix>,
    head: Linear,
    pub size: usize,
    device: Device,
}

impl Vocabulary {
    /// With `tied`, the output layer is the embedding; otherwise it is `lm_head`.
    pub async fn load(
        weights: &Weights<'_, impl Files>,
        embedding: &str,
        tied: bool,
        shape: [usize; 2],
    ) -> Result<Self> {
        let embedding = Rc::new(weights.matrix(embedding, &shape).await?);
        let head = if tied { Rc::clone(&embedding) } else { weights.matrix("lm_head", &shape).await?.into() };
        Ok(Self {
            embedding,
            head: Linear::new(head, weights.device),
            size: shape[0],
            device: weights.device.clone(),
        })
    }

    pub fn embed(&self, ids: &[u32]) -> Tensor<2> {
        let width = self.embedding.shape()[1];
        let mut values = vec![0.0; ids.len() * width];
        for (&id, row) in ids.iter().zip(values.chunks_mut(width)) {
            self.embedding.widen(id as usize..id as usize + 1, row);
        }
        upload(values, [ids.len(), width], &self.device)
    }

    /// The log-probability of each target, after multiplying the logits by `scale`. Logits are
    /// computed only for the rows that have a target.
    pub fn log_probabilities(
        &self,
        hidden: &Tensor<2>,
        scale: f32,
        mut targets: &[Target],
    ) -> Vec<Tensor<1>> {
        let mut parts = Vec::new();
        while !targets.is_empty() {
            let (mut rows, mut places) = (Vec::new(), Vec::new());
            while let [target, rest @ ..] = targets {
                let index = rows.iter().rposition(|&row| row == target.row).unwrap_or(rows.len());
                if index == (MAX_LOGITS / self.size).max(1) {
                    break;
                }
                rows.extend((index == rows.len()).then_some(target.row));
                places.push([index as u32, target.token]);
                targets = rest;
            }
            parts.push(pick_log_softmax(&self.head.forward(&select_rows(hidden, &rows)), scale, &places));
        }
        parts
    }
}
