//! The finding: a sentence, a chart and the tables behind it.

use std::rc::Rc;

use brittle_core::report::{ConditionSummary, MeasureSummary, Summary, Weakness};
use yew::prelude::*;

use super::{chart, sweep};
use crate::app::App;
use crate::browser::save;
use crate::state::Run;

pub fn view(app: &App, run: Option<&Rc<Run>>) -> Html {
    let Some(run) = run else { return before_run(app) };
    let summary = &run.summary;
    let running = app.runner.is_running();
    html! {
        <>
            <h2 class={classes!("finding", running.then_some("provisional"))}>
                if running { <span class="so-far">{ "So far" }</span> }
                { &summary.finding }
            </h2>
            <p class="caption">{ &summary.caption }</p>
            if summary.is_broad() { { weaknesses(&summary.weaknesses) } }
            { sweep::view(&summary.sweeps, summary.conditions[0].chance) }
            if summary.sweeps.is_empty() || !summary.conditions[1..].iter().all(ConditionSummary::is_swept) {
                { chart::view(&summary.conditions) }
            }
            for warning in &summary.warnings { <p class="note warning">{ &warning.message }</p> }
            { conditions(summary, if running { "So far" } else { "Results" }) }
            for note in summary.left_out_notes() { <p class="note">{ note }</p> }
            { measures(&summary.measures) }
            if !running { { exports(run) } }
        </>
    }
}

fn before_run(app: &App) -> Html {
    let experiment = &app.setup.experiment;
    let empty = app.setup.ready.as_ref().ok().map(|ready| Run::new(ready.plan.clone(), 0));
    html! {
        <>
            <h2 class="finding">{ format!("Will {} keep its answers when nothing that matters changes?", experiment.model.name()) }</h2>
            <p class="caption">{ experiment.caption() }</p>
            { empty.map(|run| chart::view(&run.summary.conditions)).unwrap_or_default() }
        </>
    }
}

fn conditions(summary: &Summary, name: &'static str) -> Html {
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

fn table(
    name: &'static str,
    columns: &[&'static str],
    rows: impl Iterator<Item = (Html, Vec<String>)>,
) -> Html {
    html! {
        // Focusable, so that a keyboard can scroll it on a narrow screen.
        <div class="table" tabindex="0">
            <table>
                <caption>{ name }</caption>
                <thead><tr>for column in columns { <th scope="col">{ *column }</th> }</tr></thead>
                <tbody>
                    for (heading, cells) in rows {
                        <tr>
                            <th scope="row">{ heading }</th>
                            for (cell, column) in cells.into_iter().zip(&columns[1..]) {
                                <td data-column={*column}>if !cell.is_empty() { { cell } }</td>
                            }
                        </tr>
                    }
                </tbody>
            </table>
        </div>
    }
}

fn exports(run: &Rc<Run>) -> Html {
    let export = |label: &'static str, name: &'static str, content: fn(&Run) -> String| {
        let run = run.clone();
        html! { <button onclick={move |_| save(name, &content(&run))}>{ label }</button> }
    };
    let report = |run: &Run| serde_json::to_string(&run.summary).expect("a report is plain data");
    let samples = |run: &Run| run.results.iter().map(|result| result.sample_lines()).collect();
    html! {
        <div class="actions">
            { export("Save report", "brittle-report.json", report) }
            { export("Save prompts and scores", "brittle-samples.jsonl", samples) }
        </div>
    }
}
