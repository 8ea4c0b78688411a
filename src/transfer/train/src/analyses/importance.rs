//! Permutation importance, in the held-out domains.

use brittle_base::figure::{Chart, Figure};
use brittle_base::format::{percent, quote};
use brittle_base::paper::Paper;
use brittle_probes::show::{doubt, share, table};
use serde::Serialize;
use serde_json::json;

use super::{Analysis, Found, GAINS_NOTE, bars, exact, series};
use crate::case::Case;
use crate::gain::{Gain, Marks};

pub static IMPORTANCE: Analysis = Analysis {
    id: "importance",
    how_to_read: "The further a bar falls short of the dashed line, the more the model leans on that column in a new domain. A bar beyond the line is a column that misleads there.",
    caveat: "A column is shuffled among up to 2,000 rows of the held-out domain, once for each seed. Columns that stand in for each other each look less important than they are together.",
    sources: &[Paper { title: "Random Forests", url: "https://doi.org/10.1023/A:1010933404324" }],
    examine,
};

const SAMPLE: usize = 2000;
/// The chart has this many of the most important columns, and the least.
const DRAWN: usize = 11;

#[derive(Serialize)]
struct Row<'a> {
    name: &'a str,
    shuffled: f64,
    drop: Gain,
}

fn examine(case: &Case) -> Result<Found, String> {
    let data = case.data;
    let samples = Vec::from_iter(data.domains.iter().zip(case.without()).map(|(domain, model)| {
        let rows = case.sample(domain, SAMPLE);
        let places = Vec::from_iter(0..rows.len());
        let orders = Vec::from_iter(case.seeds().map(|seed| case.shuffled(&places, seed, "importance")));
        (model, model.encoder.encode(&rows), rows, orders)
    }));
    let whole = Marks::of(&Vec::from_iter(samples.iter().map(|(model, _, rows, _)| model.answers(rows))));
    let shuffle = |feature: usize| {
        let mut marks = Marks::new(samples.len());
        for (domain, (model, x, rows, orders)) in samples.iter().enumerate() {
            let (width, part) = (model.encoder.width, model.encoder.place(feature));
            for order in orders {
                let mut mixed = x.clone();
                for (row, other) in mixed.chunks_mut(width).zip(order) {
                    row[part.clone()].copy_from_slice(&x[other * width..][part.clone()]);
                }
                marks.add(domain, &model.answers_to(rows, mixed));
            }
        }
        Row {
            name: data.name(data.features[feature].column),
            shuffled: marks.accuracy(),
            drop: Gain::of(&marks, &whole),
        }
    };
    let mut rows = Vec::from_iter((0..data.features.len()).map(shuffle));
    Gain::correct(rows.iter_mut().map(|row| &mut row.drop));
    rows.sort_by(|a, b| b.drop.mean.total_cmp(&a.drop.mean));
    let (first, whole) = (&rows[0], whole.accuracy());
    let statement = match first.drop.mean > 0.0 {
        true => format!(
            "The model leans most on {}: shuffling it takes held-out accuracy from {} to {}{}.",
            quote(first.name),
            percent(whole),
            percent(first.shuffled),
            doubt(first.drop.is_clear)
        ),
        false => "Shuffling no column lowers held-out accuracy.".into(),
    };
    let shown = Vec::from_iter(rows.iter().take(DRAWN).chain(rows.last().filter(|_| rows.len() > DRAWN)));
    let figure = bars(
        "Accuracy with one column shuffled",
        "Column",
        shown.iter().map(|own| own.name),
        vec![series("Shuffled", shown.iter().map(|own| exact(own.shuffled)))],
    );
    let cells = |own: &Row| vec![own.name.into(), share(own.shuffled), own.drop.in_points()];
    Ok(Found {
        statement,
        chart: Chart::Shares(Figure { reference: Some(("none shuffled".into(), whole)), ..figure }),
        tables: vec![table(
            "Importance",
            GAINS_NOTE,
            &["Column", "Accuracy when shuffled", "Importance"],
            rows.iter().map(cells),
        )],
        values: json!({"accuracy": whole, "columns": rows}),
    })
}
