//! Examples that are strings of tokens.

use burn::tensor::Device;

use super::{Batch, one_hot};
use crate::dice::matrix;

/// One example.
pub struct Line {
    /// For each token, the inputs that are on: its symbol, and any that say where it is.
    pub tokens: Vec<Vec<usize>>,
    /// The class that is wanted at each of the last tokens.
    pub answers: Vec<usize>,
}

/// From lines of the same lengths.
pub fn batch(lines: &[Line], [inputs, classes]: [usize; 2], device: &Device) -> Batch {
    let tokens = lines[0].tokens.len();
    let mut x = vec![0.0; lines.len() * tokens * inputs];
    for (row, on) in x.chunks_mut(inputs).zip(lines.iter().flat_map(|line| &line.tokens)) {
        on.iter().for_each(|&input| row[input] = 1.0);
    }
    let answers = Vec::from_iter(lines.iter().flat_map(|line| &line.answers).copied());
    Batch { tokens, ..Batch::new(matrix(x, inputs, device), one_hot(&answers, classes, device)) }
}
