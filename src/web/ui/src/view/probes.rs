//! A [`Panel`] that the file worker drew: its statement, its chart and its numbers.

use brittle_base::figure::{Drawing, Panel};
use brittle_eval::probe::Method;
use wasm_bindgen::JsCast;
use web_sys::Element;
use yew::prelude::*;

use super::controls::link;
use super::figure::Saves;
use super::notes::help;
use super::table::titled;
use crate::panels::{Mark, PanelMessage};

/// The probe or test-time repair that a panel is of.
pub fn method_of(panel: &Panel) -> &'static Method {
    Method::find(&panel.id).expect("the page and the file worker know the same methods")
}

/// Any finding. `on_message` hears of the marks that the pointer is on, and `pointed` shows the last of them.
pub fn article(label: AttrValue, panel: &Panel, on_message: &Callback<PanelMessage>, pointed: &Html) -> Html {
    let Panel { id, statement, drawing, tables, caveat, sources } = panel;
    let class = if drawing.is_some() { "statement" } else { "note" };
    html! {
        <article class="probe" aria-label={label.clone()}>
            <h3>{ label }</h3>
            <p {class} data-finding={id.clone()}>{ statement }</p>
            if let Some(drawing) = drawing {
                <div class="shown">
                    { figure(on_message, id, drawing) }
                    if drawing.markup[0].contains(" data-item=\"") {
                        <div class="pointed">{ pointed.clone() }</div>
                    }
                </div>
                <p class="help">
                    { caveat }
                    for [title, url] in sources { { link(title, url, title) }{ "." } }
                </p>
                <details class="long">
                    <summary>{ "The numbers" }</summary>
                    { for tables.iter().map(titled) }
                </details>
            }
        </article>
    }
}

/// A panel's chart, with the buttons that save it.
pub fn figure(on_message: &Callback<PanelMessage>, id: &str, drawing: &Drawing) -> Html {
    let on_message = on_message.clone();
    let onpointerover = move |event: PointerEvent| {
        if let Some(mark) = mark_under(&event) {
            on_message.emit(PanelMessage::Point(mark));
        }
    };
    let file = drawing.file.clone();
    let svg = Callback::from(move |()| file.clone());
    html! {
        <figure class="figure lines drawn" {onpointerover}>
            <figcaption>
                <span>{ &drawing.title }</span>
                <Saves id={id.to_owned()} title={drawing.title.clone()} {svg} />
            </figcaption>
            // The markup was written from a `Node`, which escapes all text.
            for markup in &drawing.markup { <div>{ Html::from_html_unchecked(markup.clone().into()) }</div> }
            { help(&drawing.note) }
        </figure>
    }
}

fn mark_under(event: &PointerEvent) -> Option<Mark> {
    let element: Element = event.target()?.unchecked_into();
    Some(Mark {
        item: element.get_attribute("data-item")?,
        condition: element.get_attribute("data-condition")?,
        text: element.text_content().unwrap_or_default(),
    })
}
