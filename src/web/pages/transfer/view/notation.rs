//! The answers to what a table's cells leave open.

use brittle_transfer_spec::notation::{Codes, DateOrder, Decimal};
use brittle_transfer_spec::study::TableSource;
use brittle_ui::view::controls::select;
use yew::prelude::*;

use super::edits::{TextField, offer, parse_each};
use crate::state::State;

const DECIMAL_MARKS: [(&str, Option<Decimal>); 3] =
    [("Detected", None), ("Point", Some(Decimal::Point)), ("Comma", Some(Decimal::Comma))];
const DATE_ORDERS: [(&str, Option<DateOrder>); 3] = [
    ("Detected", None),
    ("Day first", Some(DateOrder::DayFirst)),
    ("Month first", Some(DateOrder::MonthFirst)),
];

pub fn view(State { study, data, running, send, .. }: &State) -> Html {
    let has_table = matches!(study.data, TableSource::Files(_))
        && data.as_ref().is_some_and(|data| !data.outline.has_images());
    if !has_table {
        return Html::default();
    }
    let notation = &study.notation;
    let written: Vec<_> = notation.missing.iter().map(Codes::to_string).collect();
    let codes = TextField {
        label: "Codes for a missing value",
        placeholder: "age=99; price=none",
        value: written.join("; "),
        apply: |study, text| parse_each(&text, Codes::parse).map(|codes| study.notation.missing = codes),
    };
    let decimal = |(label, mark)| {
        offer(send, label, mark == notation.decimal, move |study| study.notation.decimal = mark)
    };
    let dates = |(label, order)| {
        offer(send, label, order == notation.dates, move |study| study.notation.dates = order)
    };
    // A run that meets an unclear cell stops, and asks for one of these answers.
    let is_open = running.outcome.failure.is_some() || !notation.is_detected();
    html! {
        <section>
            <details open={is_open}>
                <summary>{ "How cells are read" }</summary>
                { codes.view(send) }
                <div class="even">
                    { select("Decimal mark", DECIMAL_MARKS.map(decimal)) }
                    { select("Order of dates", DATE_ORDERS.map(dates)) }
                </div>
            </details>
        </section>
    }
}
