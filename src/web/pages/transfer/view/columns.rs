//! What each column is for.

use std::rc::Rc;

use brittle_base::format::{count, quote};
use brittle_transfer_spec::cell::number;
use brittle_transfer_spec::column::Kind;
use brittle_transfer_spec::outline::TableOutline;
use brittle_transfer_spec::study::TransferStudy;
use brittle_ui::view::controls::{button, segments, select};
use brittle_ui::view::manual::manual_link;
use brittle_ui::view::notes::help;
use yew::prelude::*;

use super::edits::{TextField, edit, offer, toggle};
use crate::state::Msg;

const KIND_HELP: &str =
    "Press a column’s kind to take it as categories, as for codes that look like numbers.";

/// Gives a role to the column with this name, or to none.
type SetRole = fn(&mut TransferStudy, Option<String>);

pub fn view(study: &TransferStudy, outline: &TableOutline, send: &Callback<Msg>) -> Html {
    let role = |label: &'static str, no_column: &str, current: Option<&String>, set: SetRole| {
        let current = current.and_then(|name| outline.find(name).ok());
        let choice = |column: Option<usize>| {
            let name = column.map(|column| outline.headings[column].name.clone());
            let text = name.clone().unwrap_or(no_column.into());
            offer(send, &text, column == current, move |study| set(study, name.clone()))
        };
        select(label, [None].into_iter().chain((0..outline.headings.len()).map(Some)).map(choice))
    };
    let set_label: SetRole = |study, name| {
        study.label = name.unwrap_or_default();
        study.above = None;
    };
    let set_domain: SetRole = |study, name| study.domain = name.unwrap_or_default();
    let used = study.feature_columns(outline).unwrap_or_default();
    let text_as = |(label, embeds): (&str, bool)| {
        offer(send, label, embeds == study.embeds, move |study| study.embeds = embeds)
    };
    let text_forms = [("Word counts (TF-IDF)", false), ("MiniLM vectors", true)];
    html! {
        <section>
            <h2>{ "Columns" }{ manual_link("reference/transfer#what-a-model-sees") }</h2>
            <div class="even">
                { role("Label", "Choose…", Some(&study.label), set_label) }
                { role("Domain", "Choose…", Some(&study.domain), set_domain) }
            </div>
            { threshold(study, outline, send) }
            <div class="even">
                { role("Time", "None", study.time.as_ref(), |study, name| study.time = name) }
                { role("Subgroup", "None", study.subgroup.as_ref(), |study, name| study.subgroup = name) }
            </div>
            { features(study, outline, &used, send) }
            if used.iter().any(|&column| study.kind(outline, column) == Kind::Text) {
                { segments("Text becomes", text_forms.map(text_as)) }
            }
        </section>
    }
}

/// The field that turns a measurement into two classes. Other labels have none.
fn threshold(study: &TransferStudy, outline: &TableOutline, send: &Callback<Msg>) -> Html {
    let label = outline.find(&study.label).map(|column| &outline.headings[column]);
    let is_measurement = label.is_ok_and(|label| label.kind == Kind::Numbers && label.levels > 2);
    if study.above.is_none() && !is_measurement {
        return Html::default();
    }
    let field = TextField {
        label: "Predict whether it is above",
        placeholder: "No threshold: each value is a class",
        value: study.above.map(|threshold| threshold.to_string()).unwrap_or_default(),
        apply: |study, text| {
            let text = text.trim();
            let not_a_number = || format!("The threshold {} is not a number.", quote(text));
            study.above = if text.is_empty() { None } else { Some(number(text).ok_or_else(not_a_number)?) };
            Ok(())
        },
    };
    field.view(send)
}

/// A checkbox for each column that could be a feature. Those with the `used` indices are ticked.
fn features(study: &TransferStudy, outline: &TableOutline, used: &[usize], send: &Callback<Msg>) -> Html {
    let used_names: Rc<Vec<_>> =
        Rc::new(used.iter().map(|&column| outline.headings[column].name.clone()).collect());
    let targets = [&study.label, &study.domain].map(|name| outline.find(name).ok());
    let row = |column: usize| {
        let name = outline.headings[column].name.clone();
        let used_names = Rc::clone(&used_names);
        // The first tick turns "all that can be used" into a list.
        let on_tick = edit(send, move |study, ()| toggle(study.features.insert(used_names.to_vec()), &name));
        html! {
            <div>
                <label class="check">
                    <input type="checkbox" checked={used.contains(&column)} onchange={on_tick.reform(drop)} />
                    { &outline.headings[column].name }
                </label>
                { kind(study, outline, column, send) }
            </div>
        }
    };
    let candidates = (0..outline.headings.len()).filter(|&column| !targets.contains(&Some(column)));
    html! {
        <details>
            <summary>{ format!("The model sees {}", count(used.len(), "column")) }</summary>
            <div class="actions">
                { button("All", edit(send, |study, ()| study.features = None)) }
                { button("None", edit(send, |study, ()| study.features = Some(Vec::new()))) }
            </div>
            <div class="columns">{ for candidates.map(row) }</div>
            { help(KIND_HELP) }
        </details>
    }
}

/// A column's kind. Where it can be another, this is a button that switches between categories and what the
/// column seems to hold.
fn kind(study: &TransferStudy, outline: &TableOutline, column: usize, send: &Callback<Msg>) -> Html {
    let heading = &outline.headings[column];
    let kind = study.kind(outline, column);
    let other = if kind == heading.kind { Kind::Categories } else { heading.kind };
    if other == kind || kind == Kind::Images {
        return html! { <span class="help">{ kind.label() }</span> };
    }
    let name = heading.name.clone();
    let onclick = edit(send, move |study, ()| toggle(&mut study.categorical, &name)).reform(drop);
    html! {
        <button class="quiet" title={format!("Take it as {}", other.label())} {onclick}>
            { kind.label() }
        </button>
    }
}
