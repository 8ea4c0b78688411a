//! The little that is needed of a sheet to set up a study.

use brittle_base::figure::{Table, printable};
use brittle_base::format::{count, quote};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::column::{Column, Kind};
use crate::notation::Notation;
use crate::sheet::Sheet;

const PREVIEW_ROWS: usize = 5;
const PREVIEW_CHARS: usize = 40;
/// The most columns that a message names.
const MAX_NAMED: usize = 30;

/// A summary of a [`Sheet`], whose fields of the same names it repeats.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TableOutline {
    pub name: String,
    /// The hash of the cells, which is the same in any format of file.
    pub sha256: String,
    pub rows: usize,
    /// One for each column.
    pub headings: Vec<Heading>,
    pub has_header: Option<bool>,
    pub sheets: Vec<String>,
    pub sheet: Option<String>,
}

/// A summary of a column.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Heading {
    pub name: String,
    /// What it seems to hold.
    pub kind: Kind,
    /// How many different values a sample of it has.
    pub levels: usize,
    /// Whether it is of folders that only arrange images.
    pub is_layout: bool,
    /// Its first cells, shortened.
    pub top: Vec<String>,
}

impl Heading {
    fn of(column: &Column, rows: usize) -> Self {
        let (kind, levels) = column.kind(rows);
        let top = column.cells().take(PREVIEW_ROWS).map(shortened).collect();
        Self { name: column.name.clone(), kind, levels, is_layout: column.is_layout, top }
    }
}

fn shortened(cell: &str) -> String {
    let ellipsis = cell.chars().nth(PREVIEW_CHARS).map(|_| '…');
    let start: String = cell.chars().take(PREVIEW_CHARS).chain(ellipsis).collect();
    printable(&start)
}

impl TableOutline {
    /// Reads all of a sheet.
    pub fn of(sheet: &Sheet) -> Self {
        let rows = sheet.rows();
        let mut hasher = Sha256::new();
        for column in &sheet.columns {
            hasher.update(column.bytes());
        }
        Self {
            name: sheet.name.clone(),
            sha256: hex::encode(hasher.finalize()),
            rows,
            headings: sheet.columns.iter().map(|column| Heading::of(column, rows)).collect(),
            has_header: sheet.has_header,
            sheets: sheet.sheets.clone(),
            sheet: sheet.sheet.clone(),
        }
    }

    /// Whether it is of a folder of images.
    pub fn has_images(&self) -> bool {
        self.headings.iter().any(|heading| heading.kind == Kind::Images)
    }

    /// The index of the column with this name, in any letter case, or with this number from 1.
    pub fn find(&self, wanted: &str) -> Result<usize, String> {
        let names = || self.headings.iter().map(|heading| &heading.name);
        let by_number =
            || wanted.parse::<usize>().ok()?.checked_sub(1).filter(|&index| index < names().len());
        let index = names()
            .position(|name| name == wanted)
            .or_else(|| names().position(|name| name.to_lowercase() == wanted.trim().to_lowercase()))
            .or_else(by_number);
        index.ok_or_else(|| {
            let named: Vec<_> = names().take(MAX_NAMED).map(|name| quote(name)).collect();
            let more = if self.headings.len() > MAX_NAMED { ", and more" } else { "" };
            format!("The data has no column {}. It has {}{more}.", quote(wanted), named.join(", "))
        })
    }

    /// The column with this name, or those whose names start with what stands before a final `*`.
    pub fn matching(&self, pattern: &str) -> Result<Vec<usize>, String> {
        let no_such_column = match self.find(pattern) {
            Ok(column) => return Ok(vec![column]),
            Err(message) => message,
        };
        let Some(start) = pattern.strip_suffix('*').map(str::to_lowercase) else {
            return Err(no_such_column);
        };
        let columns: Vec<_> = (0..self.headings.len())
            .filter(|&column| self.headings[column].name.to_lowercase().starts_with(&start))
            .collect();
        if columns.is_empty() { Err(no_such_column) } else { Ok(columns) }
    }

    /// The user's `notation` with its columns named as the `sheet` has them,
    /// and with the sheet's decimal mark.
    pub fn complete(&self, notation: &Notation, sheet: &Sheet) -> Result<Notation, String> {
        let mut notation = Notation { sheet_decimal: sheet.decimal_mark(), ..notation.clone() };
        for codes in &mut notation.missing {
            codes.column = self.headings[self.find(&codes.column)?].name.clone();
        }
        Ok(notation)
    }

    /// The first rows, as a table to show.
    pub fn preview(&self) -> Table {
        let cells = |row: usize| self.headings.iter().map(|heading| heading.top[row].clone()).collect();
        let rows = count(self.rows, "row");
        let columns = count(self.headings.len(), "column");
        Table {
            title: format!("{}: {rows} of {columns}", printable(&self.name)),
            note: String::new(),
            columns: self.headings.iter().map(|heading| heading.name.clone()).collect(),
            rows: (0..self.rows.min(PREVIEW_ROWS)).map(cells).collect(),
        }
    }
}
