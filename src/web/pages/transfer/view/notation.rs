//! The answers to what a table's cells leave open.

use brittle_transfer_spec::notation::{Codes, DateOrder, Decimal};
use brittle_transfer_spec::study::TableSource;
use brittle_ui::view::controls::{Offer, select};
use yew::prelude::*;

use super::{Link, edit, line, try_edit};
use crate::app::App;

pub fn view(App { study, rows, running, .. }: &App, link: &Link) -> Html {
    let notation = &study.notation;
    let has_table = matches!(study.data, TableSource::Files(_))
        && rows.as_ref().is_some_and(|rows| !rows.outline.has_images());
    let codes = Vec::from_iter(notation.missing.iter().map(Codes::to_string)).join("; ");
    let on_codes = try_edit(link, |study, text: String| {
        let all = text.split(';').filter(|codes| !codes.trim().is_empty()).map(Codes::parse);
        all.collect::<Result<_, _>>().map(|codes| study.notation.missing = codes)
    });
    let decimal = |(label, mark): (&str, Option<Decimal>)| Offer {
        label: label.into(),
        chosen: mark == notation.decimal,
        choose: edit(link, move |study, ()| study.notation.decimal = mark),
    };
    let dates = |(label, order): (&str, Option<DateOrder>)| Offer {
        label: label.into(),
        chosen: order == notation.dates,
        choose: edit(link, move |study, ()| study.notation.dates = order),
    };
    // A run that meets such a cell stops, and asks for one of these.
    let is_open = running.outcome.failure.is_some() || !notation.is_detected();
    html! {
        if has_table {
            <section>
                <details open={is_open}>
                    <summary>{ "How cells are read" }</summary>
                    { line("Codes for a missing value", "age=99; price=none", codes, on_codes) }
                    <div class="even">
                        { select("Decimal mark", [("Detected", None), ("Point", Some(Decimal::Point)), ("Comma", Some(Decimal::Comma))].map(decimal)) }
                        { select("Order of dates", [("Detected", None), ("Day first", Some(DateOrder::DayFirst)), ("Month first", Some(DateOrder::MonthFirst))].map(dates)) }
                    </div>
                </details>
            </section>
        }
    }
}
