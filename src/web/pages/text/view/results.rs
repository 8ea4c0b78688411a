//! The finding: a sentence, a chart and the tables behind it.

use std::rc::Rc;

use brittle_base::data::form::Form;
use brittle_eval::summary::{ConditionSummary, Weakness};
use brittle_text::TextSummary;
use brittle_text::report::{MeasureSummary, figures};
use brittle_ui::runner::Run as _;
use yew::html::Scope;
use yew::prelude::*;

use super::table::{table, titled};
use super::{chart, figure};
use crate::app::{App, Msg};
use crate::state::{Edit, Run};

pub fn view(app: &App, link: &Scope<App>, run: Option<&Rc<Run>>) -> Html {
    let Some(run) = run else { return before_run(app, link) };
    let summary = &run.summary;
    let running = app.runner.is_running();
    let is_provisional = running || !run.is_complete();
    let (bars, others): (Vec<_>, Vec<_>) =
        figures(summary).into_iter().partition(|own| own.id == "conditions");
    let is_all_swept =
        !summary.analysis.sweeps.is_empty() && summary.conditions[1..].iter().all(ConditionSummary::is_swept);
    html! {
        <>
            <h2 class={classes!("finding", running.then_some("provisional"))} data-finding={(!is_provisional).then_some("")}>
                { &summary.finding }
            </h2>
            <p class="caption">{ &summary.caption }</p>
            { sample(app, link) }
            if summary.is_broad() { { weaknesses(&summary.weaknesses) } }
            { figure::all(others.iter().filter(|own| own.id != "remedies"), &summary.caption) }
            for figure in bars.into_iter().filter(|_| !is_all_swept) {
                { chart::view(summary) }
                { figure::saves(figure, summary.caption.clone()) }
            }
            for warning in summary.warnings.iter().filter(|warning| !running || warning.id != "unfinished") { <p class="note warning">{ &warning.message }</p> }
            { for summary.analysis.task.iter().flat_map(|task| &task.tables).map(titled) }
            if summary.has_conditions() { { conditions(summary, if is_provisional { "So far" } else { "Results" }) } }
            for note in summary.left_out_notes() { <p class="note">{ note }</p> }
            { measures(&summary.analysis.measures) }
        </>
    }
}

fn before_run(app: &App, link: &Scope<App>) -> Html {
    let (experiment, ready) = (app.shown(), app.setup.ready.as_ref().ok());
    let (name, task) = (experiment.model.name(), experiment.data.builtin().filter(|set| set.is_task()));
    let question = match task {
        Some(task) => format!("How will {name} do on the task “{}”?", task.label),
        None => format!("Will {name} keep its answers when nothing that matters changes?"),
    };
    let caption = experiment
        .caption(ready.and_then(|ready| ready.items.first()).map_or(Form::Choice, |item| item.form));
    let empty =
        ready.map(|ready| Run::new(ready.plan.clone(), 0).summary).filter(TextSummary::has_conditions);
    html! {
        <>
            <h2 class="finding">{ question }</h2>
            <p class="caption">{ caption }</p>
            { sample(app, link) }
            if task.is_some_and(|task| task.id != "pick") {
                <p class="help">{ "The first rungs suit SmolLM2-360M-Instruct. Smaller models fail many of them, and then have nothing to lose." }</p>
            }
            { empty.map(|summary| chart::view(&summary)).unwrap_or_default() }
        </>
    }
}

/// Says so if the limit leaves some of the data out.
fn sample(app: &App, link: &Scope<App>) -> Html {
    let (Ok(ready), Some(set)) = (&app.setup.ready, app.setup.current()) else { return Html::default() };
    let (taken, all) = (ready.items.len(), set.items.len());
    let onclick = link.callback(|_| Msg::Edit(Edit::Limit(None)));
    html! {
        if taken < all {
            <p class="sample">
                { format!("{taken} of {all} questions, picked at random. ") }
                <button class="quiet" data-control="How many" disabled={app.runner.is_running()} {onclick}>{ format!("Use all {all}") }</button>
            </p>
        }
    }
}

fn conditions(summary: &TextSummary, name: &'static str) -> Html {
    let rows = summary.conditions.iter().map(|condition| {
        let [_, cells @ ..] = condition.cells();
        (
            html! { <>{ &condition.label }{ " " }<span class="help">{ &condition.method }</span></> },
            cells.to_vec(),
        )
    });
    html! {
        <>
            { table(name, &ConditionSummary::COLUMNS, rows) }
            if let Some(nulls) = summary.nulls() { <p class="note">{ nulls }</p> }
            <p class="help">
                { "Each change is measured on the same questions with and without it, with Tango’s paired interval and McNemar’s exact test. Holm p allows for testing several conditions; a change is called clear when it is under 0.05." }
            </p>
        </>
    }
}

fn weaknesses(ranked: &[Weakness]) -> Html {
    const SHOWN: usize = 10;
    let rows = ranked.iter().take(SHOWN).map(|weakness| {
        let [title, cells @ ..] = weakness.cells();
        (title.into(), cells.to_vec())
    });
    html! {
        if !ranked.is_empty() {
            { table("Weaknesses, worst first", &Weakness::COLUMNS, rows) }
            <p class="help">{ "Up to ten falls, the clear ones first. These intervals are widened so that all conditions’ hold together." }</p>
        }
    }
}

fn measures(measures: &[MeasureSummary]) -> Html {
    let rows = measures.iter().map(|measure| {
        let [label, cells @ ..] = measure.cells();
        (html! { <>{ label }<span class="help">{ measure.help }</span></> }, cells.to_vec())
    });
    html! { if !measures.is_empty() { { table("A closer look", &MeasureSummary::COLUMNS, rows) } } }
}
