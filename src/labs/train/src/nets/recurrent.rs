//! Networks that read a string token by token.

use burn::tensor::Tensor;
use burn::tensor::activation::{relu, sigmoid, softmax};

use super::{Net, Pass, Weights};
use crate::data::Batch;
use crate::dice::TensorRng;

/// The values in one place of a stack.
const SLOT: usize = 4;

#[derive(Clone, Copy, PartialEq)]
pub enum Cell {
    /// Elman's, with ReLUs.
    Plain,
    /// With PyTorch's order of gates: input, forget, candidate, output.
    Lstm,
    /// Elman's with a stack that it reads the top of, and softly pushes to, pops or leaves (Joulin and Mikolov).
    Stack,
}

pub struct Recurrent {
    pub cell: Cell,
    pub width: usize,
}

impl Recurrent {
    /// From the input, from the state, the last layer and its bias; and for a stack, from its top, to the
    /// actions and to what is pushed. Inputs are one-hot, so their layer serves as the cell's bias too.
    pub fn weights(&self, dice: &mut TensorRng, [inputs, classes]: [usize; 2]) -> Weights {
        let (width, gates) = (self.width, if self.cell == Cell::Lstm { 4 } else { 1 });
        let mut shapes = vec![[inputs, gates * width], [width, gates * width], [width, classes]];
        if self.cell == Cell::Stack {
            shapes.extend([[SLOT, width], [width, 3], [width, SLOT]]);
        }
        let mut weights: Weights =
            shapes.into_iter().map(|[inputs, outputs]| dice.layer(inputs, outputs)).collect();
        weights.insert(3, dice.row(classes, 0.0));
        weights
    }
}

impl Net for Recurrent {
    fn forward(&self, weights: &[Tensor<2>], batch: &Batch) -> Pass {
        let (count, tokens, width, device) = (batch.len(), batch.tokens, self.width, batch.x.device());
        let (inputs, zeros) =
            (batch.x.clone().reshape([count as i32, -1]), |width| Tensor::zeros([count, width], &device));
        // Deep enough for all that is pushed before the first answer.
        let kept = if self.cell == Cell::Stack { SLOT * (tokens - batch.answers() + 1) } else { width };
        let (mut state, mut memory, mut states) = (zeros(width), zeros(kept), Vec::new());
        for token in inputs.chunk(tokens, 1) {
            let sum = token.matmul(weights[0].clone()) + state.matmul(weights[1].clone());
            state = match self.cell {
                Cell::Plain => relu(sum),
                Cell::Lstm => {
                    let gate = |index: usize| sum.clone().narrow(1, index * width, width);
                    memory = sigmoid(gate(1)) * memory + sigmoid(gate(0)) * gate(2).tanh();
                    sigmoid(gate(3)) * memory.clone().tanh()
                }
                Cell::Stack => {
                    let state = relu(sum + memory.clone().narrow(1, 0, SLOT).matmul(weights[4].clone()));
                    let actions = softmax(state.clone().matmul(weights[5].clone()), 1).chunk(3, 1);
                    let value = state.clone().matmul(weights[6].clone());
                    let extended = Tensor::cat(vec![value, memory, zeros(SLOT)], 1);
                    // Push, leave and pop are three windows on that.
                    let window = |(index, action)| extended.clone().narrow(1, index * SLOT, kept) * action;
                    let windows = actions.into_iter().enumerate().map(window);
                    memory = windows.reduce(Tensor::add).expect("there are three actions");
                    state
                }
            };
            states.push(state.clone());
        }
        let features = Tensor::cat(states.split_off(tokens - batch.answers()), 1);
        Pass::new(features.reshape([count * batch.answers(), width]), &weights[2], Some(&weights[3]))
    }
}
