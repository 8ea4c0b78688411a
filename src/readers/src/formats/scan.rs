//! SCAN's lines of `IN: jump twice OUT: I_JUMP I_JUMP`.

use crate::table::Table;
use crate::{Location, ReadError};

/// A line's command and its actions.
pub(super) fn split(line: &str) -> Option<(&str, &str)> {
    line.trim_start().strip_prefix("IN:")?.split_once("OUT:")
}

pub(super) fn read(text: &str) -> Result<Table, ReadError> {
    let mut table = Table::default();
    let commands = table.add_column("commands")?;
    let actions = table.add_column("actions")?;
    for (line, number) in text.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty()) {
        let location = Location::at(number);
        let (input, output) = split(line).ok_or_else(|| location.error("expected “IN: … OUT: …”"))?;
        let row = table.add_row(location)?;
        table.set(row, commands, input)?;
        table.set(row, actions, output)?;
    }
    Ok(table)
}
