//! Cells that hold lists.

use brittle_base::data::form::MAX_OPTIONS;
use serde_json::Value;

use crate::guess::{SAMPLE, is_mostly};
use crate::table::Column;

/// What follows each element of a list in a cell. No other cell holds it.
pub(crate) const END: &str = "\0";
/// How many elements are read: far more than an item may have, so that an error can count them.
const MOST: usize = 40 * MAX_OPTIONS;

pub(crate) fn is_list(cell: &str) -> bool {
    cell.ends_with(END)
}

/// A cell as a user would write it.
pub(crate) fn show(cell: &str) -> String {
    cell.strip_suffix(END).map_or_else(|| cell.into(), |list| format!("[{}]", list.replace(END, " | ")))
}

/// The elements of a list, or of one that JSON, Python or NumPy has written into a text cell.
pub(crate) fn parse(cell: &str) -> Option<Vec<String>> {
    if is_list(cell) {
        return Some(cell.split_terminator(END).take(MOST).map(String::from).collect());
    }
    let inside = cell.strip_prefix('[')?.strip_suffix(']').filter(|inside| inside.len() < 1 << 20)?;
    let Ok(values) = serde_json::from_str::<Vec<Value>>(cell) else { return python(inside) };
    let text = |value: &Value| match value {
        Value::String(text) => Some(text.trim().into()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    };
    values.iter().map(text).collect()
}

/// What stands between the elements in a column of cells such as `ant|bee|cow`.
pub(crate) fn separator(column: &Column) -> Option<char> {
    let splits = |&mark: &char| is_mostly(column, |cell| cell.contains(mark) && parse(cell).is_none());
    // An element may hold a comma, which shows in rows of uneven length.
    let mut commas = column.cells.filled().take(SAMPLE).map(|cell| cell.matches(',').count());
    let is_even = commas.next().is_some_and(|first| commas.all(|count| count == first));
    ['|', '\n', ';'].into_iter().chain(is_even.then_some(',')).find(splits)
}

pub(crate) fn split(cell: &str, separator: char) -> Vec<String> {
    cell.split_terminator(separator).take(MOST).map(|element| element.trim().into()).collect()
}

fn python(inside: &str) -> Option<Vec<String>> {
    let (mut chars, mut list) = (inside.chars(), Vec::new());
    while let Some(mark) = chars.find(|&c| c != ',' && !c.is_whitespace()) {
        if !['\'', '"'].contains(&mark) {
            return None;
        }
        let mut text = String::new();
        loop {
            text.push(match chars.next()? {
                c if c == mark => break,
                '\\' => match chars.next()? {
                    'n' => '\n',
                    't' => '\t',
                    'x' => code_point(chars.by_ref().take(2))?,
                    'u' => code_point(chars.by_ref().take(4))?,
                    c @ ('\\' | '\'' | '"') => c,
                    _ => return None,
                },
                c => c,
            });
        }
        list.push(text.trim().into());
    }
    Some(list)
}

fn code_point(digits: impl Iterator<Item = char>) -> Option<char> {
    char::from_u32(u32::from_str_radix(&digits.collect::<String>(), 16).ok()?)
}
