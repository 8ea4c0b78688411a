//! A table of text, from one file or several.

use brittle_base::format::quote;
use serde::{Deserialize, Serialize};

use crate::cell::quantity::Quantity;
use crate::cell::spelling::{self, composed};
use crate::cell::{Decimal, is_unmeasured};
use crate::column::Column;

/// The column that says which of several files a row is from.
pub const FILE: &str = "file";
/// This many rows from the top show which decimal mark a table has.
const DECIMAL_SAMPLE: usize = 200;

/// Columns of equal length.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Sheet {
    /// The name of its file or folder.
    pub name: String,
    /// No two have the same name.
    pub columns: Vec<Column>,
    /// Whether the first row was taken as names, in a format where that is a choice.
    pub has_header: Option<bool>,
    /// If the file is a workbook, the names of its sheets.
    pub sheets: Vec<String>,
    /// The one of those that was read.
    pub sheet: Option<String>,
}

impl Sheet {
    pub fn rows(&self) -> usize {
        self.columns.first().map_or(0, |column| column.cells().count())
    }

    /// The decimal mark of its columns of numbers, if they show one and agree.
    pub(crate) fn decimal_mark(&self) -> Option<Decimal> {
        // In a column that also has `1,2,3`, the cell `1,2` is no number.
        let numeric_columns = self.columns.iter().filter_map(|column| {
            let filled = column.cells().take(DECIMAL_SAMPLE).filter(|cell| !is_unmeasured(cell));
            filled.map(Quantity::parse).collect::<Option<Vec<_>>>()
        });
        Decimal::shared(numeric_columns.flatten())
    }

    /// The column with exactly this name, or else with this name in another letter case.
    fn column(&self, name: &str) -> Option<&Column> {
        let exact = self.columns.iter().find(|column| column.name == name);
        exact.or_else(|| self.columns.iter().find(|column| is_called(column, name)))
    }

    /// One or more sheets, one below the other. Several get the columns of the first,
    /// and one called [`FILE`].
    pub fn join(mut sheets: Vec<Self>) -> Result<Self, String> {
        if sheets.len() == 1 {
            return Ok(sheets.remove(0));
        }
        let first = &sheets[0];
        let mut columns: Vec<_> = first.columns.iter().map(|column| Column::empty(&column.name)).collect();
        let mut file_column = Column::empty(FILE);
        while first.column(&file_column.name).is_some() {
            file_column.name += " name";
        }
        for sheet in &sheets {
            if let Some(extra) = sheet.columns.iter().find(|column| first.column(&column.name).is_none()) {
                return Err(lacks(first, extra, sheet));
            }
            for joined in &mut columns {
                let part = sheet.column(&joined.name).ok_or_else(|| lacks(sheet, joined, first))?;
                part.cells().for_each(|cell| joined.push(cell));
            }
            let name = stem(&sheet.name);
            let namesakes =
                sheets.iter().filter(|other| spelling::key(stem(&other.name)) == spelling::key(name));
            if namesakes.count() > 1 {
                return Err(format!("Two files are called {}. Give each a name of its own.", quote(name)));
            }
            (0..sheet.rows()).for_each(|_| file_column.push(name));
        }
        columns.push(file_column);
        Ok(Self {
            name: format!("{} and {} more", first.name, sheets.len() - 1),
            columns,
            has_header: first.has_header,
            sheets: first.sheets.clone(),
            sheet: first.sheet.clone(),
        })
    }
}

fn is_called(column: &Column, name: &str) -> bool {
    composed(&column.name).to_lowercase() == composed(name).to_lowercase()
}

/// The message for a `sheet` that lacks a `column` of an `other` one.
fn lacks(sheet: &Sheet, column: &Column, other: &Sheet) -> String {
    let [sheet, column, other] = [&sheet.name, &column.name, &other.name].map(|name| quote(name));
    format!("{sheet} has no column {column}, which {other} has. Every file needs the same columns.")
}

/// A file's name without its extension.
fn stem(name: &str) -> &str {
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}
