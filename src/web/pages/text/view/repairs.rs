//! The choice of prompt repairs, and what they did.

use brittle_text::TextSummary;
use brittle_text::repair::{PromptRepair, REGISTRY};
use brittle_ui::view::controls::{family, paper, switch};
use brittle_ui::view::figure;
use brittle_ui::view::manual::manual_link;
use brittle_ui::view::notes::help_with;
use brittle_ui::view::table::titled;
use yew::prelude::*;

use crate::state::{Page, TextEdit};

pub fn settings(page: &Page) -> Html {
    let chosen = &page.experiment.repairs;
    let introduction = "Other ways of asking, each tried with and without every change.";
    let mut parts = vec![help_with(introduction, manual_link("reference/repairs#prompt-repairs"))];
    for repair in REGISTRY.iter() {
        let is_on = chosen.iter().any(|id| id == repair.id);
        let help = if is_on { help_with(repair.help, paper(&repair.paper)) } else { Html::default() };
        let onchange = page.subject.edits(TextEdit::Repair(repair.id)).reform(drop);
        parts.push(switch(repair.label, is_on, onchange, help));
    }
    let count = chosen.iter().filter(|id| PromptRepair::find(id).is_some()).count();
    family("Prompt repairs", count, parts.into_iter().collect())
}

pub fn results(summary: &TextSummary) -> Html {
    let Some(repairs) = &summary.analysis.repairs else { return Html::default() };
    html! {
        <section class="panel beside">
            <h2>{ "Does a prompt repair help?" }</h2>
            <p class="statement">{ &repairs.finding }</p>
            { figure::all([&repairs.figure], &summary.caption) }
            { titled(&repairs.table) }
        </section>
    }
}
