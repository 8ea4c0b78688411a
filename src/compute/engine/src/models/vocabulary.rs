//! The two ends of a language model: from token ids to vectors, and from vectors to tokens
//! and their log-probabilities.

use std::cell::OnceCell;
use std::rc::Rc;

use brittle_cpu::Weights;
use brittle_tensors::kernels::{Linear, pick_log_softmax, select_rows};
use brittle_tensors::upload;
use burn::tensor::{Device, Tensor};

use crate::Result;
use crate::checkpoint::Checkpoint;
use crate::files::ModelFiles;
use crate::packing::{Target, TokenTree};

/// The most logits held at once: 32 MiB, a quarter of what WebGPU lets a phone bind.
const MAX_LOGITS: usize = 1 << 23;

pub(crate) struct Vocabulary {
    /// `[size, width]`. It stays on the host, since only a few rows are ever needed.
    embedding: Rc<Weights>,
    head: Linear,
    /// The weights of `head`, on the host.
    output: Rc<Weights>,
    /// With integer arithmetic, an 8-bit copy of `head` that is made when the model first writes. Each token
    /// that it writes reads the whole layer, which in 16 bits would take longer than all the others.
    writing_head: Option<OnceCell<Linear>>,
    pub size: usize,
    /// Multiplies the logits.
    pub scale: f32,
    device: Device,
}

impl Vocabulary {
    /// With `tied`, the output layer is the embedding; otherwise it is `lm_head`.
    pub async fn load(
        checkpoint: &Checkpoint<'_, impl ModelFiles>,
        embedding: &str,
        tied: bool,
        shape: [usize; 2],
    ) -> Result<Self> {
        let embedding = Rc::new(checkpoint.table(embedding, &shape).await?);
        let head =
            if tied { Rc::clone(&embedding) } else { checkpoint.table("lm_head", &shape).await?.into() };
        Ok(Self {
            embedding,
            head: Linear::new(Rc::clone(&head), checkpoint.device),
            output: head,
            writing_head: checkpoint.has_integers.then(OnceCell::new),
            size: shape[0],
            scale: 1.0,
            device: checkpoint.device.clone(),
        })
    }

    /// `[rows, width]`: see [`embed`].
    pub fn embed(&self, tree: &TokenTree, positions: Option<&Weights>) -> Tensor<2> {
        embed(&self.embedding, tree, positions, &self.device)
    }

    /// The output layer's weights for one token.
    pub fn output_row(&self, token: u32) -> Vec<f32> {
        self.output.look_up([token as usize].into_iter())
    }

    /// The logits from which the model writes after each of these rows, a few rows at a time. They are not
    /// multiplied by [`scale`](Self::scale).
    pub fn logits(&self, hidden: &Tensor<2>, rows: &[u32]) -> impl Iterator<Item = Tensor<2>> {
        let rounded = || Linear::new(self.output.to_integers(), &self.device);
        let head = self.writing_head.as_ref().map_or(&self.head, |head| head.get_or_init(rounded));
        rows.chunks(self.rows_at_once()).map(move |rows| head.forward(&select_rows(hidden, rows)))
    }

    fn rows_at_once(&self) -> usize {
        (MAX_LOGITS / self.size).max(1)
    }

    /// The log-probability of each target. Logits are computed only for the rows that have one.
    pub fn log_probabilities(&self, hidden: &Tensor<2>, mut targets: &[Target]) -> Vec<Tensor<1>> {
        let mut parts = Vec::new();
        while !targets.is_empty() {
            // The distinct rows of this part, and each target's `[index among them, token]`.
            let mut rows = Vec::new();
            let mut cells = Vec::new();
            while let [target, later_targets @ ..] = targets {
                let index = rows.iter().rposition(|&row| row == target.row).unwrap_or(rows.len());
                if index == self.rows_at_once() {
                    break;
                }
                if index == rows.len() {
                    rows.push(target.row);
                }
                cells.push([index as u32, target.token]);
                targets = later_targets;
            }
            let logits = self.head.forward(&select_rows(hidden, &rows));
            parts.push(pick_log_softmax(&logits, self.scale, &cells));
        }
        parts
    }
}

/// For each of the tree's tokens, its row of `tokens`, plus any row of `positions` for its position.
pub(crate) fn embed(
    tokens: &Weights,
    tree: &TokenTree,
    positions: Option<&Weights>,
    device: &Device,
) -> Tensor<2> {
    let mut values = tokens.look_up(tree.tokens.iter().map(|&id| id as usize));
    let added = positions.map(|table| table.look_up(tree.positions.iter().copied())).unwrap_or_default();
    values.iter_mut().zip(added).for_each(|(value, added)| *value += added);
    upload(values, [tree.tokens.len(), tokens.shape()[1]], device)
}
