//! Lays requests out so that each prompt is read once, however many continuations it has.
//!
//! A decoder's row holds a trunk and then each continuation as a branch. A branch's positions
//! carry on from the trunk's, and the mask hides the branches from each other, so the result is
//! that of scoring each continuation alone.

use std::collections::BTreeMap;

use crate::tokenizer::Tokens;

/// Added to an attention score to rule it out.
pub(crate) const MASKED: f32 = -1e9;
/// A prompt whose continuations have more tokens than this takes several rows.
const MAX_BRANCH_TOKENS: usize = 256;

/// Each distinct prompt with its distinct continuations, in batches of rows of similar length.
/// A batch has at most `budget` tokens, padding included, unless it is a single row.
pub(crate) fn batches<'a>(requests: impl Iterator<Item = &'a Tokens>, budget: usize) -> Vec<Vec<Tokens>> {
    let mut by_prompt: BTreeMap<&[u32], Vec<&Vec<u32>>> = BTreeMap::new();
    for request in requests {
        by_prompt.entry(&request.prompt).or_default().extend(&request.continuations);
    }
    let mut rows = Vec::new();
    for (prompt, mut continuations) in by_prompt {
        continuations.sort();
        continuations.dedup();
        let fits = |group: &[&Vec<u32>], next: &&Vec<u32>| {
            group.iter().map(|ids| ids.len()).sum::<usize>() + next.len() <= MAX_BRANCH_TOKENS
        };
        for group in greedy_groups(continuations, fits) {
            rows.push(Tokens {
                prompt: prompt.to_vec(),
                continuations: group.into_iter().cloned().collect(),
            });
        }
    }
    let length = |row: &Tokens| row_length((&row.prompt, &row.continuations));
    rows.sort_by_key(length);
    // Padding is wasted work, so a batch also ends where rows outgrow its first by a quarter.
    greedy_groups(rows, |batch, next| {
        (batch.len() + 1) * length(next) <= budget && 4 * length(next) <= 5 * length(&batch[0]) + 32
    })
}

/// The slots that a row needs. A branch's last token is only predicted, so it takes none.
fn row_length((trunk, branches): (&[u32], &[Vec<u32>])) -> usize {
    trunk.len() + branches.iter().map(|ids| ids.len() - 1).sum::<usize>()
}

/// Splits `values` into runs, each as long as `fits(run, next)` allows.
fn greedy_groups<T>(values: Vec<T>, fits: impl Fn(&[T], &T) -> bool) -> Vec<Vec<T>> {
    let mut groups: Vec<Vec<T>> = Vec::new();
    for value in values {
        match groups.last_mut() {
            Some(group) if fits(group, &value) => group.push(value),
            _ => groups.push(vec![value]),
        }
    }
    groups
}

/// One token in a decoder's row.
#[derive(Clone, Copy)]
pub(crate) struct Slot {
    pub token: u32,
    pub position: usize,
    /// `None` in the trunk.
    branch: Option<usize>,
}

/// A token whose log-probability is wanted.
#[derive(Clone, Copy)]
pub(crate) struct Target {
    /// The slot that predicts it, counted through the whole batch.
    pub slot: usize,
    pub token: u32,
}

/// A batch of decoder rows, padded on the right.
pub(crate) struct Branches {
    /// `[rows, length]`
    pub slots: Vec<Slot>,
    pub length: usize,
    /// Every token of every continuation, in order.
    pub targets: Vec<Target>,
}

impl Branches {
    /// Takes each row's trunk, which must not be empty, and its continuations.
    pub fn new<'a>(rows: impl Iterator<Item = (&'a [u32], &'a [Vec<u32>])> + Clone) -> Self {
        let length = rows.clone().map(row_length).max().unwrap_or(0);
        let (mut slots, mut targets) = (Vec::new(), Vec::new());
        for (row, (trunk, continuations)) in rows.enumerate() {
            slots.extend(trunk.iter().enumerate().map(|(position, &token)| Slot {
                token,
                position,
                branch: None,
            }));
            let fork = slots.len() - 1;
            for (branch, ids) in continuations.iter().enumerate() {
                targets.push(Target { slot: fork, token: ids[0] });
                for (step, pair) in ids.windows(2).enumerate() {
                    targets.push(Target { slot: slots.len(), token: pair[1] });
                    slots.push(Slot { token: pair[0], position: trunk.len() + step, branch: Some(branch) });
                }
            }
            slots.resize((row + 1) * length, Slot { token: 0, position: 0, branch: Some(usize::MAX) });
        }
        Self { slots, length, targets }
    }

    pub fn rows(&self) -> usize {
        self.slots.len() / self.length
    }

    pub fn tokens(&self) -> impl Iterator<Item = u32> {
        self.slots.iter().map(|slot| slot.token)
    }

    /// `[rows, heads, length, length]`: `bias(head, query position, key position)` where the
    /// query may see the key, and [`MASKED`] elsewhere.
    pub fn attention_bias(&self, heads: usize, bias: impl Fn(usize, usize, usize) -> f32) -> Vec<f32> {
        let mut values = Vec::with_capacity(self.slots.len() * heads * self.length);
        for row in self.slots.chunks(self.length) {
            for head in 0..heads {
                for (i, query) in row.iter().enumerate() {
                    values.extend(row.iter().enumerate().map(|(j, key)| {
                        let visible = j <= i && (key.branch.is_none() || key.branch == query.branch);
                        if visible { bias(head, query.position, key.position) } else { MASKED }
                    }));
                }
            }
        }
        values
    }
}
