//! ViT, as transformers saves it.

use std::num::NonZeroUsize;

use brittle_cpu::{Span, rowwise};
use brittle_eval::probe::FEATURES;
use brittle_tensors::kernels::{Linear, Spans, select_rows};
use brittle_tensors::upload;
use burn::tensor::Tensor;
use serde::Deserialize;

use super::attention::{Heads, Positions, SelfAttention, TransformerBlock};
use super::convolution::{Convolution, Maps};
use super::layers::{FeedForward, FeedForwardNames, NormLayer, Residual, Stack, activation, linear};
use super::network::ImageNetwork;
use crate::checkpoint::Checkpoint;
use crate::files::ModelFiles;
use crate::taps::Tap;
use crate::{Error, Result};

/// `config.json`, with its own field names.
#[derive(Deserialize)]
pub(super) struct Config {
    hidden_size: NonZeroUsize,
    intermediate_size: NonZeroUsize,
    num_attention_heads: NonZeroUsize,
    num_hidden_layers: NonZeroUsize,
    patch_size: NonZeroUsize,
    hidden_act: String,
    layer_norm_eps: Option<f32>,
}

pub(super) struct Vit {
    patches: Convolution,
    /// `[1, 1, width]`
    class_token: Tensor<3>,
    /// `[1, tokens, width]`
    position_embeddings: Tensor<3>,
    stack: Stack<TransformerBlock>,
    head: Linear,
    widest: usize,
}

impl Vit {
    pub async fn load(
        config: Config,
        side: usize,
        classes: usize,
        checkpoint: &Checkpoint<'_, impl ModelFiles>,
    ) -> Result<Self> {
        let sizes @ [width, inner] = [config.hidden_size.get(), config.intermediate_size.get()];
        let heads = Heads::even(width, config.num_attention_heads.get())?;
        let activation = activation(&config.hidden_act)?;
        let layer_norm =
            rowwise::Norm { width, epsilon: config.layer_norm_eps.unwrap_or(1e-12), centred: true };
        let before =
            async |name: String| NormLayer::load(checkpoint, &name, layer_norm).await.map(Residual::Before);
        let mut blocks = Vec::new();
        for index in 0..config.num_hidden_layers.get() {
            let name = |part: &str| format!("vit.encoder.layer.{index}.{part}");
            let projections = ["attention.query", "attention.key", "attention.value", "output.dense"];
            let projections = projections.map(|part| name(&format!("attention.{part}")));
            let residual = before(name("layernorm_before")).await?;
            let attention = SelfAttention::load(checkpoint, residual, &projections, heads, false).await?;
            let dense =
                FeedForwardNames { gate: name("intermediate.dense"), up: None, down: name("output.dense") };
            let residual = before(name("layernorm_after")).await?;
            let feed_forward = FeedForward::load(checkpoint, residual, dense, sizes, activation).await?;
            blocks.push(TransformerBlock { attention, feed_forward });
        }

        let patch = config.patch_size.get();
        let projection = "vit.embeddings.patch_embeddings.projection";
        if patch > side
            || checkpoint.shape(&format!("{projection}.weight")) != Some(&[width, 3, patch, patch])
        {
            return Err(Error::unsupported("its patches are not those of its config.json"));
        }
        let tokens = 1 + (side / patch).pow(2);
        let table = async |name: &str, shape: [usize; 3]| {
            let values = checkpoint.tensor(&format!("vit.embeddings.{name}"), &shape).await?.values();
            Ok::<_, Error>(upload(values, shape, checkpoint.device))
        };
        Ok(Self {
            patches: Convolution::load(checkpoint, projection, None, 3, patch).await?,
            class_token: table("cls_token", [1, 1, width]).await?,
            position_embeddings: table("position_embeddings", [1, tokens, width]).await?,
            stack: Stack {
                name: "encoder",
                blocks,
                norm: Some(NormLayer::load(checkpoint, "vit.layernorm", layer_norm).await?),
            },
            head: linear(checkpoint, &[("classifier", classes)], width).await?,
            widest: tokens * inner.max(heads.projected_width()),
        })
    }
}

impl ImageNetwork for Vit {
    fn logits(&self, pixels: Tensor<2>, side: usize, tap: &mut Tap) -> Tensor<2> {
        let [_, tokens, width] = self.position_embeddings.dims();
        let pictures = pixels.dims()[0] / (side * side);
        let patches = self.patches.forward(&Maps { values: pixels, side }, None, false).values;
        let parts = vec![
            self.class_token.clone().repeat_dim(0, pictures),
            patches.reshape([pictures, tokens - 1, width]),
        ];
        let embedded =
            (Tensor::cat(parts, 1) + self.position_embeddings.clone()).reshape([pictures * tokens, width]);
        let class_token_rows: Vec<u32> = (0..pictures).map(|picture| (picture * tokens) as u32).collect();
        let span = |&first: &u32| Span {
            queries: first as usize..first as usize + tokens,
            keys: (first..first + tokens as u32).collect(),
        };
        let spans = Spans::new(class_token_rows.iter().map(span).collect());
        let hidden =
            self.stack.forward(embedded, tap, |block, x| block.forward(x, &spans, Positions::Embedded, None));
        self.head.forward(&tap(FEATURES, select_rows(&hidden, &class_token_rows)))
    }

    /// What enters the last block: after it, only the class token counts.
    fn last_map(&self) -> String {
        match self.stack.blocks.len().checked_sub(2) {
            Some(index) => format!("encoder.{index}"),
            None => "encoder.embedding".into(),
        }
    }

    fn widest(&self, side: usize) -> usize {
        self.widest.max(3 * side * side)
    }
}
