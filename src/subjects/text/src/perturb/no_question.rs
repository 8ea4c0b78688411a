//! A control: the options without their question.

use brittle_base::draw::Draws;

use super::{Gold, Params, TextCondition, TextFamily, TextPerturbation};
use crate::item::Item;
use crate::query::Query;
use crate::result::LeftOut;

pub(super) static NO_QUESTION: TextPerturbation = TextPerturbation {
    id: "no-question",
    label: "Options only",
    help: "Hides the question. Accuracy above chance means that the options give the answer away.",
    applies_to: "It applies to any multiple-choice question.",
    needs_choice: true,
    gold: Gold::Voided,
    family: TextFamily::Control,
    conditions: &[TextCondition { id: "options-only", label: "Options only", action: "Hiding the question" }],
    ..TextPerturbation::new(apply)
};

fn apply(item: &Item, _: &str, _: &Params, _: &mut Draws) -> Result<Vec<Query>, LeftOut> {
    Ok(vec![Query { question: String::new(), pair: None, ..Query::from(item) }])
}
