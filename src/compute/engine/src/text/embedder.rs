//! Texts as vectors, the way sentence-transformers makes them.

use brittle_base::model::{CONFIG, Precision};
use brittle_tensors::device::{BatchSize, Compute};
use brittle_tensors::kernels::means;

use crate::Result;
use crate::checkpoint::Checkpoint;
use crate::files::{ModelFiles, read_json};
use crate::models::Encoder;
use crate::packing::{greedy_groups, row_ranges};
use crate::tokenizer::Tokenizer;

/// all-MiniLM-L6-v2's own limit. A longer text is read in pieces.
const MAX_TOKENS: usize = 256;

/// A BERT without a head, on a device.
pub struct Embedder {
    encoder: Encoder,
    tokenizer: Tokenizer,
    compute: Compute,
    batch_size: BatchSize,
}

impl Embedder {
    /// Loads it from unmodified Hub files.
    pub async fn load(files: &impl ModelFiles, compute: &Compute) -> Result<Self> {
        let config = read_json(files, CONFIG).await?;
        let checkpoint = Checkpoint::open(files, Precision::Exact, compute.device(), None).await?;
        let encoder = compute.guard(Encoder::load(&config, "", &checkpoint)).await?;
        let batch_size = compute.token_batches(encoder.limits.widest);
        Ok(Self { encoder, batch_size, tokenizer: Tokenizer::load(files).await?, compute: compute.clone() })
    }

    /// For each text, the mean of its tokens' last layer, scaled to length one. The mean of a long text is
    /// over all its pieces.
    pub async fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>> {
        let limits = self.encoder.limits;
        let mut pieces = Vec::new();
        // For each piece, the index of its text.
        let mut text_indices = Vec::new();
        for (index, text) in texts.iter().enumerate() {
            pieces.extend(cut(self.tokenizer.prompt_ids(text)?, MAX_TOKENS.min(limits.context)));
            text_indices.resize(pieces.len(), index);
        }
        let mut text_indices = text_indices.into_iter();
        let mut sums = vec![Vec::new(); texts.len()];
        let budget = self.batch_size.get();
        for batch in greedy_groups(pieces.iter().map(Vec::as_slice).collect(), budget, |_, ids| ids.len()) {
            let tokens = batch.iter().map(|ids| ids.len()).sum();
            let means = self.compute.guard(self.batch_size.time(tokens, self.piece_means(&batch))).await?;
            for (mean, ids) in means.chunks(means.len() / batch.len()).zip(&batch) {
                let sum = &mut sums[text_indices.next().expect("each piece has a text")];
                sum.resize(mean.len(), 0.0);
                sum.iter_mut().zip(mean).for_each(|(sum, value)| *sum += value * ids.len() as f32);
            }
        }
        for sum in &mut sums {
            let length = sum.iter().map(|value| value * value).sum::<f32>().sqrt().max(1e-12);
            sum.iter_mut().for_each(|value| *value /= length);
        }
        Ok(sums)
    }

    /// `[pieces, width]`, row by row.
    async fn piece_means(&self, pieces: &[&[u32]]) -> Result<Vec<f32>> {
        let hidden = self.encoder.forward(pieces, &mut |_, activations| activations);
        self.compute.read(means(&hidden, &row_ranges(pieces.iter().map(|ids| ids.len())), false)).await
    }
}

/// Pieces of at most `longest` tokens, each with the text's start token and end token.
fn cut(ids: Vec<u32>, longest: usize) -> Vec<Vec<u32>> {
    match &ids[..] {
        [start, inner @ .., end] if ids.len() > longest => {
            inner.chunks(longest - 2).map(|piece| [&[*start], piece, &[*end]].concat()).collect()
        }
        _ => vec![ids],
    }
}
