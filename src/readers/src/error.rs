//! Why a file cannot be read, and where.

use std::fmt;

use brittle_base::data::{DataError, MAX_ITEMS};
use brittle_base::format::quote;

use crate::limits::{MAX_CELLS, MAX_COLUMNS, MAX_UNPACKED_BYTES};

/// Where in a file something is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Location {
    /// As a spreadsheet counts, from 1.
    pub row: usize,
    /// As a text editor counts. It is larger after a cell with line breaks.
    pub line: usize,
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { row, line } = self;
        if row == line { write!(f, "Row {row}") } else { write!(f, "Row {row} (line {line})") }
    }
}

impl Location {
    /// The location in a file that has one line for each row.
    pub(crate) fn at(row: usize) -> Self {
        Self { row, line: row }
    }

    pub(crate) fn error(self, cause: impl fmt::Display) -> ReadError {
        ReadError::Row { location: self, cause: cause.to_string() }
    }
}

/// Why a file cannot be read.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ReadError {
    #[error("{}", DataError::TooLarge)]
    TooLarge,
    #[error("The file has more questions than the limit of {MAX_ITEMS}.")]
    TooMany,
    #[error("The file has more columns than the limit of {MAX_COLUMNS}.")]
    TooWide,
    #[error(
        "The file unpacks to more than the limit of {} MB or {} million cells. Split it, or remove columns.",
        MAX_UNPACKED_BYTES / 1_000_000,
        MAX_CELLS / 1_000_000
    )]
    UnpacksTooLarge,
    #[error(
        "Line {0} holds a NUL or other bytes that are not text. Save the file as CSV UTF-8, TSV or JSON \
         Lines."
    )]
    NotText(usize),
    #[error("The file holds no questions.")]
    Empty,
    #[error(
        "The file holds images or names image files, not questions or texts. Test them on the Images page, \
         or with an image model."
    )]
    Images,
    #[error("The file is a table of numbers, but a language model needs a column of questions or texts.")]
    Numbers,
    #[error("The file is {what}, which cannot be read. {advice}.")]
    Unsupported { what: String, advice: &'static str },
    #[error("The file is not valid {format}: {cause}. It may be damaged or cut short.")]
    Malformed { format: &'static str, cause: String },
    #[error("There are {texts} lines of text but {labels} of labels. Each text needs one label.")]
    Unaligned { texts: usize, labels: usize },
    #[error("{0}")]
    Mapping(String),
    #[error("{location}: {cause}.")]
    Row { location: Location, cause: String },
    #[error("{first} With {unusable} of its {rows} rows unusable, the whole file may be misread.")]
    Misread { first: Box<ReadError>, unusable: usize, rows: usize },
    #[error(
        "Every label is -1, which means none: a test split often hides its labels. Use another split, or \
         set the form to unlabelled."
    )]
    HiddenLabels,
    #[error("In {}: {error}", quote(.name))]
    InFile { name: String, error: Box<ReadError> },
}

impl ReadError {
    pub(crate) fn in_file(self, name: &str) -> Self {
        Self::InFile { name: name.into(), error: self.into() }
    }
}
