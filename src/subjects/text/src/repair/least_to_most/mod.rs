//! The model splits a question into simpler ones, and answers those first. The examples are model-written.

mod commands;
mod word_problems;

use brittle_base::data::form::Form;
use brittle_base::paper::Paper;

use super::{Next, PromptRepair, RepairInput};
use crate::examples::is_same_question;
use crate::item::Shot;
use crate::query::Query;
use crate::result::{Answer, LeftOut};

/// The most tokens in a list of subquestions.
const SPLIT_TOKENS: u32 = 64;
/// The most tokens in the answer to a subquestion of a word problem.
const PART_TOKENS: u32 = 48;

pub(super) static LEAST_TO_MOST: PromptRepair = PromptRepair {
    id: "least-to-most",
    label: "Least to most",
    help: "The model splits the question into simpler ones and answers them in order, the question itself \
        last. Simplified: the examples are model-written and fewer than the paper’s, to fit a small context.",
    applies_to: "It needs questions whose answer the model writes.",
    paper: Paper {
        title: "Least-to-Most Prompting Enables Complex Reasoning in Large Language Models",
        url: "https://arxiv.org/abs/2205.10625",
    },
    needs_examples: false,
    agreement: None,
    advance,
};

/// How one kind of question is split.
struct Splitting {
    /// The line after a question that asks for its parts.
    request: &'static str,
    /// Questions with their parts.
    examples: &'static [(&'static str, &'static str)],
    /// The parts in a line that the model wrote.
    parts: fn(&str) -> Vec<&str>,
    /// The most parts that are asked, which bounds the rounds.
    max_parts: usize,
}

/// The first step splits the question, each later one answers a part, and the last answers the question.
fn advance(&RepairInput { query, item, .. }: &RepairInput, steps: &[Answer]) -> Result<Next, LeftOut> {
    if !query.form.is_written() {
        return Err(LeftOut::NoRepair);
    }
    let is_command = query.form == Form::Text && commands::is_command(&item.question);
    let splitting = if is_command { &commands::SPLITTING } else { &word_problems::SPLITTING };
    let ask =
        |question, shots, max_tokens| Next::Ask(vec![Query { question, shots, max_tokens, ..query.clone() }]);
    // A built-in example that is the question itself would give its answer away.
    let is_other = |question: &str| !is_same_question(question, &item.question);

    let Some((split, answered)) = steps.split_first() else {
        let to_split = |question: &str| format!("{question}\n{}", splitting.request);
        let examples = splitting.examples.iter().filter(|(question, _)| is_other(question));
        let shots = examples.map(|(question, parts)| Shot::written(&to_split(question), parts)).collect();
        return Ok(ask(to_split(&query.question), shots, Some(SPLIT_TOKENS)));
    };
    let mut parts = subquestions(splitting, written_text(split), &query.question);
    if let Some(final_answer) = answered.get(parts.len()) {
        return Ok(Next::Done(final_answer.clone().into()));
    }
    if !is_command && let Some(first) = parts.first_mut() {
        *first = word_problems::opening(&query.question, first);
    }
    let (mut shots, part_tokens) = if is_command {
        let examples = commands::solved(&query.shots).filter(|(command, _)| is_other(command));
        (examples.map(|(command, actions)| Shot::written(command, &actions)).collect(), query.max_tokens)
    } else if query.form == Form::Number && item.shots.is_empty() && is_other(word_problems::SOLVED) {
        (word_problems::solved(), Some(PART_TOKENS))
    } else {
        // Only the question's own examples can show what its answer is to look like.
        (query.shots.clone(), query.max_tokens.or(Some(PART_TOKENS)))
    };
    shots.extend(answered.iter().map(|step| Shot::written(&step.query.question, written_text(step))));
    Ok(match parts.into_iter().nth(answered.len()) {
        Some(part) => ask(part, shots, part_tokens),
        None => ask(query.question.clone(), shots, query.max_tokens),
    })
}

/// The different parts in the first line of `written`, without the question itself.
fn subquestions(splitting: &Splitting, written: &str, question: &str) -> Vec<String> {
    let last_sentence =
        question.trim_end().trim_end_matches('?').rsplit(['.', '\n']).next().unwrap_or_default();
    let mut parts: Vec<&str> = Vec::new();
    for part in (splitting.parts)(written.lines().next().unwrap_or_default()) {
        let is_repeat =
            [question, last_sentence].iter().chain(&parts).any(|earlier| is_same_question(earlier, part));
        if part.contains(char::is_alphanumeric) && !is_repeat {
            parts.push(part.trim());
        }
    }
    parts.into_iter().take(splitting.max_parts).map(String::from).collect()
}

fn written_text(step: &Answer) -> &str {
    step.written.as_deref().unwrap_or_default().trim()
}
