//! Greedy generation. Texts are written side by side, and each token is read once: every layer keeps
//! its keys and values in a cache, where prompts that start alike share rows.

use std::collections::BTreeMap;

use brittle_cpu::Span;

use crate::Result;
use crate::device::Compute;
use crate::generation::{Generation, penalised_choice};
use crate::kernels::{Cache, argmax};
use crate::models::{Network, Writer};
use crate::packing::{Tree, common, greedy_groups};
use crate::tokenizer::Tokenizer;

/// The most values in all the caches of a batch, unless one text needs more: 256 MiB.
const MAX_CACHED_VALUES: usize = 1 << 26;

/// A text to write.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Assignment {
    pub prompt: Vec<u32>,
    pub until: Vec<String>,
    pub max_tokens: usize,
}

/// A text that goes on.
struct Draft {
    /// Its place in the batch.
    index: usize,
    /// Its rows in the caches.
    path: Vec<u32>,
    written: Vec<u32>,
}

/// What the network writes for each distinct assignment.
pub(crate) async fn write<'a>(
    (network, tokenizer, generation, compute): (&dyn Network, &Tokenizer, &Generation, &Compute),
    assignments: impl Iterator<Item = &'a Assignment>,
) -> Result<BTreeMap<&'a Assignment, String>> {
    let mut texts: BTreeMap<_, _> = assignments.map(|assignment| (assignment, String::new())).collect();
    let limits = network.limits();
    // A cache must fit one buffer, as an activation must.
    let budget =
        compute.batch_tokens(limits.widest).min(MAX_CACHED_VALUES / (limits.caches * limits.kept).max(1));
    let batches = greedy_groups(texts.keys().copied().collect(), budget, |previous, next| {
        let shared =
            previous.filter(|_| limits.one_sequence).map_or(0, |other| common(&other.prompt, &next.prompt));
        next.prompt.len() - shared + next.max_tokens
    });
    for batch in batches {
        let prompts: Vec<&[u32]> = batch.iter().map(|assignment| &assignment.prompt[..]).collect();
        let Writer { start, next } = network.writer(&prompts);
        let (mut tree, mut drafts) = (Tree::default(), Vec::new());
        for (index, prompt) in prompts.iter().enumerate() {
            let path = tree.add(if start.is_some() { start.as_slice() } else { prompt }).to_vec();
            drafts.push(Draft { index, path, written: Vec::new() });
            if start.is_some() {
                tree.cut();
            }
        }
        let capacity =
            tree.tokens.len() + batch.iter().map(|assignment| assignment.max_tokens).sum::<usize>();
        let mut caches: Vec<_> = (0..limits.caches).map(|_| Cache::new(capacity)).collect();
        let mut cached = 0;
        while !drafts.is_empty() {
            let last_rows: Vec<u32> =
                drafts.iter().map(|draft| draft.path[draft.path.len() - 1] - cached).collect();
            let live: Vec<usize> = drafts.iter().map(|draft| draft.index).collect();
            let hidden = next(&tree, &live, &mut caches);
            let mut tokens = Vec::new();
            for logits in network.vocabulary().logits(&hidden, &last_rows) {
                let Some(penalty) = generation.repetition_penalty else {
                    tokens.extend(compute.read(argmax(&logits)).await?.into_iter().map(|token| token as u32));
                    continue;
                };
                for logits in compute.read(logits).await?.chunks(limits.vocabulary) {
                    let draft = &drafts[tokens.len()];
                    let opening = if start.is_some() { start.as_slice() } else { prompts[draft.index] };
                    tokens.push(penalised_choice(
                        logits,
                        opening.iter().chain(&draft.written).copied(),
                        penalty,
                    ));
                }
            }
            cached += std::mem::take(&mut tree).tokens.len() as u32;
            for (mut draft, token) in std::mem::take(&mut drafts).into_iter().zip(tokens) {
                let (assignment, is_end) = (batch[draft.index], generation.ends.contains(&token));
                draft.written.extend((!is_end).then_some(token));
                let mut text = tokenizer.decode(&draft.written)?;
                let stop = assignment.until.iter().filter_map(|stop| text.find(stop)).min();
                if is_end || stop.is_some() || draft.written.len() >= assignment.max_tokens {
                    text.truncate(stop.unwrap_or(text.len()));
                    texts.insert(assignment, text);
                    continue;
                }
                let row = tree.tokens.len();
                tree.tokens.push(token);
                tree.positions.push(draft.path.len());
                draft.path.push(cached + row as u32);
                tree.spans.push(Span { queries: row..row + 1, keys: draft.path.clone() });
                drafts.push(draft);
            }
        }
    }
    Ok(texts)
}
