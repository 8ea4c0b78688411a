//! What each column is for.

use brittle_base::format::{count, quote};
use brittle_transfer_spec::cell::number;
use brittle_transfer_spec::column::Kind;
use brittle_transfer_spec::outline::TableOutline;
use brittle_transfer_spec::study::TransferStudy;
use brittle_ui::view::controls::{Offer, button, segments, select};
use yew::prelude::*;

use super::{Link, edit, line, toggle, try_edit};

pub fn view(study: &TransferStudy, outline: &TableOutline, link: &Link) -> Html {
    let role = |label: &'static str,
                none: &str,
                now: Option<&String>,
                set: fn(&mut TransferStudy, Option<String>)| {
        let now = now.and_then(|own| outline.find(own).ok());
        let columns =
            outline.headings.iter().enumerate().map(|(place, own)| (Some(place), Some(own.name.clone())));
        let offer = |(place, name): (Option<usize>, Option<String>)| Offer {
            label: name.clone().unwrap_or(none.into()),
            chosen: place == now,
            choose: edit(link, move |study, ()| set(study, name.clone())),
        };
        select(label, [(None, None)].into_iter().chain(columns).map(offer))
    };
    let is_measured =
        |own: usize| outline.headings[own].kind == Kind::Numbers && outline.headings[own].levels > 2;
    let threshold = try_edit(link, |study, text: String| {
        let read =
            |own: &str| number(own).ok_or_else(|| format!("The threshold {} is not a number.", quote(own)));
        Some(text.trim()).filter(|own| !own.is_empty()).map(read).transpose().map(|above| study.above = above)
    });
    let used = study.feature_columns(outline).unwrap_or_default();
    let text_as = |(label, embeds): (&str, bool)| Offer {
        label: label.into(),
        chosen: embeds == study.embeds,
        choose: edit(link, move |study, ()| study.embeds = embeds),
    };
    html! {
        <section>
            <h2>{ "Columns" }</h2>
            <div class="even">
                { role("Label", "Choose…", Some(&study.label), |study, name| (study.label, study.above) = (name.unwrap_or_default(), None)) }
                { role("Domain", "Choose…", Some(&study.domain), |study, name| study.domain = name.unwrap_or_default()) }
            </div>
            if study.above.is_some() || outline.find(&study.label).is_ok_and(is_measured) {
                { line("Predict whether it is above", "No threshold: each value is a class", study.above.map(|own| own.to_string()).unwrap_or_default(), threshold) }
            }
            <div class="even">
                { role("Time", "None", study.time.as_ref(), |study, name| study.time = name) }
                { role("Subgroup", "None", study.subgroup.as_ref(), |study, name| study.subgroup = name) }
            </div>
            { features(study, outline, &used, link) }
            if used.iter().any(|&own| study.kind(outline, own) == Kind::Text) {
                { segments("Text becomes", [("Word counts (TF-IDF)", false), ("MiniLM vectors", true)].map(text_as)) }
            }
        </section>
    }
}

fn features(study: &TransferStudy, outline: &TableOutline, used: &[usize], link: &Link) -> Html {
    let names = std::rc::Rc::new(Vec::from_iter(used.iter().map(|&own| outline.headings[own].name.clone())));
    let targets = [&study.label, &study.domain].map(|own| outline.find(own).ok());
    let row = |place: usize| {
        let (heading, kind, names) = (&outline.headings[place], study.kind(outline, place), names.clone());
        let (name, same) = (heading.name.clone(), heading.name.clone());
        let turn = edit(link, move |study, ()| toggle(study.features.insert(names.to_vec()), &name));
        let recast = edit(link, move |study, ()| toggle(&mut study.categorical, &same));
        let other = if kind == heading.kind { Kind::Categories } else { heading.kind };
        html! {
            <div>
                <label class="check"><input type="checkbox" checked={used.contains(&place)} onchange={turn.reform(drop)} />{ &heading.name }</label>
                if other == kind || kind == Kind::Images {
                    <span class="help">{ kind.label() }</span>
                } else {
                    <button class="quiet" title={format!("Take it as {}", other.label())} onclick={recast.reform(drop)}>{ kind.label() }</button>
                }
            </div>
        }
    };
    html! {
        <details>
            <summary>{ format!("The model sees {}", count(used.len(), "column")) }</summary>
            <div class="actions">
                { button("All", edit(link, |study, ()| study.features = None)) }
                { button("None", edit(link, |study, ()| study.features = Some(Vec::new()))) }
            </div>
            <div class="columns">{ for (0..outline.headings.len()).filter(|&own| !targets.contains(&Some(own))).map(row) }</div>
            <p class="help">{ "Press a column’s kind to take it as categories, as for codes that look like numbers." }</p>
        </details>
    }
}
