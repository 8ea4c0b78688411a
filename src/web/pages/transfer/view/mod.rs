//! How the state is drawn.

mod columns;
mod data;
mod notation;
mod results;
mod settings;

use std::rc::Rc;

use brittle_transfer_spec::study::TransferStudy;
use brittle_ui::view::table::titled;
use web_sys::HtmlInputElement;
use yew::html::Scope;
use yew::prelude::*;

use crate::app::{App, Msg};

type Link = Scope<App>;

pub fn page(app: &App, link: &Link) -> Html {
    html! {
        <div class="layout">
            <fieldset class="settings" aria-label="Settings" disabled={app.running.is_busy()}>
                { data::view(app, link) }
                if let Some(rows) = &app.rows { { columns::view(&app.study, &rows.outline, link) } }
                { notation::view(app, link) }
                { settings::view(&app.study, link) }
            </fieldset>
            <div class="story">
                { results::main(app, link) }
                { results::further(&app.running.outcome) }
                if let Some(rows) = &app.rows {
                    <section class="panel top" aria-label="The data">{ titled(&rows.outline.preview()) }</section>
                }
            </div>
        </div>
    }
}

/// A control's callback, from what it does to the study with the control's value.
fn try_edit<T: Clone + 'static>(
    link: &Link,
    change: impl Fn(&mut TransferStudy, T) -> Result<(), String> + 'static,
) -> Callback<T> {
    let change = Rc::new(change);
    link.callback(move |value: T| {
        let change = Rc::clone(&change);
        Msg::Edit(Rc::new(move |study| change(study, value.clone())))
    })
}

/// The same for a change that cannot fail.
fn edit<T: Clone + 'static>(link: &Link, change: impl Fn(&mut TransferStudy, T) + 'static) -> Callback<T> {
    try_edit(link, move |study, value| {
        change(study, value);
        Ok(())
    })
}

fn typed(on_text: Callback<String>) -> Callback<Event> {
    on_text.reform(|event: Event| event.target_unchecked_into::<HtmlInputElement>().value())
}

/// A line of text, which takes effect when it is left.
fn line(label: &'static str, placeholder: &'static str, value: String, on_text: Callback<String>) -> Html {
    html! { <Line {label} {placeholder} {value} {on_text} /> }
}

#[derive(PartialEq, Properties)]
struct LineProps {
    label: &'static str,
    placeholder: &'static str,
    value: String,
    on_text: Callback<String>,
}

#[component]
fn Line(LineProps { label, placeholder, value, on_text }: &LineProps) -> Html {
    let node = use_node_ref();
    // Written only when it changes: a `value` attribute would undo typing at every render.
    use_effect_with((value.clone(), node.clone()), |(value, node)| {
        node.cast::<HtmlInputElement>().into_iter().for_each(|input| input.set_value(value));
    });
    html! {
        <label class="field" data-control={*label}>
            <span>{ *label }</span>
            <input ref={node} spellcheck="false" placeholder={*placeholder} onchange={typed(on_text.clone())} />
        </label>
    }
}

fn toggle(list: &mut Vec<String>, entry: &str) {
    match list.iter().position(|own| own == entry) {
        Some(place) => drop(list.remove(place)),
        None => list.push(entry.into()),
    }
}
