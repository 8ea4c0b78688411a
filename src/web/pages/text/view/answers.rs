//! The answers of a run that changed nothing, such as one on a generated task.

use brittle_eval::condition::BASELINE;
use brittle_text::result::all_right;
use brittle_ui::view::controls::{Offer, button, segments};
use yew::prelude::*;

use super::card::{Card, CardListProps, PAGE_SIZE};

/// Which answers are shown.
#[derive(Clone, Copy)]
struct Filter {
    is_right: bool,
    shown: usize,
}

#[component]
pub fn Answers(CardListProps { run, on_edit }: &CardListProps) -> Html {
    let state = use_state(|| Filter { is_right: false, shown: PAGE_SIZE });
    let filter = *state;
    let choose = |filter: Filter| {
        let state = state.setter();
        Callback::from(move |()| state.set(filter))
    };
    let has_verdicts = run.summary.analysis.task.as_ref().is_none_or(|task| task.has_accuracy);
    let answers_that = |is_right: bool| {
        let answered = run.results().filter_map(|result| Some((&result.item, result.answers(BASELINE)?)));
        answered.filter(move |(_, answers)| !has_verdicts || all_right(answers) == is_right)
    };
    let verdicts = [(false, "Wrong"), (true, "Right")].map(|(is_right, label)| Offer {
        label: format!("{label} ({})", answers_that(is_right).count()),
        chosen: is_right == filter.is_right,
        choose: choose(Filter { is_right, shown: PAGE_SIZE }),
    });
    let cards = answers_that(filter.is_right).take(filter.shown).map(|(item, answers)| {
        let card = Card { title: item.clone(), item, original: &answers[0].query, on_edit: Some(on_edit) };
        card.scored(answers)
    });
    let left = answers_that(filter.is_right).count().saturating_sub(filter.shown);
    let on_more = choose(Filter { shown: filter.shown + PAGE_SIZE, ..filter });
    html! {
        <section class="panel">
            <h2>{ "The model’s answers" }</h2>
            if has_verdicts { <div class="filters">{ segments("Verdict", verdicts) }</div> }
            <div class="cards">{ for cards }</div>
            if left > 0 { { button(&format!("Show more ({left} left)"), on_more) } }
        </section>
    }
}
