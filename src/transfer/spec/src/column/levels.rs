//! A column as a few values: classes, categories, domains or times.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use brittle_base::format::quote;

use super::Column;
use crate::cell::spelling::{self, NO_AND_YES, SEXES};
use crate::cell::{date, is_missing, number};
use crate::notation::{DateOrder, Notation};

/// A column's different values, however each is spelled.
#[derive(Clone, Debug, PartialEq)]
pub struct Levels {
    /// Numbers by their size, and then the rest by the alphabet.
    pub names: Vec<String>,
    /// For each row, the place of its value among those, unless it has none.
    pub of: Vec<Option<usize>>,
}

impl Column {
    /// The values of the cells that are not `is_blank`. Each is named by its shortest spelling.
    pub fn levels(&self, is_blank: impl Fn(&str) -> bool) -> Levels {
        let mut tally = BTreeMap::<&str, usize>::new();
        self.cells().for_each(|cell| *tally.entry(cell).or_default() += 1);
        // Beside a plus, a minus is the result of a test.
        let has_signs = tally.contains_key("+");
        tally.retain(|&cell, _| !is_blank(cell) || has_signs && cell == "-");

        let mut keys = Vec::from_iter(tally.keys().map(|cell| spelling::key(cell)));
        let are_synonyms = !spelling::has_rival_letters(tally.keys().copied());
        for vocabulary in are_synonyms.then_some(NO_AND_YES).into_iter().chain([SEXES]) {
            let meant =
                keys.iter().map(|key| Some(vocabulary[spelling::meaning(vocabulary, key)?][0].to_owned()));
            keys = meant.collect::<Option<_>>().unwrap_or(keys);
        }
        let mut spellings = BTreeMap::<&str, Vec<&str>>::new();
        keys.iter().zip(tally.keys()).for_each(|(key, cell)| spellings.entry(key).or_default().push(cell));
        let mut sorted = Vec::from_iter(
            spellings.into_iter().map(|(key, cells)| (number(key).unwrap_or(f64::INFINITY), cells)),
        );
        sorted.sort_by(|a, b| a.0.total_cmp(&b.0));

        let name = |cells: &[&str]| {
            let written = cells.iter().map(|cell| (spelling::whole(&spelling::composed(cell)), tally[cell]));
            written.min_by_key(|(name, rows)| (name.len(), Reverse(*rows))).expect("a value has a spelling").0
        };
        let places = sorted
            .iter()
            .enumerate()
            .flat_map(|(place, (_, cells))| cells.iter().map(move |&cell| (cell, place)));
        let places = BTreeMap::from_iter(places);
        Levels {
            names: sorted.iter().map(|(_, cells)| name(cells)).collect(),
            of: self.cells().map(|cell| places.get(cell).copied()).collect(),
        }
    }

    /// Its classes or categories, and notes on any codes among them, such as −999, that count as missing.
    pub fn categories(&self, notation: &Notation) -> Result<(Levels, Vec<String>), String> {
        let mut levels = self.levels(is_missing);
        let Some(values) = levels.names.iter().map(|name| number(name)).collect::<Option<Vec<_>>>() else {
            return Ok((levels, Vec::new()));
        };
        let rows = levels.of.iter().map(|level| level.map_or(f64::NAN, |level| values[level]));
        let kept = super::codes::remove(&self.name, rows.collect(), notation)?;
        if !kept.notes.is_empty() {
            let cells =
                self.cells().zip(&kept.values).map(|(cell, value)| if value.is_nan() { "" } else { cell });
            levels = Self::new(&self.name, cells).levels(is_missing);
        }
        Ok((levels, kept.notes))
    }

    /// For each row, a number that grows with time. NaN is missing.
    pub fn times(&self, notation: &Notation) -> Result<Vec<f64>, String> {
        let (name, filled) = (quote(&self.name), || self.cells().filter(|cell| !is_missing(cell)));
        if filled().all(|cell| number(cell).is_some()) {
            return Ok(self.numbers(notation)?.values);
        }
        let read = |order: DateOrder| {
            let milliseconds = |cell| match date::parse(cell, order) {
                Some(moment) => Ok(moment.and_utc().timestamp_millis() as f64),
                None if is_missing(cell) => Ok(f64::NAN),
                None => Err(format!(
                    "The column {name} has {}. A time must be a number, or a date such as 2024-03-01.",
                    quote(cell)
                )),
            };
            self.cells().map(milliseconds).collect::<Result<Vec<_>, _>>()
        };
        if let Some(order) = notation.dates {
            return read(order);
        }
        match [DateOrder::DayFirst, DateOrder::MonthFirst].map(read) {
            [Ok(day_first), Ok(month_first)] => {
                let differs = |row: &usize| day_first[*row].total_cmp(&month_first[*row]).is_ne();
                match (0..day_first.len()).find(differs).and_then(|row| self.cells().nth(row)) {
                    None => Ok(day_first),
                    Some(cell) => Err(format!(
                        "The column {name} has {}, which could start with the day or with the month. Choose the order of dates (--dates day-first or --dates month-first).",
                        quote(cell)
                    )),
                }
            }
            [day_first, month_first] => month_first.or(day_first),
        }
    }
}
