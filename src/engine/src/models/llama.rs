//! The Llama family of decoder-only models, which includes SmolLM2.

use std::num::NonZeroUsize;

use brittle_cpu::Activation;
use burn::tensor::Tensor;
use serde::Deserialize;
use serde_json::Value;

use super::attention::{Heads, Positions, SelfAttention};
use super::layers::{FeedForward, RmsNorm, Stack};
use super::vocabulary::Vocabulary;
use super::{Limits, MAX_CONTEXT, Network};
use crate::files::Files;
use crate::kernels::{Spans, upload};
use crate::packing::Tree;
use crate::taps::Tap;
use crate::tokenizer::Tokens;
use crate::weights::Weights;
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
        let width = self.head_dim.map_or(model_width / queries, NonZeroUsize::get);
        Heads { model_width, queries, keys, width, scale: (width as f32).sqrt().recip() }
    }

    fn context(&self) -> usize {
        self.max_position_embeddings.min(MAX_CONTEXT)
    }

    /// For each position, the cosines and then the sines of its rotary angles.
    fn turns(&self) -> Vec<Vec<f32>> {
        let nested = self.rope_parameters["rope_theta"].as_f64().map(|theta| theta as f32);
        let (theta, width) = (nested.or(self.rope_theta).unwrap_or(10_000.0), self.heads().width);
        let frequencies: Vec<f32> =
            (0..width / 2).map(|i| theta.powf(2.0 * i as f32 / width as f32).recip()).collect();
        let at = |position: usize| {
            let angles = frequencies.iter().map(move |frequency| position as f32 * frequency);
            angles.clone().map(f32::cos).chain(angles.map(f32::sin)).collect()
        };
        (0..self.context()).map(at).collect()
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

pub(super) struct Llama {
    config: Config,
    vocabulary: Vocabulary,
    decoder: Stack<(SelfAttention, FeedForward)>,
    turns: Vec<Vec<f32>>,
}

impl Llama {
    pub async fn load(config: Config, weights: &Weights<'_, impl Files>) -> Result<Self> {
        config.check()?;
        let heads = config.heads();
        let sizes @ [width, _] = [heads.model_width, config.intermediate_size.get()];
        let norm = async |name: &str| RmsNorm::load(weights, name, width, config.rms_norm_eps).await;
        let mut blocks = Vec::new();
        for index in 0..config.num_hidden_layers {
            let name = |part: &str| format!("model.layers.{index}.{part}");
            let before_attention = norm(&name("input_layernorm")).await?;
            let before_dense = norm(&name("post_attention_layernorm")).await?;
            let projections = ["q", "k", "v", "o"].map(|part| name(&format!("self_attn.{part}_proj")));
            let dense = (name("mlp.gate_proj"), Some(name("mlp.up_proj")), name("mlp.down_proj"));
            blocks.push((
                SelfAttention::load(weights, before_attention, projections, heads, true).await?,
                FeedForward::load(weights, before_dense, dense, sizes, Activation::Silu).await?,
            ));
        }
        let decoder = Stack { name: "decoder", blocks, norm: norm("model.norm").await? };
        let shape = [config.vocab_size.get(), width];
        let vocabulary =
            Vocabulary::load(weights, "model.embed_tokens", config.tie_word_embeddings, shape).await?;
        Ok(Self { turns: config.turns(), config, vocabulary, decoder })
    }
}

impl Network for Llama {
    fn limits(&self) -> Limits {
        Limits {
            one_sequence: true,
            context: self.config.context(),
            vocabulary: self.vocabulary.size,
            widest: self.config.intermediate_size.get().max(self.config.heads().projected_width()),
        }
    }

    fn log_probabilities(&self, batch: &[Tokens], tap: &mut Tap) -> Vec<Tensor<1>> {
        let mut tree = Tree::default();
        batch.iter().for_each(|row| tree.add_continuations(&row.prompt, &row.continuations));
        let embedded = self.vocabulary.embed(&tree.tokens);
        let turns: Vec<&[f32]> = tree.positions.iter().map(|&position| &self.turns[position][..]).collect();
        let turns = upload(turns.concat(), [turns.len(), self.config.heads().width], &embedded.device());
        let spans = Spans::new(tree.spans);
        let hidden = self.decoder.forward(embedded, tap, |(attention, feed_forward), x| {
            feed_forward.forward(&attention.forward(x, &spans, Positions::Rotary(&turns)))
        });
        self.vocabulary.log_probabilities(&hidden, 1.0, &tree.targets)
    }
}
