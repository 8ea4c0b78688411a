//! A network with its weights and its optimiser.

use std::rc::Rc;

use burn::tensor::Tensor;
use burn::tensor::activation::{log_softmax, softmax};

use crate::data::Batch;
use crate::descent::{Optimiser, Rule, gradient};
use crate::nets::{Net, Pass, Weights};

#[derive(Clone, Copy, PartialEq)]
pub enum Loss {
    CrossEntropy,
    /// Summed over an answer's outputs.
    Squared,
}

impl Loss {
    /// The mean over the answers.
    pub fn of(self, scores: Tensor<2>, wanted: &Tensor<2>) -> Tensor<1> {
        let count = wanted.dims()[0] as f32;
        match self {
            Self::CrossEntropy => (log_softmax(scores, 1) * wanted.clone()).sum() / -count,
            Self::Squared => {
                let errors = scores - wanted.clone();
                (errors.clone() * errors).sum() / count
            }
        }
    }

    /// Each answer's slope along its scores, up to a constant.
    pub fn slopes(self, scores: Tensor<2>, wanted: &Tensor<2>) -> Tensor<2> {
        (if self == Self::CrossEntropy { softmax(scores, 1) } else { scores }) - wanted.clone()
    }
}

#[derive(Clone)]
pub struct Learner {
    net: Rc<dyn Net>,
    pub loss: Loss,
    pub weights: Weights,
    /// The weights that it began with.
    pub start: Weights,
    optimiser: Optimiser,
}

impl Learner {
    pub fn new(net: impl Net + 'static, loss: Loss, weights: Weights) -> Self {
        Self { net: Rc::new(net), loss, start: weights.clone(), optimiser: Optimiser::default(), weights }
    }

    pub fn pass(&self, batch: &Batch) -> Pass {
        self.net.forward(&self.weights, batch)
    }

    pub fn loss_at(&self, weights: &[Tensor<2>], batch: &Batch) -> Tensor<1> {
        self.loss.of(self.net.forward(weights, batch).scores, &batch.y)
    }

    pub fn gradient_at(&self, weights: &[Tensor<2>], batch: &Batch) -> Weights {
        gradient(weights, |traced| self.loss_at(traced, batch))
    }

    /// As the gradient of a batch's loss, with `shift` added to the scores.
    pub fn gradient_shifted(&self, batch: &Batch, shift: &Tensor<2>) -> Weights {
        gradient(&self.weights, |traced| {
            self.loss.of(self.net.forward(traced, batch).scores + shift.clone(), &batch.y)
        })
    }

    pub fn learn(&mut self, batch: &Batch, rule: Rule) {
        self.follow(self.gradient_at(&self.weights, batch), rule);
    }

    /// Takes one step against `gradient`.
    pub fn follow(&mut self, gradient: Weights, rule: Rule) {
        self.optimiser.step(&mut self.weights, gradient, rule);
    }
}

/// A column with a one for each row whose highest score is the wanted one.
pub fn hits(scores: Tensor<2>, wanted: &Tensor<2>) -> Tensor<2> {
    scores.argmax(1).equal(wanted.clone().argmax(1)).float()
}
