//! T5 and FLAN-T5: the encoder reads the prompt, and the decoder scores the continuations.

use std::num::NonZeroUsize;

use brittle_core::format::quote;
use burn::tensor::Tensor;
use serde::Deserialize;

use super::attention::{Attention, Heads};
use super::layers::{Activation, FeedForward, Linear, Residual, RmsNorm, Stack};
use super::vocabulary::Vocabulary;
use super::{Limits, MAX_CONTEXT, Network};
use crate::files::Files;
use crate::packing::{Branches, MASKED};
use crate::taps::Tap;
use crate::tokenizer::Tokens;
use crate::weights::{Weights, upload};
use crate::{Error, Result};

/// `config.json`, with its own field names. Older files leave the optional ones out.
#[derive(Deserialize)]
pub(super) struct Config {
    vocab_size: NonZeroUsize,
    d_model: NonZeroUsize,
    d_kv: NonZeroUsize,
    d_ff: NonZeroUsize,
    num_heads: NonZeroUsize,
    num_layers: usize,
    num_decoder_layers: Option<usize>,
    relative_attention_num_buckets: usize,
    relative_attention_max_distance: Option<usize>,
    layer_norm_epsilon: f32,
    feed_forward_proj: Option<String>,
    tie_word_embeddings: Option<bool>,
    /// transformers 5 writes this where earlier versions let tying imply it.
    scale_decoder_outputs: Option<bool>,
    n_positions: Option<usize>,
    #[serde(default)]
    decoder_start_token_id: u32,
}

/// A learned addition to attention scores, by head and by bucket of distance.
struct PositionBias {
    /// `[buckets, heads]`
    table: Vec<f32>,
    heads: usize,
    /// The bucket of each distance, within one direction.
    buckets: Vec<usize>,
    /// Where the buckets for later keys start.
    later: usize,
}

impl PositionBias {
    async fn load(weights: &Weights<'_, impl Files>, config: &Config, stack: &str) -> Result<Self> {
        let (total, heads) = (config.relative_attention_num_buckets, config.num_heads.get());
        let name = format!("{stack}.block.0.layer.0.SelfAttention.relative_attention_bias.weight");
        let table = weights.stored(&name, &[total, heads]).await?.widen(0..total * heads);
        let (count, later) = if stack == "encoder" { (total / 2, total / 2) } else { (total, 0) };
        // Half of the buckets hold one distance each; the rest widen geometrically.
        let exact = count / 2;
        let span = (config.relative_attention_max_distance.unwrap_or(128) as f64 / exact as f64).ln();
        let bucket = |distance: usize| {
            // The nudge keeps a distance that is exactly on a boundary from rounding down.
            let widened = (distance as f64 / exact as f64).ln() / span * (count - exact) as f64 + 1e-6;
            if distance < exact { distance } else { exact.saturating_add(widened as usize).min(count - 1) }
        };
        Ok(Self { table, heads, buckets: (0..=MAX_CONTEXT).map(bucket).collect(), later })
    }

    fn get(&self, head: usize, query: usize, key: usize) -> f32 {
        let bucket = self.buckets[query.abs_diff(key)] + if key > query { self.later } else { 0 };
        self.table[bucket * self.heads + head]
    }
}

struct Block {
    attention: Residual<Attention>,
    /// The decoder's view of the encoder.
    cross_attention: Option<Residual<Attention>>,
    feed_forward: Residual<FeedForward>,
}

impl Block {
    async fn load(
        weights: &Weights<'_, impl Files>,
        config: &Config,
        prefix: &str,
        decoder: bool,
    ) -> Result<Self> {
        let (width, inner, count) = (config.d_model.get(), config.d_ff.get(), config.num_heads.get());
        let heads = Heads { model_width: width, queries: count, keys: count, width: config.d_kv.get() };
        let norm = async |layer: usize| {
            RmsNorm::load(
                weights,
                &format!("{prefix}.layer.{layer}.layer_norm"),
                width,
                config.layer_norm_epsilon,
            )
            .await
        };
        let attention = async |layer: usize, kind: &str| -> Result<_> {
            let names = ["q", "k", "v", "o"].map(|part| format!("{prefix}.layer.{layer}.{kind}.{part}"));
            Ok(Residual { norm: norm(layer).await?, layer: Attention::load(weights, names, heads).await? })
        };

        let last = if decoder { 2 } else { 1 };
        let dense = async |part: &str, inputs, outputs| {
            Linear::load(weights, &format!("{prefix}.layer.{last}.DenseReluDense.{part}"), inputs, outputs)
                .await
        };
        let (gate, up, activation) = match config.feed_forward_proj.as_deref().unwrap_or("relu") {
            "relu" => (dense("wi", width, inner).await?, None, Activation::Relu),
            "gated-gelu" => (
                dense("wi_0", width, inner).await?,
                Some(dense("wi_1", width, inner).await?),
                Activation::GeluTanh,
            ),
            other => return Err(Error::Unsupported(format!("its feed_forward_proj is {}", quote(other)))),
        };
        let feed_forward = FeedForward { gate, up, down: dense("wo", inner, width).await?, activation };
        Ok(Self {
            attention: attention(0, "SelfAttention").await?,
            cross_attention: if decoder { Some(attention(1, "EncDecAttention").await?) } else { None },
            feed_forward: Residual { norm: norm(last).await?, layer: feed_forward },
        })
    }

    /// `encoded` is the encoder's output with its padding mask.
    fn forward(
        &self,
        x: Tensor<3>,
        bias: &Tensor<4>,
        encoded: Option<(&Tensor<3>, &Tensor<4>)>,
    ) -> Tensor<3> {
        let mut x = self.attention.forward(x, |attention, x| attention.forward(x.clone(), x, bias, None));
        if let (Some(cross), Some((source, mask))) = (&self.cross_attention, encoded) {
            x = cross.forward(x, |attention, x| attention.forward(x, source.clone(), mask, None));
        }
        self.feed_forward.forward(x, FeedForward::forward)
    }
}

pub(super) struct T5 {
    config: Config,
    vocabulary: Vocabulary,
    encoder: (Stack<Block>, PositionBias),
    decoder: (Stack<Block>, PositionBias),
}

impl T5 {
    pub async fn load(config: Config, weights: &Weights<'_, impl Files>) -> Result<Self> {
        let (size, width) = (config.vocab_size.get(), config.d_model.get());
        if config.relative_attention_num_buckets < 4 || config.decoder_start_token_id as usize >= size {
            return Err(Error::Unsupported(
                "its position buckets or its start token are out of range".into(),
            ));
        }
        let stack = async |name: &'static str, depth: usize| -> Result<_> {
            let mut blocks = Vec::new();
            for index in 0..depth {
                blocks.push(
                    Block::load(weights, &config, &format!("{name}.block.{index}"), name == "decoder")
                        .await?,
                );
            }
            let norm =
                RmsNorm::load(weights, &format!("{name}.final_layer_norm"), width, config.layer_norm_epsilon)
                    .await?;
            Ok((Stack { name, blocks, norm }, PositionBias::load(weights, &config, name).await?))
        };
        let encoder = stack("encoder", config.num_layers).await?;
        let decoder = stack("decoder", config.num_decoder_layers.unwrap_or(config.num_layers)).await?;
        // FLAN-T5 has an output layer of its own. Using its embedding instead scores near −1000.
        let tied = config.tie_word_embeddings != Some(false) && !weights.has("lm_head.weight");
        let vocabulary = Vocabulary::load(weights, "shared.weight", tied, [size, width]).await?;
        Ok(Self { config, vocabulary, encoder, decoder })
    }

    /// The encoded prompts, `[rows, length, width]`, and their padding mask, `[rows, 1, 1, length]`.
    fn encode(&self, batch: &[Tokens], tap: &mut Tap) -> (Tensor<3>, Tensor<4>) {
        let (stack, positions) = &self.encoder;
        let (rows, heads) = (batch.len(), positions.heads);
        let length = batch.iter().map(|row| row.prompt.len()).max().unwrap_or(0);
        let padded = || batch.iter().flat_map(|row| (0..length).map(|i| row.prompt.get(i).copied()));
        let embedded = self.vocabulary.embed(padded().map(|id| id.unwrap_or(0)), rows, length);
        let device = embedded.device();

        let mask =
            upload(padded().map(|id| id.map_or(MASKED, |_| 0.0)).collect(), [rows, 1, 1, length], &device);
        let by_distance = (0..heads * length * length)
            .map(|i| positions.get(i / (length * length), i / length % length, i % length));
        let bias = upload(by_distance.collect(), [1, heads, length, length], &device) + mask.clone();
        (stack.forward(embedded, tap, |block, x| block.forward(x, &bias, None)), mask)
    }
}

impl Network for T5 {
    fn limits(&self) -> Limits {
        Limits {
            one_sequence: false,
            context: self.config.n_positions.unwrap_or(512).min(MAX_CONTEXT),
            vocabulary: self.vocabulary.size,
        }
    }

    fn log_probabilities(&self, batch: &[Tokens], tap: &mut Tap) -> Tensor<1> {
        let (encoded, mask) = self.encode(batch, tap);
        let (stack, positions) = &self.decoder;
        let start = [self.config.decoder_start_token_id];
        let branches = Branches::new(batch.iter().map(|row| (&start[..], &row.continuations[..])));
        let (rows, heads, length) = (branches.rows(), positions.heads, branches.length);
        let bias = branches.attention_bias(heads, |head, query, key| positions.get(head, query, key));
        let bias = upload(bias, [rows, heads, length, length], &encoded.device());

        let embedded = self.vocabulary.embed(branches.tokens(), rows, length);
        let mut hidden =
            stack.forward(embedded, tap, |block, x| block.forward(x, &bias, Some((&encoded, &mask))));
        if self.config.scale_decoder_outputs.or(self.config.tie_word_embeddings).unwrap_or(true) {
            hidden = hidden / (self.config.d_model.get() as f32).sqrt();
        }
        self.vocabulary.log_probabilities(hidden, &branches.targets)
    }
}
