//! BERT, DistilBERT and RoBERTa, alone or with a head that classifies the first token.

use std::num::NonZeroUsize;

use brittle_cpu::{Activation, Finish, Matrix, rowwise};
use brittle_eval::probe::FEATURES;
use burn::tensor::{Device, Tensor};
use serde::Deserialize;

use super::attention::{Heads, Positions, SelfAttention};
use super::layers::{FeedForward, Norm, Residual, Stack, activation, linear};
use super::vocabulary::embed;
use super::{Limits, MAX_CONTEXT};
use crate::files::ModelFiles;
use crate::kernels::{Linear, Spans, select_rows};
use crate::packing::Tree;
use crate::recording::in_turn;
use crate::taps::Tap;
use crate::tokenizer::Segmented;
use crate::weights::Weights;
use crate::{Error, Result};

/// `config.json`, with BERT's field names and DistilBERT's.
#[derive(Deserialize)]
pub(crate) struct Config {
    model_type: String,
    vocab_size: NonZeroUsize,
    #[serde(alias = "dim")]
    hidden_size: NonZeroUsize,
    #[serde(alias = "hidden_dim")]
    intermediate_size: NonZeroUsize,
    #[serde(alias = "n_heads")]
    num_attention_heads: NonZeroUsize,
    #[serde(alias = "n_layers")]
    num_hidden_layers: usize,
    #[serde(alias = "activation")]
    hidden_act: String,
    max_position_embeddings: usize,
    type_vocab_size: Option<NonZeroUsize>,
    layer_norm_eps: Option<f32>,
    pad_token_id: Option<usize>,
}

/// What a variant calls its layers.
struct Names {
    blocks: &'static str,
    attention: [&'static str; 4],
    dense: [&'static str; 2],
    norms: [&'static str; 2],
    head: [&'static str; 2],
}

const BERT: Names = Names {
    blocks: "encoder",
    attention: ["self.query", "self.key", "self.value", "output.dense"],
    dense: ["intermediate.dense", "output.dense"],
    norms: ["attention.output.LayerNorm", "output.LayerNorm"],
    head: ["bert.pooler.dense", "classifier"],
};
const ROBERTA: Names = Names { head: ["classifier.dense", "classifier.out_proj"], ..BERT };
const DISTILBERT: Names = Names {
    blocks: "transformer",
    attention: ["q_lin", "k_lin", "v_lin", "out_lin"],
    dense: ["ffn.lin1", "ffn.lin2"],
    norms: ["sa_layer_norm", "output_layer_norm"],
    head: ["pre_classifier", "classifier"],
};

impl Config {
    /// What its layers are called, and what follows its pooler.
    fn variant(&self) -> (&'static str, Names, Activation) {
        match self.model_type.as_str() {
            "bert" => ("bert.", BERT, Activation::Tanh),
            "distilbert" => ("distilbert.", DISTILBERT, Activation::Relu),
            _ => ("roberta.", ROBERTA, Activation::Tanh),
        }
    }
}

pub(crate) struct Encoder {
    pub limits: Limits,
    tokens: Matrix,
    /// What is added to a token: a row for each position in the first segment, and then in any second.
    places: Matrix,
    has_segments: bool,
    embedding_norm: Norm,
    stack: Stack<(SelfAttention, FeedForward)>,
    device: Device,
}

impl Encoder {
    /// `prefix` stands before the name of each of its weights.
    pub async fn load(config: &Config, prefix: &str, weights: &Weights<'_, impl ModelFiles>) -> Result<Self> {
        let (family, names, _) = config.variant();
        // RoBERTa counts positions from after its padding token.
        let first_position =
            if family == "roberta." { config.pad_token_id.unwrap_or(1).saturating_add(1) } else { 0 };
        let sizes @ [width, inner] = [config.hidden_size.get(), config.intermediate_size.get()];
        let (heads, activation) =
            (Heads::even(width, config.num_attention_heads.get())?, activation(&config.hidden_act)?);
        // DistilBERT has neither segments nor a choice of epsilon.
        let has_segments = config.model_type != "distilbert";
        let epsilon = config.layer_norm_eps.filter(|_| has_segments).unwrap_or(1e-12);
        let layer_norm = rowwise::Norm { width, epsilon, centred: true };
        let after = async |name: String| Norm::load(weights, &name, layer_norm).await.map(Residual::After);
        let mut blocks = Vec::new();
        for index in 0..config.num_hidden_layers {
            let name = |part: &str| format!("{prefix}{}.layer.{index}.{part}", names.blocks);
            let projections = names.attention.map(|part| name(&format!("attention.{part}")));
            let dense = (name(names.dense[0]), None, name(names.dense[1]));
            blocks.push((
                SelfAttention::load(weights, after(name(names.norms[0])).await?, &projections, heads, false)
                    .await?,
                FeedForward::load(weights, after(name(names.norms[1])).await?, dense, sizes, activation)
                    .await?,
            ));
        }

        let table = async |name: &str, rows| {
            weights.matrix(&format!("{prefix}embeddings.{name}_embeddings"), &[rows, width]).await
        };
        let positions =
            first_position..config.max_position_embeddings.min(first_position.saturating_add(MAX_CONTEXT));
        if positions.is_empty() {
            return Err(Error::unsupported("it has no positions"));
        }
        let mut places = table("position", config.max_position_embeddings).await?.look_up(positions.clone());
        if has_segments {
            let count = config.type_vocab_size.map_or(2, NonZeroUsize::get);
            let segments = table("token_type", count).await?.look_up(0..count.min(2));
            let within = |segment| {
                places.iter().zip(<[f32]>::iter(segment).cycle()).map(|(place, added)| place + added)
            };
            places = segments.chunks(width).flat_map(within).collect();
        }
        Ok(Self {
            limits: Limits::new(false, positions.len(), config.vocab_size.get(), heads, inner, 0),
            tokens: table("word", config.vocab_size.get()).await?,
            places: Matrix::from_values(&places, width),
            has_segments,
            embedding_norm: Norm::load(weights, &format!("{prefix}embeddings.LayerNorm"), layer_norm).await?,
            stack: Stack { name: "encoder", blocks, norm: None },
            device: weights.device.clone(),
        })
    }

    /// Whether it can take a token of this segment.
    pub fn has_segment(&self, segment: u32) -> bool {
        !self.has_segments || (segment as usize) < self.places.shape()[0] / self.limits.context
    }

    /// `[tokens, width]`, for one text after another.
    pub fn forward(&self, texts: &[&[u32]], tap: &mut Tap) -> Tensor<2> {
        self.read(Tree::apart(texts.iter().copied()), tap)
    }

    /// The same for texts that may have a second segment.
    fn forward_segmented(&self, texts: &[&Segmented], tap: &mut Tap) -> Tensor<2> {
        let mut tree = Tree::apart(texts.iter().map(|text| &text.ids[..]));
        let segments = texts.iter().flat_map(|text| &text.segments).filter(|_| self.has_segments);
        for (position, &segment) in tree.positions.iter_mut().zip(segments) {
            *position += segment as usize * self.limits.context;
        }
        self.read(tree, tap)
    }

    fn read(&self, tree: Tree, tap: &mut Tap) -> Tensor<2> {
        let embedded =
            self.embedding_norm.forward(&embed(&self.tokens, &tree, Some(&self.places), &self.device));
        let spans = Spans::new(tree.spans);
        self.stack.forward(embedded, tap, |(attention, feed_forward), x| {
            feed_forward.forward(&attention.forward(x, &spans, Positions::Embedded, None))
        })
    }
}

pub(crate) struct Classifier {
    pub encoder: Encoder,
    pub classes: Vec<String>,
    pooler: (Linear, Activation),
    head: Linear,
}

impl Classifier {
    pub(super) async fn load(
        config: Config,
        classes: Vec<String>,
        weights: &Weights<'_, impl ModelFiles>,
    ) -> Result<Self> {
        let ((prefix, names, pooling), width) = (config.variant(), config.hidden_size.get());
        Ok(Self {
            encoder: Encoder::load(&config, prefix, weights).await?,
            pooler: (linear(weights, &[(names.head[0], width)], width).await?, pooling),
            head: linear(weights, &[(names.head[1], classes.len())], width).await?,
            classes,
        })
    }

    /// `[texts, classes]`
    pub fn logits(&self, texts: &[&Segmented], tap: &mut Tap) -> Tensor<2> {
        let firsts = Vec::from_iter(
            in_turn(texts.iter().map(|text| text.ids.len())).into_iter().map(|[first, _]| first),
        );
        let (hidden, (pooler, activation)) = (self.encoder.forward_segmented(texts, tap), &self.pooler);
        let features = pooler.finished(&select_rows(&hidden, &firsts), Finish::Activate(*activation));
        self.head.forward(&tap(FEATURES, features))
    }
}
