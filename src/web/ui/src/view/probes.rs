//! The choice of probes and test-time repairs, and what they found.

use brittle_base::figure::{Drawing, Panel};
use brittle_eval::probe::{ChosenMethods, METHODS, Method, MethodGroup, Shortfall};
use wasm_bindgen::JsCast;
use web_sys::Element;
use yew::prelude::*;

use super::controls::{Offer, button, family, link, select, switch};
use super::figure::Saves;
use super::table::titled;
use crate::probing::{ProbeMsg, Probing};

/// `on_toggle` gets a method to turn on or off, or none for the usual probes.
pub fn choices(
    offers: fn(&Method) -> bool,
    chosen: &ChosenMethods,
    shortfalls: &[Shortfall],
    on_toggle: Callback<Option<&'static Method>>,
) -> Html {
    let is_on = |method: &Method| chosen.0.iter().any(|own| own.id == method.id);
    let group = |(group, question): (MethodGroup, &'static str)| {
        let methods = || METHODS.iter().filter(|own| own.group == group && offers(own));
        let count = methods().filter(|own| is_on(own)).count();
        let choice = |method: &'static Method| {
            let shortfall = shortfalls.iter().find(|shortfall| shortfall.method.id == method.id);
            let help = html! {
                <>
                    <p class="help">{ method.help }</p>
                    if let Some(shortfall) = shortfall { { shortfall_note(shortfall, shortfall.why.clone()) } }
                </>
            };
            switch(method.label, is_on(method), on_toggle.reform(move |_| Some(method)), help)
        };
        family(question, count, methods().map(choice).collect())
    };
    html! {
        <section>
            <h2>{ "Ask why" }</h2>
            { for MethodGroup::ALL.map(group) }
            if chosen.0.is_empty() { <div class="actions">{ button("Add the usual probes", on_toggle.reform(|()| None)) }</div> }
        </section>
    }
}

/// Names, before a run, the chosen methods that would give nothing.
pub fn unworkable(shortfalls: &[Shortfall]) -> Html {
    let note = |shortfall: &Shortfall| {
        shortfall_note(shortfall, format!("“{}” cannot work here. {}", shortfall.method.label, shortfall.why))
    };
    shortfalls.iter().filter(|shortfall| shortfall.is_fatal).map(note).collect()
}

fn shortfall_note(shortfall: &Shortfall, text: String) -> Html {
    html! { <p class={classes!("note", shortfall.is_fatal.then_some("warning"))}>{ text }</p> }
}

/// A section for each group that has findings. `conditions` has the id and the title of each perturbed
/// one, and `pointed` shows the item that the pointer was last on.
pub fn results(probing: &Probing, conditions: impl Iterator<Item = [String; 2]>, pointed: Html) -> Html {
    let panels = match probing.panels() {
        _ if !probing.is_wanted() => return Html::default(),
        None => {
            return html! { <section class="panel" aria-busy="true"><p class="help">{ "Working out the probes…" }</p></section> };
        }
        Some(Err(why)) => {
            return html! { <section class="panel"><p class="note warning">{ why }</p></section> };
        }
        Some(Ok(panels)) => panels,
    };
    let worst = [String::new(), "the change that moved most answers".into()];
    let mut offers = Some([worst].into_iter().chain(conditions).map(|[id, label]| Offer {
        label,
        chosen: id == probing.under,
        choose: probing.on_message.reform(move |()| ProbeMsg::Under(id.clone())),
    }));
    let section = |(group, question): (MethodGroup, &'static str)| {
        let own: Vec<_> = panels.iter().filter(|own| method(own).group == group).collect();
        html! {
            if !own.is_empty() {
                <section class="panel probes" aria-label={question} aria-busy={probing.is_busy.then_some("true")}>
                    <h2>{ question }</h2>
                    if let Some(offers) = offers.take().filter(|_| group != MethodGroup::Fixed) {
                        <div class="filters">{ select("Look closest at", offers) }</div>
                    }
                    for own in own { { panel(probing, own, &pointed) } }
                </section>
            }
        }
    };
    MethodGroup::ALL.map(section).into_iter().collect()
}

fn method(panel: &Panel) -> &'static Method {
    Method::find(&panel.id).expect("the page and the clerk know the same methods")
}

pub fn panel(probing: &Probing, panel: &Panel, pointed: &Html) -> Html {
    article(method(panel).label.into(), panel, &probing.on_message, pointed)
}

/// Any finding. `on_message` hears of the marks that the pointer is on.
pub fn article(label: AttrValue, panel: &Panel, on_message: &Callback<ProbeMsg>, pointed: &Html) -> Html {
    let Panel { id, statement, drawing, tables, caveat, sources } = panel;
    html! {
        <article class="probe" aria-label={label.clone()}>
            <h3>{ label }</h3>
            <p class={if drawing.is_some() { "statement" } else { "note" }} data-finding={id.clone()}>{ statement }</p>
            if let Some(drawing) = drawing {
                <div class="shown">
                    { figure(on_message, id, drawing) }
                    if drawing.markup[0].contains(" data-item=\"") { <div class="pointed">{ pointed.clone() }</div> }
                </div>
                <p class="help">{ caveat }for [title, url] in sources { { link(title, url, title) }{ "." } }</p>
                <details class="long"><summary>{ "The numbers" }</summary>{ for tables.iter().map(titled) }</details>
            }
        </article>
    }
}

pub fn figure(
    on_message: &Callback<ProbeMsg>,
    id: &str,
    Drawing { title, note, markup, file }: &Drawing,
) -> Html {
    let on_message = on_message.clone();
    let point = move |event: PointerEvent| {
        let mark: Element = event.target().expect("it has one").unchecked_into();
        if let [Some(item), Some(condition)] =
            ["data-item", "data-condition"].map(|name| mark.get_attribute(name))
        {
            on_message.emit(ProbeMsg::Point([item, condition, mark.text_content().unwrap_or_default()]));
        }
    };
    let (title, file) = (title.clone(), file.clone());
    html! {
        <figure class="figure lines drawn" onpointerover={point}>
            <figcaption><span>{ &title }</span><Saves id={id.to_owned()} {title} svg={Callback::from(move |()| file.clone())} /></figcaption>
            // The clerk wrote these with core's `Node`, which escapes all text.
            for markup in markup { <div>{ Html::from_html_unchecked(markup.clone().into()) }</div> }
            <p class="help">{ note }</p>
        </figure>
    }
}
