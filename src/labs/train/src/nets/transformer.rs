//! A causal transformer, normalised before each layer, with no gains or biases. Any position is part of its input.

use burn::tensor::Tensor;
use burn::tensor::activation::{relu, softmax};

use super::{Net, Pass, Weights, standardize};
use crate::data::Batch;
use crate::dice::{TensorRng, matrix};

const WIDTH: usize = 32;
const BLOCKS: usize = 2;
/// What each head's score loses for each token of distance, if there is such a bias.
const SLOPES: [f32; HEADS] = [0.5, 0.03125];
const HEADS: usize = 2;

pub struct Transformer {
    pub distance_bias: bool,
}

impl Transformer {
    /// The embedding; each block's queries, keys, values, output, and two dense layers; and the last layer.
    pub fn weights(dice: &mut TensorRng, [inputs, classes]: [usize; 2]) -> Weights {
        let block = [[WIDTH; 2], [WIDTH; 2], [WIDTH; 2], [WIDTH; 2], [WIDTH, 2 * WIDTH], [2 * WIDTH, WIDTH]];
        let shapes = block.repeat(BLOCKS).into_iter().chain([[WIDTH, classes]]);
        let embedding = dice.matrix([inputs, WIDTH], 0.5);
        [embedding].into_iter().chain(shapes.map(|[inputs, outputs]| dice.layer(inputs, outputs))).collect()
    }

    /// `[1, heads, tokens, tokens]`
    fn bias(&self, batch: &Batch) -> Tensor<4> {
        let tokens = batch.tokens;
        let each = |at: usize| match (at / tokens % tokens).checked_sub(at % tokens) {
            Some(distance) => {
                -SLOPES[at / (tokens * tokens)] * distance as f32 * f32::from(self.distance_bias)
            }
            None => -1e4,
        };
        matrix((0..HEADS * tokens * tokens).map(each).collect(), tokens, &batch.x.device())
            .reshape([1, HEADS, tokens, tokens])
    }
}

impl Net for Transformer {
    fn forward(&self, weights: &[Tensor<2>], batch: &Batch) -> Pass {
        let (count, tokens, answers, bias) = (batch.len(), batch.tokens, batch.answers(), self.bias(batch));
        let (mut x, mut attention) = (batch.x.clone().matmul(weights[0].clone()), None);
        for [queries, keys, values, output, up, down] in weights[1..].as_chunks().0.iter().cloned() {
            let normalised = standardize(x.clone(), 1);
            let heads = |own| {
                normalised.clone().matmul(own).reshape([count, tokens, HEADS, WIDTH / HEADS]).swap_dims(1, 2)
            };
            let scores = heads(queries / ((WIDTH / HEADS) as f32).sqrt()).matmul(heads(keys).transpose());
            let shares = attention.insert(softmax(scores + bias.clone(), 3)).clone();
            x = x + shares
                .matmul(heads(values))
                .swap_dims(1, 2)
                .reshape([count * tokens, WIDTH])
                .matmul(output);
            x = x.clone() + relu(standardize(x, 1).matmul(up)).matmul(down);
        }
        let last = x.reshape([count, tokens, WIDTH]).narrow(1, tokens - answers, answers);
        let features = standardize(last.reshape([count * answers, WIDTH]), 1);
        Pass { attention, ..Pass::new(features, &weights[weights.len() - 1], None) }
    }
}
