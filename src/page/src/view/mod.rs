//! How the state is drawn. Users' text only ever becomes text nodes.

mod card;
mod changes;
mod chart;
mod controls;
mod editor;
mod flips;
mod highlight;
mod preview;
mod problems;
mod results;
mod settings;
mod share;
mod status;
mod stored;
mod sweep;

use yew::html::Scope;
use yew::prelude::*;

use crate::app::{App, Msg};

pub fn page(app: &App, link: &Scope<App>) -> Html {
    let run = app.runner.run_of(&app.setup.experiment).filter(|run| !run.results.is_empty());
    let on_edit = link.callback(Msg::Compose);
    let details = match (run, &app.setup.ready) {
        (Some(run), _) => html! { <flips::Flips run={run.clone()} {on_edit} /> },
        (None, Ok(ready)) => {
            html! { <preview::Preview plan={ready.plan.clone()} items={ready.items.clone()} {on_edit} /> }
        }
        (None, Err(_)) => Html::default(),
    };
    html! {
        <div class="layout">
            { settings::view(app, link) }
            <div class="story">
                <section class="panel main" aria-label="Finding">
                    { status::view(app, link) }
                    { problems::view(app, link) }
                    { results::view(app, run) }
                </section>
                { details }
                { editor::view(app, link) }
            </div>
        </div>
    }
}
