//! The forward pass that decoder-only models share.

use brittle_cpu::Matrix;
use burn::tensor::Tensor;

use super::attention::{Positions, SelfAttention};
use super::layers::{FeedForward, Stack};
use super::vocabulary::Vocabulary;
use super::{Limits, Network, Writer};
use crate::kernels::{Cache, Spans, upload};
use crate::packing::Tree;
use crate::taps::Tap;
use crate::tokenizer::Tokens;

/// A row for each position of the context.
pub(super) enum Places {
    /// The cosines and then the sines of rotary angles.
    Rotary(Matrix),
    /// What is added to a token's embedding.
    Learned(Matrix),
}

pub(super) struct Decoder {
    pub limits: Limits,
    pub vocabulary: Vocabulary,
    pub places: Places,
    pub stack: Stack<(SelfAttention, FeedForward)>,
}

impl Decoder {
    /// `caches` has one for each layer, or none at all.
    fn hidden(&self, tree: &Tree, caches: &mut [Cache], tap: &mut Tap) -> Tensor<2> {
        let (embedded, turns) = match &self.places {
            Places::Learned(table) => (self.vocabulary.embed(tree, Some(table)), None),
            Places::Rotary(table) => {
                let (embedded, shape) =
                    (self.vocabulary.embed(tree, None), [tree.tokens.len(), table.shape()[1]]);
                let turns = upload(table.look_up(tree.positions.iter().copied()), shape, &embedded.device());
                (embedded, Some(turns))
            }
        };
        let positions = turns.as_ref().map_or(Positions::Embedded, Positions::Rotary);
        let (spans, mut caches) = (Spans::new(tree.spans.clone()), caches.iter_mut());
        self.stack.forward(embedded, tap, |(attention, feed_forward), x| {
            feed_forward.forward(&attention.forward(x, &spans, positions, caches.next()))
        })
    }
}

fn tree(batch: &[Tokens]) -> Tree {
    let mut tree = Tree::default();
    batch.iter().for_each(|row| tree.add_continuations(&row.prompt, &row.continuations));
    tree
}

impl Network for Decoder {
    fn limits(&self) -> Limits {
        self.limits
    }

    fn log_probabilities(&self, batch: &[Tokens], tap: &mut Tap) -> Vec<Tensor<1>> {
        let tree = tree(batch);
        self.vocabulary.log_probabilities(&self.hidden(&tree, &mut [], tap), &tree.targets)
    }

    fn rows_of(&self, batch: &[Tokens], _: &str) -> Vec<[u32; 2]> {
        tree(batch).trunk_ends
    }

    fn vocabulary(&self) -> &Vocabulary {
        &self.vocabulary
    }

    fn writer(&self, _: &[&[u32]]) -> Writer<'_> {
        Writer { start: None, next: Box::new(|tree, _, caches| self.hidden(tree, caches, &mut |_, x| x)) }
    }
}
