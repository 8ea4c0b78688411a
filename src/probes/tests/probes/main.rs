//! Probes on numbers whose answers are known.

mod chance;
mod formulas;
mod honesty;
mod outlines;
mod planted;

use brittle_base::draw::Draws;
use brittle_eval::probe::{ChosenMethods, METHODS};
use brittle_probes::maths::statistics::{argmax, probit};
use brittle_probes::{Classes, ProbeFinding, ProbedCondition, ProbedItem, ProbedRun, ProbedTrial, examine};
use serde_json::Value;

const WIDTH: usize = 12;

fn uniform(random: &mut Draws) -> f64 {
    random.bits() as f64 / u64::MAX as f64
}

fn normal(random: &mut Draws) -> f64 {
    probit(uniform(random), 1 << 30)
}

/// A calibrated model with three layers, of which the first is noise and the others hold the label. Each
/// condition weakens the label by its factor in the last layer alone.
fn study(items: usize, classes: usize, strengths: &[f64], seed: u32) -> ProbedRun {
    let trial = |item: usize, strength: f64| {
        let (gold, random) = (item / 5 % classes, &mut Draws::new(seed, &item.to_string(), ""));
        let layers = [0.0, 6.0, strength].map(|signal| {
            Vec::from_iter(
                (0..WIDTH).map(|at| (normal(random) + if at == gold { signal } else { 0.0 }) as f32),
            )
        });
        let scores: Vec<_> = layers[2][..classes].iter().map(|&own| strength * f64::from(own)).collect();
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
    let condition = |(place, &strength): (usize, &f64)| ProbedCondition {
        id: format!("c{place}"),
        title: format!("Condition {place}"),
        trials: (0..items).map(|item| trial(item, strength)).collect(),
    };
    ProbedRun {
        name: format!("model {seed}"),
        checkpoint: seed.to_string(),
        has_domains: false,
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

const SWEEP: [f64; 7] = [3.0, 2.5, 2.0, 1.6, 1.2, 0.8, 0.3];

fn finding(all: &[ProbedRun], id: &str) -> ProbeFinding {
    let mut all = all.to_vec();
    all[0].methods = ChosenMethods::new(&[id.into()], &[]);
    examine(&all, 0, "").0.remove(0)
}

fn values(all: &[ProbedRun], id: &str) -> Value {
    let found = finding(all, id);
    assert!(found.available, "{id}: {}", found.finding);
    found.values
}

fn numbers(value: &Value) -> Vec<f64> {
    match value {
        Value::Array(all) => all.iter().flat_map(numbers).collect(),
        own => vec![own.as_f64().unwrap_or_else(|| own.as_bool().expect("a number").into())],
    }
}
