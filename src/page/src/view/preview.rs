//! What the perturbations do to one question, shown before anything is downloaded.

use brittle_core::item::Item;
use brittle_core::plan::Plan;
use brittle_core::query::Query;
use brittle_core::result::Trial;
use yew::prelude::*;

use super::card::Card;
use crate::state::Draft;

pub fn view(plan: &Plan, items: &[Item], on_edit: &Callback<Draft>) -> Html {
    let fully_changed =
        items.iter().take(20).find(|item| plan.trials(item).iter().all(|trial| trial.outcome.is_ok()));
    let Some(item) = fully_changed.or(items.first()) else { return Html::default() };
    let original = Query::from(item);
    let card = |(title, trial): (String, Trial<Query>)| {
        let card = Card { title, item: &item.id, original: &original, on_edit: Some(on_edit) };
        Some(card.unscored(&trial.outcome.ok()?))
    };
    html! {
        <section class="panel">
            <h2>{ "What the model will see" }</h2>
            <p class="help">{ "One of the questions, in every form. Someone who knows the answer gets them all right." }</p>
            <div class="cards">{ for plan.labels().map(String::from).zip(plan.trials(item)).filter_map(card) }</div>
        </section>
    }
}
