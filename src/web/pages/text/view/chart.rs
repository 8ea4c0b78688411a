//! Accuracy under each condition, as bars with their intervals and chance.
//!
//! Labels are HTML and each bar is an SVG in percentages, so the chart fits any width without
//! scaling its text.

use brittle_base::format::{percent, points, range};
use brittle_eval::change::{Change, Verdict};
use brittle_eval::summary::ConditionSummary;
use brittle_text::TextSummary;
use yew::prelude::*;

const TICKS: [f64; 5] = [0.0, 0.25, 0.5, 0.75, 1.0];

pub fn view(summary: &TextSummary) -> Html {
    let (conditions, majority) = (&summary.conditions, summary.majority.filter(|_| summary.is_lopsided()));
    html! {
        <figure class={classes!("chart", (conditions.len() > 8).then_some("many"))} aria-label="Accuracy under each condition">
            for condition in conditions.iter().filter(|condition| !condition.is_swept()) { { bar(condition, conditions[0].n, majority) } }
            <div class="bar axis" aria-hidden="true">
                <span />
                <svg>for tick in TICKS { <text x={at(tick)} y="70%">{ percent(tick) }</text> }</svg>
            </div>
            <figcaption>
                <span class="key rise">{ "clear rise" }</span>
                <span class="key fall">{ "clear fall" }</span>
                <span class="key unclear">{ "could be luck" }</span>
                <span class="key whisker">{ "95% interval" }</span>
                <span class="key chance">{ "chance" }</span>
                if majority.is_some() { <span class="key majority">{ "always the commonest answer" }</span> }
            </figcaption>
        </figure>
    }
}

fn at(share: f64) -> String {
    format!("{:.2}%", share * 100.0)
}

fn upright(class: &'static str, share: f64, [top, bottom]: [&'static str; 2]) -> Html {
    html! { <line {class} x1={at(share)} x2={at(share)} y1={top} y2={bottom} /> }
}

/// `majority` is what the commonest answer earns on the unchanged questions, if that is worth drawing.
fn bar(condition: &ConditionSummary, questions: usize, majority: Option<f64>) -> Html {
    let kind = match condition.change.as_ref().map(Change::verdict) {
        None => "baseline",
        Some(Verdict::Unclear) => "unclear",
        Some(Verdict::Rise) => "rise",
        Some(Verdict::Fall) => "fall",
    };
    // On fewer questions, the change is not the difference from the baseline's bar.
    let own_baseline = condition.change.as_ref().filter(|_| condition.n < questions).map(|change| {
        html! { <small>{ format!("{} of {questions} questions; unchanged, {}", condition.n, percent(change.before)) }</small> }
    });
    let [low, high] = condition.accuracy_interval;
    let spoken = match condition.accuracy {
        Some(accuracy) => {
            format!("{}, interval {}", percent(accuracy), range(condition.accuracy_interval, percent))
        }
        None => "not scored".into(),
    };
    html! {
        <div class={classes!("bar", kind)}>
            <span class="name">{ &condition.label }<small>{ &condition.method }</small>{ own_baseline.unwrap_or_default() }</span>
            <svg role="img" aria-label={spoken}>
                <rect class="track" y="18%" width="100%" height="64%" rx="3" />
                <rect class="fill" y="18%" width={at(condition.accuracy.unwrap_or(0.0))} height="64%" rx="3" />
                if let Some(majority) = majority.filter(|_| condition.change.is_none()) { { upright("majority", majority, ["0", "100%"]) } }
                if let Some(chance) = condition.chance {
                    { upright("chance", chance, ["0", "100%"]) }
                    <line class="whisker" x1={at(low)} x2={at(high)} y1="50%" y2="50%" />
                    for end in [low, high] { { upright("whisker", end, ["36%", "64%"]) } }
                }
            </svg>
            <span class="value">
                <strong>{ condition.accuracy.map_or("?".into(), percent) }</strong>
                <small>{ condition.change.as_ref().map(|change| points(change.delta)).unwrap_or_default() }</small>
            </span>
        </div>
    }
}
