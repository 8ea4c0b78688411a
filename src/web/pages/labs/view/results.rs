//! What the runs have measured, a column for each.

use brittle_labs_spec::figures;
use brittle_labs_spec::record::LabRecord;
use brittle_ui::view::manual::manual_link;
use brittle_ui::view::notes::{help, help_with};
use brittle_ui::view::table::titled;
use web_sys::HtmlDetailsElement;
use yew::prelude::*;

use super::chart::charts;
use super::picture::Canvas;
use crate::state::{Msg, State};

fn side_by_side(record: &LabRecord, content: fn(&LabRecord, usize) -> Html) -> Html {
    html! {
        <div class="runs">
            for run in 0..record.plan.runs.len() {
                <article class="side">
                    if let Some(contrast) = record.plan.contrast(run) { <h3>{ contrast }</h3> }
                    { content(record, run) }
                </article>
            }
        </div>
    }
}

pub fn main(record: &LabRecord) -> Html {
    html! {
        <>
            { side_by_side(record, results_of_run) }
            <p class="help" data-control="What to expect">
                <strong>{ "What counts as the effect: " }</strong>
                { record.plan.lab().claim }
                { manual_link("reference/labs#how-reliably-each-effect-shows") }
            </p>
        </>
    }
}

fn results_of_run(record: &LabRecord, run: usize) -> Html {
    if record.step.is_none() {
        return html! { <p class="unplayed">{ "Press Play, and the curves grow here." }</p> };
    }
    let tables = [figures::results(record, run), figures::best_of(record, run)];
    html! {
        <>
            <div class="figures">
                { charts(figures::charts(record, run), &record.caption(run)) }
                { pictures(record, run) }
            </div>
            { verdicts(record, run) }
            { for tables.iter().flatten().map(titled) }
        </>
    }
}

fn verdicts(record: &LabRecord, run: usize) -> Html {
    let verdict = |(index, seed): (usize, u32)| {
        let has_diverged = record.histories[run][index].diverged.is_some();
        html! {
            <p class={has_diverged.then_some("note warning")} role={has_diverged.then_some("alert")}>
                if record.plan.seeds > 1 { <strong>{ format!("Seed {seed}. ") }</strong> }
                { record.verdict(run, index).statement }
            </p>
        }
    };
    let is_final = record.next_step().is_none();
    html! {
        <div class="judged" data-finding={is_final.then_some("")}>
            <p class="statement">{ record.tally(run) }</p>
            { for record.plan.each_seed().enumerate().map(verdict) }
        </div>
    }
}

fn pictures(record: &LabRecord, run: usize) -> Html {
    let arms = record.plan.lab().arms;
    let readings = record.histories[run][0].latest.iter().zip(arms);
    let pictures: Vec<_> =
        readings.filter_map(|(reading, [_, name])| Some((reading.picture.as_ref()?, *name))).collect();
    if pictures.is_empty() {
        return Html::default();
    }
    let mut notes: Vec<_> = pictures.iter().map(|(picture, _)| &*picture.note).collect();
    notes.dedup();
    notes.extend((record.plan.seeds > 1).then_some("From the first seed."));
    html! {
        <figure class="figure">
            <figcaption>{ "What it has learned" }</figcaption>
            <div class="pictures">
                for (picture, arm_name) in pictures {
                    <div>
                        <Canvas picture={picture.clone()} />
                        if arms.len() > 1 { { help(arm_name) } }
                    </div>
                }
            </div>
            { help(&notes.join(" ")) }
        </figure>
    }
}

/// The charts that any network has. They are drawn only while they are unfolded.
pub fn traces(state: &State, send: &Callback<Msg>) -> Html {
    let ontoggle = send
        .reform(|event: Event| Msg::ShowTraces(event.target_unchecked_into::<HtmlDetailsElement>().open()));
    html! {
        <details class="panel traces" data-control="Traces" open={state.shows_traces} {ontoggle}>
            <summary>
                <h2>{ "Traces" }</h2>
                <span class="help">
                    { " Early stopping, rotation, coherence, sharpness, null-space angle and distance" }
                </span>
            </summary>
            if state.shows_traces {
                { help_with("How each is measured", manual_link("reference/labs#traces")) }
                { side_by_side(&state.training.record, traces_of_run) }
            }
        </details>
    }
}

fn traces_of_run(record: &LabRecord, run: usize) -> Html {
    let traces = figures::traces(record, run);
    html! {
        <>
            if record.step.is_none() {
                { help("These appear once it trains.") }
            } else if traces.is_empty() {
                { help("This run trains no single network, so it has no traces.") }
            }
            <div class="figures">{ charts(traces, &record.caption(run)) }</div>
            if let Some(table) = figures::stops(record, run) { { titled(&table) } }
        </>
    }
}
