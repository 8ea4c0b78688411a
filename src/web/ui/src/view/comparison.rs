//! Several runs on one chart: the experiment's models, and any reports beside them.

use brittle_base::figure::Panel;
use yew::prelude::*;

use super::controls::{Offer, button, segments};
use super::probes::figure;
use super::status::so_far;
use super::table::titled;
use crate::probing::Probing;

/// `tabs` choose among the experiment's models, and `on_end` is given if there are reports.
pub fn view(comparing: &Probing, tabs: Vec<Offer>, on_end: Option<Callback<()>>) -> Html {
    let compared = |Panel { id, statement, drawing, tables, caveat, .. }: &Panel| {
        let (tested, others) = tables.split_last()?;
        Some(html! {
            <>
                <h2 class="finding">{ so_far(comparing.is_provisional) }{ statement }</h2>
                { figure(&comparing.on_message, id, drawing.as_ref()?) }
                for note in caveat.lines() { <p class="note">{ note }</p> }
                { for others.iter().map(titled) }
                <details><summary>{ "The differences, tested" }</summary>{ titled(tested) }</details>
            </>
        })
    };
    let found = match comparing.panels() {
        None => html! { <p class="help" aria-busy="true">{ "Comparing the runs…" }</p> },
        Some(Err(why)) => html! { <p class="note warning">{ why }</p> },
        Some(Ok(panels)) => panels.first().and_then(compared).unwrap_or_default(),
    };
    html! {
        <>
            { found }
            if let Some(on_end) = on_end { <div class="actions">{ button("Stop comparing with reports", on_end) }</div> }
            if tabs.len() > 1 { { segments("Results of", tabs) } }
        </>
    }
}
