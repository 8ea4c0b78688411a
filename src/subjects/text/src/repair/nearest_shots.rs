//! The examples before a question are those most like it.

use super::{Next, PromptRepair, RepairInput};
use crate::examples::{shots_before, takes_examples};
use crate::papers;
use crate::query::Query;
use crate::result::{Answer, LeftOut};

pub(super) static NEAREST_SHOTS: PromptRepair = PromptRepair {
    id: "nearest-shots",
    label: "Nearest examples",
    help: "Puts the most similar solved questions from the data before each question, in place of as many \
        fixed ones: three, if the experiment has none. Simplified: similarity is by shared words (TF-IDF), \
        where the paper uses embeddings.",
    applies_to: "It needs several different questions that have a right answer and bring no examples of \
        their own.",
    paper: papers::MEDPROMPT,
    needs_examples: true,
    agreement: None,
    advance,
};

fn advance(
    &RepairInput { query, item, scoring, pool }: &RepairInput,
    steps: &[Answer],
) -> Result<Next, LeftOut> {
    if let [answer] = steps {
        return Ok(Next::Done(answer.clone().into()));
    }
    if !takes_examples(item) || query.shots.is_empty() {
        return Err(LeftOut::NoRepair);
    }
    let shots = shots_before(query, &pool.nearest(item, &query.question, query.shots.len()), scoring);
    Ok(Next::Ask(vec![Query { shots, ..query.clone() }]))
}
