//! Examples on a device, and the generators that several labs use.

pub mod digits;
pub mod strings;

use std::ops::Range;

use brittle_tensors::{TensorRng, matrix};
use burn::tensor::{Device, Int, Tensor, TensorData};

/// Inputs with their targets.
#[derive(Clone)]
pub struct Batch {
    /// A row for each example, or for each token of each in turn.
    pub x: Tensor<2>,
    /// A row for each answer: a class as a one-hot row, or numbers.
    pub y: Tensor<2>,
    /// The rows of `x` that an example has.
    pub tokens: usize,
    /// For ghost batch normalisation, how many examples share their statistics. Otherwise all do.
    pub ghost_size: Option<usize>,
}

impl Batch {
    pub fn new(x: Tensor<2>, y: Tensor<2>) -> Self {
        Self { x, y, tokens: 1, ghost_size: None }
    }

    /// From the inputs, row by row, and each one's class.
    pub fn labelled(x: Vec<f32>, labels: &[usize], classes: usize, device: &Device) -> Self {
        let width = x.len() / labels.len();
        Self::new(matrix(x, width, device), one_hot(labels, classes, device))
    }

    /// The number of examples.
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

    /// The examples in this range, each of which is one row.
    pub fn pick_range(&self, rows: Range<usize>) -> Self {
        self.pick(&rows.collect::<Vec<_>>())
    }

    /// These examples, each of which is one row.
    pub fn pick(&self, rows: &[usize]) -> Self {
        let indices = TensorData::new(rows.iter().map(|&row| row as i32).collect(), [rows.len()]);
        let indices = Tensor::<1, Int>::from_data(indices, &self.x.device());
        Self { x: self.x.clone().select(0, indices.clone()), y: self.y.clone().select(0, indices), ..*self }
    }
}

/// A lab's three sets of examples, or something about each.
#[derive(Clone, Copy)]
pub struct Splits<T = Batch> {
    pub train: T,
    /// What early stopping watches. It is drawn as `test` is.
    pub validation: T,
    pub test: T,
}

impl<T> Splits<T> {
    /// `change` also gets each set's name, which names its stream of random numbers.
    pub fn map<U>(self, mut change: impl FnMut(&str, T) -> U) -> Splits<U> {
        Splits {
            train: change("train", self.train),
            validation: change("validation", self.validation),
            test: change("test", self.test),
        }
    }

    pub fn as_ref(&self) -> Splits<&T> {
        Splits { train: &self.train, validation: &self.validation, test: &self.test }
    }
}

/// `[labels, classes]`
pub fn one_hot(labels: &[usize], classes: usize, device: &Device) -> Tensor<2> {
    let mut values = vec![0.0; labels.len() * classes];
    values.chunks_mut(classes).zip(labels).for_each(|(row, &label)| row[label] = 1.0);
    matrix(values, classes, device)
}

/// Goes through a set in random order, and shuffles it again for each epoch.
#[derive(Clone)]
pub struct Minibatches {
    rng: TensorRng,
    upcoming: Vec<usize>,
}

impl Minibatches {
    pub fn new(rng: &TensorRng) -> Self {
        // Links depend on the stream's name.
        Self { rng: rng.named("deck"), upcoming: Vec::new() }
    }

    /// The next `count` examples of `from`, which has the same length at every call.
    pub fn next(&mut self, from: &Batch, count: usize) -> Batch {
        while self.upcoming.len() < count {
            self.upcoming.extend(self.rng.order(from.len()));
        }
        let rows: Vec<_> = self.upcoming.drain(..count).collect();
        from.pick(&rows)
    }
}
