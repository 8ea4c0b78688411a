//! A network with its loss and its trainer.

use std::rc::Rc;

use brittle_tensors::training::{Objective, Trainer, UpdateRule, Weights, gradient_of};
use burn::tensor::Tensor;
use burn::tensor::activation::{log_softmax, softmax};

use crate::data::Batch;
use crate::nets::{Net, Pass};

/// How wrong a network's scores are.
#[derive(Clone, Copy)]
pub enum Loss {
    CrossEntropy,
    /// Summed over an answer's outputs.
    Squared,
}

impl Loss {
    /// The mean over the answers. `scores` and `targets` are `[answers, outputs]`.
    pub fn of(self, scores: Tensor<2>, targets: &Tensor<2>) -> Tensor<1> {
        let count = targets.dims()[0] as f32;
        match self {
            Self::CrossEntropy => (log_softmax(scores, 1) * targets.clone()).sum() / -count,
            Self::Squared => {
                let errors = scores - targets.clone();
                (errors.clone() * errors).sum() / count
            }
        }
    }

    /// `[answers, outputs]`: the gradient of each answer's loss along its scores, up to a constant factor.
    pub fn score_gradients(self, scores: Tensor<2>, targets: &Tensor<2>) -> Tensor<2> {
        match self {
            Self::CrossEntropy => softmax(scores, 1) - targets.clone(),
            Self::Squared => scores - targets.clone(),
        }
    }
}

/// A network's loss on one batch, as a function of its weights.
pub struct BatchLoss<'a> {
    net: Rc<dyn Net>,
    loss: Loss,
    batch: &'a Batch,
    /// Added to the scores before the loss is taken.
    score_shift: Option<&'a Tensor<2>>,
}

impl<'a> BatchLoss<'a> {
    pub fn with_score_shift(self, shift: &'a Tensor<2>) -> Self {
        Self { score_shift: Some(shift), ..self }
    }

    pub fn at(&self, weights: &[Tensor<2>]) -> Tensor<1> {
        let mut scores = self.net.forward(weights, self.batch).scores;
        if let Some(shift) = self.score_shift {
            scores = scores + shift.clone();
        }
        self.loss.of(scores, &self.batch.y)
    }

    pub fn gradient_at(&self, weights: &[Tensor<2>]) -> Weights {
        gradient_of(weights, |traced| self.at(traced))
    }
}

impl Objective for BatchLoss<'_> {
    fn gradient(&mut self, weights: &[Tensor<2>], _step: usize) -> Weights {
        self.gradient_at(weights)
    }
}

/// A network in training. A clone goes on from the same point, independently.
#[derive(Clone)]
pub struct Learner {
    net: Rc<dyn Net>,
    pub loss: Loss,
    pub initial_weights: Weights,
    trainer: Trainer,
}

impl Learner {
    pub fn new(net: impl Net + 'static, loss: Loss, weights: Weights) -> Self {
        // Each step brings its rule, since a lab's rate can be changed while it runs.
        let trainer = Trainer::new(weights.clone(), UpdateRule::descent(0.0));
        Self { net: Rc::new(net), loss, initial_weights: weights, trainer }
    }

    pub fn weights(&self) -> &[Tensor<2>] {
        self.trainer.weights()
    }

    pub fn pass(&self, batch: &Batch) -> Pass {
        self.net.forward(self.weights(), batch)
    }

    /// A pass in which `first_layer` takes the place of the first weights.
    pub fn pass_with_first_layer(&self, first_layer: Tensor<2>, batch: &Batch) -> Pass {
        let mut weights = self.weights().to_vec();
        weights[0] = first_layer;
        self.net.forward(&weights, batch)
    }

    /// `[answers, 1]`, with a one for each answer that it gets right.
    pub fn hits_on(&self, batch: &Batch) -> Tensor<2> {
        hits(self.pass(batch).scores, &batch.y)
    }

    pub fn loss_on<'a>(&self, batch: &'a Batch) -> BatchLoss<'a> {
        BatchLoss { net: self.net.clone(), loss: self.loss, batch, score_shift: None }
    }

    /// Takes one step on a batch's plain loss.
    pub fn learn(&mut self, batch: &Batch, rule: UpdateRule) {
        self.minimise(self.loss_on(batch), rule);
    }

    /// Takes one step on any objective.
    pub fn minimise(&mut self, mut objective: impl Objective, rule: UpdateRule) {
        self.trainer.rule = rule;
        self.trainer.step(&mut objective);
    }
}

/// `[answers, 1]`, with a one for each row whose highest score is its target's.
pub fn hits(scores: Tensor<2>, targets: &Tensor<2>) -> Tensor<2> {
    scores.argmax(1).equal(targets.clone().argmax(1)).float()
}
