//! Cells that hold lists.

use brittle_base::data::form::MAX_OPTIONS;
use serde_json::Value;

/// What follows each element of a list in a cell. No other cell holds it.
pub(crate) const END: &str = "\0";
/// How many elements are read: far more than an item may have, so that an error can count them.
const MAX_ELEMENTS: usize = 40 * MAX_OPTIONS;

/// A longer cell is not searched for a list that is written as text.
const MAX_WRITTEN_BYTES: usize = 1 << 20;

/// Whether the file's format stored a list here, as JSON and Parquet can.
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
        return Some(cell.split_terminator(END).take(MAX_ELEMENTS).map(String::from).collect());
    }
    let inside =
        cell.strip_prefix('[')?.strip_suffix(']').filter(|inside| inside.len() < MAX_WRITTEN_BYTES)?;
    let Ok(values) = serde_json::from_str::<Vec<Value>>(cell) else { return parse_python(inside) };
    let text = |value: &Value| match value {
        Value::String(text) => Some(text.trim().into()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    };
    values.iter().map(text).collect()
}

pub(crate) fn split(cell: &str, separator: char) -> Vec<String> {
    cell.split_terminator(separator).take(MAX_ELEMENTS).map(|element| element.trim().into()).collect()
}

/// The strings between the brackets of a Python list. NumPy leaves out the commas.
fn parse_python(inside: &str) -> Option<Vec<String>> {
    let mut chars = inside.chars();
    let mut list = Vec::new();
    while let Some(quote) = chars.find(|&c| c != ',' && !c.is_whitespace()) {
        if !['\'', '"'].contains(&quote) {
            return None;
        }
        let mut text = String::new();
        loop {
            text.push(match chars.next()? {
                c if c == quote => break,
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
