//! How large a table may be. The limits bound the memory that any file can take.

pub(crate) const MAX_COLUMNS: usize = 2_000;
pub(crate) const MAX_CELLS: usize = 50_000_000;
/// The most that a compressed file, or the text of a table, may come to.
pub(crate) const MAX_UNPACKED_BYTES: usize = 500_000_000;
