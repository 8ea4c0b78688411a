//! Columns that give away the label or the domain. A strong honest predictor looks the same, so the two splits
//! are run both with and without them.

use std::collections::BTreeMap;

use brittle_base::format::quote;
use serde::Serialize;

use crate::data::{Data, Feature, MIN_ROWS, Values};

/// About this many rows are looked at.
const SAMPLE: usize = 5000;
/// A column gives a class away if the rows that it points to and the class's own have this F1.
const SURE: f64 = 0.95;
/// The most columns that a warning names.
const NAMED: usize = 8;

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Target {
    Label,
    Domain,
}

impl Target {
    pub fn noun(self) -> &'static str {
        ["the label", "a domain"][self as usize]
    }
}

/// The columns that each give one target away.
pub struct Leak {
    pub target: Target,
    pub columns: Vec<usize>,
}

impl Leak {
    /// For a sentence.
    pub fn names(&self, data: &Data) -> String {
        let named = Vec::from_iter(self.columns.iter().take(NAMED).map(|&column| quote(data.name(column))))
            .join(", ");
        match self.columns.len().saturating_sub(NAMED) {
            0 => named,
            more => format!("{named} and {more} more"),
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
    let rows = Vec::from_iter(data.rows.iter().copied().step_by(data.rows.len().div_ceil(SAMPLE) | 1));
    let leak = |(target, values): (Target, &Vec<usize>)| {
        let features = data.features.iter().filter(|feature| gives_away(feature, &rows, values));
        Some(Leak { target, columns: features.map(|feature| feature.column).collect() })
            .filter(|leak| !leak.columns.is_empty())
    };
    [(Target::Label, &data.labels), (Target::Domain, &data.domain_of)].into_iter().filter_map(leak).collect()
}

fn gives_away(feature: &Feature, rows: &[usize], targets: &[usize]) -> bool {
    let mut sizes = BTreeMap::<usize, usize>::new();
    rows.iter().for_each(|&row| *sizes.entry(targets[row]).or_default() += 1);
    // Pointing to every row comes close to a class that has most of them.
    sizes.retain(|_, size| *size >= MIN_ROWS && 4 * *size <= 3 * rows.len());
    let pointers: Vec<(usize, usize)> = match &feature.values {
        Values::Numbers(1, all) => neighbours(rows.iter().map(|&row| (all[row], targets[row])).collect()),
        Values::Numbers(..) => return false,
        Values::Categories(all) => neighbours(
            rows.iter().map(|&row| (all[row].map_or(f64::NAN, |own| own as f64), targets[row])).collect(),
        ),
        Values::Words(all) => {
            let words =
                rows.iter().flat_map(|&row| all[row].iter().map(move |own| (own.0 as usize, targets[row])));
            return matches(words, &sizes, |_, _| true);
        }
    };
    matches(pointers.into_iter(), &sizes, |guess, class| guess == class)
}

/// Whether the rows with some pointer are nearly those of a class that `may` go with it.
fn matches(
    pairs: impl Iterator<Item = (usize, usize)>,
    sizes: &BTreeMap<usize, usize>,
    may: fn(usize, usize) -> bool,
) -> bool {
    let (mut both, mut pointed) = (BTreeMap::<_, usize>::new(), BTreeMap::<_, usize>::new());
    for pair in pairs {
        *both.entry(pair).or_default() += 1;
        *pointed.entry(pair.0).or_default() += 1;
    }
    both.into_iter().any(|((pointer, class), shared)| {
        may(pointer, class)
            && sizes
                .get(&class)
                .is_some_and(|size| 2.0 * shared as f64 >= SURE * (pointed[&pointer] + size) as f64)
    })
}

/// For each value and class, the commonest class of the other rows with that value, or else with the nearest.
fn neighbours(mut all: Vec<(f64, usize)>) -> Vec<(usize, usize)> {
    all.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    let ties = Vec::from_iter(all.chunk_by(|a, b| a.0.total_cmp(&b.0).is_eq()));
    let commonest = |tie: &[(f64, usize)], without: Option<usize>| {
        let votes = tie
            .chunk_by(|a, b| a.1 == b.1)
            .map(|same| (same.len() - usize::from(Some(same[0].1) == without), same[0].1));
        votes.filter(|own| own.0 > 0).max().map(|own| own.1)
    };
    let mut pairs = Vec::new();
    for (place, tie) in ties.iter().enumerate() {
        let beside = [place.wrapping_sub(1), place + 1].into_iter().filter_map(|own| ties.get(own));
        let nearest = beside.min_by(|a, b| (a[0].0 - tie[0].0).abs().total_cmp(&(b[0].0 - tie[0].0).abs()));
        for same in tie.chunk_by(|a, b| a.1 == b.1) {
            let guess = commonest(tie, Some(same[0].1)).or_else(|| commonest(nearest?, None));
            pairs.extend(guess.into_iter().flat_map(|guess| same.iter().map(move |own| (guess, own.1))));
        }
    }
    pairs
}
