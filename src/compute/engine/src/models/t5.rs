//! T5 and FLAN-T5: the encoder reads the prompt, and the decoder scores the continuations.

use std::num::NonZeroUsize;

use brittle_cpu::{DistanceBias, Span, rowwise};
use burn::tensor::Tensor;
use serde::Deserialize;

use super::attention::{CrossAttention, Heads, Positions, SelfAttention, Source};
use super::layers::{FeedForward, Norm, Residual, Stack, activation};
use super::vocabulary::Vocabulary;
use super::{Limits, MAX_CONTEXT, Network, Writer};
use crate::files::ModelFiles;
use crate::kernels::{Cache, Spans, upload};
use crate::packing::Tree;
use crate::recording::in_turn;
use crate::taps::Tap;
use crate::tokenizer::Tokens;
use crate::weights::Weights;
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
    /// This and the next overrule what the field above implies.
    is_gated_act: Option<bool>,
    dense_act_fn: Option<String>,
    tie_word_embeddings: Option<bool>,
    /// transformers 5 writes this where earlier versions let tying imply it.
    scale_decoder_outputs: Option<bool>,
    n_positions: Option<usize>,
    #[serde(default)]
    decoder_start_token_id: u32,
}

impl Config {
    fn norm(&self) -> rowwise::Norm {
        rowwise::Norm { width: self.d_model.get(), epsilon: self.layer_norm_epsilon, centred: false }
    }

    fn heads(&self) -> Heads {
        let count = self.num_heads.get();
        Heads {
            model_width: self.d_model.get(),
            queries: count,
            keys: count,
            width: self.d_kv.get(),
            scale: 1.0,
        }
    }
}

/// A stack's learned addition to attention scores, which it stores by bucket of distance.
async fn position_bias(
    weights: &Weights<'_, impl ModelFiles>,
    config: &Config,
    stack: &str,
) -> Result<DistanceBias<Tensor<2>>> {
    let (total, heads) = (config.relative_attention_num_buckets, config.num_heads.get());
    let name = format!("{stack}.block.0.layer.0.SelfAttention.relative_attention_bias");
    let by_bucket = weights.matrix(&name, &[total, heads]).await?.values();
    // An encoder gives half of its buckets to later keys.
    let (count, later) = if stack == "encoder" { (total / 2, total / 2) } else { (total, 0) };
    // Half of a direction's buckets hold one distance each; the rest widen geometrically.
    let exact = count / 2;
    let span = (config.relative_attention_max_distance.unwrap_or(128) as f64 / exact as f64).ln();
    let bucket = |distance: usize| {
        // The nudge keeps a distance that is exactly on a boundary from rounding down.
        let widened = (distance as f64 / exact as f64).ln() / span * (count - exact) as f64 + 1e-6;
        if distance < exact { distance } else { exact.saturating_add(widened as usize).min(count - 1) }
    };
    let reach = MAX_CONTEXT;
    let buckets: Vec<usize> = (0..=2 * reach)
        .map(|key| bucket(key.abs_diff(reach)) + if key > reach { later } else { 0 })
        .collect();
    let table = (0..heads).flat_map(|head| buckets.iter().map(move |bucket| bucket * heads + head));
    let table = upload(table.map(|index| by_bucket[index]).collect(), [heads, buckets.len()], weights.device);
    Ok(DistanceBias { table, reach })
}

struct Block {
    attention: SelfAttention,
    cross_attention: Option<CrossAttention>,
    feed_forward: FeedForward,
}

impl Block {
    async fn load(
        weights: &Weights<'_, impl ModelFiles>,
        config: &Config,
        prefix: &str,
        decoder: bool,
    ) -> Result<Self> {
        let (heads, last) = (config.heads(), if decoder { 2 } else { 1 });
        let sizes = [heads.model_width, config.d_ff.get()];
        let norm = async |layer: usize| {
            let name = format!("{prefix}.layer.{layer}.layer_norm");
            Norm::load(weights, &name, config.norm()).await
        };
        let projections =
            |layer: &str| ["q", "k", "v", "o"].map(|part| format!("{prefix}.layer.{layer}.{part}"));
        let dense = |part: &str| format!("{prefix}.layer.{last}.DenseReluDense.{part}");
        let is_gated_gelu = config.feed_forward_proj.as_deref() == Some("gated-gelu");
        let implied = if is_gated_gelu { "gelu_new" } else { "relu" };
        let activation = activation(config.dense_act_fn.as_deref().unwrap_or(implied))?;
        let dense = match config.is_gated_act.unwrap_or(is_gated_gelu) {
            true => (dense("wi_0"), Some(dense("wi_1")), dense("wo")),
            false => (dense("wi"), None, dense("wo")),
        };
        let attention = SelfAttention::load(
            weights,
            Residual::Before(norm(0).await?),
            &projections("0.SelfAttention"),
            heads,
            decoder,
        )
        .await?;
        let cross_attention = if decoder {
            Some(
                CrossAttention::load(weights, norm(1).await?, projections("1.EncDecAttention"), heads)
                    .await?,
            )
        } else {
            None
        };
        let feed_forward =
            FeedForward::load(weights, Residual::Before(norm(last).await?), dense, sizes, activation).await?;
        Ok(Self { attention, cross_attention, feed_forward })
    }
}

/// The encoder or the decoder.
struct Half {
    stack: Stack<Block>,
    bias: DistanceBias<Tensor<2>>,
}

impl Half {
    async fn load(
        weights: &Weights<'_, impl ModelFiles>,
        config: &Config,
        name: &'static str,
        depth: usize,
    ) -> Result<Self> {
        let mut blocks = Vec::new();
        for index in 0..depth {
            blocks.push(
                Block::load(weights, config, &format!("{name}.block.{index}"), name == "decoder").await?,
            );
        }
        let last = format!("{name}.final_layer_norm");
        let norm = Some(Norm::load(weights, &last, config.norm()).await?);
        Ok(Self { stack: Stack { name, blocks, norm }, bias: position_bias(weights, config, name).await? })
    }

    fn forward(
        &self,
        vocabulary: &Vocabulary,
        tree: &Tree,
        source: Option<&Source>,
        caches: &mut [Cache],
        tap: &mut Tap,
    ) -> Tensor<2> {
        let positions = Positions::Bias(DistanceBias { table: &self.bias.table, reach: self.bias.reach });
        let (spans, mut caches) = (Spans::new(tree.spans.clone()), caches.iter_mut());
        self.stack.forward(vocabulary.embed(tree, None), tap, |block, x| {
            let mut x = block.attention.forward(x, &spans, positions, caches.next());
            if let (Some(attention), Some(source)) = (&block.cross_attention, source) {
                x = attention.forward(&x, source);
            }
            block.feed_forward.forward(&x)
        })
    }
}

pub(super) struct T5 {
    config: Config,
    vocabulary: Vocabulary,
    encoder: Half,
    decoder: Half,
}

impl T5 {
    pub async fn load(config: Config, weights: &Weights<'_, impl ModelFiles>) -> Result<Self> {
        let shape @ [size, _] = [config.vocab_size.get(), config.d_model.get()];
        if config.relative_attention_num_buckets < 4 || config.decoder_start_token_id as usize >= size {
            return Err(Error::unsupported("its position buckets or its start token are out of range"));
        }
        let encoder = Half::load(weights, &config, "encoder", config.num_layers).await?;
        let depth = config.num_decoder_layers.unwrap_or(config.num_layers);
        let decoder = Half::load(weights, &config, "decoder", depth).await?;
        // FLAN-T5 has an output layer of its own. Using its embedding instead scores near −1000.
        let tied = config.tie_word_embeddings != Some(false) && !weights.has_head();
        let mut vocabulary = Vocabulary::load(weights, "shared", tied, shape).await?;
        if config.scale_decoder_outputs.or(config.tie_word_embeddings).unwrap_or(true) {
            vocabulary.scale = (config.d_model.get() as f32).sqrt().recip();
        }
        Ok(Self { config, vocabulary, encoder, decoder })
    }

    /// What the decoder reads. Each prompt's rows begin with the start token.
    fn replies(&self, batch: &[Tokens]) -> Tree {
        let mut replies = Tree::default();
        for row in batch {
            replies.add_continuations(&[self.config.decoder_start_token_id], &row.continuations);
            replies.cut();
        }
        replies
    }

    /// The encoder's output, and each prompt's rows of it. Every row depends on its whole prompt.
    fn encode<'a>(
        &self,
        prompts: impl Iterator<Item = &'a [u32]>,
        tap: &mut Tap,
    ) -> (Tensor<2>, Vec<Vec<u32>>) {
        let tree = Tree::apart(prompts);
        let encoded = self.encoder.forward(&self.vocabulary, &tree, None, &mut [], tap);
        (encoded, tree.spans.into_iter().map(|span| span.keys).collect())
    }
}

impl Network for T5 {
    fn limits(&self) -> Limits {
        let Self { config, vocabulary, decoder, .. } = self;
        let context = config.n_positions.unwrap_or(512).min(MAX_CONTEXT);
        Limits::new(
            false,
            context,
            vocabulary.size,
            config.heads(),
            config.d_ff.get(),
            decoder.stack.blocks.len(),
        )
    }

    fn log_probabilities(&self, batch: &[Tokens], tap: &mut Tap) -> Vec<Tensor<1>> {
        let (encoded, prompts) = self.encode(batch.iter().map(|row| &row.prompt[..]), tap);
        let replies = self.replies(batch);
        let starts = || replies.trunk_ends.iter().map(|&[start, _]| start as usize);
        let rows = starts().zip(starts().skip(1).chain([replies.tokens.len()]));
        let views =
            rows.zip(prompts).map(|((start, end), keys)| Span { queries: start..end, keys }).collect();
        let source = Source::new(encoded, views, self.config.heads());
        let hidden = self.decoder.forward(&self.vocabulary, &replies, Some(&source), &mut [], tap);
        self.vocabulary.log_probabilities(&hidden, &replies.targets)
    }

    fn rows_of(&self, batch: &[Tokens], tap: &str) -> Vec<[u32; 2]> {
        match tap.starts_with(self.encoder.stack.name) {
            true => in_turn(batch.iter().map(|row| row.prompt.len())),
            false => self.replies(batch).trunk_ends,
        }
    }

    fn vocabulary(&self) -> &Vocabulary {
        &self.vocabulary
    }

    fn writer(&self, prompts: &[&[u32]]) -> Writer<'_> {
        let (encoded, prompts) = self.encode(prompts.iter().copied(), &mut |_, x| x);
        let next = move |tree: &Tree, live: &[usize], caches: &mut [Cache]| {
            let view =
                |(row, &text): (usize, &usize)| Span { queries: row..row + 1, keys: prompts[text].clone() };
            let source = Source::new(
                encoded.clone(),
                live.iter().enumerate().map(view).collect(),
                self.config.heads(),
            );
            self.decoder.forward(&self.vocabulary, tree, Some(&source), caches, &mut |_, x| x)
        };
        Writer { start: Some(self.config.decoder_start_token_id), next: Box::new(next) }
    }
}
