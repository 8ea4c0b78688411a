//! JSON and JSON Lines. Only one row at a time is parsed into values, which are many times its size.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;

use brittle_base::data::MAX_ITEMS;
use brittle_base::format::quote;
use serde_json::Value;

use super::json_spans::{children, value_at};
use super::{Extras, MAX_ROW_BYTES, frames, malformed};
use crate::headings::role;
use crate::table::Table;
use crate::{Location, ReadError};

const LAYOUTS: &str = "the file must hold one JSON object on each line, or an array of objects";

pub(super) fn read(text: &str) -> Result<Table, ReadError> {
    let text = &*nan_as_null(text);
    let start = text.len() - text.trim_start().len();
    // JSON Lines never starts in these ways, so an error in such a file is an error in its only document.
    let is_one_document =
        text[start..].starts_with('[') || text[start..].lines().next().is_some_and(|line| line.trim() == "{");
    match value_at(text, start) {
        Ok(document) if text[document.end..].trim().is_empty() && !document.is_empty() => {
            read_document(text, document)
        }
        Err(error) if is_one_document => Err(malformed("JSON", error)),
        _ => {
            let lines = text.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty());
            fill(lines.map(|(line, number)| (Location::at(number), line)))
        }
    }
}

/// Reads a file that is one JSON value: a table from pandas, an array of rows, an object with such an array,
/// or one row.
fn read_document(text: &str, document: Range<usize>) -> Result<Table, ReadError> {
    let json = &text[document.clone()];
    if json.starts_with('{')
        && let Some(rows) = frames::rows(json)?
    {
        return fill(rows.iter().zip(1..).map(|(row, number)| (Location::at(number), &row[..])));
    }
    match find_array(text, document.clone())? {
        Some(array) => read_spans(text, children(text, array)),
        None => read_spans(text, [document].into_iter()),
    }
}

/// Python writes a missing number as a bare `NaN`, which JSON lacks.
fn nan_as_null(text: &str) -> Cow<'_, str> {
    if !text.contains("NaN") {
        return text.into();
    }
    let mut mended = String::new();
    let mut is_quoted = false;
    let mut is_escaped = false;
    for c in text.chars() {
        mended.push(c);
        if c == '\n' {
            // A quotation that is not closed must not spoil the next line.
            is_quoted = false;
        } else if c == '"' && !is_escaped {
            is_quoted = !is_quoted;
        }
        is_escaped = c == '\\' && !is_escaped;
        if !is_quoted && mended.ends_with("NaN") {
            mended.replace_range(mended.len() - "NaN".len().., "null");
        }
    }
    mended.into()
}

/// The array of rows in a document, unless the document is itself a row.
fn find_array(text: &str, document: Range<usize>) -> Result<Option<Range<usize>>, ReadError> {
    if !text[document.clone()].starts_with('{') {
        return Ok(text[document.clone()].starts_with('[').then_some(document));
    }
    let mut parts = children(text, document);
    let mut arrays = Vec::new();
    while let (Some(key), Some(value)) = (parts.next(), parts.next()) {
        if text[value.clone()]
            .strip_prefix('[')
            .is_some_and(|elements| elements.trim_start().starts_with('{'))
        {
            arrays.push((text[key].trim_matches('"'), value));
        } else if role(&text[key]).is_some_and(|role| role.as_question().or(role.as_answer()).is_some()) {
            return Ok(None);
        }
        if let [(first, _), (second, _)] = arrays[..] {
            let what = format!(
                "an object with several arrays of rows, such as {} and {}",
                quote(first),
                quote(second)
            );
            return Err(ReadError::Unsupported { what, advice: "Save each as a file of its own" });
        }
    }
    Ok(arrays.pop().map(|(_, array)| array))
}

/// Reads a row from each span of `text`.
fn read_spans(text: &str, spans: impl Iterator<Item = Range<usize>> + Clone) -> Result<Table, ReadError> {
    let mut line = 1;
    let mut counted = 0;
    fill(spans.zip(1..).map(move |(span, row)| {
        line += text[counted..span.start].matches('\n').count();
        counted = span.start;
        (Location { row, line }, &text[span])
    }))
}

/// Makes a table of rows that should each be a JSON object.
fn fill<'a>(rows: impl Iterator<Item = (Location, &'a str)> + Clone) -> Result<Table, ReadError> {
    if rows.clone().nth(MAX_ITEMS).is_some() {
        return Err(ReadError::TooMany);
    }
    let mut builder = Builder::default();
    let mut rows = rows.peekable();
    while let Some((location, json)) = rows.next() {
        builder.row = builder.table.add_row(location)?;
        let mut fields = match parse(json) {
            Ok(Value::Object(fields)) => fields,
            // At the top it means another layout, and at the end a file that is cut short.
            Err(cause) if builder.row == 0 || rows.peek().is_none() => return Err(location.error(cause)),
            Ok(_) if builder.row == 0 => return Err(location.error(LAYOUTS)),
            other => {
                builder.table.add_misfit(builder.row, other.err().unwrap_or(LAYOUTS.into()));
                continue;
            }
        };
        if let Some(extras) = Extras::take(&mut fields) {
            builder.table.extras.append(builder.row, &extras);
        }
        builder.write(&mut String::new(), &Value::Object(fields), false)?;
    }
    Ok(builder.table)
}

fn parse(json: &str) -> Result<Value, String> {
    let invalid = |error: serde_json::Error| {
        let message = error.to_string();
        let cause = message.split(" at line ").next().unwrap_or_default();
        format!("it is not valid JSON ({cause}, at character {}); {LAYOUTS}", error.column())
    };
    if json.len() > MAX_ROW_BYTES {
        value_at(json, 0).map_err(invalid)?;
        return Err(format!("{}; {LAYOUTS}", super::too_long()));
    }
    serde_json::from_str(json).map_err(invalid)
}

#[derive(Default)]
struct Builder {
    table: Table,
    /// Each path's column.
    columns: HashMap<String, usize>,
    row: usize,
}

impl Builder {
    /// Writes nested fields to columns such as `choices.text`. An array of objects becomes a list
    /// for each of their fields, and a null counts as absent.
    fn write(&mut self, path: &mut String, value: &Value, is_in_list: bool) -> Result<(), ReadError> {
        /// An object that lies deeper than this is kept as JSON in one cell.
        const MAX_PATH_BYTES: usize = 200;
        match value {
            Value::Object(fields) if path.len() < MAX_PATH_BYTES => {
                fields.iter().try_for_each(|(key, value)| {
                    let parent = path.len();
                    path.extend([if parent == 0 { "" } else { "." }, key.trim()]);
                    let written = self.write(path, value, is_in_list);
                    path.truncate(parent);
                    written
                })
            }
            Value::Array(list) if !is_in_list => {
                list.iter().try_for_each(|value| self.write(path, value, true))
            }
            Value::Null if !is_in_list => Ok(()),
            Value::Null => self.cell(path, "", true),
            Value::String(text) => self.cell(path, text, is_in_list),
            other => self.cell(path, &other.to_string(), is_in_list),
        }
    }

    fn cell(&mut self, path: &str, text: &str, is_in_list: bool) -> Result<(), ReadError> {
        const MAX_KEY_BYTES: usize = 1_000;
        let path = &path[..path.floor_char_boundary(MAX_KEY_BYTES)];
        let column = match self.columns.get(path) {
            Some(&column) => column,
            None => *self.columns.entry(path.into()).or_insert(self.table.add_column(path)?),
        };
        if is_in_list {
            self.table.push_element(self.row, column, text)
        } else if self.table.cell(self.row, column).is_empty() {
            self.table.set(self.row, column, text)
        } else {
            Err(self.table.locations[self.row].error(format!("it has {} twice", quote(path))))
        }
    }
}
