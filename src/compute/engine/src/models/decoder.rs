//! The forward pass that decoder-only models share.

use brittle_cpu::Weights;
use brittle_tensors::kernels::{KeyValueCache, Spans};
use brittle_tensors::upload;
use burn::tensor::Tensor;

use super::attention::{Positions, TransformerBlock};
use super::layers::Stack;
use super::network::{LanguageNetwork, Limits, Writer};
use super::vocabulary::Vocabulary;
use crate::packing::TokenTree;
use crate::taps::Tap;
use crate::tokenizer::Tokens;

/// A row for each position of the context.
pub(super) enum PositionTable {
    /// The cosines and then the sines of rotary angles.
    Rotary(Weights),
    /// What is added to a token's embedding.
    Learned(Weights),
}

pub(super) struct Decoder {
    pub limits: Limits,
    pub vocabulary: Vocabulary,
    pub position_table: PositionTable,
    pub stack: Stack<TransformerBlock>,
}

impl Decoder {
    /// `[rows, width]`, which the output layer reads. `caches` has one for each layer, or none at all.
    fn hidden(&self, tree: &TokenTree, caches: &mut [KeyValueCache], tap: &mut Tap) -> Tensor<2> {
        let (embedded, rotations) = match &self.position_table {
            PositionTable::Learned(table) => (self.vocabulary.embed(tree, Some(table)), None),
            PositionTable::Rotary(table) => {
                let embedded = self.vocabulary.embed(tree, None);
                let shape = [tree.tokens.len(), table.shape()[1]];
                let rotations =
                    upload(table.look_up(tree.positions.iter().copied()), shape, &embedded.device());
                (embedded, Some(rotations))
            }
        };
        let positions = rotations.as_ref().map_or(Positions::Embedded, Positions::Rotary);
        let spans = Spans::new(tree.spans.clone());
        let mut caches = caches.iter_mut();
        self.stack.forward(embedded, tap, |block, x| block.forward(x, &spans, positions, caches.next()))
    }
}

fn tree_of(batch: &[Tokens]) -> TokenTree {
    let mut tree = TokenTree::default();
    batch.iter().for_each(|row| tree.add_continuations(&row.prompt, &row.continuations));
    tree
}

impl LanguageNetwork for Decoder {
    fn limits(&self) -> Limits {
        self.limits
    }

    fn log_probabilities(&self, batch: &[Tokens], tap: &mut Tap) -> Vec<Tensor<1>> {
        let tree = tree_of(batch);
        self.vocabulary.log_probabilities(&self.hidden(&tree, &mut [], tap), &tree.targets)
    }

    fn rows_of(&self, batch: &[Tokens], _: &str) -> Vec<[u32; 2]> {
        tree_of(batch).prompt_ends
    }

    fn vocabulary(&self) -> &Vocabulary {
        &self.vocabulary
    }

    fn writer(&self, _: &[&[u32]]) -> Writer<'_> {
        Writer {
            start_token: None,
            read_rows: Box::new(|tree, _, caches| self.hidden(tree, caches, &mut |_, x| x)),
        }
    }
}
