//! ViT, as transformers saves it.

use std::num::NonZeroUsize;

use brittle_cpu::{Span, rowwise};
use brittle_eval::probe::FEATURES;
use burn::tensor::Tensor;
use serde::Deserialize;

use super::Seeing;
use super::attention::{Heads, Positions, SelfAttention};
use super::convolution::{Convolution, Maps};
use super::layers::{FeedForward, Norm, Residual, Stack, activation, linear};
use crate::files::ModelFiles;
use crate::kernels::{Linear, Spans, select_rows, upload};
use crate::taps::Tap;
use crate::weights::Weights;
use crate::{Error, Result};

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
    places: Tensor<3>,
    stack: Stack<(SelfAttention, FeedForward)>,
    head: Linear,
    widest: usize,
}

impl Vit {
    pub async fn load(
        config: Config,
        side: usize,
        classes: usize,
        weights: &Weights<'_, impl ModelFiles>,
    ) -> Result<Self> {
        let sizes @ [width, inner] = [config.hidden_size.get(), config.intermediate_size.get()];
        let (heads, activation) =
            (Heads::even(width, config.num_attention_heads.get())?, activation(&config.hidden_act)?);
        let layer_norm =
            rowwise::Norm { width, epsilon: config.layer_norm_eps.unwrap_or(1e-12), centred: true };
        let before = async |name: String| Norm::load(weights, &name, layer_norm).await.map(Residual::Before);
        let mut blocks = Vec::new();
        for index in 0..config.num_hidden_layers.get() {
            let name = |part: &str| format!("vit.encoder.layer.{index}.{part}");
            let projections = ["attention.query", "attention.key", "attention.value", "output.dense"];
            let projections = projections.map(|part| name(&format!("attention.{part}")));
            let dense = (name("intermediate.dense"), None, name("output.dense"));
            blocks.push((
                SelfAttention::load(
                    weights,
                    before(name("layernorm_before")).await?,
                    &projections,
                    heads,
                    false,
                )
                .await?,
                FeedForward::load(weights, before(name("layernorm_after")).await?, dense, sizes, activation)
                    .await?,
            ));
        }

        let (patch, projection) = (config.patch_size.get(), "vit.embeddings.patch_embeddings.projection");
        if patch > side || weights.shape(&format!("{projection}.weight")) != Some(&[width, 3, patch, patch]) {
            return Err(Error::unsupported("its patches are not those of its config.json"));
        }
        let tokens = 1 + (side / patch).pow(2);
        let table = async |name: &str, shape: [usize; 3]| {
            let values = weights.tensor(&format!("vit.embeddings.{name}"), &shape).await?.values();
            Ok::<_, Error>(upload(values, shape, weights.device))
        };
        Ok(Self {
            patches: Convolution::load(weights, projection, None, [3, patch]).await?,
            class_token: table("cls_token", [1, 1, width]).await?,
            places: table("position_embeddings", [1, tokens, width]).await?,
            stack: Stack {
                name: "encoder",
                blocks,
                norm: Some(Norm::load(weights, "vit.layernorm", layer_norm).await?),
            },
            head: linear(weights, &[("classifier", classes)], width).await?,
            widest: tokens * inner.max(heads.projected_width()),
        })
    }
}

impl Seeing for Vit {
    fn logits(&self, pixels: Tensor<2>, side: usize, tap: &mut Tap) -> Tensor<2> {
        let ([_, tokens, width], pictures) = (self.places.dims(), pixels.dims()[0] / (side * side));
        let patches = self.patches.forward(&Maps { values: pixels, side }, None, false).values;
        let parts = vec![
            self.class_token.clone().repeat_dim(0, pictures),
            patches.reshape([pictures, tokens - 1, width]),
        ];
        let embedded = (Tensor::cat(parts, 1) + self.places.clone()).reshape([pictures * tokens, width]);
        let firsts: Vec<u32> = (0..pictures).map(|picture| (picture * tokens) as u32).collect();
        let span = |&first: &u32| Span {
            queries: first as usize..first as usize + tokens,
            keys: (first..first + tokens as u32).collect(),
        };
        let spans = Spans::new(firsts.iter().map(span).collect());
        let hidden = self.stack.forward(embedded, tap, |(attention, feed_forward), x| {
            feed_forward.forward(&attention.forward(x, &spans, Positions::Embedded, None))
        });
        self.head.forward(&tap(FEATURES, select_rows(&hidden, &firsts)))
    }

    /// What enters the last block: after it, only the class token counts.
    fn last_map(&self) -> String {
        self.stack
            .blocks
            .len()
            .checked_sub(2)
            .map_or("encoder.embedding".into(), |index| format!("encoder.{index}"))
    }

    fn widest(&self, side: usize) -> usize {
        self.widest.max(3 * side * side)
    }
}
