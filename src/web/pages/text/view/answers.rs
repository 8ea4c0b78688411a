//! The answers of a run that changed nothing, such as one on a generated task.

use brittle_eval::condition::BASELINE;
use brittle_text::result::all_right;
use yew::prelude::*;

use super::card::Card;
use super::controls::{Offer, segments};
use super::flips::Props;

/// How many more answers each press of the button shows.
const PAGE: usize = 4;

#[component]
pub fn Answers(Props { run, on_edit }: &Props) -> Html {
    let state = use_state(|| (false, PAGE));
    let (wants_right, shown) = *state;
    let choose = |next: (bool, usize)| {
        let state = state.setter();
        Callback::from(move |()| state.set(next))
    };
    let has_verdicts = run.summary.analysis.task.as_ref().is_none_or(|task| task.has_accuracy);
    let those = |is_right: bool| {
        let answered =
            run.results.iter().filter_map(|result| Some((&result.item, result.answers(BASELINE)?)));
        answered.filter(move |(_, answers)| !has_verdicts || all_right(answers) == is_right)
    };
    let verdicts = [(false, "Wrong"), (true, "Right")].map(|(is_right, label)| Offer {
        label: format!("{label} ({})", those(is_right).count()),
        chosen: is_right == wants_right,
        choose: choose((is_right, PAGE)),
    });
    let cards = those(wants_right).take(shown).map(|(item, answers)| {
        Card { title: item.clone(), item, original: &answers[0].query, on_edit: Some(on_edit) }
            .scored(answers)
    });
    let left = those(wants_right).count().saturating_sub(shown);
    html! {
        <section class="panel">
            <h2>{ "The model’s answers" }</h2>
            if has_verdicts { <div class="filters">{ segments("Verdict", verdicts) }</div> }
            <div class="cards">{ for cards }</div>
            if left > 0 {
                <button onclick={choose((wants_right, shown + PAGE)).reform(drop)}>{ format!("Show more ({left} left)") }</button>
            }
        </section>
    }
}
