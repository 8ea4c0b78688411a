//! Named columns of text: what every format is read into.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::ops::Range;

use brittle_base::data::MAX_ITEMS;
use brittle_base::data::mapping::{MAX_NAME_CHARS, Mapping, Preview};
use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};

use crate::headings::{Role, hint, role};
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
    /// What it holds, if it has one of the usual headings.
    pub role: Option<Role>,
    /// The same for a rarer heading, which counts only where no usual one does.
    pub hint: Option<Role>,
    /// Whether some cell is not as the file stores it.
    pub is_altered: bool,
    /// What the numbers in it stand for, where the file says.
    pub classes: Vec<String>,
    pub cells: Cells,
}

impl Column {
    pub fn any_role(&self) -> Option<Role> {
        self.role.or(self.hint)
    }
}

/// One of several files whose rows make a table.
pub(crate) struct Part {
    first_row: usize,
    path: String,
    /// What sets it apart from the others, if anything does.
    pub subject: String,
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
    /// Why each of these rows does not fit the columns.
    pub misfits: BTreeMap<usize, String>,
    /// The first of those, for readers that leave no row out.
    pub misfit: Option<ReadError>,
    /// For each of Brittle's own items, the fields that no column holds, as JSON.
    pub extras: Cells,
    pub sheets: Vec<String>,
    pub sheet: Option<String>,
    /// None if it is of one file.
    parts: Vec<Part>,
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
        let role = role(heading);
        let hint = hint(heading).filter(|_| role.is_none());
        self.columns.push(Column { name, is_named, role, hint, ..Column::default() });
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

    pub fn add_misfit(&mut self, row: usize, cause: String) {
        self.misfit.get_or_insert_with(|| self.places[row].error(&cause));
        self.misfits.insert(row, cause);
    }

    /// Adds the rows of the file at `path`, whose columns are matched by their names.
    pub fn append(&mut self, other: Self, path: &str, subject: String) -> Result<(), ReadError> {
        let unlike = |what: &str| {
            Err(ReadError::Mapping(format!(
                "Its {what} not as in the files before it, so they are not one set."
            )))
        };
        if other.places.is_empty() {
            return Ok(());
        } else if self.places.is_empty() {
            (self.has_header, self.top) = (other.has_header, other.top);
        } else if self.has_header != other.has_header {
            return unlike("format or its header is");
        } else if self.has_header == Some(false) && self.columns.len() != other.columns.len() {
            return unlike("number of columns is");
        }
        let first_row = self.places.len();
        for (row, &place) in other.places.iter().enumerate() {
            self.add_row(place)?;
            self.extras.append(first_row + row, other.extras.get(row));
        }
        let known = self.columns.len();
        for Column { name, is_named, role, hint, is_altered, classes, cells } in other.columns {
            let is_same = |column: &Column| column.name.eq_ignore_ascii_case(&name);
            let index = match self.columns[..known].iter().position(is_same) {
                Some(index) if self.columns[index].classes != classes => return unlike("classes are"),
                Some(index) => index,
                None => {
                    let index = self.add_column(&name)?;
                    self.columns[index] = Column { name, is_named, role, hint, classes, ..Column::default() };
                    index
                }
            };
            let column = &mut self.columns[index];
            if column.cells.ends.len() > first_row {
                return unlike("columns are");
            }
            column.is_altered |= is_altered;
            (0..other.places.len()).for_each(|row| column.cells.append(first_row + row, cells.get(row)));
        }
        self.misfits.extend(other.misfits.into_iter().map(|(row, cause)| (first_row + row, cause)));
        self.parts.push(Part { first_row, path: path.into(), subject });
        self.bytes += other.bytes;
        if self.bytes > MAX_UNPACKED_BYTES { Err(ReadError::UnpacksTooLarge) } else { Ok(()) }
    }

    /// Each file with its rows, if there are several.
    pub fn parts(&self) -> impl Iterator<Item = (Range<usize>, &Part)> {
        let ends = self.parts.iter().skip(1).map(|part| part.first_row).chain([self.places.len()]);
        self.parts.iter().zip(ends).map(|(part, end)| (part.first_row..end, part))
    }

    /// The file that a row is from, if there are several.
    pub fn part(&self, row: usize) -> Option<&Part> {
        self.parts[..self.parts.partition_point(|part| part.first_row <= row)].last()
    }

    /// Joins accents to their letters, which macOS and some PDF readers store apart.
    pub fn compose(&mut self) {
        let is_apart = |text: &str| is_nfc_quick(text.chars()) == IsNormalized::Maybe;
        for column in self.columns.iter_mut().filter(|column| column.cells.filled().any(is_apart)) {
            let mut cells = Cells::default();
            for row in 0..self.places.len() {
                match column.cells.get(row) {
                    cell if is_apart(cell) => cells.append(row, &String::from_iter(cell.nfc())),
                    cell => cells.append(row, cell),
                }
            }
            column.is_altered |= cells.text != column.cells.text;
            column.cells = cells;
        }
    }

    /// An error in the table's layout.
    pub fn error(&self, cause: impl Display) -> ReadError {
        self.locate(0, self.top.unwrap_or(Place::at(1)).error(cause))
    }

    pub fn row_error(&self, row: usize, cause: impl Display) -> ReadError {
        self.locate(row, self.places[row].error(cause))
    }

    fn locate(&self, row: usize, error: ReadError) -> ReadError {
        match self.part(row) {
            Some(part) => error.in_file(&part.path),
            None => error,
        }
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
