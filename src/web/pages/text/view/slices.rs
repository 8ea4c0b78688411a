//! A finished run by the values of one column.

use std::rc::Rc;

use brittle_eval::slices::{columns, slice};
use yew::prelude::*;

use super::controls::{Offer, select};
use super::{figure, table};
use crate::state::Run;

#[derive(PartialEq, Properties)]
pub struct Props {
    pub run: Rc<Run>,
}

#[component]
pub fn Slices(Props { run }: &Props) -> Html {
    let (column, condition) = (use_state(String::new), use_state(String::new));
    let columns = columns(&run.results);
    let conditions = &run.summary.conditions;
    if columns.is_empty() || !run.summary.has_conditions() {
        return Html::default();
    }
    let offer = |state: &UseStateHandle<String>, label: String, value: &str, chosen: bool| {
        let (state, value) = (state.setter(), value.to_owned());
        Offer { label, chosen, choose: Callback::from(move |()| state.set(value.clone())) }
    };
    let is_sliced = columns.contains(&*column);
    let shown =
        conditions.iter().find(|own| own.id == *condition).or(conditions.get(1)).unwrap_or(&conditions[0]);
    let by_column = columns.iter().map(|name| offer(&column, name.clone(), name, *name == *column));
    let by_condition =
        conditions.iter().map(|own| offer(&condition, own.title(), &own.id, own.id == shown.id));
    let found = is_sliced.then(|| slice(&run.saved(), &column, &shown.id).ok()).flatten();
    html! {
        <section class="panel" data-control="Slices">
            <h2>{ "Which questions suffer most?" }</h2>
            <div class="filters">
                { select("Slice by", [offer(&column, "pick a column".into(), "", !is_sliced)].into_iter().chain(by_column)) }
                if is_sliced { { select("Under", by_condition) } }
            </div>
            if let Some(found) = found {
                { figure::all([&found.figure], &run.summary.caption) }
                { table::titled(&found.table) }
            }
        </section>
    }
}
