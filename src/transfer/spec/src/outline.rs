//! The little that is needed of a sheet to set up a study.

use brittle_base::figure::{Table, printable};
use brittle_base::format::{count, quote};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::column::Kind;
use crate::sheet::Sheet;

const PREVIEW_ROWS: usize = 5;
const PREVIEW_CHARS: usize = 40;

/// What a [`Sheet`] is like.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TableOutline {
    /// The sheet's.
    pub name: String,
    /// Of its cells, so the same for any format of file.
    pub sha256: String,
    /// How many it has.
    pub rows: usize,
    /// One for each column.
    pub headings: Vec<Heading>,
    /// The sheet's.
    pub has_header: Option<bool>,
    /// The sheet's.
    pub sheets: Vec<String>,
    /// The sheet's.
    pub sheet: Option<String>,
}

/// What a column is like.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Heading {
    /// The column's.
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

impl TableOutline {
    /// Reads all of a sheet.
    pub fn of(sheet: &Sheet) -> Self {
        let (rows, mut hasher, mut headings) = (sheet.rows(), Sha256::new(), Vec::new());
        let shorten = |cell: &str| {
            printable(&String::from_iter(
                cell.chars().take(PREVIEW_CHARS).chain(cell.chars().nth(PREVIEW_CHARS).map(|_| '…')),
            ))
        };
        for column in &sheet.columns {
            hasher.update(column.bytes());
            let ((kind, levels), top) =
                (column.kind(rows), column.cells().take(PREVIEW_ROWS).map(shorten).collect());
            headings.push(Heading {
                name: column.name.clone(),
                kind,
                levels,
                is_layout: column.is_layout,
                top,
            });
        }
        let Sheet { name, has_header, sheets, .. } = sheet;
        Self {
            name: name.clone(),
            sha256: hex::encode(hasher.finalize()),
            rows,
            headings,
            has_header: *has_header,
            sheets: sheets.clone(),
            sheet: sheet.sheet.clone(),
        }
    }

    /// The place of the column with this name, in any letter case, or with this number from 1.
    pub fn find(&self, wanted: &str) -> Result<usize, String> {
        let names = || self.headings.iter().map(|own| &own.name);
        (names().position(|name| name == wanted))
            .or_else(|| names().position(|name| name.to_lowercase() == wanted.trim().to_lowercase()))
            .or_else(|| wanted.parse::<usize>().ok()?.checked_sub(1).filter(|&own| own < self.headings.len()))
            .ok_or_else(|| {
                let shown = Vec::from_iter(names().take(30).map(|name| quote(name))).join(", ");
                let more = if self.headings.len() > 30 { ", and more" } else { "" };
                format!("The data has no column {}. It has {shown}{more}.", quote(wanted))
            })
    }

    /// Its first rows.
    pub fn preview(&self) -> Table {
        let row = |row: usize| self.headings.iter().map(|own| own.top[row].clone()).collect();
        Table {
            title: format!(
                "{}: {} of {}",
                printable(&self.name),
                count(self.rows, "row"),
                count(self.headings.len(), "column")
            ),
            note: String::new(),
            columns: self.headings.iter().map(|own| own.name.clone()).collect(),
            rows: (0..self.rows.min(PREVIEW_ROWS)).map(row).collect(),
        }
    }
}
