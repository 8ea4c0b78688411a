//! Named columns of text: what every format is read into.

use brittle_core::data::MAX_ITEMS;
use brittle_core::data::mapping::{MAX_NAME_CHARS, Mapping, Preview};

use crate::headings::{Role, role};
use crate::{Place, ReadError, list};

pub(crate) const MAX_COLUMNS: usize = 2_000;
pub(crate) const MAX_CELLS: usize = 50_000_000;
/// The most that a compressed file, or the text of a table, may come to.
pub(crate) const MAX_UNPACKED_BYTES: usize = 500_000_000;
/// The cell that stands for binary data.
pub(crate) const BYTES: &str = "(bytes)";
const PREVIEW_ROWS: usize = 5;
const PREVIEW_CHARS: usize = 120;

/// A column's cells, end to end, so that each costs four bytes beside its text.
#[derive(Default)]
pub(crate) struct Cells {
    text: String,
    ends: Vec<u32>,
}

impl Cells {
    pub fn get(&self, row: usize) -> &str {
        let Some(&end) = self.ends.get(row) else { return "" };
        &self.text[row.checked_sub(1).map_or(0, |above| self.ends[above]) as usize..end as usize]
    }

    /// Adds to the cell in `row`. No later row may have been written.
    pub fn append(&mut self, row: usize, text: &str) {
        self.ends.resize(row, self.text.len() as u32);
        self.text.push_str(text);
        self.ends.push(self.text.len() as u32);
    }

    /// The cells that are not empty.
    pub fn filled(&self) -> impl Iterator<Item = &str> {
        (0..self.ends.len()).map(|row| self.get(row)).filter(|cell| !cell.is_empty())
    }

    pub fn bytes(&self) -> usize {
        self.text.len()
    }
}

#[derive(Default)]
pub(crate) struct Column {
    /// Unique in its table.
    pub name: String,
    /// Whether the file gave the name.
    pub is_named: bool,
    pub role: Option<Role>,
    /// What the numbers in it stand for, where the file says.
    pub classes: Vec<String>,
    pub cells: Cells,
}

#[derive(Default)]
pub(crate) struct Table {
    pub columns: Vec<Column>,
    /// One for each row.
    pub places: Vec<Place>,
    /// `None` for a format that always names its fields.
    pub has_header: Option<bool>,
    /// Where the header is, or else the first row.
    pub top: Option<Place>,
    /// A row that does not fit the columns. It waits, so that there is a preview.
    pub misfit: Option<ReadError>,
    /// For each of Brittle's own items, the fields that no column holds, as JSON.
    pub extras: Cells,
    pub sheets: Vec<String>,
    pub sheet: Option<String>,
    bytes: usize,
}

impl Table {
    /// Adds a column, and returns its index. A blank or repeated heading gets its number.
    pub fn add_column(&mut self, heading: &str) -> Result<usize, ReadError> {
        let index = self.columns.len();
        check_size(self.places.len(), index + 1)?;
        let mut name = shorten(heading.trim(), MAX_NAME_CHARS - 20);
        let is_named = !name.is_empty();
        if !is_named {
            name = format!("column {}", index + 1);
        }
        while name == Mapping::NONE || self.columns.iter().any(|column| column.name == name) {
            name = format!("{name} ({})", index + 1);
        }
        self.columns.push(Column { name, is_named, role: role(heading), ..Column::default() });
        Ok(index)
    }

    /// Adds an empty row, and returns its index.
    pub fn add_row(&mut self, place: Place) -> Result<usize, ReadError> {
        check_size(self.places.len() + 1, self.columns.len())?;
        self.top.get_or_insert(place);
        self.places.push(place);
        Ok(self.places.len() - 1)
    }

    /// Writes a cell, less the spaces around it. Each column is written from the top down.
    pub fn set(&mut self, row: usize, column: usize, text: &str) -> Result<(), ReadError> {
        self.bytes += text.len() + 1;
        if self.bytes > MAX_UNPACKED_BYTES {
            return Err(ReadError::UnpacksTooLarge);
        }
        let cells = &mut self.columns[column].cells;
        if text.contains(list::END) {
            cells.append(row, text.replace(list::END, " ").trim());
        } else {
            cells.append(row, text.trim());
        }
        Ok(())
    }

    /// Adds an element to the list in a cell.
    pub fn push(&mut self, row: usize, column: usize, text: &str) -> Result<(), ReadError> {
        self.set(row, column, text)?;
        self.columns[column].cells.append(row, list::END);
        Ok(())
    }

    pub fn cell(&self, row: usize, column: usize) -> &str {
        self.columns[column].cells.get(row)
    }

    /// An error in the table's layout.
    pub fn error(&self, cause: impl std::fmt::Display) -> ReadError {
        self.top.unwrap_or(Place::at(1)).error(cause)
    }

    pub fn preview(&self, mapping: Mapping) -> Preview {
        let show = |cell: &str| shorten(&list::show(cell), PREVIEW_CHARS);
        let row = |row| self.columns.iter().map(|column| show(column.cells.get(row))).collect();
        Preview {
            columns: self.columns.iter().map(|column| column.name.clone()).collect(),
            rows: (0..self.places.len().min(PREVIEW_ROWS)).map(row).collect(),
            sheets: self.sheets.clone(),
            mapping,
            ..Preview::default()
        }
    }
}

/// Refuses a table of this size if it is past a limit.
pub(crate) fn check_size(rows: usize, columns: usize) -> Result<(), ReadError> {
    if rows > MAX_ITEMS {
        Err(ReadError::TooMany)
    } else if columns > MAX_COLUMNS {
        Err(ReadError::TooWide)
    } else if rows * columns > MAX_CELLS {
        Err(ReadError::UnpacksTooLarge)
    } else {
        Ok(())
    }
}

/// `text` on one line, cut after `most` characters.
fn shorten(text: &str, most: usize) -> String {
    let start = text.chars().take(most).map(|c| if c.is_control() { ' ' } else { c });
    start.chain(text.chars().nth(most).map(|_| '…')).collect()
}
