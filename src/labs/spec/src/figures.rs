//! A run's charts and tables. With several seeds, a line is their mean and a band their range.

use std::collections::BTreeMap;

use brittle_base::figure::{Axis, Curve, Curves, Knot, Scale, Table};
use brittle_base::format::{exact_percent, percent, significant};

use crate::lab::LabChart;
use crate::record::LabRecord;
use crate::stopping::{RULES, Stop};
use crate::trail::Trail;

const fn trace(
    title: &'static str,
    up: (&'static str, Scale),
    lines: &'static [[&'static str; 2]],
    note: &'static str,
) -> LabChart {
    LabChart { title, across: None, up, lines, note }
}

/// What the trainer measures of any network. The first carries the early-stopping rules.
static TRACES: [LabChart; 6] = [
    trace(
        "Loss, and early stopping",
        ("Loss", Scale::Powers),
        &[["validation_loss", "Validation"], ["train_loss", "Training"], ["test_loss", "Test"]],
        "Upright lines mark where each rule would stop the first model, in the first seed.",
    ),
    trace(
        "Layer rotation",
        ("1 − cosine to the first weights", Scale::Numbers),
        &[["rotation", "Mean of the layers"], ["least_rotation", "Layer that turned least"]],
        "Runs whose layers all turn far from where they began tend to generalize better.",
    ),
    trace(
        "Gradient coherence",
        ("Examples that one example helps", Scale::Powers),
        &[["coherence", "Coherence"]],
        "Of the last layer, over up to 256 training examples. It is 1 when their gradients have nothing in common.",
    ),
    trace(
        "Sharpness",
        ("Trace of the Hessian", Scale::Powers),
        &[["sharpness", "Sharpness"]],
        "How fast the training loss rises around these weights, estimated along four fixed random directions.",
    ),
    trace(
        "Null-space angle",
        ("Degrees", Scale::Numbers),
        &[["null_angle", "Angle"]],
        "Between held-out features and what the last layer ignores. At 0° it sees nothing of them. The definition is Brittle’s own.",
    ),
    trace(
        "Distance from the start",
        ("Length of the change in weights", Scale::Numbers),
        &[["distance", "Distance"]],
        "Over all weights together.",
    ),
];

/// The lab's own charts, as far as they have anything to show.
pub fn charts(record: &LabRecord, run: usize) -> Vec<Curves> {
    record.plan.lab().charts.iter().filter_map(|chart| draw(record, run, chart)).collect()
}

/// The traces that the run has.
pub fn traces(record: &LabRecord, run: usize) -> Vec<Curves> {
    let mut all: Vec<_> = TRACES.iter().map(|chart| draw(record, run, chart)).collect();
    if let (Some(losses), Some(watch)) = (&mut all[0], record.trails[run][0].watches.first()) {
        let stops = RULES.iter().zip(watch.stops);
        losses.marks =
            stops.filter_map(|([_, name, _], stop)| Some(((*name).into(), stop?.step.into()))).collect();
    }
    all.into_iter().flatten().collect()
}

fn knots(trails: &[Trail], chart: &LabChart, arm: usize, key: &str) -> Vec<Knot> {
    // Places are never negative, so their bits are in their order.
    let mut places = BTreeMap::<u64, Vec<f64>>::new();
    for trail in trails {
        let steps = trail.series(arm, key).map(|(step, value)| [step.into(), value]);
        let points = if chart.across.is_some() { trail.profile(arm, key).to_vec() } else { steps.collect() };
        points.into_iter().for_each(|[x, y]| places.entry(x.to_bits()).or_default().push(y));
    }
    let knot = |(place, values): (u64, Vec<f64>)| Knot {
        at: [f64::from_bits(place), values.iter().sum::<f64>() / values.len() as f64],
        band: values.iter().fold([f64::MAX, f64::MIN], |[low, high], &own| [low.min(own), high.max(own)]),
    };
    places.into_iter().map(knot).collect()
}

fn draw(record: &LabRecord, run: usize, chart: &LabChart) -> Option<Curves> {
    let (plan, lab, mut curves, mut legend) = (&record.plan, record.plan.lab(), Vec::new(), Vec::new());
    let (mut dashes, has_arms) = (Vec::new(), lab.arms.len() > 1);
    for (arm, [_, arm_name]) in lab.arms.iter().enumerate() {
        for (line, [key, name]) in chart.lines.iter().enumerate() {
            let (knots, colour) =
                (knots(&record.trails[run], chart, arm, key), if has_arms { arm } else { line });
            if knots.is_empty() {
                continue;
            }
            let label = match (has_arms, chart.lines.len()) {
                (false, _) => (*name).into(),
                (true, 1) => (*arm_name).into(),
                (true, _) => format!("{arm_name}: {name}"),
            };
            curves.push(Curve { label, colour, dash: line, knots });
            if has_arms {
                legend.push(((*arm_name).into(), Some(arm), 0));
            }
            dashes.push(((*name).into(), (!has_arms).then_some(line), line));
        }
    }
    legend.dedup();
    dashes.sort_by_key(|(.., dash)| *dash);
    dashes.dedup();
    legend.extend(dashes.into_iter().filter(|_| chart.lines.len() > 1));
    let (across, scale) = chart.across.clone().unwrap_or(("Step", lab.time.clone()));
    let (mut marks, mut reach) = (Vec::new(), Vec::new());
    if chart.across.is_none() {
        reach = vec![f64::from(scale == Scale::Powers), plan.steps.into()];
        let changes = plan.runs[run].changes.iter().filter(|change| change.step < plan.steps);
        marks.extend(changes.map(|change| (change.say(lab), change.step.into())));
    }
    let bands = format!(" Lines are means of {} seeds, and bands their range.", plan.seeds);
    (!curves.is_empty()).then(|| Curves {
        title: chart.title.into(),
        note: format!("{}{}", chart.note, if plan.seeds > 1 { &bands } else { "" }),
        axes: [Axis::new(across, scale), Axis::new(chart.up.0, chart.up.1.clone())],
        curves,
        legend,
        marks,
        reach,
    })
}

/// A row for each arm that has any of its cells.
fn by_arm(
    record: &LabRecord,
    [title, note]: [&str; 2],
    columns: Vec<String>,
    cells: impl Fn(usize) -> Vec<String>,
) -> Option<Table> {
    let rows = record
        .plan
        .lab()
        .arms
        .iter()
        .enumerate()
        .map(|(arm, [_, name])| [vec![(*name).into()], cells(arm)].concat());
    let rows: Vec<_> = rows.filter(|row| row[1..].iter().any(|cell| !cell.is_empty())).collect();
    let columns = [vec!["Model".into()], columns].concat();
    (!rows.is_empty()).then(|| Table { title: title.into(), note: note.into(), columns, rows })
}

/// The latest of each value that the lab's charts draw against the step.
pub fn results(record: &LabRecord, run: usize) -> Option<Table> {
    let (lab, trails) = (record.plan.lab(), &record.trails[run]);
    let lines = lab
        .charts
        .iter()
        .filter(|own| own.across.is_none())
        .flat_map(|own| own.lines.iter().map(move |line| (own, line)));
    let has = |key: &str| trails[0].latest.iter().any(|reading| reading.values.contains_key(key));
    let lines: Vec<_> = lines.filter(|(_, [key, _])| has(key)).collect();
    let cell = |arm: usize, (chart, [key, _]): &(&LabChart, &[&str; 2])| {
        let write = if chart.up.1 == Scale::Shares { exact_percent } else { significant };
        knots(trails, chart, arm, key).last().map_or(String::new(), |Knot { at, band: [low, high] }| {
            if low < high {
                format!("{} ({} to {})", write(at[1]), write(*low), write(*high))
            } else {
                write(at[1])
            }
        })
    };
    let note = if trails.len() > 1 { "The mean of the seeds, and their range." } else { "" };
    let columns = lines.iter().map(|(_, [_, name])| (*name).into()).collect();
    by_arm(record, ["Results", note], columns, |arm| lines.iter().map(|line| cell(arm, line)).collect())
}

/// What picking the best of several seeds would report.
pub fn best_of(record: &LabRecord, run: usize) -> Option<Table> {
    let title = "Expected best test accuracy of n seeds";
    let note = "What a paper that reports its best run would print, on average. The estimate is unbiased.";
    let (seeds, write) = (record.plan.seeds as usize, |share: &f64| format!("{:.1}%", 100.0 * share));
    let cells = |arm| {
        let best = record.expected_best(run, arm);
        (0..seeds).map(|n| best.get(n).map(write).unwrap_or_default()).collect()
    };
    by_arm(record, [title, note], (1..=seeds).map(|n| format!("n = {n}")).collect(), cells)
        .filter(|_| seeds > 1)
}

/// Where each early-stopping rule would stop the first seed, and the accuracy that it would keep.
pub fn stops(record: &LabRecord, run: usize) -> Option<Table> {
    let rules = RULES.map(|[_, name, when]| format!("{name} stops when {when}.")).join(" ");
    let note = format!(
        "{rules} Each keeps the model with the best validation loss so far, whose accuracy is measured on other examples."
    );
    let cell = |stop: Option<Stop>| match stop {
        Some(Stop { step, test_accuracy: Some(share), .. }) => {
            format!("Step {step}, keeps {}", percent(share))
        }
        Some(Stop { step, .. }) => format!("Step {step}"),
        None => "Goes on".into(),
    };
    let cells = |arm: usize| {
        let watch = record.trails[run][0].watches.get(arm).filter(|watch| watch.is_active());
        watch.map_or(Vec::new(), |watch| watch.stops.map(cell).into())
    };
    by_arm(record, ["Early stopping", &note], RULES.map(|[_, name, _]| name.into()).into(), cells)
}
