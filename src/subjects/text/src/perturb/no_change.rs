//! A control: the question is asked again as it is.

use brittle_base::draw::Draws;

use super::{Params, TextCondition, TextFamily, TextPerturbation};
use crate::item::Item;
use crate::query::Query;
use crate::result::LeftOut;

pub(super) static NO_CHANGE: TextPerturbation = TextPerturbation {
    id: "no-change",
    label: "No change",
    help: "Asks each question again as it is. Scoring is deterministic, so anything but a change of exactly \
        0 is a fault.",
    applies_to: "It applies to any question.",
    family: TextFamily::Control,
    conditions: &[TextCondition { id: "same", label: "Asked again", action: "Asking again" }],
    ..TextPerturbation::new(apply)
};

fn apply(item: &Item, _: &str, _: &Params, _: &mut Draws) -> Result<Vec<Query>, LeftOut> {
    Ok(vec![Query::from(item)])
}
