//! Multi-head attention, with grouped keys and rotary positions where a model has them.

use burn::tensor::activation::softmax;
use burn::tensor::{Device, Tensor};

use super::layers::Linear;
use crate::Result;
use crate::files::Files;
use crate::kernels::matmul_transposed;
use crate::weights::{Weights, upload};

/// The most attention scores held at once: 64 MiB, half of what WebGPU lets a phone bind.
const MAX_SCORES: usize = 1 << 24;

#[derive(Clone, Copy)]
pub(crate) struct Heads {
    /// The width of the residual stream.
    pub model_width: usize,
    pub queries: usize,
    /// Divides `queries`.
    pub keys: usize,
    /// The width of one head.
    pub width: usize,
}

pub(crate) struct Attention {
    query: Linear,
    key: Linear,
    value: Linear,
    output: Linear,
    head_width: usize,
}

impl Attention {
    /// `names` are those of the query, key, value and output projections.
    pub async fn load(weights: &Weights<'_, impl Files>, names: [String; 4], heads: Heads) -> Result<Self> {
        let [query, key, value, output] = &names;
        let (model, queries, keys) =
            (heads.model_width, heads.queries * heads.width, heads.keys * heads.width);
        Ok(Self {
            query: Linear::load(weights, query, model, queries).await?,
            key: Linear::load(weights, key, model, keys).await?,
            value: Linear::load(weights, value, model, keys).await?,
            output: Linear::load(weights, output, queries, model).await?,
            head_width: heads.width,
        })
    }

    /// Multiplies every score by `factor`, by folding it into the query's weights.
    pub fn scaled(mut self, factor: f32) -> Self {
        self.query.weight = self.query.weight * factor;
        self
    }

    /// `x` attends to `source`. `bias` broadcasts to `[batch, heads, tokens, source tokens]`.
    pub fn forward(
        &self,
        x: Tensor<3>,
        source: Tensor<3>,
        bias: &Tensor<4>,
        rotary: Option<&Rotary>,
    ) -> Tensor<3> {
        let [batch, tokens, _] = x.dims();
        let split = |projection: &Linear, input: Tensor<3>| {
            let projected = projection.forward(input);
            let [batch, tokens, width] = projected.dims();
            projected.reshape([batch, tokens, width / self.head_width, self.head_width]).swap_dims(1, 2)
        };
        let query = split(&self.query, x);
        let heads = query.dims()[1];
        let has_few_queries = 4 * tokens <= self.head_width.min(source.dims()[1]);
        let mixed = match rotary {
            Some(rotary) => {
                let key = rotary.apply(split(&self.key, source.clone()));
                attend(rotary.apply(query), key, split(&self.value, source), bias)
            }
            None if has_few_queries && self.key.weight.dims() == self.query.weight.dims() => {
                self.attend_unprojected(query, source, bias)
            }
            None => attend(query, split(&self.key, source.clone()), split(&self.value, source), bias),
        };
        self.output.forward(mixed.swap_dims(1, 2).reshape([batch, tokens, heads * self.head_width]))
    }

    /// The same result without projecting each source token to a key and a value, which is most
    /// of a decoder's work when it scores one letter: `q · (s Wₖᵀ)ᵀ = (q Wₖ) · sᵀ`, and likewise
    /// the value projection can follow the mixing.
    fn attend_unprojected(&self, query: Tensor<4>, source: Tensor<3>, bias: &Tensor<4>) -> Tensor<4> {
        let ([batch, heads, tokens, head_width], [_, keys, width]) = (query.dims(), source.dims());
        let per_head = |projection: &Linear| projection.weight.clone().reshape([heads, head_width, width]);
        let project = |x: Tensor<4>, weights: Tensor<3>| {
            let [_, outputs, inputs] = weights.dims();
            let rows = x.swap_dims(0, 1).reshape([heads, batch * tokens, inputs]);
            matmul_transposed(rows, weights).reshape([heads, batch, tokens, outputs]).swap_dims(0, 1)
        };
        let source = source.reshape([batch, 1, keys, width]);
        let query = project(query, per_head(&self.key).swap_dims(1, 2));
        project(attend(query, source.clone(), source, bias), per_head(&self.value))
    }
}

/// `softmax(query · keyᵀ + bias) · value`, all as `[batch, heads, tokens, head width]`.
pub(crate) fn attend(query: Tensor<4>, key: Tensor<4>, value: Tensor<4>, bias: &Tensor<4>) -> Tensor<4> {
    let ([batch, heads, tokens, width], [_, key_heads, keys, _]) = (query.dims(), key.dims());
    let groups = batch * key_heads;
    let key = key.reshape([groups, keys, width]);
    let value = value.reshape([groups, keys, width]).swap_dims(1, 2);

    let step = (MAX_SCORES / (batch * heads * keys)).max(1);
    let part = |start: usize| {
        let count = step.min(tokens - start);
        // The query heads that share a key head become more rows of one product.
        let rows = heads / key_heads * count;
        let query = query.clone().narrow(2, start, count).reshape([groups, rows, width]);
        let bias = if bias.dims()[2] == 1 { bias.clone() } else { bias.clone().narrow(2, start, count) };
        let scores = matmul_transposed(query, key.clone()).reshape([batch, heads, count, keys]) + bias;
        let shares = softmax(scores, 3).reshape([groups, rows, keys]);
        matmul_transposed(shares, value.clone()).reshape([batch, heads, count, width])
    };
    if step >= tokens { part(0) } else { Tensor::cat((0..tokens).step_by(step).map(part).collect(), 2) }
}

/// Rotary position embedding, pairing each of a head's first half with its second half.
pub(crate) struct Rotary {
    /// `[batch, 1, tokens, head width]`
    cos: Tensor<4>,
    /// The same, negated in the first half.
    signed_sin: Tensor<4>,
}

impl Rotary {
    pub fn new(
        positions: impl Iterator<Item = usize>,
        [batch, tokens, width]: [usize; 3],
        theta: f32,
        device: &Device,
    ) -> Self {
        let frequencies: Vec<f32> =
            (0..width / 2).map(|i| theta.powf(2.0 * i as f32 / width as f32).recip()).collect();
        let (mut cos, mut sin) = (Vec::new(), Vec::new());
        for position in positions {
            for sign in [-1.0, 1.0] {
                cos.extend(frequencies.iter().map(|frequency| (position as f32 * frequency).cos()));
                sin.extend(frequencies.iter().map(|frequency| (position as f32 * frequency).sin() * sign));
            }
        }
        let shape = [batch, 1, tokens, width];
        Self { cos: upload(cos, shape, device), signed_sin: upload(sin, shape, device) }
    }

    pub fn apply(&self, x: Tensor<4>) -> Tensor<4> {
        let half = x.dims()[3] / 2;
        let swapped = Tensor::cat(vec![x.clone().narrow(3, half, half), x.clone().narrow(3, 0, half)], 3);
        x * self.cos.clone() + swapped * self.signed_sin.clone()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_sequence_is_attended_in_parts_with_the_same_result() {
        let (tokens, device) = (3000, Device::flex());
        assert!(2 * tokens * tokens > MAX_SCORES);
        // Equal scores under a causal mask give the running mean of 0, 1, 2…, which is i / 2.
        let mask = (0..tokens * tokens).map(|i| if i % tokens <= i / tokens { 0.0 } else { -1e9 });
        let mask = upload(mask.collect(), [1, 1, tokens, tokens], &device);
        let values = upload((0..tokens).map(|i| i as f32).collect(), [1, 1, tokens, 1], &device);
        let mixed = attend(Tensor::zeros([1, 2, tokens, 1], &device), values.clone(), values.clone(), &mask);
        assert!(mixed.all_close(Tensor::cat(vec![values / 2.0; 2], 1), Some(1e-4), Some(1e-4)));
    }
}
