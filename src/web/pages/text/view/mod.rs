//! How the state is drawn. Users' text only ever becomes text nodes.

mod answers;
mod card;
mod changes;
mod chart;
mod comparison;
mod data;
mod editor;
mod exports;
mod flips;
mod highlight;
mod mapping;
mod models;
mod preview;
mod problems;
mod remedies;
mod results;
mod settings;
mod slices;
mod status;

use brittle_ui::view::{controls, figure, probes, stored, table};
use yew::html::Scope;
use yew::prelude::*;

use crate::app::{App, Msg};
use crate::state::Run;

pub fn page(app: &App, link: &Scope<App>) -> Html {
    let run = app.run_of(&app.shown()).filter(|run| !run.results.is_empty());
    let on_edit = link.callback(Msg::Compose);
    let details = match (run, &app.setup.ready) {
        (Some(run), _) if run.summary.conditions.len() > 1 && run.summary.has_conditions() => {
            html! { <flips::Flips run={run.clone()} {on_edit} /> }
        }
        (Some(run), _) => html! { <answers::Answers run={run.clone()} {on_edit} /> },
        (None, Ok(ready)) => {
            html! { <preview::Preview plan={ready.plan.clone()} items={ready.items.clone()} {on_edit} /> }
        }
        (None, Err(_)) => Html::default(),
    };
    let mapping = mapping::view(app, link, run.is_none());
    html! {
        <div class="layout">
            { settings::view(app, link) }
            <div class="story">
                <section class="panel main" aria-label="Finding">
                    { status::view(app, link) }
                    { problems::view(app, link) }
                    { comparison::view(app, link) }
                    { results::view(app, link, run) }
                    { exports::view(app, link) }
                </section>
                { mapping }
                { run.map(|run| remedies::results(&run.summary)).unwrap_or_default() }
                { run.map(|run| findings(app, run)).unwrap_or_default() }
                if let Some(run) = run.filter(|_| !app.runner.is_running()) { <slices::Slices run={run.clone()} /> }
                { details }
                { editor::view(app, link) }
            </div>
        </div>
    }
}

fn findings(app: &App, run: &Run) -> Html {
    let conditions = run.summary.conditions[1..].iter().map(|own| [own.id.clone(), own.title()]);
    let pointed =
        app.probing.pointed.as_ref().map_or("Point at a mark to see its item.", |[_, _, text]| text);
    probes::results(&app.probing, conditions, html! { <p class="note">{ pointed }</p> })
}
