//! A run's accuracy for each value of a tag, such as each subject.

use std::borrow::Borrow;
use std::collections::BTreeMap;

use serde::Serialize;

use crate::experiment::ExperimentError;
use crate::export::{Saved, verdict};
use crate::figure::{Figure, Series, Shape, Share, Table, printable, slug};
use crate::format::{capitalize, count, p_value, percent, points, quote, range};
use crate::order::sort;
use crate::result::{BASELINE, BASELINE_LABEL, ItemResult};
use crate::stats::{Paired, holm, wilson};

/// The most slices. Beyond it, the smallest are pooled into the last.
pub const MAX_SLICES: usize = 100;

/// One condition, by the values of one column.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Slices {
    /// Accuracy for each value, unchanged and under the condition.
    pub figure: Figure,
    /// The same, with the paired change.
    pub table: Table,
}

/// Why a run cannot be sliced.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum SliceError {
    #[error("The results have no column {}. Columns to slice by: {}.", quote(.0), list(.1))]
    Column(String, Vec<String>),
    #[error("The run has no condition {}. It has: {}.", quote(.0), list(.1))]
    Condition(String, Vec<String>),
    #[error(transparent)]
    Experiment(#[from] ExperimentError),
}

fn list(names: &[String]) -> String {
    if names.is_empty() {
        "none".into()
    } else {
        names.iter().map(|name| quote(name)).collect::<Vec<_>>().join(", ")
    }
}

/// The names of the results' tags, in alphabetical order.
pub fn columns(results: &[impl Borrow<ItemResult>]) -> Vec<String> {
    let mut names: Vec<String> = Vec::new();
    for name in results.iter().flat_map(|result| result.borrow().tags.keys()) {
        if let Err(place) = names.binary_search(name) {
            names.insert(place, name.clone());
        }
    }
    names
}

/// Slices by `column` the condition with the id `condition`, which may be [`BASELINE`].
pub fn slice(run: &Saved, column: &str, condition: &str) -> Result<Slices, SliceError> {
    if !run.results.iter().any(|result| result.tags.contains_key(column)) {
        return Err(SliceError::Column(column.into(), columns(&run.results)));
    }
    let conditions = run.summary("")?.conditions;
    let Some(label) = conditions.iter().find(|row| row.id == condition).map(|row| row.title()) else {
        return Err(SliceError::Condition(
            condition.into(),
            conditions.into_iter().map(|row| row.id).collect(),
        ));
    };
    let mut pairs = run.results.iter().filter_map(|result| {
        let [before, after] = [BASELINE, condition].map(|id| result.answers(id).and_then(verdict));
        Some((result.tags.get(column).map(String::as_str), [before?, after?]))
    });
    Ok(of_pairs(column, (condition, &label), "question", &mut pairs))
}

/// An item's value in a column, and whether it was right before a change and after it.
pub type Pair<'a> = (Option<&'a str>, [bool; 2]);

/// The slices of a condition, given by its id and label, over items that are called `noun`.
pub fn of_pairs(
    column: &str,
    (condition, label): (&str, &str),
    noun: &str,
    pairs: &mut dyn Iterator<Item = Pair>,
) -> Slices {
    let (is_baseline, slices) = (condition == BASELINE, tally(pairs));
    let id = slug(&format!("slices-{column}-{condition}"));
    let (column, categories) = (printable(column), slices.iter().map(|(value, _)| value.clone()).collect());
    let series = |label: &str, flips: fn(&Paired) -> usize| Series {
        label: label.into(),
        values: slices.iter().map(|(_, own)| Share::of(own.kept + flips(own), own.n)).collect(),
    };
    let mut series = vec![series(BASELINE_LABEL, |own| own.lost), series(label, |own| own.gained)];
    series.truncate(if is_baseline { 1 } else { 2 });

    let adjusted = holm(&slices.iter().map(|(_, own)| own.p()).collect::<Vec<_>>());
    let row = |((value, own), p): (&(String, Paired), f64)| {
        let share = |flips: usize| percent((own.kept + flips) as f64 / own.n as f64);
        let mut cells = vec![value.clone(), own.n.to_string(), share(own.lost)];
        if is_baseline {
            cells.push(range(wilson(own.kept as f64, own.n), percent));
        } else {
            cells.extend([
                share(own.gained),
                points(own.delta()),
                range(own.joint_interval(slices.len()), points),
                p_value(p),
            ]);
        }
        cells
    };
    let (headings, note): (&[&str], _) = if is_baseline {
        (&["Accuracy", "95% interval"], "Each interval is for its slice alone.".into())
    } else {
        let note = format!(
            "On the {noun}s that were changed. Intervals and p-values of changes allow for {}.",
            count(slices.len(), "slice")
        );
        (&[BASELINE_LABEL, "Accuracy", "Change, points", "Joint 95% interval", "Holm p"], note)
    };
    let title = format!("{label}: accuracy by {column}");
    let columns = [&*column, &format!("{}s", capitalize(noun))]
        .iter()
        .chain(headings)
        .map(|&heading| heading.into())
        .collect();
    let table =
        Table { title: title.clone(), note, columns, rows: slices.iter().zip(adjusted).map(row).collect() };
    let figure = Figure {
        id,
        title,
        note: format!(
            "The bars of a slice are over the same {noun}s, and each interval is for its bar alone."
        ),
        shape: Shape::Bars,
        category_name: column,
        value_name: "Accuracy".into(),
        categories,
        series,
        // Slices may differ in their number of options.
        reference: None,
    };
    Slices { figure, table }
}

/// The pairs of each value that has any: numbers in their order, then words, then the pooled rest.
fn tally(pairs: &mut dyn Iterator<Item = Pair>) -> Vec<(String, Paired)> {
    let mut groups: BTreeMap<&str, Vec<[bool; 2]>> = BTreeMap::new();
    for (value, pair) in pairs {
        let value = value.map(str::trim).filter(|value| !value.is_empty());
        groups.entry(value.unwrap_or("(none)")).or_default().push(pair);
    }
    let mut groups: Vec<_> = groups.into_iter().map(|(value, pairs)| (printable(value), pairs)).collect();
    let mut rest = Vec::new();
    if groups.len() > MAX_SLICES {
        sort(&mut groups, |(_, a), (_, b)| b.len().cmp(&a.len()));
        rest = groups.split_off(MAX_SLICES - 1);
    }
    let number = |value: &str| value.parse().unwrap_or(f64::INFINITY);
    sort(&mut groups, |(a, _), (b, _)| number(a).total_cmp(&number(b)).then(a.cmp(b)));
    if !rest.is_empty() {
        groups.push((
            format!("({} others)", rest.len()),
            rest.into_iter().flat_map(|(_, pairs)| pairs).collect(),
        ));
    }
    let count = |(value, pairs): (String, Vec<[bool; 2]>)| {
        let mut paired = Paired::default();
        pairs.into_iter().for_each(|[before, after]| paired.add(before, after));
        (value, paired)
    };
    groups.into_iter().map(count).collect()
}
