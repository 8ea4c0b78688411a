//! GPT-2.

use std::num::NonZeroUsize;

use brittle_cpu::rowwise;
use serde::Deserialize;

use super::attention::{Heads, SelfAttention};
use super::decoder::{Decoder, Places};
use super::layers::{FeedForward, Norm, Residual, Stack, activation};
use super::vocabulary::Vocabulary;
use super::{Limits, MAX_CONTEXT};
use crate::Result;
use crate::files::ModelFiles;
use crate::weights::Weights;

/// `config.json`, with its own field names.
#[derive(Deserialize)]
pub(super) struct Config {
    vocab_size: NonZeroUsize,
    n_embd: NonZeroUsize,
    n_inner: Option<NonZeroUsize>,
    n_head: NonZeroUsize,
    n_layer: usize,
    n_positions: NonZeroUsize,
    layer_norm_epsilon: f32,
    activation_function: Option<String>,
    tie_word_embeddings: Option<bool>,
}

pub(super) async fn load(config: Config, weights: &Weights<'_, impl ModelFiles>) -> Result<Decoder> {
    let (width, positions) = (config.n_embd.get(), config.n_positions.get());
    let (heads, inner) = (
        Heads::even(width, config.n_head.get())?,
        config.n_inner.map_or(width.saturating_mul(4), NonZeroUsize::get),
    );
    let activation = activation(config.activation_function.as_deref().unwrap_or("gelu_new"))?;
    // The original checkpoints were saved without their output layer's wrapper.
    let prefix = if weights.has("wte.weight") { "" } else { "transformer." };
    let layer_norm = rowwise::Norm { width, epsilon: config.layer_norm_epsilon, centred: true };
    let norm = async |name: String| Norm::load(weights, &name, layer_norm).await;
    let mut blocks = Vec::new();
    for index in 0..config.n_layer {
        let name = |part: &str| format!("{prefix}h.{index}.{part}");
        let (projections, dense) =
            (["attn.c_attn", "attn.c_proj"].map(name), (name("mlp.c_fc"), None, name("mlp.c_proj")));
        let [first, second] = [norm(name("ln_1")).await?, norm(name("ln_2")).await?].map(Residual::Before);
        blocks.push((
            SelfAttention::load(weights, first, &projections, heads, true).await?,
            FeedForward::load(weights, second, dense, [width, inner], activation).await?,
        ));
    }
    let (tied, shape) = (config.tie_word_embeddings != Some(false), [config.vocab_size.get(), width]);
    Ok(Decoder {
        limits: Limits::new(true, positions.min(MAX_CONTEXT), shape[0], heads, inner, blocks.len()),
        vocabulary: Vocabulary::load(weights, &format!("{prefix}wte"), tied, shape).await?,
        places: Places::Learned(weights.matrix(&format!("{prefix}wpe"), &[positions, width]).await?),
        stack: Stack { name: "decoder", blocks, norm: Some(norm(format!("{prefix}ln_f")).await?) },
    })
}
