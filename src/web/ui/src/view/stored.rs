//! What the browser keeps between visits: runs and models.

use brittle_base::format::megabytes;
use js_sys::{Date, JSON};
use yew::prelude::*;

use crate::archive::Record;
use crate::desk::{Desk, ModelMsg};
use crate::history::{Action, Entry};
use crate::library::Library;
use crate::runner::Control;

pub fn view(desk: &Desk, saved: &[Entry], on_control: Callback<Control>) -> Html {
    let models = desk.library.iter().flat_map(Library::stored).map(|(entry, size)| {
        let card = entry.card.clone();
        let name = format!("{}{}", card.model.name(), card.precision.suffix());
        let text = format!("{name} · {}", megabytes(size));
        row(text.into(), "Remove", &name, desk.on_model.reform(move |_| ModelMsg::Forget(card.clone())))
    });
    html! {
        <>
            { list("History", saved.iter().map(|saved| entry(saved, &on_control)).collect()) }
            { list("Models stored in this browser", models.collect()) }
        </>
    }
}

fn entry(entry: &Entry, on_control: &Callback<Control>) -> Html {
    let act = |action: Action| {
        let fragment = entry.fragment.clone();
        on_control.reform(move |_| Control::History(action, fragment.clone()))
    };
    let (Record { caption, finding, .. }, models) = (&entry.records[0], entry.members.len());
    if entry.is_removed {
        return row(format!("Removed: {caption}").into(), "Undo", "the removal", act(Action::Undo));
    }
    let mut lines = Vec::from_iter((models > 1).then(|| format!("A comparison of {models} models")));
    for Record { caption, planned, finished, .. } in &entry.records {
        lines.push(format!("{caption}: {finished} of {planned}"));
    }
    let text = html! {
        <span>
            <a href={format!("#{}", entry.fragment)} onclick={act(Action::Open)}>{ lines.join("\n") }</a>
            <span class="help">{ format!("{} · {}", date(entry.saved_at()), entry.settings) }</span>
            if models == 1 { <span class="help">{ finding }</span> }
        </span>
    };
    row(text, "Remove", caption, act(Action::Remove))
}

/// A time in seconds since 1970, in the visitor's time zone.
fn date(seconds: f64) -> String {
    let style = JSON::parse(r#"{"dateStyle":"medium","timeStyle":"short"}"#).expect("it is JSON");
    Date::new(&(seconds * 1000.0).into()).to_locale_string("en-GB", &style).into()
}

fn list(title: &'static str, rows: Vec<Html>) -> Html {
    html! { if !rows.is_empty() { <details><summary>{ title }</summary>{ for rows }</details> } }
}

fn row(text: Html, action: &'static str, name: &str, onclick: Callback<MouseEvent>) -> Html {
    html! { <p class="stored">{ text }<button class="quiet" aria-label={format!("{action} {name}")} {onclick}>{ action }</button></p> }
}
