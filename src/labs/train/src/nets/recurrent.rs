//! Networks that read a string token by token.

use brittle_tensors::TensorRng;
use brittle_tensors::training::Weights;
use burn::tensor::Tensor;
use burn::tensor::activation::{relu, sigmoid, softmax};

use super::{Net, Pass};
use crate::data::Batch;
use crate::data::strings::Alphabet;

/// The values in one slot of a stack.
const SLOT: usize = 4;
/// Push, leave alone and pop.
const STACK_ACTIONS: usize = 3;

/// How a recurrent network's state is updated.
#[derive(Clone, Copy, PartialEq)]
pub enum Cell {
    /// Elman's, with ReLUs.
    Plain,
    /// With PyTorch's order of gates: input, forget, candidate, output.
    Lstm,
    /// Joulin and Mikolov's: Elman's with a stack that it reads the top of, and softly pushes to or pops.
    Stack,
}

pub struct Recurrent {
    pub cell: Cell,
    pub width: usize,
}

impl Recurrent {
    /// In the order in which [`forward`](Net::forward) names them. Inputs are one-hot, so their layer
    /// serves as the cell's bias too.
    pub fn weights(&self, rng: &mut TensorRng, Alphabet { inputs, classes }: Alphabet) -> Weights {
        let width = self.width;
        let gates = if self.cell == Cell::Lstm { 4 } else { 1 };
        let mut weights = vec![
            rng.layer(inputs, gates * width),
            rng.layer(width, gates * width),
            rng.layer(width, classes),
            rng.row(classes, 0.0),
        ];
        if self.cell == Cell::Stack {
            weights.extend([rng.layer(SLOT, width), rng.layer(width, STACK_ACTIONS), rng.layer(width, SLOT)]);
        }
        weights
    }
}

impl Net for Recurrent {
    fn forward(&self, weights: &[Tensor<2>], batch: &Batch) -> Pass {
        let ([from_input, from_state, head, bias], stack_weights) =
            weights.split_first_chunk().expect("every cell has these weights");
        let count = batch.len();
        let width = self.width;
        let zeros = |columns| Tensor::zeros([count, columns], &batch.x.device());
        let before_answers = batch.tokens - batch.answers();
        // A stack is deep enough for all that is pushed up to the first answer.
        let memory_width = if self.cell == Cell::Stack { SLOT * (before_answers + 1) } else { width };
        let mut state = zeros(width);
        // An LSTM's cell, or the stack with its top first.
        let mut memory = zeros(memory_width);
        let mut states = Vec::new();
        // Each token is `[examples, inputs]`.
        for token in batch.x.clone().reshape([count as i32, -1]).chunk(batch.tokens, 1) {
            let sum = token.matmul(from_input.clone()) + state.matmul(from_state.clone());
            state = match self.cell {
                Cell::Plain => relu(sum),
                Cell::Lstm => {
                    let gate = |index: usize| sum.clone().narrow(1, index * width, width);
                    memory = sigmoid(gate(1)) * memory + sigmoid(gate(0)) * gate(2).tanh();
                    sigmoid(gate(3)) * memory.clone().tanh()
                }
                Cell::Stack => {
                    let [from_top, to_actions, to_pushed] = stack_weights else {
                        unreachable!("a stack has three layers")
                    };
                    let state = relu(sum + memory.clone().narrow(1, 0, SLOT).matmul(from_top.clone()));
                    let actions =
                        softmax(state.clone().matmul(to_actions.clone()), 1).chunk(STACK_ACTIONS, 1);
                    let pushed = state.clone().matmul(to_pushed.clone());
                    // The stack after each action is a window on this, one slot further along each time.
                    let extended = Tensor::cat(vec![pushed, memory, zeros(SLOT)], 1);
                    let window =
                        |(index, action)| extended.clone().narrow(1, index * SLOT, memory_width) * action;
                    let windows = actions.into_iter().enumerate().map(window);
                    memory = windows.reduce(Tensor::add).expect("there are three actions");
                    state
                }
            };
            states.push(state.clone());
        }
        let features = Tensor::cat(states.split_off(before_answers), 1);
        Pass::new(features.reshape([count * batch.answers(), width]), head, Some(bias))
    }
}
