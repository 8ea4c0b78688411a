//! Variance and overconfidence as the training set shrinks.

use brittle_base::figure::{Axis, Chart, Plot, Scale};
use brittle_base::format::percent;
use brittle_probes::show::{line, number, plot, point, share, shares, table};
use serde::Serialize;
use serde_json::json;

use super::{Analysis, Found, commonest_line};
use crate::case::{Case, Recipe};
use crate::gain::Marks;
use crate::scores::{Answer, accuracy, average};

pub static SHRINK: Analysis = Analysis {
    id: "shrink",
    how_to_read: "Where confidence lies above accuracy, the model is surer than it should be. The lowest and the highest draw show how much luck decides.",
    caveat: "For each held-out domain and size, training rows are drawn from the other domains five times, and tested on up to 2,000 rows. Every figure is a mean over the domains.",
    sources: &[],
    examine,
};

const SIZES: [usize; 8] = [10, 20, 50, 100, 200, 500, 1000, 2000];
const DRAWS: u32 = 5;
const SAMPLE: usize = 2000;

#[derive(Serialize)]
struct Row {
    rows: usize,
    accuracy: f64,
    confidence: f64,
    /// The standard deviation of the draws' accuracies.
    deviation: f64,
    lowest: f64,
    highest: f64,
}

fn row(case: &Case, size: usize) -> Row {
    let each = Vec::from_iter(case.data.domains.iter().map(|domain| {
        let (pool, test) = (case.data.outside(domain), case.sample(domain, SAMPLE));
        let draw = |draw: u32| {
            let recipe = Recipe { seed: case.study.seed.wrapping_add(draw), ..case.lead() };
            let answers =
                case.fit(&recipe, &case.shuffled(&pool, recipe.seed, "shrink")[..size]).answers(&test);
            (accuracy(&answers), average(answers.iter().map(Answer::confidence)))
        };
        let (right, sure): (Vec<_>, Vec<_>) = (0..DRAWS).map(draw).unzip();
        let mean = average(right.iter().copied());
        let deviation =
            (right.iter().map(|own| (own - mean).powi(2)).sum::<f64>() / f64::from(DRAWS - 1)).sqrt();
        [
            mean,
            average(sure),
            deviation,
            right.iter().copied().fold(1.0, f64::min),
            right.iter().copied().fold(0.0, f64::max),
        ]
    }));
    let [accuracy, confidence, deviation, lowest, highest] =
        [0, 1, 2, 3, 4].map(|part| average(each.iter().map(|own| own[part])));
    Row { rows: size, accuracy, confidence, deviation, lowest, highest }
}

fn examine(case: &Case) -> Result<Found, String> {
    let room = case.data.rows.len() - case.data.domains.iter().map(|own| own.rows.len()).fold(0, usize::max);
    let rows = Vec::from_iter(SIZES.into_iter().filter(|&size| size < room).map(|size| row(case, size)));
    let [first, .., last] = &rows[..] else {
        return Err(format!("It needs over {} rows outside every domain.", SIZES[1]));
    };
    let spread = |own: &Row| number(100.0 * own.deviation, 1);
    let [small, large] = [first, last].map(|own| {
        let (sure, right) = (percent(own.confidence), percent(own.accuracy));
        format!(
            "With {} training rows, the model is {sure} sure and {right} right, give or take {} points.",
            own.rows,
            spread(own)
        )
    });
    let trace = |label: &str, part: fn(&Row) -> f64| {
        line(label, rows.iter().map(|own| point([own.rows as f64, part(own)], share(part(own)))))
    };
    let traces = vec![
        trace("Accuracy", |own| own.accuracy),
        trace("Confidence", |own| own.confidence),
        trace("Lowest draw", |own| own.lowest),
        trace("Highest draw", |own| own.highest),
    ];
    let cells =
        |own: &Row| vec![own.rows.to_string(), share(own.accuracy), spread(own), share(own.confidence)];
    let majority = case.majority(&Marks::of(&case.splits().held_out)).accuracy();
    let axes = [Axis::new("Training rows", Scale::Powers), shares("Accuracy and confidence")];
    Ok(Found {
        statement: format!("{small} {large} The commonest class gets {}.", percent(majority)),
        chart: Chart::Plot(Plot {
            guide: commonest_line(majority, [first.rows, last.rows]),
            ..plot("Held-out accuracy against training rows", axes, traces)
        }),
        tables: vec![table(
            "With less data",
            "The deviation is in points, between draws.",
            &["Training rows", "Accuracy", "Deviation", "Confidence"],
            rows.iter().map(cells),
        )],
        values: json!({"sizes": rows, "majority": majority}),
    })
}
