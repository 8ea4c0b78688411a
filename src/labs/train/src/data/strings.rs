//! Examples that are strings of tokens.

use brittle_tensors::matrix;
use burn::tensor::Device;

use super::{Batch, one_hot};

/// What a network for strings reads and writes.
#[derive(Clone, Copy)]
pub struct Alphabet {
    /// The width of a token's row of inputs.
    pub inputs: usize,
    /// How many different answers there are.
    pub classes: usize,
}

/// One string, with its answers.
pub struct StringExample {
    /// For each token, the inputs that are on: its symbol, and any that say where it is.
    pub tokens: Vec<Vec<usize>>,
    /// The class that is wanted at each of the last tokens.
    pub answers: Vec<usize>,
}

/// The examples must all have the same numbers of tokens and of answers.
pub fn batch(examples: &[StringExample], Alphabet { inputs, classes }: Alphabet, device: &Device) -> Batch {
    let tokens = examples[0].tokens.len();
    let mut x = vec![0.0; examples.len() * tokens * inputs];
    for (row, on) in x.chunks_mut(inputs).zip(examples.iter().flat_map(|example| &example.tokens)) {
        on.iter().for_each(|&input| row[input] = 1.0);
    }
    let answers: Vec<_> = examples.iter().flat_map(|example| &example.answers).copied().collect();
    Batch { tokens, ..Batch::new(matrix(x, inputs, device), one_hot(&answers, classes, device)) }
}
