//! Both splits, for each subgroup.

use brittle_base::figure::Chart;
use brittle_base::format::{count, percent, quote};
use brittle_base::stats::{holm, is_clear};
use brittle_probes::show::doubt;
use serde::Serialize;
use serde_json::json;

use super::{Analysis, Found, bars, exact, lowest, series};
use crate::case::{Case, Splits};
use crate::data::MIN_ROWS;
use crate::gain::two_sided;
use crate::scores::{Answer, Score, average};

pub static SLICES: Analysis = Analysis {
    id: "slices",
    how_to_read: "A subgroup is served well only where its bars pass that of the commonest class, which differs between subgroups.",
    caveat: "The domains’ rows are taken together, so a subgroup that is mostly in one domain shares its fate. A measurement is cut at its quartiles. Every two subgroups are compared, with Holm’s correction.",
    sources: &[],
    examine,
};

#[derive(Serialize)]
struct Row<'a> {
    name: &'a str,
    random_split: Score,
    held_out: Score,
    /// The accuracy of always giving the commonest class of all rows.
    majority: f64,
}

/// The p-value of two accuracies on different rows, with Yates's correction.
fn p_of_gap(first: &Score, second: &Score) -> f64 {
    let [first_rows, second_rows] = [first, second].map(|score| score.n as f64);
    let pooled = (first.accuracy * first_rows + second.accuracy * second_rows) / (first_rows + second_rows);
    let step = first_rows.recip() + second_rows.recip();
    let gap = (first.accuracy - second.accuracy).abs() - step / 2.0;
    if gap > 0.0 { two_sided(gap / (pooled * (1.0 - pooled) * step).sqrt()) } else { 1.0 }
}

fn examine(case: &Case) -> Result<Found, String> {
    let (levels, Splits { random, held_out }) =
        (case.data.subgroups.as_ref().ok_or("Choose a column of subgroups.")?, case.splits());
    let all = levels
        .names
        .iter()
        .enumerate()
        .map(|(level, name)| (Some(level), &name[..]))
        .chain([(None, "(missing)")]);
    let (mut rows, mut small) = (Vec::new(), 0);
    for (level, name) in all {
        let [usual, honest] = [random, held_out].map(|all| -> Vec<Answer> {
            all.iter().flatten().filter(|own| levels.of[own.row] == level).cloned().collect()
        });
        match honest.len() {
            MIN_ROWS.. => {
                let majority =
                    average(honest.iter().map(|answer| f64::from(answer.gold == case.data.commonest)));
                rows.push(Row {
                    name,
                    random_split: Score::of(&usual),
                    held_out: Score::of(&honest),
                    majority,
                })
            }
            size => small += size.min(1),
        }
    }
    if rows.len() < 2 {
        return Err(format!("It needs two subgroups with {MIN_ROWS} rows each."));
    }
    let [worst, best] = [1.0, -1.0].map(|sign| lowest(rows.iter().map(|row| sign * row.held_out.accuracy)));
    let pairs =
        Vec::from_iter((0..rows.len()).flat_map(|first| (0..first).map(move |second| [second, first])));
    let p_holm =
        holm(&Vec::from_iter(pairs.iter().map(|&[a, b]| p_of_gap(&rows[a].held_out, &rows[b].held_out))));
    let clearest = Some(lowest(p_holm.iter().copied())).filter(|&pair| is_clear(p_holm[pair]));
    let is_range_clear = pairs
        .iter()
        .zip(&p_holm)
        .any(|(pair, &p)| *pair == [worst.min(best), worst.max(best)] && is_clear(p));
    let described =
        |place: usize| format!("{} for {}", percent(rows[place].held_out.accuracy), quote(rows[place].name));
    let mut statement = format!(
        "Held out, accuracy runs from {} to {}{}.",
        described(worst),
        described(best),
        doubt(is_range_clear)
    );
    // The extremes are often the smallest subgroups, so another gap may be the clear one.
    statement.extend(clearest.filter(|_| !is_range_clear).map(|pair| {
        let [first, second] = pairs[pair].map(described);
        format!(" The gap between {first} and {second} is clear.")
    }));
    statement.extend(
        (small > 0)
            .then(|| format!(" This leaves out {} with under {MIN_ROWS} rows.", count(small, "subgroup"))),
    );
    let drawn = vec![
        series("Random split", rows.iter().map(|own| own.random_split.share())),
        series("Held out", rows.iter().map(|own| own.held_out.share())),
        series("Commonest class", rows.iter().map(|row| exact(row.majority))),
    ];
    let names = rows.iter().map(|own| format!("{} ({})", own.name, count(own.held_out.n, "row")));
    let figure = bars("Accuracy in each subgroup", "Subgroup", names, drawn);
    Ok(Found {
        statement,
        tables: vec![figure.table()],
        chart: Chart::Shares(figure),
        values: json!({"subgroups": rows, "is_clear": clearest.is_some()}),
    })
}
