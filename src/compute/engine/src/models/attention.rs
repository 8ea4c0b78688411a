//! Attention layers, each on a residual connection.

use brittle_cpu::{Attention, DistanceBias, Finish, Matrix, Span};
use burn::tensor::Tensor;

use super::layers::{Norm, Residual, linear};
use crate::files::ModelFiles;
use crate::kernels::{Cache, Linear, Spans, attend, rotate};
use crate::weights::Weights;
use crate::{Error, Result};

#[derive(Clone, Copy)]
pub(crate) struct Heads {
    /// The width of the residual stream.
    pub model_width: usize,
    pub queries: usize,
    /// Divides `queries`.
    pub keys: usize,
    /// The width of one head.
    pub width: usize,
    /// Multiplies each score.
    pub scale: f32,
}

impl Heads {
    /// The width of all queries, keys and values together.
    pub fn projected_width(self) -> usize {
        (self.queries + 2 * self.keys) * self.width
    }

    /// The usual heads: `count` of them that share out the residual stream.
    pub fn even(model_width: usize, count: usize) -> Result<Self> {
        if !model_width.is_multiple_of(count) {
            return Err(Error::unsupported("its attention heads do not divide evenly"));
        }
        let width = model_width / count;
        Ok(Self { model_width, queries: count, keys: count, width, scale: (width as f32).sqrt().recip() })
    }

    /// The values that a layer's cache keeps of a token.
    pub fn kept_width(self) -> usize {
        2 * self.keys * self.width
    }

    /// For a source that has its keys from column `keys_at`, and its values after them.
    fn attention(self, keys_at: usize, causal: bool) -> Attention {
        let Self { queries: heads, keys: key_heads, width, scale, .. } = self;
        Attention { heads, key_heads, width, keys_at, values_at: keys_at + key_heads * width, scale, causal }
    }
}

/// How attention knows where tokens are.
#[derive(Clone, Copy)]
pub(crate) enum Positions<'a> {
    /// For each token, the cosines and then the sines of its angles.
    Rotary(&'a Tensor<2>),
    Bias(DistanceBias<&'a Tensor<2>>),
    /// They were added to the embeddings.
    Embedded,
}

pub(crate) struct SelfAttention {
    residual: Residual,
    /// Queries, keys and values in one.
    projection: Linear,
    /// Normalises each head of the queries and keys, as in Qwen3.
    pub head_norm: Option<Norm>,
    output: Linear,
    attention: Attention,
}

impl SelfAttention {
    /// `names` are those of the query, key and value projections, or of one that makes all three, and
    /// then that of the output's.
    pub async fn load(
        weights: &Weights<'_, impl ModelFiles>,
        residual: Residual,
        names: &[String],
        heads: Heads,
        causal: bool,
    ) -> Result<Self> {
        let (queries, keys) = (heads.queries * heads.width, heads.keys * heads.width);
        let (layers, output): (&[(&str, usize)], _) = match names {
            [query, key, value, output] => (&[(query, queries), (key, keys), (value, keys)], output),
            _ => (&[(&names[0], heads.projected_width())], &names[1]),
        };
        Ok(Self {
            residual,
            projection: linear(weights, layers, heads.model_width).await?,
            head_norm: None,
            output: linear(weights, &[(output, heads.model_width)], queries).await?,
            attention: heads.attention(queries, causal),
        })
    }

    /// With a cache, the keys of `spans` are its rows, which `x`'s join.
    pub fn forward(
        &self,
        x: &Tensor<2>,
        spans: &Spans,
        positions: Positions,
        cache: Option<&mut Cache>,
    ) -> Tensor<2> {
        self.residual.around(x, &self.output, |x| {
            let mut projected = self.projection.forward(x);
            if let Some(norm) = &self.head_norm {
                projected = norm.forward(&projected);
            }
            let (projected, bias) = match positions {
                Positions::Rotary(turns) => {
                    (rotate(&projected, turns, self.attention.heads + self.attention.key_heads), None)
                }
                Positions::Bias(bias) => (projected, Some(bias)),
                Positions::Embedded => (projected, None),
            };
            match cache {
                Some(cache) => cache.attend(self.attention, &projected, spans, bias),
                None => attend(self.attention, &projected, None, spans, bias),
            }
        })
    }
}

/// An encoder's output, as a decoder's rows see it.
pub(crate) struct Source {
    encoded: Tensor<2>,
    /// If `unprojected`, each head of a decoder's row counts as a row.
    spans: Spans,
    unprojected: bool,
}

impl Source {
    pub fn new(encoded: Tensor<2>, mut spans: Vec<Span>, heads: Heads) -> Self {
        let queries = spans.last().map_or(0, |span| span.queries.end);
        let unprojected = 4 * queries <= (spans.len() * heads.width).min(encoded.dims()[0]);
        for Span { queries, .. } in spans.iter_mut().filter(|_| unprojected) {
            *queries = queries.start * heads.queries..queries.end * heads.queries;
        }
        Self { encoded, spans: Spans::new(spans), unprojected }
    }
}

/// A decoder's view of an encoder, with a key head for each query head.
pub(crate) struct CrossAttention {
    norm: Norm,
    query: Linear,
    keys_and_values: Linear,
    /// For each head, the transpose of its key projection, and its value projection.
    by_head: [Linear; 2],
    output: Linear,
    heads: Heads,
}

impl CrossAttention {
    pub async fn load(
        weights: &Weights<'_, impl ModelFiles>,
        norm: Norm,
        names: [String; 4],
        heads: Heads,
    ) -> Result<Self> {
        let (inner, device) = (heads.queries * heads.width, weights.device);
        let load = async |name| weights.matrix(name, &[inner, heads.model_width]).await;
        let (query, key, value) = (load(&names[0]).await?, load(&names[1]).await?, load(&names[2]).await?);
        let output = weights.matrix(&names[3], &[heads.model_width, inner]).await?;
        let by_head = [key.transpose_blocks(heads.queries), value.clone()];
        Ok(Self {
            norm,
            query: Linear::new(query, device),
            keys_and_values: Linear::new(Matrix::stack(vec![key, value]), device),
            by_head: by_head.map(|matrix| Linear::grouped(matrix, heads.queries, device)),
            output: Linear::new(output, device),
            heads,
        })
    }

    pub fn forward(&self, x: &Tensor<2>, source: &Source) -> Tensor<2> {
        let queries = self.query.forward(&self.norm.forward(x));
        let mixed = if source.unprojected {
            self.attend_unprojected(&queries, source)
        } else {
            let projected = self.keys_and_values.forward(&source.encoded);
            attend(self.heads.attention(0, false), &queries, Some(&projected), &source.spans, None)
        };
        self.output.finished(&mixed, Finish::Add(x))
    }

    /// The same result without projecting each source token to a key and a value, which is most
    /// of a decoder's work when it scores one letter or writes one token: `q · (s Wₖᵀ)ᵀ = (q Wₖ) · sᵀ`, and likewise
    /// the value projection can follow the mixing.
    fn attend_unprojected(&self, queries: &Tensor<2>, source: &Source) -> Tensor<2> {
        let (Heads { queries: heads, model_width: width, scale, .. }, [key, value]) =
            (self.heads, &self.by_head);
        let rows = queries.dims()[0];
        let whole =
            Attention { heads: 1, key_heads: 1, width, keys_at: 0, values_at: 0, scale, causal: false };
        let queries = key.forward(queries).reshape([rows * heads, width]);
        value.forward(
            &attend(whole, &queries, Some(&source.encoded), &source.spans, None)
                .reshape([rows, heads * width]),
        )
    }
}
