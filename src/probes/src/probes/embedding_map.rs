//! Unchanged and perturbed items in two dimensions.

use brittle_base::figure::{Axis, Chart, Plot, Point, Scale, Table};
use brittle_base::format::{capitalize, percent};
use brittle_base::paper;
use serde_json::json;

use crate::maths::Vectors;
use crate::maths::linear::PrincipalComponents;
use crate::maths::statistics::{mean, order};
use crate::method::{Probe, ProbeInput, ProbeOutput};
use crate::run::{ItemTrial, ProbedRun, features};
use crate::show::{dots, number, plot, point, table};

pub static EMBEDDING_MAP: Probe = Probe {
    id: "embedding-map",
    how_to_read: "Each line joins an item to its perturbed copy: long lines, or lines that all run one \
                  way, mean that the model sees the change more than the item.",
    caveat: "Two principal components of the features that the output layer reads, for up to 150 items. \
             Distances in the text are over all dimensions.",
    sources: &[paper!("1404.1100", "A Tutorial on Principal Component Analysis")],
    examine,
};

/// The most items on the map.
const MAX_SHOWN: usize = 150;
/// How many of the items that moved farthest are listed.
const LISTED: usize = 10;

fn examine(input: &ProbeInput) -> Result<ProbeOutput, String> {
    let run = input.run;
    let sets = run.feature_sets()?;
    let focus = input.focus(&sets).ok_or(
        "It needs a perturbation that changes what the model reads for at least 20 items, and leaves \
         their form alone.",
    )?;
    let condition = sets[focus].condition;
    let n = sets[focus].trials.len().min(MAX_SHOWN);
    let perturbed = &sets[focus].trials[..n];
    // Column `i` is an unchanged item, and column `n + i` is the same item perturbed.
    let features = features(&[&run.baseline_of(perturbed), perturbed].concat());
    let components = PrincipalComponents::fit(&features, 2).ok_or("Every item has the same features.")?;

    let distance = |a: usize, b: usize| features.column(a).metric_distance(&features.column(b));
    let between_items = mean((0..n).flat_map(|a| (0..a).map(move |b| distance(a, b))))
        .filter(|&distance| distance > 0.0)
        .ok_or("Every unchanged item has the same features.")?;
    let moves: Vec<_> = (0..n).map(|index| distance(index, n + index) / between_items).collect();
    let mean_move = mean(moves.iter().copied()).expect("there are items");
    let noun = run.noun;
    Ok(ProbeOutput {
        statement: format!(
            "Under “{}”, {noun}s move on average {} times as far as two different {noun}s lie apart.",
            run.title(condition),
            number(mean_move, 2)
        ),
        chart: map(run, condition, perturbed, &components, &features),
        tables: vec![farthest_table(run, perturbed, &moves)],
        values: json!({
            "condition": run.id(condition),
            "n": n,
            "mean_move": mean_move,
            "variance_shares": components.shares,
        }),
        repair_rows: Vec::new(),
    })
}

/// `features` has the unchanged items, and then the same items under the condition.
fn map(
    run: &ProbedRun,
    condition: usize,
    perturbed: &[ItemTrial],
    components: &PrincipalComponents,
    features: &Vectors,
) -> Chart {
    let n = perturbed.len();
    let (coordinates, _) = components.encode(features);
    // Features that vary in one direction only have no second coordinate.
    let position = |column: usize| [0, 1].map(|axis| coordinates.get((axis, column)).copied().unwrap_or(0.0));
    let mark = |column: usize| {
        let item = &run.items[perturbed[column % n].item];
        let condition_id = run.id(if column < n { 0 } else { condition });
        Point {
            trial: Some([item.id.clone(), condition_id.into()]),
            ..point(position(column), item.text.clone())
        }
    };
    let (same, changed): (Vec<_>, Vec<_>) =
        (n..2 * n).partition(|column| run.has_baseline_answer(&perturbed[column - n]));
    let traces = vec![
        dots("Unchanged", (0..n).map(mark)),
        dots("Perturbed, another answer", changed.into_iter().map(mark)),
        dots("Perturbed, the same answer", same.into_iter().map(mark)),
    ];
    let axes = [(0, "First"), (1, "Second")].map(|(axis, name)| {
        let share = percent(components.shares.get(axis).copied().unwrap_or(0.0));
        Axis::new(&format!("{name} component ({share} of the variance)"), Scale::Bare)
    });
    let links = (0..n).map(|column| [position(column), position(n + column)]).collect();
    Chart::Plot(Plot {
        links, ..plot(&format!("Before and after “{}”", run.title(condition)), axes, traces)
    })
}

fn farthest_table(run: &ProbedRun, perturbed: &[ItemTrial], moves: &[f64]) -> Table {
    let cells = |index: usize| {
        let trial = &perturbed[index];
        let answer = if run.has_baseline_answer(trial) { "The same" } else { "Another" };
        vec![run.items[trial.item].text.clone(), number(moves[index], 2), answer.into()]
    };
    table(
        "The items that moved farthest",
        "A move of 1 is the mean distance between two different unchanged items.",
        &[&capitalize(run.noun), "Move", "Answer"],
        order(moves).into_iter().rev().take(LISTED).map(cells),
    )
}
