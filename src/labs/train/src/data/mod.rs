//! Examples on a device, and the generators that several labs use.

pub mod digits;
pub mod strings;

use burn::tensor::{Device, Int, Tensor, TensorData};

use crate::dice::{TensorRng, matrix};

/// Inputs with what is wanted for them.
#[derive(Clone)]
pub struct Batch {
    /// A row for each example, or for each token of each in turn.
    pub x: Tensor<2>,
    /// A row for each answer: a class as a one-hot row, or numbers.
    pub y: Tensor<2>,
    /// The rows of `x` that an example has.
    pub tokens: usize,
    /// How many examples share batch statistics, if not all.
    pub ghost: Option<usize>,
}

impl Batch {
    pub fn new(x: Tensor<2>, y: Tensor<2>) -> Self {
        Self { x, y, tokens: 1, ghost: None }
    }

    /// From the inputs, row by row, and each one's class.
    pub fn labelled(x: Vec<f32>, labels: &[usize], classes: usize, device: &Device) -> Self {
        let width = x.len() / labels.len();
        Self::new(matrix(x, width, device), one_hot(labels, classes, device))
    }

    pub fn len(&self) -> usize {
        self.x.dims()[0] / self.tokens
    }

    /// The rows of `y` that an example has. They answer its last tokens.
    pub fn answers(&self) -> usize {
        self.y.dims()[0] / self.len()
    }

    /// At most this many of its first examples.
    pub fn first(&self, count: usize) -> Self {
        let part = |rows: &Tensor<2>, each: usize| rows.clone().narrow(0, 0, each * count.min(self.len()));
        Self { x: part(&self.x, self.tokens), y: part(&self.y, self.answers()), ..*self }
    }

    /// These examples, each of which is one row.
    pub fn pick(&self, rows: &[usize]) -> Self {
        let indices = TensorData::new(rows.iter().map(|&row| row as i32).collect(), [rows.len()]);
        let indices = Tensor::<1, Int>::from_data(indices, &self.x.device());
        Self { x: self.x.clone().select(0, indices.clone()), y: self.y.clone().select(0, indices), ..*self }
    }
}

pub fn one_hot(labels: &[usize], classes: usize, device: &Device) -> Tensor<2> {
    let mut values = vec![0.0; labels.len() * classes];
    values.chunks_mut(classes).zip(labels).for_each(|(row, &label)| row[label] = 1.0);
    matrix(values, classes, device)
}

/// Deals minibatches, and shuffles again when it runs out.
#[derive(Clone)]
pub struct Deck {
    dice: TensorRng,
    rest: Vec<usize>,
}

impl Deck {
    pub fn new(dice: &TensorRng) -> Self {
        Self { dice: dice.named("deck"), rest: Vec::new() }
    }

    /// `from` has the same length at every call.
    pub fn deal(&mut self, from: &Batch, count: usize) -> Batch {
        while self.rest.len() < count {
            self.rest.extend(self.dice.order(from.len()));
        }
        from.pick(&Vec::from_iter(self.rest.drain(..count)))
    }
}
