//! A control: the question is asked again as it is.

use brittle_base::draw::Draws;

use super::{Condition, Family, Params, Perturbation};
use crate::item::Item;
use crate::query::Query;
use crate::result::LeftOut;

pub(super) static NO_CHANGE: Perturbation = Perturbation {
    id: "no-change",
    label: "No change",
    help: "Asks each question again as it is. Scoring is deterministic, so anything but a change of exactly 0 is a fault.",
    applies_to: "It applies to any question.",
    family: Family::Control,
    conditions: &[Condition { id: "same", label: "Asked again", action: "Asking again" }],
    ..Perturbation::new(apply)
};

fn apply(item: &Item, _: &str, _: &Params, _: &mut Draws) -> Result<Vec<Query>, LeftOut> {
    Ok(vec![Query::from(item)])
}
