//! A causal transformer, normalised before each layer, with no gains or biases.
//!
//! It has no position embedding. A lab that wants one makes the position part of each token's input.

use brittle_tensors::kernels::reference::product;
use brittle_tensors::training::Weights;
use brittle_tensors::{TensorRng, matrix};
use burn::tensor::Tensor;
use burn::tensor::activation::{relu, softmax};

use super::{Net, Pass, standardize};
use crate::data::Batch;
use crate::data::strings::Alphabet;

const WIDTH: usize = 32;
const BLOCKS: usize = 2;
const HEADS: usize = 2;
const HEAD_WIDTH: usize = WIDTH / HEADS;
/// What each head's score loses for each token of distance, if there is such a bias, as in ALiBi.
const DISTANCE_PENALTIES: [f32; HEADS] = [0.5, 0.03125];
/// Added to the score of a later token, which the softmax then ignores.
const MASKED: f32 = -1e4;

pub struct Transformer {
    pub distance_bias: bool,
}

impl Transformer {
    /// The embedding; each block's queries, keys, values, output, and two dense layers; and the last layer.
    pub fn weights(rng: &mut TensorRng, Alphabet { inputs, classes }: Alphabet) -> Weights {
        let block = [[WIDTH; 2], [WIDTH; 2], [WIDTH; 2], [WIDTH; 2], [WIDTH, 2 * WIDTH], [2 * WIDTH, WIDTH]];
        let shapes = block.repeat(BLOCKS).into_iter().chain([[WIDTH, classes]]);
        let embedding = rng.matrix([inputs, WIDTH], 0.5);
        [embedding].into_iter().chain(shapes.map(|[inputs, outputs]| rng.layer(inputs, outputs))).collect()
    }

    /// `[1, heads, tokens, tokens]`: the causal mask, with any bias by distance.
    fn score_bias(&self, batch: &Batch) -> Tensor<4> {
        let tokens = batch.tokens;
        let mut bias = Vec::new();
        for penalty in DISTANCE_PENALTIES {
            for query in 0..tokens {
                bias.extend((0..tokens).map(|key| match query.checked_sub(key) {
                    Some(distance) => -penalty * distance as f32 * f32::from(self.distance_bias),
                    None => MASKED,
                }));
            }
        }
        matrix(bias, tokens, &batch.x.device()).reshape([1, HEADS, tokens, tokens])
    }
}

impl Net for Transformer {
    fn forward(&self, weights: &[Tensor<2>], batch: &Batch) -> Pass {
        let [embedding, blocks @ .., head] = weights else { unreachable!("it has a first and a last layer") };
        let count = batch.len();
        let tokens = batch.tokens;
        let answers = batch.answers();
        let bias = self.score_bias(batch);
        // [examples · tokens, WIDTH]
        let mut x = product(batch.x.clone(), embedding.clone());
        let mut last_attention = None;
        for [queries, keys, values, output, up, down] in blocks.as_chunks().0.iter().cloned() {
            let normalised = standardize(x.clone(), 1);
            // [examples, HEADS, tokens, HEAD_WIDTH]
            let project = |layer| {
                product(normalised.clone(), layer).reshape([count, tokens, HEADS, HEAD_WIDTH]).swap_dims(1, 2)
            };
            let scores = project(queries / (HEAD_WIDTH as f32).sqrt()).matmul(project(keys).transpose());
            let attention = softmax(scores + bias.clone(), 3);
            last_attention = Some(attention.clone());
            let mixed = attention.matmul(project(values)).swap_dims(1, 2).reshape([count * tokens, WIDTH]);
            x = x + product(mixed, output);
            x = x.clone() + product(relu(product(standardize(x, 1), up)), down);
        }
        let at_answers = x.reshape([count, tokens, WIDTH]).narrow(1, tokens - answers, answers);
        let features = standardize(at_answers.reshape([count * answers, WIDTH]), 1);
        Pass { attention: last_attention, ..Pass::new(features, head, None) }
    }
}
