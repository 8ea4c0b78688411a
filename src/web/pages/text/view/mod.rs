//! The views that only text has. Users' text only ever becomes text nodes.

mod answers;
mod card;
mod chart;
mod data;
mod editor;
mod flips;
mod harness;
mod highlight;
mod mapping;
mod perturbations;
mod preview;
pub mod problems;
mod repairs;
pub mod results;
pub mod settings;

use brittle_text::report::has_conditions;
use yew::prelude::*;

use self::answers::Answers;
use self::flips::Flips;
use self::preview::Preview;
use crate::state::Page;

pub fn panels_below(page: &Page) -> Html {
    let run = page.shown_run();
    html! {
        <>
            { mapping::view(page) }
            if let Some(run) = run { { repairs::results(&run.summary) } }
            { page.probe_results(None) }
            if run.is_some_and(|run| has_conditions(&run.summary)) { { page.slices() } }
            { items(page) }
            { editor::view(page) }
        </>
    }
}

/// Single questions: those whose answers flipped, or else all answers, or before a run a preview.
fn items(page: &Page) -> Html {
    let on_edit = page.subject.editor.on_compose.clone();
    match (page.shown_run().cloned(), &page.subject.setup.ready) {
        (Some(run), _) if run.summary.conditions.len() > 1 && has_conditions(&run.summary) => {
            html! { <Flips {run} {on_edit} /> }
        }
        (Some(run), _) => html! { <Answers {run} {on_edit} /> },
        (None, Ok(ready)) => {
            html! { <Preview plan={ready.plan.clone()} items={ready.items.clone()} {on_edit} /> }
        }
        (None, Err(_)) => Html::default(),
    }
}
