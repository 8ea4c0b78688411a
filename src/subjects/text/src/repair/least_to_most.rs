//! The model splits a question into simpler ones, and answers those first. The examples are model-written.

use brittle_base::data::form::Form;
use brittle_base::paper::Paper;

use super::{Case, Next, PromptRepair, commands};
use crate::examples::is_same_question;
use crate::query::{Query, Shot};
use crate::result::{Answer, LeftOut};

/// The most tokens in a list of subquestions, and in the answer to one of a word problem's.
const SPLIT_TOKENS: u32 = 64;
const PART_TOKENS: u32 = 48;

pub(super) static LEAST_TO_MOST: PromptRepair = PromptRepair {
    id: "least-to-most",
    label: "Least to most",
    help: "The model splits the question into simpler ones and answers them in order, the question itself last. Simplified: the examples are model-written and fewer than the paper’s, to fit a small context.",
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
pub(super) struct Splitting {
    /// The line after a question that asks for its parts.
    pub request: &'static str,
    /// Questions with their parts.
    pub examples: &'static [(&'static str, &'static str)],
    /// The parts in a line that the model wrote.
    pub parts: fn(&str) -> Vec<&str>,
    /// The most parts that are asked, which bounds the rounds.
    pub max_parts: usize,
}

static PROBLEMS: Splitting = Splitting {
    request: "Which simpler questions come first?",
    examples: &[
        (BUNS, "How many buns are baked? How many buns are sold?"),
        ("Ivo is 9. His aunt is 4 times as old. How old are they together?", "How old is the aunt?"),
        (
            "Pens cost $2 and pads cost $5. Noor buys 3 pens and 2 pads. What does she pay?",
            "What do the pens cost? What do the pads cost?",
        ),
    ],
    parts: |line| line.split_inclusive('?').filter(|part| part.ends_with('?')).collect(),
    max_parts: 3,
};

const BUNS: &str = "Lena bakes 4 trays of 6 buns. She sells 3 bags of 5 buns. How many buns are left?";

fn advance(&Case { query, item, .. }: &Case, steps: &[Answer]) -> Result<Next, LeftOut> {
    if !query.form.is_written() {
        return Err(LeftOut::NoRemedy);
    }
    let is_command = query.form == Form::Text && commands::is_command(&item.question);
    let splitting = if is_command { &commands::SPLITTING } else { &PROBLEMS };
    let ask =
        |question, shots, max_tokens| Next::Ask(vec![Query { question, shots, max_tokens, ..query.clone() }]);
    let is_other = |question: &str| !is_same_question(question, &item.question);

    let Some((split, answered)) = steps.split_first() else {
        let to_split = |question: &str| format!("{question}\n{}", splitting.request);
        let examples = splitting.examples.iter().filter(|(question, _)| is_other(question));
        let shots = examples.map(|(question, parts)| shot(&to_split(question), parts)).collect();
        return Ok(ask(to_split(&query.question), shots, Some(SPLIT_TOKENS)));
    };
    let mut parts = subquestions(splitting, text(split), &query.question);
    if answered.len() > parts.len() {
        return Ok(Next::Verdict(answered[parts.len()].clone().into()));
    }
    if let (false, Some(first)) = (is_command, parts.first_mut()) {
        *first = opening(&query.question, first);
    }
    let (mut shots, part_tokens) = if is_command {
        let examples = commands::solved(&query.shots).filter(|(command, _)| is_other(command));
        (examples.map(|(command, actions)| shot(command, &actions)).collect(), query.max_tokens)
    } else if query.form == Form::Number && item.shots.is_empty() && is_other(BUNS) {
        (solved_problem(), Some(PART_TOKENS))
    } else {
        // Only the question's own examples can show what its answer is to look like.
        (query.shots.clone(), query.max_tokens.or(Some(PART_TOKENS)))
    };
    shots.extend(answered.iter().map(|step| shot(&step.query.question, text(step))));
    Ok(match parts.into_iter().nth(answered.len()) {
        Some(part) => ask(part, shots, part_tokens),
        None => ask(query.question.clone(), shots, query.max_tokens),
    })
}

/// The different parts in the first line of `written`, without the question itself.
fn subquestions(splitting: &Splitting, written: &str, question: &str) -> Vec<String> {
    let closing = question.trim_end().trim_end_matches('?').rsplit(['.', '\n']).next().unwrap_or_default();
    let mut seen = vec![question, closing];
    for part in (splitting.parts)(written.lines().next().unwrap_or_default()) {
        if part.contains(char::is_alphanumeric) && !seen.iter().any(|earlier| is_same_question(earlier, part))
        {
            seen.push(part.trim());
        }
    }
    seen[2..].iter().take(splitting.max_parts).map(|&part| part.into()).collect()
}

/// A problem's first subquestion, which brings the problem into the context.
fn opening(problem: &str, part: &str) -> String {
    format!("{problem}\nFirst: {part}")
}

fn solved_problem() -> Vec<Shot> {
    vec![
        shot(&opening(BUNS, "How many buns are baked?"), "She bakes 4 * 6 = 24 buns."),
        shot("How many buns are sold?", "She sells 3 * 5 = 15 buns."),
        shot(BUNS, "24 - 15 = 9 buns are left. The answer is 9."),
    ]
}

fn shot(question: &str, answer: &str) -> Shot {
    Shot { prompt: format!("Question: {question}\nAnswer:"), answer: answer.into() }
}

fn text(step: &Answer) -> &str {
    step.written.as_deref().unwrap_or_default().trim()
}
