//! The Llama family, which includes SmolLM2; Qwen2, which adds biases to attention; and Qwen3, which
//! normalises each head of the queries and keys.

use std::num::NonZeroUsize;

use brittle_cpu::{Matrix, rowwise};
use serde::Deserialize;
use serde_json::Value;

use super::attention::{Heads, SelfAttention, TransformerBlock};
use super::decoder::{Decoder, PositionTable};
use super::layers::{FeedForward, FeedForwardNames, NormLayer, Residual, Stack, activation};
use super::network::MAX_CONTEXT;
use super::vocabulary::Vocabulary;
use crate::checkpoint::Checkpoint;
use crate::files::ModelFiles;
use crate::{Error, Result};

/// `config.json`, with its own field names.
#[derive(Deserialize)]
pub(super) struct Config {
    model_type: String,
    vocab_size: NonZeroUsize,
    hidden_size: NonZeroUsize,
    intermediate_size: NonZeroUsize,
    num_hidden_layers: usize,
    num_attention_heads: NonZeroUsize,
    num_key_value_heads: Option<NonZeroUsize>,
    head_dim: Option<NonZeroUsize>,
    max_position_embeddings: usize,
    rms_norm_eps: f32,
    hidden_act: String,
    rope_theta: Option<f32>,
    /// Where transformers 5 writes the field above.
    #[serde(default)]
    rope_parameters: Value,
    #[serde(default)]
    tie_word_embeddings: bool,
}

impl Config {
    fn heads(&self) -> Result<Heads> {
        let model_width = self.hidden_size.get();
        let queries = self.num_attention_heads.get();
        let keys = self.num_key_value_heads.map_or(queries, NonZeroUsize::get);
        let width = self.head_dim.map_or(model_width / queries, NonZeroUsize::get);
        if !queries.is_multiple_of(keys) || width == 0 || !width.is_multiple_of(2) {
            return Err(Error::unsupported("its attention heads do not divide evenly"));
        }
        Ok(Heads { model_width, queries, keys, width, scale: (width as f32).sqrt().recip() })
    }

    /// `[context, width]`: for each position, the cosines and then the sines of its rotary angles. They come
    /// from libm, whose last bits are the same on every system.
    fn rotations(&self, context: usize, width: usize) -> Matrix {
        let nested = self.rope_parameters["rope_theta"].as_f64().map(|theta| theta as f32);
        let theta = nested.or(self.rope_theta).unwrap_or(10_000.0);
        let frequencies: Vec<f32> =
            (0..width / 2).map(|i| libm::powf(theta, 2.0 * i as f32 / width as f32).recip()).collect();
        let row = |position: usize| {
            let angles = frequencies.iter().map(move |frequency| position as f32 * frequency);
            angles.clone().map(libm::cosf).chain(angles.map(libm::sinf))
        };
        Matrix::from_values(&(0..context).flat_map(row).collect::<Vec<_>>(), width)
    }
}

pub(super) async fn load(config: Config, checkpoint: &Checkpoint<'_, impl ModelFiles>) -> Result<Decoder> {
    let heads = config.heads()?;
    let activation = activation(&config.hidden_act)?;
    let sizes @ [width, inner] = [heads.model_width, config.intermediate_size.get()];
    let rms = |width| rowwise::Norm { width, epsilon: config.rms_norm_eps, centred: false };
    let before =
        async |name: String| NormLayer::load(checkpoint, &name, rms(width)).await.map(Residual::Before);
    let mut blocks = Vec::new();
    for index in 0..config.num_hidden_layers {
        let name = |part: &str| format!("model.layers.{index}.{part}");
        let projections = ["q", "k", "v", "o"].map(|part| name(&format!("self_attn.{part}_proj")));
        let residual = before(name("input_layernorm")).await?;
        let mut attention = SelfAttention::load(checkpoint, residual, &projections, heads, true).await?;
        if config.model_type == "qwen3" {
            // Every head of a kind shares one vector of gains.
            let mut learned = Vec::new();
            for (part, count) in [("self_attn.q_norm", heads.queries), ("self_attn.k_norm", heads.keys)] {
                learned.extend(checkpoint.matrix(&name(part), &[heads.width]).await?.values().repeat(count));
            }
            attention.head_norm = Some(NormLayer::new(rms(heads.width), learned, checkpoint.device));
        }
        let dense = FeedForwardNames {
            gate: name("mlp.gate_proj"),
            up: Some(name("mlp.up_proj")),
            down: name("mlp.down_proj"),
        };
        let residual = before(name("post_attention_layernorm")).await?;
        let feed_forward = FeedForward::load(checkpoint, residual, dense, sizes, activation).await?;
        blocks.push(TransformerBlock { attention, feed_forward });
    }
    let norm = Some(NormLayer::load(checkpoint, "model.norm", rms(width)).await?);
    // Some tied checkpoints hold a copy as their output layer, and packing then spares only that.
    let tied = config.tie_word_embeddings && (!checkpoint.has_head() || checkpoint.precision.is_exact());
    let vocabulary =
        Vocabulary::load(checkpoint, "model.embed_tokens", tied, [config.vocab_size.get(), width]).await?;
    let context = config.max_position_embeddings.min(MAX_CONTEXT);
    Ok(Decoder {
        limits: heads.limits(context, vocabulary.size, inner, blocks.len()),
        position_table: PositionTable::Rotary(config.rotations(context, heads.width).into()),
        vocabulary,
        stack: Stack { name: "decoder", blocks, norm },
    })
}
