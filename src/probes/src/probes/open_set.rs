//! Whether items of classes that were held out can be told from the rest.

use brittle_base::draw::Draws;
use brittle_base::figure::{Chart, Figure, Series, Shape, Share};
use brittle_base::paper;
use brittle_eval::probe::HELD_OUT_PER_CLASS;
use serde_json::json;

use crate::finding::{Case, Found, Probe};
use crate::maths::neighbours::nearest_distances;
use crate::maths::statistics::{argmax, auroc, log_sum_exp, mean, probabilities};
use crate::show::{doubt, number, table};
use crate::study::{FOLDS, ProbedTrial, Trials, features, split};

pub static OPEN_SET: Probe = Probe {
    id: "open-set",
    how_to_read: "A bar is the chance that an item of a known class scores as more familiar than one of a held-out class, so 50% is a coin’s.",
    caveat: "Simplified: a class is held out of the output layer and of the remembered items, but the network was still trained on it. Each figure is the mean over five draws of a third of the classes.",
    sources: &[
        paper!("2010.03759", "Energy-based Out-of-distribution Detection"),
        paper!("2204.06507", "Out-of-Distribution Detection with Deep Nearest Neighbors"),
    ],
    examine,
};

const SCORES: [&str; 3] = ["Softmax", "Energy", "Nearest neighbour"];
const DRAWS: usize = 5;

/// Each score's AUROC for `trials`, if the model knew only these classes and their unchanged items.
fn aurocs(unchanged: &Trials, trials: &Trials, known: &[usize]) -> Option<[f64; 3]> {
    let is_known = |trial: &ProbedTrial| trial.gold.is_some_and(|gold| known.contains(&gold));
    let (mut scores, mut is_positive) = ([const { Vec::new() }; 3], Vec::new());
    for fold in 0..FOLDS {
        let ((mut memory, _), (_, tests)) = (split(unchanged, fold), split(trials, fold));
        memory.retain(|own| is_known(own.1));
        if memory.is_empty() || tests.is_empty() {
            continue;
        }
        for ((_, trial), distance) in
            tests.iter().zip(nearest_distances(&features(&memory), &features(&tests)))
        {
            let logits: Vec<_> =
                known.iter().map(|&class| trial.scores.get(class).copied()).collect::<Option<_>>()?;
            let own = [probabilities(&logits)[argmax(&logits)], log_sum_exp(&logits), -distance];
            scores.iter_mut().zip(own).for_each(|(all, own)| all.push(own));
            is_positive.push(is_known(trial));
        }
    }
    let [a, b, c] = scores.map(|own| auroc(&own, &is_positive));
    Some([a?, b?, c?])
}

fn examine(case: &Case) -> Result<Found, String> {
    let (study, sets) = (case.own, case.own.paired_sets()?);
    study.need_named_classes()?;
    let classes = study.classes(&sets[0].1, HELD_OUT_PER_CLASS)?;
    if classes.len() < 3 {
        return Err("It needs three classes: two that are known, and one to hold out.".into());
    }
    let (held_out, mut random) = (classes.len() / 3, Draws::new(study.seed, "", "open-set"));
    let draws: Vec<_> =
        (0..DRAWS).map(|_| random.sample(classes.clone(), classes.len() - held_out)).collect();
    let row = |index: usize| {
        let found: Vec<_> =
            draws.iter().filter_map(|known| aurocs(&sets[0].1, &sets[index].1, known)).collect();
        Some((
            sets[index].0,
            (0..3).map(|score| mean(found.iter().map(|own| own[score]))).collect::<Option<Vec<_>>>()?,
        ))
    };
    let rows: Vec<_> = case
        .shown(&sets)
        .into_iter()
        .map(row)
        .collect::<Option<_>>()
        .ok_or("Too few items are of the classes drawn.")?;
    let best = argmax(&rows[0].1);
    // Mann and Whitney's deviation under chance. The best of three scores must be 2.4 of them above it.
    let (n, unknown) = (sets[0].1.len() as f64, held_out as f64 / classes.len() as f64);
    let is_clear =
        rows[0].1[best] > 0.5 + 2.4 * ((n + 1.0) / (12.0 * n * n * unknown * (1.0 - unknown))).sqrt();
    let after = rows
        .get(1)
        .map(|(place, own)| format!(", and {} under “{}”", number(own[best], 2), case.title(*place)));
    let series = |(place, own): &(usize, Vec<f64>)| Series {
        label: case.title(*place),
        values: own.iter().map(|&value| Some(Share { value, interval: None })).collect(),
    };
    let cells = |(place, own): &(usize, Vec<f64>)| {
        [case.title(*place)].into_iter().chain(own.iter().map(|&own| number(own, 3))).collect()
    };
    let value = |(place, own): &(usize, Vec<f64>)| json!({"id": case.condition(*place), "softmax": own[0], "energy": own[1], "nearest_neighbour": own[2]});
    Ok(Found {
        statement: format!(
            "With {held_out} of {} classes held out, the {} score has the highest AUROC: {} on {} {}s{}{}.",
            classes.len(),
            SCORES[best].to_lowercase(),
            number(rows[0].1[best], 2),
            study.terms()[0],
            study.noun,
            doubt(is_clear),
            after.unwrap_or_default(),
        ),
        chart: Chart::Shares(Figure {
            id: case.id.into(),
            title: "Telling known classes from unknown ones".into(),
            note: String::new(),
            shape: Shape::Bars,
            category_name: "Score".into(),
            value_name: "AUROC".into(),
            categories: SCORES.map(String::from).into(),
            series: rows.iter().map(series).collect(),
            reference: Some(("chance".into(), 0.5)),
        }),
        tables: vec![table(
            "AUROC of each score",
            "",
            &[&["Condition"], &SCORES[..]].concat(),
            rows.iter().map(cells),
        )],
        values: json!({"classes": classes.len(), "held_out": held_out, "conditions": Vec::from_iter(rows.iter().map(value))}),
        repair_rows: Vec::new(),
    })
}
