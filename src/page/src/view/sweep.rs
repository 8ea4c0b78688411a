//! Accuracy against strength, as a line with its interval.

use brittle_core::format::percent;
use brittle_core::report::{Sweep, SweepPoint};
use yew::prelude::*;

const TICKS: [f64; 5] = [0.0, 0.25, 0.5, 0.75, 1.0];

fn x(strength: f64) -> String {
    format!("{:.1}", 48.0 + 276.0 * strength)
}

fn y(share: f64) -> String {
    format!("{:.1}", 178.0 - 162.0 * share)
}

pub fn view(sweeps: &[Sweep], chance: Option<f64>) -> Html {
    html! {
        if !sweeps.is_empty() {
            <div class="sweeps">for sweep in sweeps { { figure(sweep, chance) } }</div>
            <p class="help">
                { "Accuracy on all questions that fit the model, with its 95% interval; the dashed line is chance. A question that a strength leaves alone keeps its unchanged answer." }
            </p>
        }
    }
}

fn figure(Sweep { label, points, .. }: &Sweep, chance: Option<f64>) -> Html {
    let path = |height: fn(&SweepPoint) -> f64| {
        points.iter().map(move |point| format!("{},{} ", x(point.strength), y(height(point))))
    };
    let band: String = path(|point| point.interval[1]).chain(path(|point| point.interval[0]).rev()).collect();
    let spoken: Vec<_> =
        points.iter().map(|point| format!("{} at {}", percent(point.accuracy), point.strength)).collect();
    let level = |class: &'static str, share: f64| html! { <line {class} x1={x(0.0)} x2={x(1.0)} y1={y(share)} y2={y(share)} /> };
    html! {
        <figure class="sweep">
            <figcaption>{ label }</figcaption>
            <svg viewBox="0 0 344 218" role="img" aria-label={format!("Accuracy by strength: {}", spoken.join(", "))}>
                for tick in TICKS {
                    { level("grid", tick) }
                    <text class="tick" x="36" y={y(tick)}>{ percent(tick) }</text>
                }
                { chance.map(|chance| level("chance", chance)).unwrap_or_default() }
                <polygon points={band} />
                <polyline points={path(|point| point.accuracy).collect::<String>()} />
                for point in points {
                    <circle cx={x(point.strength)} cy={y(point.accuracy)} r="3.5" />
                    <text class="figure" x={x(point.strength)} y={y(point.interval[1] + 0.03)}>{ percent(point.accuracy) }</text>
                    <text x={x(point.strength)} y="195">{ point.strength }</text>
                }
                <text x={x(0.5)} y="213">{ "strength" }</text>
            </svg>
        </figure>
    }
}
