//! How the state is drawn. Users' text only ever becomes text nodes.

mod camera;
mod changes;
mod data;
mod gallery;
mod preview;
mod problems;
mod results;
mod settings;
mod studio;

use brittle_base::format::count;
use brittle_ui::browser;
use brittle_ui::view::controls::Offer;
use brittle_ui::view::probes;
use brittle_ui::view::status::{self, Toolbar, download_note};
use yew::html::Scope;
use yew::prelude::*;

use crate::app::{App, LookMsg, Msg};
use crate::edit::Edit;
use crate::run::Run;

type Link = Scope<App>;

pub fn page(app: &App, link: &Link) -> Html {
    let run = app.shown_run().filter(|run| !run.own.results.is_empty());
    let is_single = app.set().is_some_and(|set| set.album.photos.len() == 1);
    html! {
        <div class="layout">
            { settings::view(app, link) }
            <div class="story">
                if is_single { { studio::view(app, link, true) } }
                <section class="panel main" aria-label="Finding">
                    { toolbar(app, link) }
                    { problems::view(app, link) }
                    { results::comparison(app, link) }
                    { results::view(app, link, run) }
                </section>
                if let Some(run) = run.filter(|_| !app.runner.is_running()) {
                    { findings(app, run) }
                    { gallery::view(app, link, run) }
                }
                if !is_single { { studio::view(app, link, false) } }
            </div>
        </div>
    }
}

fn findings(app: &App, run: &Run) -> Html {
    let conditions =
        run.summary.conditions[1..].iter().map(|own| [own.figures.id.clone(), own.figures.title()]);
    let text = app.probing.pointed.as_ref().map_or("Point at a mark to see its image.", |[_, _, text]| text);
    let pointed = match app.set().zip(app.pointed()) {
        Some((set, key)) => studio::side(app, set, text, &key, None),
        None => html! { <p class="note">{ text }</p> },
    };
    probes::results(&app.probing, conditions, pointed)
}

fn toolbar(app: &App, link: &Link) -> Html {
    let shown = app.shown_run().map(|run| {
        (&**run, run.own.experiment.model.name(), count(run.summary.conditions[0].figures.n, "image"))
    });
    let bar = Toolbar {
        can_run: app.can_run(),
        models: app.experiment.models().map(|model| app.usable_model(model)).collect(),
        runs: app.runs(),
        shown,
        items: "images",
        link: format!("{}#{}", browser::site(), app.experiment.fragment()),
        on_control: link.callback(Msg::Control),
    };
    status::view(bar, &app.runner, &app.desk)
}

fn offer(link: &Link, label: impl Into<String>, chosen: bool, edit: Edit) -> Offer {
    Offer { label: label.into(), chosen, choose: link.callback(move |()| Msg::Edit(edit.clone())) }
}

/// The button that loads the model for single images, unless that cannot be. Once pressed it is only marked
/// as disabled, so that it keeps the keyboard's focus.
fn invitation(app: &App, link: &Link, label: &str) -> Html {
    let is_looking = app.is_looking();
    let is_offered = if is_looking { app.looks.is_pressed } else { !app.runner.is_running() };
    html! {
        if let Some((_, entry)) = app.ready(app.shown()).filter(|_| is_offered) {
            <div class="actions">
                <button aria-disabled={is_looking.then_some("true")} onclick={link.callback(|_| Msg::Look(LookMsg::Invite))}>{ label }</button>
                <span class="help">{ download_note(&[Some(entry)]).filter(|_| !is_looking).unwrap_or_default() }</span>
            </div>
        }
    }
}
