//! Unchanged and perturbed items in two dimensions.

use brittle_base::figure::{Axis, Chart, Plot, Point, Scale};
use brittle_base::format::{capitalize, percent};
use brittle_base::paper;
use serde_json::json;

use crate::finding::{Case, Found, Probe};
use crate::maths::linear::Principal;
use crate::maths::statistics::{mean, order};
use crate::show::{dots, number, plot, point, table};
use crate::study::features;

pub static EMBEDDING_MAP: Probe = Probe {
    id: "embedding-map",
    how_to_read: "Each line joins an item to its perturbed copy: long lines, or lines that all run one way, mean that the model sees the change more than the item.",
    caveat: "Two principal components of the features that the output layer reads, for up to 150 items. Distances in the text are over all dimensions.",
    sources: &[paper!("1404.1100", "A Tutorial on Principal Component Analysis")],
    examine,
};

const SHOWN: usize = 150;
const LISTED: usize = 10;

fn examine(case: &Case) -> Result<Found, String> {
    let (study, sets) = (case.own, case.own.paired_sets()?);
    let (place, after) = &sets[case
        .focus(&sets)
        .ok_or("It needs a perturbation that changes what the model reads for at least 20 items, and leaves their form alone.")?];
    let (n, under) = (after.len().min(SHOWN), case.title(*place));
    let trials = [&study.before(&after[..n]), &after[..n]].concat();
    let all = features(&trials);
    let principal = Principal::fit(&all, 2).ok_or("Every item has the same features.")?;
    let (places, _) = principal.encode(&all);
    let at = |index: usize| [0, 1].map(|axis| places.get((axis, index)).copied().unwrap_or(0.0));

    let distance = |a: usize, b: usize| all.column(a).metric_distance(&all.column(b));
    let apart = mean((0..n).flat_map(|a| (0..a).map(move |b| distance(a, b)))).filter(|&own| own > 0.0);
    let apart = apart.ok_or("Every unchanged item has the same features.")?;
    let moves: Vec<_> = (0..n).map(|index| distance(index, n + index) / apart).collect();
    let moved = mean(moves.iter().copied()).expect("there are items");
    let keeps = |index: usize| study.stays(&trials[index]);
    let mark = |index: usize| {
        let item = &study.items[trials[index].0];
        let trial = Some([item.id.clone(), case.condition(if index < n { 0 } else { *place }).into()]);
        Point { trial, ..point(at(index), item.text.clone()) }
    };
    let traces = vec![
        dots("Unchanged", (0..n).map(mark)),
        dots("Perturbed, another answer", (n..2 * n).filter(|&index| !keeps(index)).map(mark)),
        dots("Perturbed, the same answer", (n..2 * n).filter(|&index| keeps(index)).map(mark)),
    ];
    let axes = [(0, "First"), (1, "Second")].map(|(index, name)| {
        let share = percent(principal.shares.get(index).copied().unwrap_or(0.0));
        Axis::new(&format!("{name} component ({share} of the variance)"), Scale::Bare)
    });
    let links = (0..n).map(|index| [at(index), at(n + index)]).collect();
    let row = |index: usize| {
        let answer = if keeps(n + index) { "The same" } else { "Another" };
        vec![study.items[trials[index].0].text.clone(), number(moves[index], 2), answer.into()]
    };
    let (noun, note) =
        (study.noun, "A move of 1 is the mean distance between two different unchanged items.");
    let farthest = order(&moves).into_iter().rev().take(LISTED).map(row);
    Ok(Found {
        statement: format!(
            "Under “{under}”, {noun}s move on average {} times as far as two different {noun}s lie apart.",
            number(moved, 2)
        ),
        chart: Chart::Plot(Plot { links, ..plot(&format!("Before and after “{under}”"), axes, traces) }),
        tables: vec![table(
            "The items that moved farthest",
            note,
            &[&capitalize(noun), "Move", "Answer"],
            farthest,
        )],
        values: json!({"condition": case.condition(*place), "n": n, "mean_move": moved, "variance_shares": principal.shares}),
        repair_rows: Vec::new(),
    })
}
