//! The Llama family of decoder-only models, which includes SmolLM2.

use std::num::NonZeroUsize;

use burn::tensor::Tensor;
use serde::Deserialize;
use serde_json::Value;

use super::attention::{Attention, Heads, Rotary};
use super::layers::{Activation, FeedForward, Linear, Residual, RmsNorm, Stack};
use super::vocabulary::Vocabulary;
use super::{Limits, MAX_CONTEXT, Network};
use crate::files::Files;
use crate::packing::Branches;
use crate::taps::Tap;
use crate::tokenizer::Tokens;
use crate::weights::{Weights, upload};
use crate::{Error, Result};

/// `config.json`, with its own field names.
#[derive(Deserialize)]
pub(super) struct Config {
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
    #[serde(default)]
    rope_scaling: Value,
    /// Where transformers 5 writes the two fields above.
    #[serde(default)]
    rope_parameters: Value,
    #[serde(default)]
    tie_word_embeddings: bool,
    #[serde(default)]
    attention_bias: bool,
    #[serde(default)]
    mlp_bias: bool,
}

impl Config {
    fn heads(&self) -> Heads {
        let (model_width, queries) = (self.hidden_size.get(), self.num_attention_heads.get());
        let keys = self.num_key_value_heads.map_or(queries, NonZeroUsize::get);
        Heads {
            model_width,
            queries,
            keys,
            width: self.head_dim.map_or(model_width / queries, NonZeroUsize::get),
        }
    }

    fn theta(&self) -> f32 {
        let nested = self.rope_parameters["rope_theta"].as_f64().map(|theta| theta as f32);
        nested.or(self.rope_theta).unwrap_or(10_000.0)
    }

    /// Refuses the variants that would otherwise load and give wrong scores.
    fn check(&self) -> Result<()> {
        let heads = self.heads();
        let scaled = !self.rope_scaling.is_null()
            || self.rope_parameters["rope_type"].as_str().is_some_and(|kind| kind != "default");
        let variant = if scaled {
            "it scales its rotary positions"
        } else if self.attention_bias || self.mlp_bias {
            "its linear layers have biases"
        } else if self.hidden_act != "silu" {
            "its activation is not SiLU"
        } else if !heads.queries.is_multiple_of(heads.keys)
            || heads.width == 0
            || !heads.width.is_multiple_of(2)
        {
            "its attention heads do not divide evenly"
        } else {
            return Ok(());
        };
        Err(Error::Unsupported(variant.into()))
    }
}

struct Block {
    attention: Residual<Attention>,
    feed_forward: Residual<FeedForward>,
}

pub(super) struct Llama {
    config: Config,
    vocabulary: Vocabulary,
    decoder: Stack<Block>,
}

impl Llama {
    pub async fn load(config: Config, weights: &Weights<'_, impl Files>) -> Result<Self> {
        config.check()?;
        let (heads, inner) = (config.heads(), config.intermediate_size.get());
        let width = heads.model_width;
        let norm = async |name: &str| RmsNorm::load(weights, name, width, config.rms_norm_eps).await;
        let mut blocks = Vec::new();
        for index in 0..config.num_hidden_layers {
            let name = |part: &str| format!("model.layers.{index}.{part}");
            let projections = ["q", "k", "v", "o"].map(|part| name(&format!("self_attn.{part}_proj")));
            let attention = Attention::load(weights, projections, heads)
                .await?
                .scaled((heads.width as f32).sqrt().recip());
            let feed_forward = FeedForward {
                gate: Linear::load(weights, &name("mlp.gate_proj"), width, inner).await?,
                up: Some(Linear::load(weights, &name("mlp.up_proj"), width, inner).await?),
                down: Linear::load(weights, &name("mlp.down_proj"), inner, width).await?,
                activation: Activation::Silu,
            };
            blocks.push(Block {
                attention: Residual { norm: norm(&name("input_layernorm")).await?, layer: attention },
                feed_forward: Residual {
                    norm: norm(&name("post_attention_layernorm")).await?,
                    layer: feed_forward,
                },
            });
        }
        let decoder = Stack { name: "decoder", blocks, norm: norm("model.norm").await? };
        let shape = [config.vocab_size.get(), width];
        let vocabulary =
            Vocabulary::load(weights, "model.embed_tokens.weight", config.tie_word_embeddings, shape).await?;
        Ok(Self { config, vocabulary, decoder })
    }
}

impl Network for Llama {
    fn limits(&self) -> Limits {
        Limits {
            one_sequence: true,
            context: self.config.max_position_embeddings.min(MAX_CONTEXT),
            vocabulary: self.vocabulary.size,
        }
    }

    fn log_probabilities(&self, batch: &[Tokens], tap: &mut Tap) -> Tensor<1> {
        let branches = Branches::new(batch.iter().map(|row| (&row.prompt[..], &row.continuations[..])));
        let (rows, length) = (branches.rows(), branches.length);
        let embedded = self.vocabulary.embed(branches.tokens(), rows, length);
        let device = embedded.device();
        let mask = upload(branches.attention_bias(1, |_, _, _| 0.0), [rows, 1, length, length], &device);
        let positions = branches.slots.iter().map(|slot| slot.position);
        let rotary =
            Rotary::new(positions, [rows, length, self.config.heads().width], self.config.theta(), &device);

        let hidden = self.decoder.forward(embedded, tap, |block, x| {
            let x = block
                .attention
                .forward(x, |attention, x| attention.forward(x.clone(), x, &mask, Some(&rotary)));
            block.feed_forward.forward(x, FeedForward::forward)
        });
        self.vocabulary.log_probabilities(hidden, &branches.targets)
    }
}
