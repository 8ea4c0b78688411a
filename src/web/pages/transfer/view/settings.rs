//! The methods and the analyses.

use brittle_transfer_spec::catalog::{ANALYSES, CatalogEntry, METHODS, probes};
use brittle_transfer_spec::lists::list;
use brittle_transfer_spec::study::{Group, MAX_SEEDS, TransferStudy};
use brittle_ui::view::controls::{family, select, switch};
use brittle_ui::view::manual::manual_link;
use brittle_ui::view::notes::help;
use yew::prelude::*;

use super::edits::{TextField, edit, number_field, offer, parse_each, toggle};
use crate::state::Msg;

pub fn view(study: &TransferStudy, send: &Callback<Msg>) -> Html {
    html! {
        <>
            { methods(study, send) }
            { analyses(study, send) }
        </>
    }
}

fn methods(study: &TransferStudy, send: &Callback<Msg>) -> Html {
    let as_first = |CatalogEntry { id, label, .. }| {
        offer(send, label, study.methods[0] == id, move |study| {
            let others = study.methods.drain(1..).filter(|other| other != id);
            study.methods = [id.into()].into_iter().chain(others).collect();
        })
    };
    let as_other = |method: CatalogEntry| {
        let on_tick = edit(send, move |study, ()| toggle(&mut study.methods, method.id));
        let is_on = study.methods.iter().any(|id| id == method.id);
        switch(method.label, is_on, on_tick.reform(drop), help(method.help))
    };
    let others = METHODS.into_iter().filter(|method| method.id != study.methods[0]).map(as_other);
    let on_seed = edit(send, |study, seed| study.seed = seed);
    let on_seeds = edit(send, |study, seeds| study.seeds = seeds);
    html! {
        <section>
            <h2>{ "Model" }{ manual_link("reference/transfer#methods") }</h2>
            { select("Method", METHODS.map(as_first)) }
            { family("Compare with other methods", study.methods.len() - 1, others.collect()) }
            <div class="even">
                { number_field("First seed", study.seed, [0, u32::MAX], on_seed) }
                { number_field("Seeds", study.seeds, [1, MAX_SEEDS], on_seeds) }
            </div>
        </section>
    }
}

fn analyses(study: &TransferStudy, send: &Callback<Msg>) -> Html {
    let control = |analysis: &CatalogEntry| {
        let id = analysis.id;
        let on_tick = edit(send, move |study, ()| toggle(&mut study.analyses, id));
        let below = html! {
            <>
                { help(analysis.help) }
                if id == "groups" && study.asks(id) { { groups(study, send) } }
            </>
        };
        switch(analysis.label, study.asks(id), on_tick.reform(drop), below)
    };
    let controls = |entries: &[CatalogEntry]| -> Html { entries.iter().map(control).collect() };
    let probes = probes();
    let probes_on = probes.iter().filter(|probe| study.asks(probe.id)).count();
    html! {
        <section>
            <h2>{ "Also ask" }{ manual_link("reference/transfer#analyses") }</h2>
            { controls(&ANALYSES) }
            { family("Could we have known?", probes_on, controls(&probes)) }
        </section>
    }
}

fn groups(study: &TransferStudy, send: &Callback<Msg>) -> Html {
    let written: Vec<_> =
        study.groups.iter().map(|group| format!("{}={}", group.name, group.columns.join(", "))).collect();
    let groups = TextField {
        label: "Groups",
        placeholder: "body=age, sex; labs=lab_*",
        value: written.join("; "),
        apply: |study, text| parse_each(&text, Group::parse).map(|groups| study.groups = groups),
    };
    let concepts = TextField {
        label: "Concepts in the texts",
        placeholder: "sleep*, panic attack",
        value: study.concepts.join(", "),
        apply: |study, text| {
            study.concepts = list(&text);
            Ok(())
        },
    };
    html! {
        <>
            { groups.view(send) }
            { concepts.view(send) }
        </>
    }
}
