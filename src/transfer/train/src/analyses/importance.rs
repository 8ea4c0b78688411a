//! Permutation importance, in the held-out domains.

use brittle_base::figure::{Chart, Figure};
use brittle_base::format::{percent, quote};
use brittle_base::paper::Paper;
use brittle_probes::show::{doubt, share, table};
use serde::Serialize;
use serde_json::json;

use super::{Analysis, Conclusion, GAINS_NOTE, bars, exact, series};
use crate::gain::{Gain, Grades};
use crate::methods::Fitted;
use crate::study_run::StudyRun;

pub static IMPORTANCE: Analysis = Analysis {
    id: "importance",
    how_to_read: "The further a bar falls short of the dashed line, the more the model leans on that column \
        in a new domain. A bar beyond the line is a column that misleads there.",
    caveat: "A column is shuffled among up to 2,000 rows of the held-out domain, once for each seed. Columns \
        that stand in for each other each look less important than they are together.",
    sources: &[Paper { title: "Random Forests", url: "https://doi.org/10.1023/A:1010933404324" }],
    examine,
};

/// The most rows of each domain that are tested.
const SAMPLE: usize = 2000;
/// The chart has this many of the most important columns, and then the least important one.
const MAX_DRAWN: usize = 11;

#[derive(Serialize)]
struct ColumnResult<'a> {
    name: &'a str,
    /// The accuracy with this column shuffled.
    shuffled: f64,
    drop: Gain,
}

/// A sample of one held-out domain.
struct TestSet<'a> {
    model: &'a Fitted<'a>,
    rows: Vec<usize>,
    /// The rows as the model sees them.
    encoded: Vec<f32>,
    /// For each seed, a permutation of the positions in `rows`.
    permutations: Vec<Vec<usize>>,
}

impl TestSet<'_> {
    /// The encoded rows, in which each has one feature from the row that `permutation` names.
    fn with_shuffled(&self, feature: usize, permutation: &[usize]) -> Vec<f32> {
        let width = self.model.encoder.width;
        let range = self.model.encoder.range_of(feature);
        let mut shuffled = self.encoded.clone();
        for (row, source) in shuffled.chunks_mut(width).zip(permutation) {
            row[range.clone()].copy_from_slice(&self.encoded[source * width..][range.clone()]);
        }
        shuffled
    }
}

fn grades_with_shuffled(sets: &[TestSet], feature: usize) -> Grades {
    let mut grades = Grades::new(sets.len());
    for (domain, set) in sets.iter().enumerate() {
        for permutation in &set.permutations {
            grades.add(domain, &set.model.answers_to(&set.rows, set.with_shuffled(feature, permutation)));
        }
    }
    grades
}

fn statement(most_important: &ColumnResult, accuracy: f64) -> String {
    if most_important.drop.mean <= 0.0 {
        return "Shuffling no column lowers held-out accuracy.".into();
    }
    format!(
        "The model leans most on {}: shuffling it takes held-out accuracy from {} to {}{}.",
        quote(most_important.name),
        percent(accuracy),
        percent(most_important.shuffled),
        doubt(most_important.drop.is_clear)
    )
}

fn examine(run: &StudyRun) -> Result<Conclusion, String> {
    let data = run.data;
    let mut sets = Vec::new();
    for (domain, model) in data.domains.iter().zip(run.held_out_models()) {
        let rows = run.sample(domain, SAMPLE);
        let permutations = run.seeds().map(|seed| run.rng(seed, "importance").order(rows.len())).collect();
        sets.push(TestSet { model, encoded: model.encoder.encode(&rows), rows, permutations });
    }
    let answers: Vec<_> = sets.iter().map(|set| set.model.answers(&set.rows)).collect();
    let unshuffled = Grades::of(&answers);
    let mut results = Vec::new();
    for (index, feature) in data.features.iter().enumerate() {
        let grades = grades_with_shuffled(&sets, index);
        let drop = Gain::of(&grades, &unshuffled);
        results.push(ColumnResult {
            name: data.column_name(feature.column),
            shuffled: grades.accuracy(),
            drop,
        });
    }
    Gain::correct(results.iter_mut().map(|column| &mut column.drop));
    results.sort_by(|a, b| b.drop.mean.total_cmp(&a.drop.mean));

    let accuracy = unshuffled.accuracy();
    let least_important = results.last().filter(|_| results.len() > MAX_DRAWN);
    let drawn: Vec<_> = results.iter().take(MAX_DRAWN).chain(least_important).collect();
    let figure = bars(
        "Accuracy with one column shuffled",
        "Column",
        drawn.iter().map(|column| column.name),
        vec![series("Shuffled", drawn.iter().map(|column| exact(column.shuffled)))],
    );
    let cells =
        |column: &ColumnResult| vec![column.name.into(), share(column.shuffled), column.drop.in_points()];
    let columns = ["Column", "Accuracy when shuffled", "Importance"];
    Ok(Conclusion {
        statement: statement(&results[0], accuracy),
        chart: Chart::Shares(Figure { reference: Some(("none shuffled".into(), accuracy)), ..figure }),
        tables: vec![table("Importance", GAINS_NOTE, &columns, results.iter().map(cells))],
        values: json!({"accuracy": accuracy, "columns": results}),
    })
}
