//! A column as a few values: classes, categories, domains or times.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use brittle_base::format::quote;

use super::{Column, codes};
use crate::cell::spelling::{self, NO_AND_YES, SEXES};
use crate::cell::{date, is_missing, number};
use crate::notation::{DateOrder, Notation};

/// A column's different values, however each is spelled.
#[derive(Clone, Debug, PartialEq)]
pub struct Levels {
    /// Numbers come first, by their size, and then other values in alphabetical order.
    pub names: Vec<String>,
    /// For each row, the index of its value in `names`, unless it has none.
    pub of: Vec<Option<usize>>,
}

impl Column {
    /// The values of the cells that are not `is_blank`. Each is named by its shortest spelling.
    pub fn levels(&self, is_blank: impl Fn(&str) -> bool) -> Levels {
        let mut tally = BTreeMap::<&str, usize>::new();
        for cell in self.cells() {
            *tally.entry(cell).or_default() += 1;
        }
        // Beside a plus, a minus is the result of a test.
        let has_signs = tally.contains_key("+");
        tally.retain(|&cell, _| !is_blank(cell) || (has_signs && cell == "-"));

        let cells: Vec<_> = tally.keys().copied().collect();
        let mut names = Vec::new();
        let mut level_of_cell = BTreeMap::new();
        for (level, spellings) in group_spellings(&cells).into_iter().enumerate() {
            level_of_cell.extend(spellings.iter().map(|&cell| (cell, level)));
            let written =
                spellings.iter().map(|cell| (spelling::whole(&spelling::composed(cell)), tally[cell]));
            let shortest = written.min_by_key(|(name, rows)| (name.len(), Reverse(*rows)));
            names.push(shortest.expect("a value has a spelling").0);
        }
        Levels { names, of: self.cells().map(|cell| level_of_cell.get(cell).copied()).collect() }
    }

    /// Its classes or categories, and notes on any codes among them, such as −999, that count as missing.
    pub fn categories(&self, notation: &Notation) -> Result<(Levels, Vec<String>), String> {
        let mut levels = self.levels(is_missing);
        let Some(level_values) = levels.names.iter().map(|name| number(name)).collect::<Option<Vec<_>>>()
        else {
            return Ok((levels, Vec::new()));
        };
        let mut values: Vec<_> =
            levels.of.iter().map(|level| level.map_or(f64::NAN, |level| level_values[level])).collect();
        let notes = codes::blank_out(&self.name, &mut values, notation)?;
        if !notes.is_empty() {
            let cells = self.cells().zip(&values).map(|(cell, value)| if value.is_nan() { "" } else { cell });
            levels = Self::new(&self.name, cells).levels(is_missing);
        }
        Ok((levels, notes))
    }

    /// For each row, a number that grows with time. NaN is missing.
    pub fn times(&self, notation: &Notation) -> Result<Vec<f64>, String> {
        if self.cells().all(|cell| is_missing(cell) || number(cell).is_some()) {
            return Ok(self.numbers(notation)?.values);
        }
        if let Some(order) = notation.dates {
            return self.timestamps(order);
        }
        match [DateOrder::DayFirst, DateOrder::MonthFirst].map(|order| self.timestamps(order)) {
            [Ok(day_first), Ok(month_first)] => {
                let differs = |row: &usize| day_first[*row].total_cmp(&month_first[*row]).is_ne();
                match (0..day_first.len()).find(differs).and_then(|row| self.cells().nth(row)) {
                    None => Ok(day_first),
                    Some(cell) => Err(format!(
                        "The column {} has {}, which could start with the day or with the month. Choose the \
                         order of dates (--dates day-first or --dates month-first).",
                        quote(&self.name),
                        quote(cell)
                    )),
                }
            }
            [day_first, month_first] => month_first.or(day_first),
        }
    }

    /// Each row's date in milliseconds since 1970.
    fn timestamps(&self, order: DateOrder) -> Result<Vec<f64>, String> {
        let timestamp = |cell| match date::parse(cell, order) {
            Some(moment) => Ok(moment.and_utc().timestamp_millis() as f64),
            None if is_missing(cell) => Ok(f64::NAN),
            None => Err(format!(
                "The column {} has {}. A time must be a number, or a date such as 2024-03-01.",
                quote(&self.name),
                quote(cell)
            )),
        };
        self.cells().map(timestamp).collect()
    }
}

/// Groups different `cells` by the value that they spell, in the order of [`Levels::names`].
fn group_spellings<'a>(cells: &[&'a str]) -> Vec<Vec<&'a str>> {
    let mut keys: Vec<_> = cells.iter().map(|cell| spelling::key(cell)).collect();
    let may_be_yes_and_no = !spelling::has_rival_letters(cells.iter().copied());
    for vocabulary in may_be_yes_and_no.then_some(NO_AND_YES).into_iter().chain([SEXES]) {
        // Synonyms are merged only if every key is in the vocabulary.
        let merged =
            keys.iter().map(|key| Some(vocabulary[spelling::meaning(vocabulary, key)?][0].to_owned()));
        keys = merged.collect::<Option<_>>().unwrap_or(keys);
    }
    let mut by_key = BTreeMap::<&str, Vec<&str>>::new();
    for (key, cell) in keys.iter().zip(cells) {
        by_key.entry(key).or_default().push(cell);
    }
    let mut by_size: Vec<_> = by_key
        .into_iter()
        .map(|(key, spellings)| (number(key).unwrap_or(f64::INFINITY), spellings))
        .collect();
    by_size.sort_by(|(a, _), (b, _)| a.total_cmp(b));
    by_size.into_iter().map(|(_, spellings)| spellings).collect()
}
