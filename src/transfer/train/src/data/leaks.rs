//! Columns that give away the label or the domain. A strong honest predictor looks the same, so the two
//! splits are run both with and without them.

use std::collections::BTreeMap;

use brittle_base::format::quote;
use serde::Serialize;

use super::{Data, MIN_ROWS};
use crate::feature::{Feature, FeatureValues};

/// About this many rows are looked at.
const SAMPLE: usize = 5000;
/// A column gives a class away if the rows that it points to and the rows of that class have this F1.
const MIN_F1: f64 = 0.95;
/// The most columns that a warning names.
const MAX_NAMED: usize = 8;

/// What a column gives away.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Target {
    Label,
    Domain,
}

impl Target {
    pub fn noun(self) -> &'static str {
        match self {
            Self::Label => "the label",
            Self::Domain => "a domain",
        }
    }
}

/// The columns that each give one target away.
pub struct Leak {
    pub target: Target,
    pub columns: Vec<usize>,
}

impl Leak {
    /// The columns' names, for a sentence.
    pub fn names(&self, data: &Data) -> String {
        let named: Vec<_> =
            self.columns.iter().take(MAX_NAMED).map(|&column| quote(data.column_name(column))).collect();
        match self.columns.len() - named.len() {
            0 => named.join(", "),
            more => format!("{} and {more} more", named.join(", ")),
        }
    }

    pub fn warning(&self, data: &Data) -> String {
        let subject = if self.columns.len() == 1 { "The column" } else { "Each of the columns" };
        let advice = match self.target {
            _ if self.columns.len() == data.features.len() => "No other column is left to compare with.",
            Target::Label => "If it would not be known when predicting, go by the result without it.",
            Target::Domain => {
                "A model can use that to look better in a random split, so there is also a table without it."
            }
        };
        format!("{subject} {} gives away {}. {advice}", self.names(data), self.target.noun())
    }
}

pub fn find(data: &Data) -> Vec<Leak> {
    // An odd step does not fall in with rows that alternate.
    let rows: Vec<_> = data.rows.iter().copied().step_by(data.rows.len().div_ceil(SAMPLE) | 1).collect();
    let mut leaks = Vec::new();
    for (target, classes) in [(Target::Label, &data.labels), (Target::Domain, &data.domain_of)] {
        let leaking = data.features.iter().filter(|feature| gives_away(feature, &rows, classes));
        let columns: Vec<_> = leaking.map(|feature| feature.column).collect();
        if !columns.is_empty() {
            leaks.push(Leak { target, columns });
        }
    }
    leaks
}

/// Something in a row that may point to its class: a word, or the class of the rows with the nearest value.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Hint {
    cue: usize,
    /// The row's true class.
    class: usize,
}

/// A row's value in one column, and its class.
struct Point {
    value: f64,
    class: usize,
}

/// Whether the feature alone picks out the `rows` of some class. `classes` has one for each row of the sheet.
fn gives_away(feature: &Feature, rows: &[usize], classes: &[usize]) -> bool {
    let mut class_sizes = BTreeMap::<usize, usize>::new();
    for &row in rows {
        *class_sizes.entry(classes[row]).or_default() += 1;
    }
    // Pointing to every row comes close to a class that has most of them.
    class_sizes.retain(|_, size| *size >= MIN_ROWS && 4 * *size <= 3 * rows.len());
    let by_neighbours = |value: &dyn Fn(usize) -> f64| {
        let points = rows.iter().map(|&row| Point { value: value(row), class: classes[row] }).collect();
        picks_out_class(neighbours_classes(points), &class_sizes, |hint| hint.cue == hint.class)
    };
    match &feature.values {
        FeatureValues::Numbers { width: 1, values } => by_neighbours(&|row| values[row]),
        FeatureValues::Numbers { .. } => false,
        FeatureValues::Categories(categories) => {
            by_neighbours(&|row| categories[row].map_or(f64::NAN, |category| category as f64))
        }
        FeatureValues::Words(counts) => {
            let words = rows.iter().flat_map(|&row| {
                counts[row].iter().map(move |entry| Hint { cue: entry.word as usize, class: classes[row] })
            });
            picks_out_class(words, &class_sizes, |_| true)
        }
    }
}

/// Whether the rows with some cue are nearly those of a class, among the pairs of both that `may_match`.
fn picks_out_class(
    hints: impl IntoIterator<Item = Hint>,
    class_sizes: &BTreeMap<usize, usize>,
    may_match: fn(Hint) -> bool,
) -> bool {
    let mut rows_with_both = BTreeMap::<Hint, usize>::new();
    let mut rows_with_cue = BTreeMap::<usize, usize>::new();
    for hint in hints {
        *rows_with_both.entry(hint).or_default() += 1;
        *rows_with_cue.entry(hint.cue).or_default() += 1;
    }
    rows_with_both.into_iter().any(|(hint, shared)| {
        let reaches_f1 =
            |size: &usize| 2.0 * shared as f64 >= MIN_F1 * (rows_with_cue[&hint.cue] + size) as f64;
        may_match(hint) && class_sizes.get(&hint.class).is_some_and(reaches_f1)
    })
}

/// Predicts each point's class with that point left out: by the commonest class of the other points with the
/// same value, or else of those with the nearest value. The prediction is the cue.
fn neighbours_classes(mut points: Vec<Point>) -> Vec<Hint> {
    points.sort_by(|a, b| a.value.total_cmp(&b.value).then(a.class.cmp(&b.class)));
    let ties: Vec<_> = points.chunk_by(|a, b| a.value.total_cmp(&b.value).is_eq()).collect();
    let mut hints = Vec::new();
    for (index, tie) in ties.iter().enumerate() {
        let distance = |other: &[Point]| (other[0].value - tie[0].value).abs();
        let adjacent = [index.wrapping_sub(1), index + 1].into_iter().filter_map(|index| ties.get(index));
        let nearest = adjacent.min_by(|a, b| distance(a).total_cmp(&distance(b)));
        for same_class in tie.chunk_by(|a, b| a.class == b.class) {
            let class = same_class[0].class;
            if let Some(cue) = commonest_class(tie, Some(class)).or_else(|| commonest_class(nearest?, None)) {
                hints.extend(std::iter::repeat_n(Hint { cue, class }, same_class.len()));
            }
        }
    }
    hints
}

/// The commonest class of points that are sorted by class, without one point of the class `left_out`.
fn commonest_class(points: &[Point], left_out: Option<usize>) -> Option<usize> {
    let votes = points.chunk_by(|a, b| a.class == b.class).map(|same| {
        let class = same[0].class;
        (same.len() - usize::from(Some(class) == left_out), class)
    });
    votes.filter(|&(votes, _)| votes > 0).max().map(|(_, class)| class)
}
