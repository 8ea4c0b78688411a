//! The two ends of a language model: token ids to vectors, and vectors to tokens and their
//! log-probabilities.

use std::rc::Rc;

use brittle_cpu::Matrix;
use burn::tensor::{Device, Tensor};

use crate::Result;
use crate::files::ModelFiles;
use crate::kernels::{Linear, pick_log_softmax, select_rows, upload};
use crate::packing::{Target, Tree};
use crate::weights::Weights;

/// The most logits held at once: 32 MiB, a quarter of what WebGPU lets a phone bind.
const MAX_LOGITS: usize = 1 << 23;

pub(crate) struct Vocabulary {
    /// `[size, width]`. It stays on the host, since only a few rows are ever needed.
    embedding: Rc<Matrix>,
    head: Linear,
    /// The weights of `head`, on the host.
    output: Rc<Matrix>,
    pub size: usize,
    /// Multiplies the logits.
    pub scale: f32,
    device: Device,
}

impl Vocabulary {
    /// With `tied`, the output layer is the embedding; otherwise it is `lm_head`.
    pub async fn load(
        weights: &Weights<'_, impl ModelFiles>,
        embedding: &str,
        tied: bool,
        shape: [usize; 2],
    ) -> Result<Self> {
        let embedding = Rc::new(weights.matrix(embedding, &shape).await?);
        let head = if tied { Rc::clone(&embedding) } else { weights.matrix("lm_head", &shape).await?.into() };
        Ok(Self {
            embedding,
            head: Linear::new(Rc::clone(&head), weights.device),
            output: head,
            size: shape[0],
            scale: 1.0,
            device: weights.device.clone(),
        })
    }

    /// With `places`, each row also gets the row of that table at its position.
    pub fn embed(&self, tree: &Tree, places: Option<&Matrix>) -> Tensor<2> {
        embed(&self.embedding, tree, places, &self.device)
    }

    pub fn output_row(&self, token: u32) -> Vec<f32> {
        self.output.look_up([token as usize].into_iter())
    }

    /// The logits after each of these rows, before any [`scale`](Self::scale), a few rows at a time.
    pub fn logits(&self, hidden: &Tensor<2>, rows: &[u32]) -> impl Iterator<Item = Tensor<2>> {
        rows.chunks(self.rows_at_once()).map(move |rows| self.head.forward(&select_rows(hidden, rows)))
    }

    fn rows_at_once(&self) -> usize {
        (MAX_LOGITS / self.size).max(1)
    }

    /// The log-probability of each target. Logits are computed only for the rows that have one.
    pub fn log_probabilities(&self, hidden: &Tensor<2>, mut targets: &[Target]) -> Vec<Tensor<1>> {
        let mut parts = Vec::new();
        while !targets.is_empty() {
            let (mut rows, mut places) = (Vec::new(), Vec::new());
            while let [target, rest @ ..] = targets {
                let index = rows.iter().rposition(|&row| row == target.row).unwrap_or(rows.len());
                if index == self.rows_at_once() {
                    break;
                }
                rows.extend((index == rows.len()).then_some(target.row));
                places.push([index as u32, target.token]);
                targets = rest;
            }
            parts.push(pick_log_softmax(
                &self.head.forward(&select_rows(hidden, &rows)),
                self.scale,
                &places,
            ));
        }
        parts
    }
}

/// The row of `tokens` for each of the tree's tokens, plus any row of `places` for its position.
pub(crate) fn embed(tokens: &Matrix, tree: &Tree, places: Option<&Matrix>, device: &Device) -> Tensor<2> {
    let mut values = tokens.look_up(tree.tokens.iter().map(|&id| id as usize));
    let added = places.map(|places| places.look_up(tree.positions.iter().copied())).unwrap_or_default();
    values.iter_mut().zip(added).for_each(|(value, added)| *value += added);
    upload(values, [tree.tokens.len(), tokens.shape()[1]], device)
}
