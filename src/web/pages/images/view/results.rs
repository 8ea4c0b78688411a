//! The finding: a sentence, charts and the tables behind them; and several runs side by side.

use std::rc::Rc;

use brittle_base::data::Source;
use brittle_base::format::capitalize;
use brittle_image::ImageRun as Results;
use brittle_image::classes::Match;
use brittle_ui::view::controls::{Offer, button};
use brittle_ui::view::status::so_far;
use brittle_ui::view::table::titled;
use brittle_ui::view::{comparison, exports, figure};
use yew::prelude::*;

use super::Link;
use super::preview::Strip;
use crate::app::{App, FileMsg, Msg};
use crate::edit::Edit;
use crate::run::Run;

/// The most perturbations that are previewed.
const STRIPS: usize = 3;

pub fn view(app: &App, link: &Link, run: Option<&Rc<Run>>) -> Html {
    let Some(run) = run else { return before_run(app, link) };
    let (running, on_save) = (app.runner.is_running(), link.callback(|own| Msg::File(FileMsg::Save(own))));
    let on_reports = link.callback(|files| Msg::File(FileMsg::Compare(files)));
    html! {
        <>
            <Findings run={run.clone()} {running} is_correction_shown={app.correction.is_some()} />
            if !running {
                { sample(&run.own, link) }
                { exports::view(["Save answers as JSON Lines", "images"], app.probing.is_wanted(), on_save, on_reports) }
            }
        </>
    }
}

/// Says that a run leaves some of the user's images out, and offers them all.
fn sample(run: &Results, link: &Link) -> Html {
    let available = run.details.sample.as_ref().map(|sample| sample.available);
    let is_built_in = run.experiment.data.source == Source::Builtin;
    html! {
        if let Some(available) = available.filter(|&available| available > run.planned && !is_built_in) {
            <div class="actions" data-control="How many">
                <span class="help">{ format!("This takes {} of the {available} images, picked at random.", run.planned) }</span>
                { button(&format!("Use all {available}"), link.callback(|()| Msg::Edit(Edit::Limit(None)))) }
            </div>
        }
    }
}

fn matches(all: &[Match]) -> Html {
    html! { if let Some(table) = Match::table(all) { <div class="long">{ titled(&table) }</div> } }
}

fn before_run(app: &App, link: &Link) -> Html {
    let experiment = &app.experiment;
    let (name, specs) =
        (experiment.models().nth(app.shown()).unwrap_or(&experiment.model).name(), &experiment.perturbations);
    html! {
        <>
            <h2 class="finding">{ format!("Will {name} keep its answers when nothing that matters changes?") }</h2>
            if let Some((run, summary)) = app.ready(app.shown()).map(|(plan, _)| (&plan.run, plan.run.summary(""))) {
                <p class="caption">{ &summary.caption }</p>
                { sample(run, link) }
                for warning in summary.warnings.iter().filter(|warning| ["left-out", "training-photos"].contains(&&*warning.id)) {
                    <p class="note warning">{ &warning.message }</p>
                }
                { matches(&run.details.matches) }
            }
            if let Some(set) = app.set() {
                for (spec, item) in specs.iter().take(STRIPS).zip(set.samples.iter().cycle()) {
                    <Strip set={set.clone()} item={item.clone()} spec={spec.clone()} seed={experiment.seed} />
                }
                if specs.len() > STRIPS { <p class="help">{ format!("And {} more. Any change can be tried on one image.", specs.len() - STRIPS) }</p> }
            }
        </>
    }
}

#[derive(PartialEq, Properties)]
struct Props {
    run: Rc<Run>,
    running: bool,
    is_correction_shown: bool,
}

#[component]
fn Findings(Props { run, running, is_correction_shown }: &Props) -> Html {
    let summary = &run.summary;
    let is_final = !*running && run.own.is_complete();
    let warnings = summary.warnings.iter().filter(|warning| match &*warning.id {
        "unfinished" => !*running,
        id => id != "corrected" || !*is_correction_shown,
    });
    html! {
        <>
            <h2 class={classes!("finding", running.then_some("provisional"))} data-finding={is_final.then_some("")}>
                if let Some(rest) = summary.finding.strip_prefix("So far, ") {
                    { so_far(true) }{ capitalize(rest) }
                } else {
                    { &summary.finding }
                }
            </h2>
            <p class="caption">{ &summary.caption }</p>
            { figure::all(&run.own.figures(), &summary.caption) }
            for warning in warnings { <p class="note warning">{ &warning.message }</p> }
            { for summary.tables().iter().map(titled) }
            <div class="long">{ titled(&summary.results()) }</div>
            { matches(&summary.analysis.matches) }
            if let Some(skipped) = summary.skipped_table() { <div class="long">{ titled(&skipped) }</div> }
        </>
    }
}

pub fn comparison(app: &App, link: &Link) -> Html {
    if app.runner.is_running() || app.runs().is_empty() {
        return Html::default();
    }
    let tabs = app.experiment.models().enumerate().map(|(place, model)| Offer {
        label: model.name().into(),
        chosen: place == app.shown(),
        choose: link.callback(move |()| Msg::Show(place)),
    });
    let on_end = (!app.compared.is_empty()).then(|| link.callback(|()| Msg::File(FileMsg::EndComparison)));
    comparison::view(&app.comparing, tabs.collect(), on_end)
}
