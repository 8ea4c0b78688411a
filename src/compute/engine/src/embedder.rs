//! Texts as vectors, the way sentence-transformers makes them.

use brittle_base::model::{CONFIG, Precision};

use crate::Result;
use crate::device::Compute;
use crate::files::{ModelFiles, read_json};
use crate::kernels::means;
use crate::models::Encoder;
use crate::packing::greedy_groups;
use crate::recording::in_turn;
use crate::tokenizer::Tokenizer;
use crate::weights::Weights;

/// all-MiniLM-L6-v2's own limit. A longer text is read in pieces.
const MAX_TOKENS: usize = 256;

/// A BERT without a head, on a device.
pub struct Embedder {
    encoder: Encoder,
    tokenizer: Tokenizer,
    compute: Compute,
}

impl Embedder {
    /// Loads it from unmodified Hub files.
    pub async fn load(files: &impl ModelFiles, compute: &Compute) -> Result<Self> {
        let config = read_json(files, CONFIG).await?;
        let weights = Weights::open(files, Precision::Exact, compute.device()).await?;
        let encoder = compute.guard(Encoder::load(&config, "", &weights)).await?;
        Ok(Self { encoder, tokenizer: Tokenizer::load(files).await?, compute: compute.clone() })
    }

    /// For each text, the mean of its tokens' last layer, at length one. A long one's is over all its pieces.
    pub async fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>> {
        let (limits, mut pieces, mut owners) = (self.encoder.limits, Vec::new(), Vec::new());
        for (place, text) in texts.iter().enumerate() {
            pieces.extend(cut(self.tokenizer.prompt_ids(text)?, MAX_TOKENS.min(limits.context)));
            owners.resize(pieces.len(), place);
        }
        let (budget, mut owners) = (self.compute.batch_tokens(limits.widest), owners.into_iter());
        let mut vectors = vec![Vec::new(); texts.len()];
        for batch in greedy_groups(pieces.iter().map(Vec::as_slice).collect(), budget, |_, ids| ids.len()) {
            let pooled = async {
                let hidden = self.encoder.forward(&batch, &mut |_, activations| activations);
                self.compute.read(means(&hidden, &in_turn(batch.iter().map(|ids| ids.len())), false)).await
            };
            let values = self.compute.guard(pooled).await?;
            for ((mean, ids), owner) in values.chunks(values.len() / batch.len()).zip(&batch).zip(&mut owners)
            {
                vectors[owner].resize(mean.len(), 0.0);
                vectors[owner].iter_mut().zip(mean).for_each(|(sum, value)| *sum += value * ids.len() as f32);
            }
        }
        for vector in &mut vectors {
            let length = vector.iter().map(|value| value * value).sum::<f32>().sqrt().max(1e-12);
            vector.iter_mut().for_each(|value| *value /= length);
        }
        Ok(vectors)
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
