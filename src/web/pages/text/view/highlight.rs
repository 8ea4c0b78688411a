//! Marks the words of a text that another version of it lacks.

use similar::{Algorithm, DiffTag, capture_diff_slices};
use yew::prelude::*;

/// Runs of letters and digits, and every other character alone.
fn pieces(text: &str) -> Vec<&str> {
    let mut pieces = Vec::new();
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let word = rest.find(|c: char| !c.is_alphanumeric()).unwrap_or(rest.len());
        let (piece, after) = rest.split_at(word.max(first.len_utf8()));
        pieces.push(piece);
        rest = after;
    }
    pieces
}

/// `text`, with what is not in `other` marked.
pub fn changes(text: &str, other: &str) -> Html {
    let (new, old) = (pieces(text), pieces(other));
    let mut runs: Vec<(bool, String)> = Vec::new();
    for step in capture_diff_slices(Algorithm::Myers, &old, &new) {
        let part = new[step.new_range()].concat();
        // A shared space inside an edit would only break its mark up.
        let changed =
            step.tag() != DiffTag::Equal || part == " " && runs.last().is_some_and(|(changed, _)| *changed);
        match runs.last_mut() {
            _ if part.is_empty() => {}
            Some((same, run)) if *same == changed => run.push_str(&part),
            _ => runs.push((changed, part)),
        }
    }
    runs.into_iter()
        .map(|(changed, run)| {
            if changed {
                html! { <mark>{ run }</mark> }
            } else {
                run.into()
            }
        })
        .collect()
}
