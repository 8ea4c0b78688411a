//! What the runs have measured, a column for each.

use brittle_labs_spec::figures;
use brittle_labs_spec::record::LabRecord;
use brittle_ui::view::table::titled;
use web_sys::HtmlDetailsElement;
use yew::prelude::*;

use super::picture::Canvas;
use super::{Link, chart};
use crate::app::{App, Msg};

fn side_by_side(record: &LabRecord, content: impl Fn(usize) -> Html) -> Html {
    html! {
        <div class="runs">
            for run in 0..record.plan.runs.len() {
                <article class="side">
                    if let Some(contrast) = record.plan.contrast(run) { <h3>{ contrast }</h3> }
                    { content(run) }
                </article>
            }
        </div>
    }
}

pub fn main(record: &LabRecord) -> Html {
    let run = |run: usize| {
        html! {
            if record.step.is_some() {
                <div class="figures">{ chart::all(figures::charts(record, run), &record.caption(run)) }{ pictures(record, run) }</div>
                { verdict(record, run) }
                for table in [figures::results(record, run), figures::best_of(record, run)].iter().flatten() { { titled(table) } }
            } else {
                <p class="unplayed">{ "Press Play, and the curves grow here." }</p>
            }
        }
    };
    html! {
        <>
            { side_by_side(record, run) }
            <p class="help" data-control="What to expect"><strong>{ "What counts as the effect: " }</strong>{ record.plan.lab().claim }</p>
        </>
    }
}

fn verdict(record: &LabRecord, run: usize) -> Html {
    let seed = |(place, seed): (usize, u32)| {
        let has_diverged = record.histories[run][place].diverged.is_some();
        html! {
            <p class={has_diverged.then_some("note warning")} role={has_diverged.then_some("alert")}>
                if record.plan.seeds > 1 { <strong>{ format!("Seed {seed}. ") }</strong> }
                { record.verdict(run, place).statement }
            </p>
        }
    };
    html! { <div class="judged" data-finding={record.next_step().is_none().then_some("")}><p class="statement">{ record.tally(run) }</p>{ for record.plan.each_seed().enumerate().map(seed) }</div> }
}

fn pictures(record: &LabRecord, run: usize) -> Html {
    let arms = record.plan.lab().arms;
    let readings = record.histories[run][0].latest.iter().zip(arms);
    let all: Vec<_> =
        readings.filter_map(|(reading, [_, name])| Some((reading.picture.as_ref()?, *name))).collect();
    let mut notes: Vec<_> = all.iter().map(|(picture, _)| &*picture.note).collect();
    notes.dedup();
    notes.extend((record.plan.seeds > 1).then_some("From the first seed."));
    html! {
        if !all.is_empty() {
            <figure class="figure">
                <figcaption>{ "What it has learned" }</figcaption>
                <div class="pictures">
                    for (picture, name) in all { <div><Canvas picture={picture.clone()} />if arms.len() > 1 { <p class="help">{ name }</p> }</div> }
                </div>
                <p class="help">{ notes.join(" ") }</p>
            </figure>
        }
    }
}

/// Drawn only while unfolded.
pub fn traces(app: &App, link: &Link) -> Html {
    let record = &app.training.record;
    let ontoggle = link
        .callback(|event: Event| Msg::ShowTraces(event.target_unchecked_into::<HtmlDetailsElement>().open()));
    let run = |run: usize| {
        let charts = figures::traces(record, run);
        html! {
            <>
                if record.step.is_none() {
                    <p class="help">{ "These appear once it trains." }</p>
                } else if charts.is_empty() {
                    <p class="help">{ "This run trains no single network, so it has no traces." }</p>
                }
                <div class="figures">{ chart::all(charts, &record.caption(run)) }</div>
                if let Some(table) = figures::stops(record, run) { { titled(&table) } }
            </>
        }
    };
    html! {
        <details class="panel traces" data-control="Traces" open={app.shows_traces} {ontoggle}>
            <summary><h2>{ "Traces" }</h2><span class="help">{ " Early stopping, rotation, coherence, sharpness, null-space angle and distance" }</span></summary>
            if app.shows_traces { { side_by_side(record, run) } }
        </details>
    }
}
