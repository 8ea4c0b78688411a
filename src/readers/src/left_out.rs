//! Rows that give no item, and whether they are so many that the file must be misread.

use std::collections::BTreeMap;

use brittle_base::data::notes::ReadNotes;

use crate::ReadError;
use crate::table::Table;

/// How many rows are reported with their causes.
const SHOWN: usize = 5;
/// A file may have one faulty row in this many, or else [`FAULTS_ALWAYS_ALLOWED`].
const ROWS_PER_FAULT: usize = 5;
const FAULTS_ALWAYS_ALLOWED: usize = 2;

/// Why a row gives no item.
pub(crate) enum Cause {
    /// Its answer is empty.
    Blank(String),
    /// It has something that only looks like an answer, such as -1, `n/a` or a total.
    Placeholder(String),
    /// It does not fit the way that the file is read.
    Fault(String),
}

impl From<String> for Cause {
    fn from(cause: String) -> Self {
        Self::Fault(cause)
    }
}

impl Cause {
    fn error(&self, table: &Table, row: usize) -> ReadError {
        let (Self::Blank(cause) | Self::Placeholder(cause) | Self::Fault(cause)) = self;
        table.row_error(row, cause)
    }
}

/// The notes on the rows that were `left_out`, unless those suggest that the rows `kept` are misread too.
pub(crate) fn judge(
    table: &Table,
    left_out: &BTreeMap<usize, Cause>,
    kept: &[usize],
) -> Result<ReadNotes, ReadError> {
    let faults = || left_out.iter().filter(|(_, cause)| matches!(cause, Cause::Fault(_)));
    let fault_count = faults().count();
    let rows = kept.len() + left_out.len();
    if fault_count >= kept.len() || fault_count > FAULTS_ALWAYS_ALLOWED.max(rows / ROWS_PER_FAULT) {
        let (&row, cause) = faults().chain(left_out).next().ok_or(ReadError::Empty)?;
        let first = cause.error(table, row);
        return Err(match left_out.len() {
            1 => first,
            unusable => ReadError::Misread { first: first.into(), unusable, rows },
        });
    }
    // Among several files, one that gave no item at all is misread, however small it is.
    for (file_rows, _) in table.files() {
        let gave_none = kept
            .get(kept.partition_point(|&row| row < file_rows.start))
            .is_none_or(|&row| row >= file_rows.end);
        if let Some((&row, cause)) = left_out.range(file_rows).next().filter(|_| gave_none) {
            return Err(cause.error(table, row));
        }
    }
    let others = left_out.iter().filter(|(_, cause)| !matches!(cause, Cause::Fault(_)));
    let causes = faults().chain(others).take(SHOWN).map(|(&row, cause)| cause.error(table, row).to_string());
    Ok(ReadNotes {
        left_out: left_out.len(),
        causes: causes.collect(),
        is_corrected: left_out.values().any(|cause| matches!(cause, Cause::Placeholder(_))),
        ..ReadNotes::default()
    })
}
