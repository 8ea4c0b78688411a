//! What a column can be to a model.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::numbers::{pair, yes_or_no};
use super::{Column, FEW_LEVELS, MAX_LEVELS};
use crate::cell::quantity::Quantity;
use crate::cell::{date, is_missing, is_unmeasured, number, spelling};

/// About this many rows, evenly spread, decide a column's kind.
const SAMPLE: usize = 5000;
/// A measurement may have this many different remarks or units among its numbers.
const MAX_ODDITIES: usize = 3;

/// What a column can be to a model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Kind {
    Numbers,
    Categories,
    Text,
    Images,
    /// It names, dates or counts the rows, or is empty, and so is no feature.
    Ids,
}

impl Kind {
    /// Its name on the page.
    pub fn label(self) -> &'static str {
        match self {
            Self::Numbers => "numbers",
            Self::Categories => "categories",
            Self::Text => "text",
            Self::Images => "images",
            Self::Ids => "ids",
        }
    }
}

/// How often each different cell comes.
type Tally<'a> = BTreeMap<&'a str, usize>;

/// The number of rows whose cell `is_counted`.
fn count(tally: &Tally, is_counted: impl Fn(&str) -> bool) -> usize {
    tally.iter().filter(|(cell, _)| is_counted(cell)).map(|(_, times)| times).sum()
}

impl Column {
    /// What it holds, and how many different values a sample of its `rows` has.
    pub fn kind(&self, rows: usize) -> (Kind, usize) {
        let mut tally = Tally::new();
        // An odd step does not fall in with rows that alternate.
        for cell in self.cells().step_by(rows.div_ceil(SAMPLE) | 1).filter(|cell| !is_missing(cell)) {
            *tally.entry(cell).or_default() += 1;
        }
        let filled = count(&tally, |_| true);
        // With so many different cells, merging their spellings could not make them categories.
        let levels = if tally.len() > 4 * MAX_LEVELS {
            tally.len()
        } else {
            tally.keys().map(|cell| spelling::key(cell)).collect::<BTreeSet<_>>().len()
        };
        let repeats = levels <= MAX_LEVELS && 2 * levels <= filled;
        let words =
            || tally.iter().map(|(cell, times)| times * cell.split_whitespace().count()).sum::<usize>();
        let kind = if self.has_images {
            Kind::Images
        } else if filled == 0 || self.is_layout || self.names_rows(rows) {
            Kind::Ids
        } else if self.has_dates(&tally) {
            if repeats { Kind::Categories } else { Kind::Ids }
        } else if is_measurement(&tally, repeats) {
            Kind::Numbers
        } else if repeats {
            Kind::Categories
        } else if words() >= 3 * filled {
            Kind::Text
        } else {
            Kind::Ids
        };
        (kind, levels)
    }

    /// Whether it is an index or an id.
    fn names_rows(&self, rows: usize) -> bool {
        let name = self.name.to_lowercase();
        let top: Vec<_> = self.cells().take(50).map_while(|cell| cell.parse::<u32>().ok()).collect();
        let counts_rows =
            top.len() == rows.min(50) && top.windows(2).all(|pair| pair[1].wrapping_sub(pair[0]) == 1);
        // A column such as an age may be sorted, so counting alone does not make it an index.
        let is_called_index =
            ["column", "unnamed", "index", "row"].iter().any(|start| name.starts_with(start));
        let is_called_id = name.rsplit([' ', '_', '-', '.']).next() == Some("id");
        (counts_rows && is_called_index) || is_called_id
    }

    /// Whether at least nine cells in ten are dates.
    fn has_dates(&self, tally: &Tally) -> bool {
        let name = self.name.to_lowercase();
        let is_called_date = self.name.contains("Date")
            || name
                .split(|mark: char| !mark.is_alphabetic())
                .any(|word| ["date", "dob", "timestamp"].contains(&word));
        let is_date = |cell: &str| match cell.parse::<f64>() {
            Ok(_) => is_called_date && date::is_serial(cell),
            Err(_) => date::is_date(cell),
        };
        10 * count(tally, is_date) >= 9 * count(tally, |_| true)
    }
}

/// Whether the cells are numbers. `repeats` says that they have few enough values to be categories.
///
/// A measurement stays one when some cells cannot be read, so that those are named and it is not dropped.
fn is_measurement(tally: &Tally, repeats: bool) -> bool {
    let mut measured = tally.clone();
    measured.retain(|cell, _| !is_unmeasured(cell));
    let filled = count(&measured, |_| true);
    let quantities: Vec<_> = measured.keys().filter_map(|cell| Quantity::parse(cell)).collect();
    let bare = count(&measured, |cell| number(cell).is_some());
    if bare > 0 && measured.keys().all(|cell| yes_or_no(cell).is_some()) {
        return !spelling::has_rival_letters(measured.keys().copied());
    } else if repeats && quantities.len() <= FEW_LEVELS {
        // A few values with limits or units, such as `<=50K`, are the names of categories.
        return bare > 0 && 10 * bare >= 9 * filled;
    }
    let units: BTreeSet<_> = quantities.iter().map(|quantity| quantity.unit.to_lowercase()).collect();
    if repeats && bare == 0 && (units.len() > 1 || quantities.len() < measured.len()) {
        // So are `7A` to `12B`, and `< 1 year` to `10+ years`.
        return false;
    }
    let has_few_units = units.len() <= MAX_ODDITIES;
    let readable = if has_few_units {
        count(&measured, |cell| Quantity::parse(cell).is_some() || pair(cell).is_some())
    } else {
        bare
    };
    let has_few_remarks = quantities.len() > FEW_LEVELS && measured.len() - quantities.len() <= MAX_ODDITIES;
    let has_decimals = quantities
        .iter()
        .filter_map(|quantity| quantity.with_point.or(quantity.with_comma))
        .any(|value| value.fract() != 0.0);
    let is_nearly_all_readable = 10 * readable >= 9 * filled;
    let is_half_readable = 2 * readable >= filled;
    readable > 0
        && (is_nearly_all_readable
            || (has_few_remarks && has_few_units)
            || (has_decimals && is_half_readable))
}
