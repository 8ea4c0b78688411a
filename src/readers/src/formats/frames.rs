//! Tables as pandas writes them to JSON, where a row is not an object in an array.

use std::ops::Range;

use brittle_base::data::MAX_ITEMS;

use super::json::children;
use crate::ReadError;
use crate::headings::{hint, role};
use crate::table::{self, MAX_COLUMNS, check_size};

/// A key, with its quotation marks, and the span of its value.
type Entry<'a> = (&'a str, Range<usize>);

/// Each row as a JSON object, if the valid `object` is a table by its columns, by its index, or split.
pub(super) fn rows(text: &str, object: Range<usize>) -> Result<Option<Vec<String>>, ReadError> {
    let all = entries(text, object);
    let starts = |span: &Range<usize>, mark: char| text[span.clone()].starts_with(mark);
    let holds = |span: &Range<usize>, mark: char| {
        starts(span, '[') && text[span.start + 1..].trim_start().starts_with(mark)
    };
    let elements = |span: &Range<usize>| -> Vec<&str> {
        children(text, span.clone()).take(MAX_ITEMS + 1).map(|span| &text[span]).collect()
    };
    let find = |name: &str| all.iter().find(|(key, _)| key.trim_matches('"') == name).map(|(_, span)| span);

    if let (Some(names), Some(data)) = (find("columns"), find("data"))
        && holds(names, '"')
        && holds(data, '[')
    {
        let names = elements(names);
        let rows = children(text, data.clone()).filter(|row| starts(row, '['));
        return join(&names, rows.map(|row| elements(&row))).map(Some);
    }
    let is_objects = all.iter().all(|(_, span)| starts(span, '{'));
    let mut roles = all.iter().filter_map(|(key, _)| role(key).or_else(|| hint(key)));
    let has_headings = roles.any(|role| role.as_question().or(role.as_answer()).is_some());
    let columns: Vec<Vec<&str>> = if all.len() < 2 {
        return Ok(None);
    } else if is_objects && all.len() <= MAX_COLUMNS && !all.iter().all(|(key, _)| is_index(key)) {
        let index = |span: &Range<usize>| entries(text, span.clone()).into_iter().map(|(key, _)| key);
        if !all.iter().all(|(_, span)| index(span).eq(index(&all[0].1))) {
            return Ok((!has_headings).then(|| by_index(text, &all)));
        } else if !has_headings && !index(&all[0].1).all(is_index) {
            return Ok(Some(by_index(text, &all)));
        }
        let cells = |span| entries(text, span).into_iter().map(|(_, cell)| &text[cell]).collect();
        all.iter().map(|(_, span)| cells(span.clone())).collect()
    } else if is_objects {
        return Ok(Some(by_index(text, &all)));
    } else if all.iter().all(|(_, span)| starts(span, '[') && !holds(span, '{')) {
        all.iter().map(|(_, span)| elements(span)).collect()
    } else {
        return Ok(None);
    };
    if columns.iter().any(|cells| cells.len() != columns[0].len()) {
        return Ok(None);
    }
    let names: Vec<_> = all.iter().map(|(key, _)| *key).collect();
    join(&names, (0..columns[0].len()).map(|row| columns.iter().map(|cells| cells[row]).collect())).map(Some)
}

fn entries(text: &str, object: Range<usize>) -> Vec<Entry<'_>> {
    let mut parts = children(text, object);
    std::iter::from_fn(|| Some((&text[parts.next()?], parts.next()?))).take(MAX_ITEMS + 1).collect()
}

fn is_index(key: &str) -> bool {
    key.trim_matches('"').parse::<u64>().is_ok()
}

fn by_index(text: &str, rows: &[Entry]) -> Vec<String> {
    rows.iter().map(|(_, row)| text[row.clone()].into()).collect()
}

fn join<'a>(names: &[&str], rows: impl Iterator<Item = Vec<&'a str>>) -> Result<Vec<String>, ReadError> {
    let (mut objects, mut bytes) = (Vec::new(), 0);
    for cells in rows {
        let fields: Vec<_> = names.iter().zip(cells).map(|(name, cell)| format!("{name}:{cell}")).collect();
        // Every row repeats the names.
        bytes += objects.push_mut(format!("{{{}}}", fields.join(","))).len();
        check_size(objects.len(), names.len())?;
        if bytes > table::MAX_UNPACKED_BYTES {
            return Err(ReadError::UnpacksTooLarge);
        }
    }
    Ok(objects)
}
