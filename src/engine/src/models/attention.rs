//! Attention layers, each on a residual connection and normalised before it.

use brittle_cpu::{Attention, DistanceBias, Finish, Matrix, Span};
use burn::tensor::Tensor;

use super::layers::RmsNorm;
use crate::Result;
use crate::files::Files;
use crate::kernels::{Linear, Spans, attend, rotate};
use crate::weights::Weights;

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

    /// `names` are those of the query, key, value and output projections.
    async fn load(self, weights: &Weights<'_, impl Files>, names: [String; 4]) -> Result<[Matrix; 4]> {
        let (model, queries, keys) = (self.model_width, self.queries * self.width, self.keys * self.width);
        Ok([
            weights.matrix(&names[0], &[queries, model]).await?,
            weights.matrix(&names[1], &[keys, model]).await?,
            weights.matrix(&names[2], &[keys, model]).await?,
            weights.matrix(&names[3], &[model, queries]).await?,
        ])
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
}

pub(crate) struct SelfAttention {
    norm: RmsNorm,
    /// Queries, keys and values in one.
    projection: Linear,
    output: Linear,
    attention: Attention,
}

impl SelfAttention {
    pub async fn load(
        weights: &Weights<'_, impl Files>,
        norm: RmsNorm,
        names: [String; 4],
        heads: Heads,
        causal: bool,
    ) -> Result<Self> {
        let [query, key, value, output] = heads.load(weights, names).await?;
        Ok(Self {
            norm,
            projection: Linear::new(Matrix::stack(vec![query, key, value]), weights.device),
            output: Linear::new(output, weights.device),
            attention: heads.attention(heads.queries * heads.width, causal),
        })
    }

    pub fn forward(&self, x: &Tensor<2>, spans: &Spans, positions: Positions) -> Tensor<2> {
        let projected = self.projection.forward(&self.norm.forward(x));
        let (projected, bias) = match positions {
            Positions::Rotary(turns) => {
                (rotate(&projected, turns, self.attention.heads + self.attention.key_heads), None)
            }
            Positions::Bias(bias) => (projected, Some(bias)),
        };
        self.output.finished(&attend(self.attention, &projected, None, spans, bias), Finish::Add(x))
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
    norm: RmsNorm,
    query: Linear,
    keys_and_values: Linear,
    /// For each head, the transpose of its key projection, and its value projection.
    by_head: [Linear; 2],
    output: Linear,
    heads: Heads,
}

impl CrossAttention {
    pub async fn load(
        weights: &Weights<'_, impl Files>,
        norm: RmsNorm,
        names: [String; 4],
        heads: Heads,
    ) -> Result<Self> {
        let ([query, key, value, output], device) = (heads.load(weights, names).await?, weights.device);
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
    /// of a decoder's work when it scores one letter: `q · (s Wₖᵀ)ᵀ = (q Wₖ) · sᵀ`, and likewise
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
