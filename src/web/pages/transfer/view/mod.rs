//! How the state is drawn.

mod columns;
mod data;
mod edits;
mod notation;
mod results;
mod settings;

use brittle_ui::view::table::titled;
use yew::prelude::*;

use crate::state::State;

pub fn page(state: &State) -> Html {
    let State { study, running, send, .. } = state;
    let outline = state.data.as_ref().map(|data| &data.outline);
    html! {
        <div class="layout">
            <fieldset class="settings" aria-label="Settings" disabled={running.is_busy()}>
                { data::view(study, outline, send) }
                if let Some(outline) = outline { { columns::view(study, outline, send) } }
                { notation::view(state) }
                { settings::view(study, send) }
            </fieldset>
            <div class="story">
                { results::main(state) }
                { results::further(&running.outcome) }
                if let Some(outline) = outline {
                    <section class="panel top" aria-label="The data">{ titled(&outline.preview()) }</section>
                }
            </div>
        </div>
    }
}
