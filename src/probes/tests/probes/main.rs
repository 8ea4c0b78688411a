//! Probes on numbers whose answers are known.

mod chance;
mod formulas;
mod honesty;
mod outlines;
mod planted;

use brittle_base::draw::Draws;
use brittle_eval::probe::{ChosenMethods, Classes, METHODS};
use brittle_probes::maths::statistics::{argmax, probit};
use brittle_probes::{ProbeFinding, ProbedCondition, ProbedItem, ProbedRun, ProbedTrial, examine};
use serde_json::Value;

/// The features in each layer of a [`simulated_run`].
const WIDTH: usize = 12;
/// The strengths of a baseline and of six conditions, under which accuracy falls steadily.
const SWEEP: [f64; 7] = [3.0, 2.5, 2.0, 1.6, 1.2, 0.8, 0.3];

fn uniform(rng: &mut Draws) -> f64 {
    rng.bits() as f64 / u64::MAX as f64
}

fn normal(rng: &mut Draws) -> f64 {
    probit(uniform(rng), 1 << 30)
}

/// A run of a calibrated model with three layers, of which the first is noise and the others hold the label.
/// There is a condition for each of the `strengths`, which says how strongly the last layer holds it.
fn simulated_run(items: usize, classes: usize, strengths: &[f64], seed: u32) -> ProbedRun {
    let trial = |item: usize, strength: f64| {
        // Five items in a row share a class, so that every fold has every class.
        let gold = item / 5 % classes;
        let mut rng = Draws::new(seed, &item.to_string(), "");
        let layers = [0.0, 6.0, strength].map(|signal| -> Vec<f32> {
            (0..WIDTH)
                .map(|feature| (normal(&mut rng) + if feature == gold { signal } else { 0.0 }) as f32)
                .collect()
        });
        let scores: Vec<_> =
            layers[2][..classes].iter().map(|&feature| strength * f64::from(feature)).collect();
        let answer = argmax(&scores);
        Some(ProbedTrial {
            gold: Some(gold),
            is_right: Some(answer == gold),
            answer,
            scores,
            null_angle: Some(10.0 * strength),
            layers: layers.into(),
            repaired: [("tent".into(), item % classes)].into(),
            ..ProbedTrial::default()
        })
    };
    let condition = |(index, &strength): (usize, &f64)| ProbedCondition {
        id: format!("c{index}"),
        title: format!("Condition {index}"),
        trials: (0..items).map(|item| trial(item, strength)).collect(),
    };
    ProbedRun {
        name: format!("model {seed}"),
        checkpoint: seed.to_string(),
        noun: "image",
        methods: ChosenMethods(METHODS.iter().collect()),
        classes: Classes::Named,
        layers: ["First", "Second", "Last"].map(String::from).into(),
        items: (0..items)
            .map(|item| ProbedItem { id: item.to_string(), text: format!("Item {item}") })
            .collect(),
        conditions: strengths.iter().enumerate().map(condition).collect(),
        ..ProbedRun::default()
    }
}

/// The trials under one condition, for a test to edit.
fn trials_mut(run: &mut ProbedRun, condition: usize) -> impl Iterator<Item = &mut ProbedTrial> {
    run.conditions[condition].trials.iter_mut().flatten()
}

/// Edits every trial, given its condition and its item.
fn edit_trials(run: &mut ProbedRun, mut edit: impl FnMut(usize, usize, &mut ProbedTrial)) {
    for condition in 0..run.conditions.len() {
        trials_mut(run, condition).enumerate().for_each(|(item, trial)| edit(condition, item, trial));
    }
}

/// What the method with this id finds in the first of the runs.
fn finding(runs: &[ProbedRun], id: &str) -> ProbeFinding {
    let mut runs = runs.to_vec();
    runs[0].methods = ChosenMethods::new(&[id.into()], &[]);
    examine(&runs, 0, "").0.remove(0)
}

/// The numbers of a [`finding`] that must be available.
fn values(runs: &[ProbedRun], id: &str) -> Value {
    let finding = finding(runs, id);
    assert!(finding.available, "{id}: {}", finding.finding);
    finding.values
}

/// Every number in a value, in order, where `true` is 1.
fn numbers(value: &Value) -> Vec<f64> {
    match value {
        Value::Array(values) => values.iter().flat_map(numbers).collect(),
        Value::Bool(is_true) => vec![f64::from(*is_true)],
        number => vec![number.as_f64().expect("a number")],
    }
}
