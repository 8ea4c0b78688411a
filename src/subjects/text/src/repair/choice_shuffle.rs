//! Every option takes every place once, and the answers vote.

use brittle_base::paper::Paper;

use super::{Case, Next, PromptRepair};
use crate::item::Item;
use crate::perturb::guard;
use crate::query::{Query, Scoring};
use crate::result::{Answer, LeftOut};

pub(super) static CHOICE_SHUFFLE: PromptRepair = PromptRepair {
    id: "choice-shuffle",
    label: "Choice shuffle",
    help: "Asks once for each rotation of the options and takes the majority. Simplified: the paper shuffles at random. It removes a taste for a place in the list, not one for long options.",
    applies_to: "It needs multiple choice scored by letter, with options that do not refer to each other.",
    paper: Paper {
        title: "Can Generalist Foundation Models Outcompete Special-Purpose Tuning?",
        url: "https://arxiv.org/abs/2311.16452",
    },
    needs_examples: false,
    agreement: Some(|answer| votes(&answer.steps, answer.predicted) as f64 / answer.steps.len() as f64),
    advance,
};

fn advance(&Case { query, item, prompt, .. }: &Case, steps: &[Answer]) -> Result<Next, LeftOut> {
    if !query.form.is_choice() || prompt.scoring != Scoring::Letter {
        return Err(LeftOut::NoRemedy);
    }
    if !steps.is_empty() {
        return Ok(Next::Verdict(vote(query, steps).into()));
    }
    // A perturbation can add a reference to other options, or hide one.
    let asked = Item { question: query.question.clone(), options: query.options.clone(), ..Item::default() };
    for item in [item, &asked] {
        guard::independent_options(item)?;
        guard::no_labels_in_question(item)?;
    }
    let count = query.options.len();
    let rotated = |turn| {
        let mut rotated = Query { gold: (query.gold + count - turn) % count, ..query.clone() };
        rotated.options.rotate_left(turn);
        rotated
    };
    Ok(Next::Ask((0..count).map(rotated).collect()))
}

fn votes(steps: &[Answer], option: usize) -> usize {
    steps.iter().enumerate().filter(|(turn, step)| (step.predicted + turn) % steps.len() == option).count()
}

/// The majority, with each option's mean scores. A tie goes to the greater probability and then to the
/// alphabet, since giving it to the first option would bring a taste for that place back.
fn vote(query: &Query, steps: &[Answer]) -> Answer {
    let count = steps.len();
    // Summed by place, so that options which fare alike tie exactly.
    let means = |score: fn(&Answer, usize) -> f64| -> Vec<f64> {
        let sum =
            |option| (0..count).map(move |place| score(&steps[(option + count - place) % count], place));
        (0..count).map(|option| sum(option).sum::<f64>() / count as f64).collect()
    };
    let probabilities = means(|step, place| step.probabilities[place]);
    let loglikelihoods = means(|step, place| step.loglikelihoods[place].into());
    let best = (0..count).max_by(|&a, &b| {
        (votes(steps, a).cmp(&votes(steps, b)))
            .then(probabilities[a].total_cmp(&probabilities[b]))
            .then(query.options[b].cmp(&query.options[a]))
    });
    Answer {
        loglikelihoods: loglikelihoods.into_iter().map(|mean| mean as f32).collect(),
        probabilities,
        predicted: best.expect("a vote has steps"),
        ..steps[0].clone()
    }
}
