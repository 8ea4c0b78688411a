//! A column as a measurement.

use brittle_base::format::quote;

use super::{Column, codes};
use crate::cell::is_unmeasured;
use crate::cell::quantity::Quantity;
use crate::cell::spelling::{self, NO_AND_YES};
use crate::notation::{Decimal, Notation};

/// A column's numbers.
#[derive(Clone, Debug, PartialEq)]
pub struct Numbers {
    /// One for each row, where NaN is missing.
    pub values: Vec<f64>,
    /// What the user should know of how they were read.
    pub notes: Vec<String>,
}

impl Numbers {
    fn without_codes(column: &str, mut values: Vec<f64>, notation: &Notation) -> Result<Self, String> {
        let notes = codes::blank_out(column, &mut values, notation)?;
        Ok(Self { values, notes })
    }
}

/// The two parts of a reading such as the blood pressure `120/80`.
pub(super) fn pair(cell: &str) -> Option<[f64; 2]> {
    let part = |digits: &str| digits.trim().parse::<u16>().ok().filter(|&value| value < 1000).map(f64::from);
    let (first, second) = cell.split_once('/')?;
    Some([part(first)?, part(second)?])
}

/// One for yes, and zero for no.
pub(super) fn yes_or_no(cell: &str) -> Option<f64> {
    let meaning = |key: &str| spelling::meaning(NO_AND_YES, key);
    meaning(cell).or_else(|| meaning(&spelling::key(cell))).map(|value| value as f64)
}

impl Column {
    /// Two numbers for each row, if every cell that is not missing is like `120/80`.
    pub fn pairs(&self) -> Option<Vec<f64>> {
        let read = |cell| if is_unmeasured(cell) { Some([f64::NAN; 2]) } else { pair(cell) };
        self.cells().map(read).collect::<Option<Vec<_>>>().map(Vec::into_flattened)
    }

    /// The column's values. Refuses a cell that is no number, and what could be read in two ways.
    pub fn numbers(&self, notation: &Notation) -> Result<Numbers, String> {
        if self.cells().all(|cell| is_unmeasured(cell) || yes_or_no(cell).is_some())
            && !spelling::has_rival_letters(self.cells())
        {
            let values = self.cells().map(|cell| yes_or_no(cell).unwrap_or(f64::NAN));
            return Numbers::without_codes(&self.name, values.collect(), notation);
        }
        let name = quote(&self.name);
        let read = |cell| match Quantity::parse(cell) {
            None if !is_unmeasured(cell) => Err(format!(
                "The column {name} has {} among its numbers. Mend that cell or empty it, or take the column \
                 as categories.",
                quote(cell)
            )),
            quantity => Ok(quantity.map(|quantity| (cell, quantity))),
        };
        let rows = self.cells().map(read).collect::<Result<Vec<_>, _>>()?;
        let filled: Vec<_> = rows.iter().flatten().copied().collect();
        let decimal = decimal(&filled, notation).map_err(|cell| {
            format!(
                "The column {name} has {}, whose mark could part either decimals or thousands. Choose the \
                 decimal mark (--decimal point or --decimal comma).",
                quote(cell)
            )
        })?;
        if let Some([first, second]) = two_units(&filled).map(|cells| cells.map(quote)) {
            return Err(format!(
                "The column {name} has both {first} and {second}, which may be in different units. Write its \
                 numbers in one unit, or take it as categories."
            ));
        }
        let values = rows.iter().map(|row| row.map_or(f64::NAN, |(_, quantity)| quantity.value(decimal)));
        let mut numbers = Numbers::without_codes(&self.name, values.collect(), notation)?;
        if let Some((cell, _)) = filled.iter().find(|(_, quantity)| quantity.is_limit) {
            let limit = quote(cell);
            numbers.notes.push(format!("In the column {name}, a limit such as {limit} counts as the value."));
        }
        Ok(numbers)
    }
}

/// The decimal mark for the cells that fit both, or one of those if nothing settles it.
fn decimal<'a>(cells: &[(&'a str, Quantity)], notation: &Notation) -> Result<Decimal, &'a str> {
    let Some(&(example, _)) = cells.iter().find(|(_, quantity)| quantity.is_ambiguous()) else {
        return Ok(Decimal::Point);
    };
    let quantities = || cells.iter().map(|&(_, quantity)| quantity);
    if let Some(mark) = Decimal::shared(quantities()).or(notation.decimal) {
        return Ok(mark);
    }
    // Only whole numbers and those like `1,250` are left. Beside 950 that comma marks thousands, and beside 2
    // it may not.
    let whole = quantities().filter(|quantity| !quantity.is_ambiguous());
    let whole = whole.map(|quantity| quantity.value(Decimal::Point));
    let has_both_marks = quantities().any(|quantity| quantity.decimal().is_some());
    let shows_thousands = example.contains(',')
        && !has_both_marks
        && whole.clone().any(|value| value.abs() >= 100.0 && !codes::is_usual_code(value));
    if let Some(mark) = notation.sheet_decimal.filter(|_| !shows_thousands) {
        return Ok(mark);
    }
    let largest = whole.map(f64::abs).fold(0.0, f64::max);
    let is_settled = if example.contains(',') { largest == 0.0 || largest >= 100.0 } else { largest < 100.0 };
    if is_settled && !has_both_marks { Ok(Decimal::Point) } else { Err(example) }
}

/// Two cells whose currencies or units differ. Zero is the same in all, and a code for a gap has none.
fn two_units<'a>(cells: &[(&'a str, Quantity)]) -> Option<[&'a str; 2]> {
    let has_unit = |quantity: &Quantity| {
        let value = quantity.value(Decimal::Point);
        !quantity.unit.is_empty() || (value != 0.0 && !codes::is_usual_code(value))
    };
    let measured = cells.iter().copied().filter(|(_, quantity)| has_unit(quantity));
    let priced = cells.iter().copied().filter(|(_, quantity)| quantity.currency.is_some());
    first_and_differing(measured, |a, b| !a.unit.eq_ignore_ascii_case(b.unit))
        .or_else(|| first_and_differing(priced, |a, b| a.currency != b.currency))
}

/// The first cell, and the first one whose quantity `differs` from that one's.
fn first_and_differing<'a, 'b>(
    mut cells: impl Iterator<Item = (&'a str, Quantity<'b>)>,
    differs: fn(&Quantity, &Quantity) -> bool,
) -> Option<[&'a str; 2]> {
    let (first_cell, first) = cells.next()?;
    let (other_cell, _) = cells.find(|(_, other)| differs(&first, other))?;
    Some([first_cell, other_cell])
}
