//! The choice of remedies, and what they did.

use brittle_text::TextSummary;
use brittle_text::repair::{PromptRepair, REGISTRY};
use yew::html::Scope;
use yew::prelude::*;

use super::controls::{family, paper, switch};
use super::{figure, table};
use crate::app::{App, Msg};
use crate::state::Edit;

pub fn settings(app: &App, link: &Scope<App>) -> Html {
    let chosen = &app.setup.experiment.repairs;
    let count = chosen.iter().filter(|id| PromptRepair::find(id).is_some()).count();
    let remedies = REGISTRY.iter().map(|known| {
        let is_on = chosen.iter().any(|id| id == known.id);
        let help = html! { if is_on { <p class="help">{ known.help }{ paper(&known.paper) }</p> } };
        switch(known.label, is_on, link.callback(|_| Msg::Edit(Edit::Repair(known.id))), help)
    });
    let help =
        html! { <p class="help">{ "Other ways of asking, each tried with and without every change." }</p> };
    family("Remedies", count, [help].into_iter().chain(remedies).collect())
}

pub fn results(summary: &TextSummary) -> Html {
    html! {
        if let Some(repairs) = &summary.analysis.repairs {
            <section class="panel beside">
                <h2>{ "Does a remedy help?" }</h2>
                <p class="statement">{ &repairs.finding }</p>
                { figure::all([&repairs.figure], &summary.caption) }
                { table::titled(&repairs.table) }
            </section>
        }
    }
}
