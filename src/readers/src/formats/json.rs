//! JSON and JSON Lines. Only one row at a time is parsed into values, which are many times its size.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;

use brittle_base::data::MAX_ITEMS;
use brittle_base::format::quote;
use serde::de::IgnoredAny;
use serde_json::{Deserializer, Value};

use super::{Extras, MAX_ROW_BYTES, frames, malformed};
use crate::headings::role;
use crate::table::Table;
use crate::{Place, ReadError};

const LAYOUTS: &str = "the file must hold one JSON object on each line, or an array of objects";

pub(super) fn read(text: &str) -> Result<Table, ReadError> {
    let text = &*nan_as_null(text);
    let start = text.len() - text.trim_start().len();
    let is_spread =
        text[start..].starts_with('[') || text[start..].lines().next().is_some_and(|line| line.trim() == "{");
    match value_at(text, start) {
        Ok(all) if text[all.end..].trim().is_empty() && !all.is_empty() => {
            if text[all.clone()].starts_with('{')
                && let Some(rows) = frames::rows(text, all.clone())?
            {
                return fill(rows.iter().zip(1..).map(|(row, number)| (Place::at(number), &row[..])));
            }
            match find_array(text, all.clone())? {
                Some(array) => rows(text, children(text, array)),
                None => rows(text, [all].into_iter()),
            }
        }
        Err(error) if is_spread => Err(malformed("JSON", error)),
        _ => {
            let lines = text.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty());
            fill(lines.map(|(line, number)| (Place::at(number), line)))
        }
    }
}

/// Python writes a missing number as a bare `NaN`, which JSON lacks.
fn nan_as_null(text: &str) -> Cow<'_, str> {
    if !text.contains("NaN") {
        return text.into();
    }
    let (mut mended, mut is_quoted, mut is_escaped) = (String::new(), false, false);
    for c in text.chars() {
        mended.push(c);
        is_quoted = c != '\n' && is_quoted != (c == '"' && !is_escaped);
        is_escaped = c == '\\' && !is_escaped;
        if !is_quoted && mended.ends_with("NaN") {
            mended.replace_range(mended.len() - "NaN".len().., "null");
        }
    }
    mended.into()
}

/// The span of the value that starts at `start`.
fn value_at(text: &str, start: usize) -> serde_json::Result<Range<usize>> {
    let mut values = Deserializer::from_str(&text[start..]).into_iter::<IgnoredAny>();
    values.next().transpose()?;
    Ok(start..start + values.byte_offset())
}

/// The spans of a valid array's elements, or of a valid object's keys and values in turn.
pub(super) fn children(text: &str, parent: Range<usize>) -> impl Iterator<Item = Range<usize>> + Clone {
    let mut end = parent.start + 1;
    std::iter::from_fn(move || {
        let start = end
            + text.get(end..parent.end - 1)?.find(|c: char| !c.is_whitespace() && c != ',' && c != ':')?;
        value_at(text, start).ok().inspect(|span| end = span.end)
    })
}

/// The array of rows in a document, unless the document is itself a row.
fn find_array(text: &str, all: Range<usize>) -> Result<Option<Range<usize>>, ReadError> {
    if !text[all.clone()].starts_with('{') {
        return Ok(text[all.clone()].starts_with('[').then_some(all));
    }
    let (mut parts, mut arrays) = (children(text, all), Vec::new());
    while let (Some(key), Some(value)) = (parts.next(), parts.next()) {
        if text[value.clone()].strip_prefix('[').is_some_and(|rest| rest.trim_start().starts_with('{')) {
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
            return Err(ReadError::Unsupported { what, remedy: "Save each as a file of its own" });
        }
    }
    Ok(arrays.pop().map(|(_, array)| array))
}

fn rows(text: &str, spans: impl Iterator<Item = Range<usize>> + Clone) -> Result<Table, ReadError> {
    let (mut line, mut counted) = (1, 0);
    fill(spans.zip(1..).map(move |(span, row)| {
        line += text[counted..span.start].matches('\n').count();
        counted = span.start;
        (Place { row, line }, &text[span])
    }))
}

fn fill<'a>(rows: impl Iterator<Item = (Place, &'a str)> + Clone) -> Result<Table, ReadError> {
    if rows.clone().nth(MAX_ITEMS).is_some() {
        return Err(ReadError::TooMany);
    }
    let mut builder = Builder::default();
    let mut rows = rows.peekable();
    while let Some((place, json)) = rows.next() {
        builder.row = builder.table.add_row(place)?;
        let mut fields = match parse(json) {
            Ok(Value::Object(fields)) => fields,
            // At the top it means another layout, and at the end a file that is cut short.
            Err(cause) if builder.row == 0 || rows.peek().is_none() => return Err(place.error(cause)),
            Ok(_) if builder.row == 0 => return Err(place.error(LAYOUTS)),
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
    fn write(&mut self, path: &mut String, value: &Value, is_listed: bool) -> Result<(), ReadError> {
        const MAX_PATH_BYTES: usize = 200;
        match value {
            Value::Object(fields) if path.len() < MAX_PATH_BYTES => {
                fields.iter().try_for_each(|(key, value)| {
                    let parent = path.len();
                    path.extend([if parent == 0 { "" } else { "." }, key.trim()]);
                    let written = self.write(path, value, is_listed);
                    path.truncate(parent);
                    written
                })
            }
            Value::Array(list) if !is_listed => {
                list.iter().try_for_each(|value| self.write(path, value, true))
            }
            Value::Null if !is_listed => Ok(()),
            Value::Null => self.cell(path, "", true),
            Value::String(text) => self.cell(path, text, is_listed),
            other => self.cell(path, &other.to_string(), is_listed),
        }
    }

    fn cell(&mut self, path: &str, text: &str, is_listed: bool) -> Result<(), ReadError> {
        let path = &path[..path.floor_char_boundary(1_000)];
        let column = match self.columns.get(path) {
            Some(&column) => column,
            None => *self.columns.entry(path.into()).or_insert(self.table.add_column(path)?),
        };
        if is_listed {
            self.table.push(self.row, column, text)
        } else if self.table.cell(self.row, column).is_empty() {
            self.table.set(self.row, column, text)
        } else {
            Err(self.table.places[self.row].error(format!("it has {} twice", quote(path))))
        }
    }
}
