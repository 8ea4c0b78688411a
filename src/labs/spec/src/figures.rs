//! A run's charts and tables. With several seeds, a line is their mean and a band their range.

use std::collections::BTreeMap;

use brittle_base::figure::{Axis, Curve, Curves, Knot, Scale, Table};
use brittle_base::format::{exact_percent, percent, significant};

use crate::history::SeedHistory;
use crate::lab::LabChart;
use crate::record::LabRecord;
use crate::setting::Labelled;
use crate::stopping::{RULES, Rule, Stop};

const fn trace(
    title: &'static str,
    y_axis: (&'static str, Scale),
    lines: &'static [Labelled],
    note: &'static str,
) -> LabChart {
    LabChart { title, x_axis: None, y_axis, lines, note }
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
        "Of the last layer, over up to 256 training examples. It is 1 when their gradients have nothing in \
         common.",
    ),
    trace(
        "Sharpness",
        ("Trace of the Hessian", Scale::Powers),
        &[["sharpness", "Sharpness"]],
        "How fast the training loss rises around these weights, estimated along four fixed random \
         directions.",
    ),
    trace(
        "Null-space angle",
        ("Degrees", Scale::Numbers),
        &[["null_angle", "Angle"]],
        "Between held-out features and what the last layer ignores. At 0° it sees nothing of them. The \
         definition is Brittle’s own.",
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

/// The charts that any network can have, as far as the run has values for them.
pub fn traces(record: &LabRecord, run: usize) -> Vec<Curves> {
    let mut charts: Vec<_> = TRACES.iter().map(|chart| draw(record, run, chart)).collect();
    if let (Some(losses), Some(rules)) = (&mut charts[0], record.histories[run][0].stopping.first()) {
        let mark = |(rule, stop): (&Rule, Option<Stop>)| Some((rule.name.into(), stop?.step.into()));
        losses.marks = RULES.iter().zip(rules.stops.unwrap_or_default()).filter_map(mark).collect();
    }
    charts.into_iter().flatten().collect()
}

/// The points of one line: at each `x`, the mean and the range over the seeds.
fn knots(histories: &[SeedHistory], chart: &LabChart, arm: usize, key: &str) -> Vec<Knot> {
    // No `x` is negative, so their bits sort as they do.
    let mut values_by_x = BTreeMap::<u64, Vec<f64>>::new();
    for history in histories {
        let points = if chart.x_axis.is_some() {
            history.profile(arm, key).to_vec()
        } else {
            history.series(arm, key).map(|(step, value)| [step.into(), value]).collect()
        };
        for [x, y] in points {
            values_by_x.entry(x.to_bits()).or_default().push(y);
        }
    }
    let knot = |(x, values): (u64, Vec<f64>)| Knot {
        at: [f64::from_bits(x), values.iter().sum::<f64>() / values.len() as f64],
        band: values
            .iter()
            .fold([f64::MAX, f64::MIN], |[low, high], &value| [low.min(value), high.max(value)]),
    };
    values_by_x.into_iter().map(knot).collect()
}

/// A chart, unless the run has none of its values.
fn draw(record: &LabRecord, run: usize, chart: &LabChart) -> Option<Curves> {
    let plan = &record.plan;
    let lab = plan.lab();
    let (x_name, x_scale) = chart.x_axis.clone().unwrap_or(("Step", lab.step_scale.clone()));
    let (y_name, y_scale) = chart.y_axis.clone();
    let mut drawn = Curves {
        title: chart.title.into(),
        note: chart.note.into(),
        axes: [Axis::new(x_name, x_scale), Axis::new(y_name, y_scale)],
        ..Curves::default()
    };
    add_lines(&mut drawn, record, run, chart);
    if chart.x_axis.is_none() {
        // A logarithmic axis starts at 1.
        let first_step = if lab.step_scale == Scale::Powers { 1.0 } else { 0.0 };
        drawn.reach = vec![first_step, plan.steps.into()];
        let changes = plan.runs[run].changes.iter().filter(|change| change.step < plan.steps);
        drawn.marks.extend(changes.map(|change| (change.describe(lab), change.step.into())));
    }
    if plan.seeds > 1 {
        drawn.note += &format!(" Lines are means of {} seeds, and bands their range.", plan.seeds);
    }
    (!drawn.curves.is_empty()).then_some(drawn)
}

/// Adds the curves and their legend. Each value has its own dash. The colour tells the arms apart, or the
/// values if there is only one arm.
fn add_lines(drawn: &mut Curves, record: &LabRecord, run: usize, chart: &LabChart) {
    let arms = record.plan.lab().arms;
    let has_arms = arms.len() > 1;
    let mut dash_entries = Vec::new();
    for (arm, &[_, arm_name]) in arms.iter().enumerate() {
        for (line, &[key, name]) in chart.lines.iter().enumerate() {
            let knots = knots(&record.histories[run], chart, arm, key);
            if knots.is_empty() {
                continue;
            }
            let label = match (has_arms, chart.lines.len()) {
                (false, _) => name.into(),
                (true, 1) => arm_name.into(),
                (true, _) => format!("{arm_name}: {name}"),
            };
            drawn.curves.push(Curve { label, colour: if has_arms { arm } else { line }, dash: line, knots });
            if has_arms {
                drawn.legend.push((arm_name.into(), Some(arm), 0));
            }
            dash_entries.push((name.into(), (!has_arms).then_some(line), line));
        }
    }
    drawn.legend.dedup();
    if chart.lines.len() > 1 {
        dash_entries.sort_by_key(|(.., dash)| *dash);
        dash_entries.dedup();
        drawn.legend.extend(dash_entries);
    }
}

/// A table with a row for each arm that has any of its `cells`, unless no arm has.
fn table_by_arm(
    record: &LabRecord,
    title: &str,
    note: &str,
    columns: Vec<String>,
    cells: impl Fn(usize) -> Vec<String>,
) -> Option<Table> {
    let mut rows = Vec::new();
    for (arm, &[_, name]) in record.plan.lab().arms.iter().enumerate() {
        let cells = cells(arm);
        if cells.iter().any(|cell| !cell.is_empty()) {
            rows.push([vec![name.into()], cells].concat());
        }
    }
    let columns = [vec!["Model".into()], columns].concat();
    (!rows.is_empty()).then(|| Table { title: title.into(), note: note.into(), columns, rows })
}

/// The latest of each value that the lab's charts draw against the step.
pub fn results(record: &LabRecord, run: usize) -> Option<Table> {
    let histories = &record.histories[run];
    let mut columns = Vec::new();
    let mut lines = Vec::new();
    for chart in record.plan.lab().charts.iter().filter(|chart| chart.x_axis.is_none()) {
        for &[key, name] in chart.lines {
            if histories[0].latest.iter().any(|reading| reading.values.contains_key(key)) {
                columns.push(name.into());
                lines.push((chart, key));
            }
        }
    }
    let cells = |arm| lines.iter().map(|&(chart, key)| last_value(histories, chart, arm, key)).collect();
    let note = if histories.len() > 1 { "The mean of the seeds, and their range." } else { "" };
    table_by_arm(record, "Results", note, columns, cells)
}

/// The end of a line in words, with the range of the seeds if they differ.
fn last_value(histories: &[SeedHistory], chart: &LabChart, arm: usize, key: &str) -> String {
    let write = if chart.y_axis.1 == Scale::Shares { exact_percent } else { significant };
    match knots(histories, chart, arm, key).pop() {
        Some(Knot { at: [_, mean], band: [low, high] }) if low < high => {
            format!("{} ({} to {})", write(mean), write(low), write(high))
        }
        Some(Knot { at: [_, value], .. }) => write(value),
        None => String::new(),
    }
}

/// What picking the best of several seeds would report.
pub fn best_of(record: &LabRecord, run: usize) -> Option<Table> {
    let seeds = record.plan.seeds as usize;
    if seeds == 1 {
        return None;
    }
    let title = "Expected best test accuracy of n seeds";
    let note = "What a paper that reports its best run would print, on average. The estimate is unbiased.";
    let write = |share: &f64| format!("{:.1}%", 100.0 * share);
    let cells = |arm| {
        let best = record.expected_best(run, arm);
        (0..seeds).map(|index| best.get(index).map(write).unwrap_or_default()).collect()
    };
    table_by_arm(record, title, note, (1..=seeds).map(|n| format!("n = {n}")).collect(), cells)
}

/// Where each early-stopping rule would stop the first seed, and the accuracy that it would keep.
pub fn stops(record: &LabRecord, run: usize) -> Option<Table> {
    let rules = RULES.map(|rule| format!("{} stops when {}.", rule.name, rule.condition)).join(" ");
    let note = format!(
        "{rules} Each keeps the model with the best validation loss so far, whose accuracy is measured on \
         other examples."
    );
    let cell = |stop: Option<Stop>| match stop {
        Some(Stop { step, test_accuracy: Some(share), .. }) => {
            format!("Step {step}, keeps {}", percent(share))
        }
        Some(Stop { step, .. }) => format!("Step {step}"),
        None => "Goes on".into(),
    };
    let cells = |arm| record.histories[run][0].stops(arm).map_or(Vec::new(), |stops| stops.map(cell).into());
    table_by_arm(record, "Early stopping", &note, RULES.map(|rule| rule.name.into()).into(), cells)
}
