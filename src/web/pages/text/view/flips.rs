//! The items whose outcome changed, before and after.

use std::rc::Rc;

use brittle_eval::condition::BASELINE;
use brittle_eval::summary::ConditionSummary;
use brittle_text::result::{ItemResult, all_right};
use brittle_ui::runner::Run as _;
use yew::prelude::*;

use super::card::Card;
use super::controls::{Offer, segments, select};
use crate::state::{Draft, Run};

/// How many more flips each press of the button shows.
const PAGE: usize = 4;

#[derive(PartialEq, Properties)]
pub struct Props {
    pub run: Rc<Run>,
    pub on_edit: Callback<Draft>,
}

/// Which flips are shown.
#[derive(Clone, PartialEq)]
struct Filter {
    condition: String,
    /// Right to wrong, or else wrong to right.
    lost: bool,
    shown: usize,
}

fn flips(condition: &ConditionSummary, lost: bool) -> usize {
    condition.change.as_ref().map_or(0, |change| if lost { change.lost } else { change.gained })
}

#[component]
pub fn Flips(Props { run, on_edit }: &Props) -> Html {
    let picked = use_state(|| None::<Filter>);
    let conditions = &run.summary.conditions[1..];
    // A finished run opens on its largest effect. A live one would keep jumping about.
    let effect = |condition: &&ConditionSummary| {
        if run.is_complete() { flips(condition, true).abs_diff(flips(condition, false)) } else { 0 }
    };
    let Some(first) = conditions.iter().rev().max_by_key(effect) else { return Html::default() };
    let start = |condition: &ConditionSummary| Filter {
        condition: condition.id.clone(),
        lost: flips(condition, true) >= flips(condition, false),
        shown: PAGE,
    };
    let (condition, filter) = conditions
        .iter()
        .find_map(|condition| {
            Some((condition, picked.as_ref().filter(|filter| filter.condition == condition.id)?.clone()))
        })
        .unwrap_or_else(|| (first, start(first)));
    let choose = |filter: Filter| {
        let picked = picked.setter();
        Callback::from(move |()| picked.set(Some(filter.clone())))
    };

    let by_condition = conditions.iter().map(|other| Offer {
        label: other.title(),
        chosen: other.id == condition.id,
        choose: choose(start(other)),
    });
    let by_direction = [(true, "Right → wrong"), (false, "Wrong → right")].map(|(lost, label)| Offer {
        label: format!("{label} ({})", flips(condition, lost)),
        chosen: lost == filter.lost,
        choose: choose(Filter { lost, ..start(condition) }),
    });
    let pair = |result: &Rc<ItemResult>| {
        let (before, after) = (result.answers(BASELINE)?, result.answers(&condition.id)?);
        let card = |title: &str| Card {
            title: title.into(),
            item: &result.item,
            original: &before[0].query,
            on_edit: Some(on_edit),
        };
        let flipped = all_right(before) == filter.lost && all_right(after) != filter.lost;
        flipped.then(|| html! { <div class="cards flip">{ card("Before").scored(before) }{ card("After").scored(after) }</div> })
    };
    let total = flips(condition, filter.lost);
    html! {
        <section class="panel">
            <h2>{ "Answers that flipped" }</h2>
            <p class="help">{ "The edit is marked. Percentages are the model’s preference among the options shown." }</p>
            <div class="filters">{ select("Condition", by_condition) }{ segments("Direction", by_direction) }</div>
            { for run.results.iter().filter_map(pair).take(filter.shown.min(total)) }
            if total == 0 {
                <p class="note">{ "No answer flipped this way." }</p>
            }
            if total > filter.shown {
                <button onclick={choose(Filter { shown: filter.shown + PAGE, ..filter.clone() }).reform(drop)}>
                    { format!("Show more ({} left)", total - filter.shown) }
                </button>
            }
        </section>
    }
}
