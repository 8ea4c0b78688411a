//! The methods and the analyses.

use brittle_transfer_spec::catalog::{ANALYSES, CatalogEntry, METHODS, probes};
use brittle_transfer_spec::study::{Group, MAX_SEEDS, TransferStudy, list};
use brittle_ui::view::controls::{Number, Offer, family, select, switch};
use yew::prelude::*;

use super::{Link, edit, line, toggle, try_edit};

pub fn view(study: &TransferStudy, link: &Link) -> Html {
    let lead = |CatalogEntry { id, label, .. }: CatalogEntry| Offer {
        label: label.into(),
        chosen: study.methods[0] == id,
        choose: edit(link, move |study, ()| {
            let others = study.methods.drain(1..).filter(|own| own != id);
            study.methods = [id.into()].into_iter().chain(others).collect();
        }),
    };
    let rival = |CatalogEntry { id, label, help }: CatalogEntry| {
        let turn = edit(link, move |study, ()| toggle(&mut study.methods, id));
        switch(
            label,
            study.methods.iter().any(|own| own == id),
            turn.reform(drop),
            html! { <p class="help">{ help }</p> },
        )
    };
    let analysis = |CatalogEntry { id, label, help }: CatalogEntry| {
        let turn = edit(link, move |study, ()| toggle(&mut study.analyses, id));
        let below = html! { <><p class="help">{ help }</p>if id == "groups" && study.asks(id) { { groups(study, link) } }</> };
        switch(label, study.asks(id), turn.reform(drop), below)
    };
    let number = |label: &'static str, value: u32, [min, max]: [u32; 2], set: fn(&mut TransferStudy, u32)| {
        let on_change = edit(link, move |study, own: Option<u32>| set(study, own.unwrap_or(value)));
        html! { <Number {label} value={Some(value)} {min} {max} placeholder="" {on_change} /> }
    };
    let rivals = METHODS.into_iter().filter(|own| own.id != study.methods[0]).map(rival);
    html! {
        <>
            <section>
                <h2>{ "Model" }</h2>
                { select("Method", METHODS.map(lead)) }
                { family("Compare with other methods", study.methods.len() - 1, rivals.collect()) }
                <div class="even">
                    { number("First seed", study.seed, [0, u32::MAX], |study, own| study.seed = own) }
                    { number("Seeds", study.seeds, [1, MAX_SEEDS], |study, own| study.seeds = own) }
                </div>
            </section>
            <section>
                <h2>{ "Also ask" }</h2>
                { for ANALYSES.map(analysis) }
                { family("Could we have known?", probes().iter().filter(|own| study.asks(own.id)).count(), probes().map(analysis).into_iter().collect()) }
            </section>
        </>
    }
}

fn groups(study: &TransferStudy, link: &Link) -> Html {
    let written =
        Vec::from_iter(study.groups.iter().map(|own| format!("{}={}", own.name, own.columns.join(", "))));
    let on_groups = try_edit(link, |study, text: String| {
        let all = text.split(';').filter(|own| !own.trim().is_empty()).map(Group::parse);
        all.collect::<Result<_, _>>().map(|groups| study.groups = groups)
    });
    html! {
        <>
            { line("Groups", "body=age, sex; labs=lab_*", written.join("; "), on_groups) }
            { line("Concepts in the texts", "sleep*, panic attack", study.concepts.join(", "), edit(link, |study, text: String| study.concepts = list(&text))) }
        </>
    }
}
