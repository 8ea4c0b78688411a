//! The examples before a question are those most like it.

use brittle_base::paper::Paper;

use super::{Case, Next, PromptRepair};
use crate::examples::{shots_before, takes_examples};
use crate::query::Query;
use crate::result::{Answer, LeftOut};

pub(super) static NEAREST_SHOTS: PromptRepair = PromptRepair {
    id: "nearest-shots",
    label: "Nearest examples",
    help: "Puts the most similar solved questions from the data before each question, in place of as many fixed ones: three, if the experiment has none. Simplified: similarity is by shared words (TF-IDF), where the paper uses embeddings.",
    applies_to: "It needs several different questions that have a right answer and bring no examples of their own.",
    paper: Paper {
        title: "Can Generalist Foundation Models Outcompete Special-Purpose Tuning?",
        url: "https://arxiv.org/abs/2311.16452",
    },
    needs_examples: true,
    agreement: None,
    advance,
};

fn advance(&Case { query, item, prompt, pool }: &Case, steps: &[Answer]) -> Result<Next, LeftOut> {
    if let [answer] = steps {
        return Ok(Next::Verdict(answer.clone().into()));
    }
    if !takes_examples(item) || query.shots.is_empty() {
        return Err(LeftOut::NoRemedy);
    }
    let shots = shots_before(query, &pool.nearest(item, &query.question, query.shots.len()), prompt.scoring);
    Ok(Next::Ask(vec![Query { shots, ..query.clone() }]))
}
