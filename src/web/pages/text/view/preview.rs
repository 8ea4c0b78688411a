//! What the perturbations do to one question, shown before anything is downloaded.

use std::rc::Rc;

use brittle_text::item::Item;
use brittle_text::plan::TextPlan;
use brittle_text::query::Query;
use brittle_text::result::Trial;
use brittle_ui::view::notes::help;
use yew::prelude::*;

use super::card::Card;
use crate::state::Draft;

/// The question is the one among this many of the first that the fewest conditions leave out.
const CANDIDATES: usize = 20;

#[derive(Properties)]
pub struct Props {
    pub plan: TextPlan,
    pub items: Rc<[Item]>,
    pub on_edit: Callback<Draft>,
}

/// The items are selected anew with every change of the plan. Drawing the same ones again, as each
/// report of a download would, takes long when there are many conditions.
impl PartialEq for Props {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.items, &other.items)
    }
}

#[component]
pub fn Preview(Props { plan, items, on_edit }: &Props) -> Html {
    let left_out = |item: &&Item| plan.trials(item).iter().filter(|trial| trial.outcome.is_err()).count();
    let Some(item) = items.iter().take(CANDIDATES).min_by_key(left_out) else { return Html::default() };
    let original = Query::from(item);
    let card = |(title, trial): (String, Trial<Query>)| {
        let card = Card { title, item: &item.id, original: &original, on_edit: Some(on_edit) };
        Some(card.unscored(&trial.outcome.ok()?))
    };
    html! {
        <section class="panel">
            <h2>{ "What the model will see" }</h2>
            { help("One of the questions, in every form that changes it.") }
            <div class="cards">{ for plan.labels().zip(plan.trials(item)).filter_map(card) }</div>
        </section>
    }
}
