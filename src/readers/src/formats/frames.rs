//! Tables as pandas writes them to JSON, where a row is not an object in an array.

use brittle_base::data::MAX_ITEMS;

use super::json_spans::children;
use crate::ReadError;
use crate::headings::{hint, role};
use crate::limits::{MAX_COLUMNS, MAX_UNPACKED_BYTES};
use crate::table::check_size;

/// One field of a JSON object.
struct Entry<'a> {
    /// With its quotation marks.
    key: &'a str,
    /// Its value as JSON, which is valid.
    value: &'a str,
}

impl Entry<'_> {
    /// Whether its key is a row's number.
    fn is_index(&self) -> bool {
        self.key.trim_matches('"').parse::<u64>().is_ok()
    }

    /// Whether its value is an array whose first element starts with `mark`.
    fn is_array_of(&self, mark: char) -> bool {
        self.value.strip_prefix('[').is_some_and(|elements| elements.trim_start().starts_with(mark))
    }
}

/// Each row as a JSON object, if the valid `object` is a table in one of pandas' orientations.
pub(super) fn rows(object: &str) -> Result<Option<Vec<String>>, ReadError> {
    let top = entries(object);
    let named = |name: &str| top.iter().find(|entry| entry.key.trim_matches('"') == name);

    // The orientation "split": `{"columns": ["question", …], "data": [[…], …]}`.
    if let (Some(names), Some(data)) = (named("columns"), named("data"))
        && names.is_array_of('"')
        && data.is_array_of('[')
    {
        let rows = parts(data.value).filter(|row| row.starts_with('['));
        return join(&elements(names.value), rows.map(elements)).map(Some);
    }
    if top.len() < 2 {
        Ok(None)
    } else if top.iter().all(|entry| entry.value.starts_with('{')) {
        from_objects(&top)
    } else if top.iter().all(|entry| entry.value.starts_with('[') && !entry.is_array_of('{')) {
        // The orientation "list": `{"question": […], "answer": […]}`.
        from_columns(&top, top.iter().map(|column| elements(column.value)).collect())
    } else {
        Ok(None)
    }
}

/// An object of objects has either a row or a column in each. The orientation "index" is
/// `{"0": {"question": …}}`, and "columns" is `{"question": {"0": …}}`.
fn from_objects(top: &[Entry]) -> Result<Option<Vec<String>>, ReadError> {
    let as_rows = || top.iter().map(|row| row.value.into()).collect();
    if top.len() > MAX_COLUMNS || top.iter().all(Entry::is_index) {
        return Ok(Some(as_rows()));
    }
    let mut roles = top.iter().filter_map(|entry| role(entry.key).or_else(|| hint(entry.key)));
    let has_headings = roles.any(|role| role.as_question().or(role.as_answer()).is_some());
    let first = entries(top[0].value);
    let has_same_keys = |entry: &Entry| {
        entries(entry.value).iter().map(|cell| cell.key).eq(first.iter().map(|cell| cell.key))
    };
    if !top.iter().all(has_same_keys) {
        Ok((!has_headings).then(as_rows))
    } else if !has_headings && !first.iter().all(Entry::is_index) {
        Ok(Some(as_rows()))
    } else {
        let columns = top.iter().map(|column| entries(column.value).iter().map(|cell| cell.value).collect());
        from_columns(top, columns.collect())
    }
}

/// The rows of `columns`, which `top` names, unless those differ in length.
fn from_columns(top: &[Entry], columns: Vec<Vec<&str>>) -> Result<Option<Vec<String>>, ReadError> {
    if columns.iter().any(|cells| cells.len() != columns[0].len()) {
        return Ok(None);
    }
    let names: Vec<_> = top.iter().map(|column| column.key).collect();
    join(&names, (0..columns[0].len()).map(|row| columns.iter().map(|cells| cells[row]).collect())).map(Some)
}

/// An array's elements, or an object's keys and values in turn.
fn parts(json: &str) -> impl Iterator<Item = &str> {
    children(json, 0..json.len()).map(|span| &json[span])
}

fn elements(array: &str) -> Vec<&str> {
    parts(array).take(MAX_ITEMS + 1).collect()
}

fn entries(object: &str) -> Vec<Entry<'_>> {
    let mut parts = parts(object);
    std::iter::from_fn(|| Some(Entry { key: parts.next()?, value: parts.next()? }))
        .take(MAX_ITEMS + 1)
        .collect()
}

/// Each row as a JSON object with these keys.
fn join<'a>(names: &[&str], rows: impl Iterator<Item = Vec<&'a str>>) -> Result<Vec<String>, ReadError> {
    let mut objects = Vec::new();
    let mut bytes = 0;
    for cells in rows {
        let fields: Vec<_> = names.iter().zip(cells).map(|(name, cell)| format!("{name}:{cell}")).collect();
        // Every row repeats the names.
        bytes += objects.push_mut(format!("{{{}}}", fields.join(","))).len();
        check_size(objects.len(), names.len())?;
        if bytes > MAX_UNPACKED_BYTES {
            return Err(ReadError::UnpacksTooLarge);
        }
    }
    Ok(objects)
}
