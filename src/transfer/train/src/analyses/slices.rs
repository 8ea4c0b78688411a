//! Both splits, for each subgroup.

use brittle_base::figure::Chart;
use brittle_base::format::{count, percent, quote};
use brittle_base::stats::{holm, is_clear};
use brittle_probes::show::doubt;
use serde::Serialize;
use serde_json::json;

use super::{Analysis, Conclusion, argmax, argmin, bars, exact, index_pairs, series};
use crate::data::MIN_ROWS;
use crate::gain::two_sided;
use crate::scores::{Answer, Metrics, average};
use crate::study_run::StudyRun;

pub static SLICES: Analysis = Analysis {
    id: "slices",
    how_to_read: "A subgroup is served well only where its bars pass that of the commonest class, which \
        differs between subgroups.",
    caveat: "The domains’ rows are taken together, so a subgroup that is mostly in one domain shares its \
        fate. A measurement is cut at its quartiles. Every two subgroups are compared, with Holm’s \
        correction.",
    sources: &[],
    examine,
};

#[derive(Serialize)]
struct SubgroupResult<'a> {
    name: &'a str,
    random_split: Metrics,
    held_out: Metrics,
    /// The accuracy of always giving the commonest class of all rows.
    majority: f64,
}

/// The p-value of two accuracies on different rows, with Yates's correction.
fn p_of_gap(first: &Metrics, second: &Metrics) -> f64 {
    let [first_rows, second_rows] = [first, second].map(|score| score.n as f64);
    let pooled = (first.accuracy * first_rows + second.accuracy * second_rows) / (first_rows + second_rows);
    let reciprocals = first_rows.recip() + second_rows.recip();
    let gap = (first.accuracy - second.accuracy).abs() - reciprocals / 2.0;
    if gap > 0.0 { two_sided(gap / (pooled * (1.0 - pooled) * reciprocals).sqrt()) } else { 1.0 }
}

/// The sentences on the gaps between subgroups, and whether any gap is clear.
fn compare(results: &[SubgroupResult]) -> (String, bool) {
    let pairs: Vec<_> = index_pairs(results.len()).collect();
    let p_values: Vec<_> =
        pairs.iter().map(|&[a, b]| p_of_gap(&results[a].held_out, &results[b].held_out)).collect();
    let p_holm = holm(&p_values);
    let accuracies = || results.iter().map(|subgroup| subgroup.held_out.accuracy);
    let worst = argmin(accuracies());
    let best = argmax(accuracies());
    let extremes = pairs.iter().position(|&pair| pair == [worst.min(best), worst.max(best)]);
    let is_range_clear = extremes.is_some_and(|pair| is_clear(p_holm[pair]));
    let clearest = argmin(p_holm.iter().copied());
    let is_any_clear = is_clear(p_holm[clearest]);

    let describe = |index: usize| {
        format!("{} for {}", percent(results[index].held_out.accuracy), quote(results[index].name))
    };
    let mut statement = format!(
        "Held out, accuracy runs from {} to {}{}.",
        describe(worst),
        describe(best),
        doubt(is_range_clear)
    );
    // The extremes are often the smallest subgroups, so another gap may be the clear one.
    if is_any_clear && !is_range_clear {
        let [first, second] = pairs[clearest].map(describe);
        statement += &format!(" The gap between {first} and {second} is clear.");
    }
    (statement, is_any_clear)
}

fn examine(run: &StudyRun) -> Result<Conclusion, String> {
    let levels = run.data.subgroups.as_ref().ok_or("Choose a column of subgroups.")?;
    let named = levels.names.iter().enumerate().map(|(level, name)| (Some(level), name.as_str()));
    let mut results = Vec::new();
    let mut too_small = 0;
    for (level, name) in named.chain([(None, "(missing)")]) {
        let in_subgroup = |answers: &[Vec<Answer>]| -> Vec<Answer> {
            answers.iter().flatten().filter(|answer| levels.of[answer.row] == level).cloned().collect()
        };
        let held_out = in_subgroup(&run.splits().held_out);
        if held_out.len() >= MIN_ROWS {
            results.push(SubgroupResult {
                name,
                random_split: Metrics::of(&in_subgroup(&run.splits().random)),
                held_out: Metrics::of(&held_out),
                majority: average(
                    held_out.iter().map(|answer| f64::from(answer.gold == run.data.commonest_class)),
                ),
            });
        } else if !held_out.is_empty() {
            too_small += 1;
        }
    }
    if results.len() < 2 {
        return Err(format!("It needs two subgroups with {MIN_ROWS} rows each."));
    }
    let (mut statement, is_any_clear) = compare(&results);
    if too_small > 0 {
        statement +=
            &format!(" This leaves out {} with under {MIN_ROWS} rows.", count(too_small, "subgroup"));
    }
    let drawn = vec![
        series("Random split", results.iter().map(|subgroup| subgroup.random_split.share())),
        series("Held out", results.iter().map(|subgroup| subgroup.held_out.share())),
        series("Commonest class", results.iter().map(|subgroup| exact(subgroup.majority))),
    ];
    let names =
        results.iter().map(|subgroup| format!("{} ({})", subgroup.name, count(subgroup.held_out.n, "row")));
    let figure = bars("Accuracy in each subgroup", "Subgroup", names, drawn);
    Ok(Conclusion {
        statement,
        tables: vec![figure.table()],
        chart: Chart::Shares(figure),
        values: json!({"subgroups": results, "is_clear": is_any_clear}),
    })
}
