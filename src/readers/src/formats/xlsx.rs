//! Excel workbooks, read cell by cell so that a sheet's declared range costs nothing.

use std::io::{self, Cursor, Read};

use brittle_base::data::mapping::Mapping;
use brittle_base::format::quote;
use calamine::{DataRef, Reader, SheetType, SheetVisible, Style, Xlsx};
use ssfmt::{DateSystem, FormatOptions};

use super::Numbers;
use super::grid::{self, Likeness, Record, TOP_ROWS};
use crate::limits::{MAX_COLUMNS, MAX_UNPACKED_BYTES};
use crate::table::Table;
use crate::{Location, ReadError};

type Workbook<'a> = Xlsx<Cursor<&'a [u8]>>;

const MAX_SHEETS: usize = 200;

fn malformed(cause: impl ToString) -> ReadError {
    super::malformed("xlsx", cause)
}

/// The sheet that `mapping` names, or else the first that looks most like data.
pub(super) fn read(bytes: &[u8], mapping: &Mapping, numbers: Numbers) -> Result<Table, ReadError> {
    check_archive(bytes)?;
    let mut book = Workbook::new(Cursor::new(bytes)).map_err(malformed)?;
    let visible = book
        .sheets_metadata()
        .iter()
        .filter(|sheet| sheet.typ == SheetType::WorkSheet && sheet.visible == SheetVisible::Visible);
    let sheets: Vec<String> = visible.take(MAX_SHEETS).map(|sheet| sheet.name.clone()).collect();
    let sheet = match &mapping.sheet {
        Some(name) => {
            sheets.iter().find(|sheet| sheet.to_lowercase() == name.to_lowercase()).ok_or_else(|| {
                let names = quote(&sheets.join(", "));
                ReadError::Mapping(format!("The workbook has no sheet {}. It has {names}.", quote(name)))
            })?
        }
        None => {
            let rate = |sheet: &&String| {
                let top = records(&mut book, sheet, numbers).into_iter().flatten().take(TOP_ROWS);
                let Likeness { has_header, mmlu_rows, even_rows } =
                    grid::likeness_to_data(&top.map_while(Result::ok).collect::<Vec<_>>(), mapping);
                if has_header || mmlu_rows > 0 { TOP_ROWS + 1 } else { even_rows }
            };
            sheets.iter().rev().max_by_key(rate).ok_or(ReadError::Empty)?
        }
    };
    let mut table = grid::read(records(&mut book, sheet, numbers)?, mapping)?;
    table.sheet = Some(sheet.clone());
    table.sheets = sheets;
    Ok(table)
}

/// Refuses an archive that is no workbook, or that unpacks to too much, whatever it declares.
fn check_archive(bytes: &[u8]) -> Result<(), ReadError> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(malformed)?;
    if archive.index_for_name("xl/workbook.xml").is_none() {
        let what = "a zip archive but no xlsx workbook".into();
        return Err(ReadError::Unsupported { what, advice: "Unpack it, or save it as xlsx" });
    }
    let mut bytes_left = MAX_UNPACKED_BYTES as u64;
    for index in 0..archive.len() {
        let part = archive.by_index(index).map_err(malformed)?;
        let declared = part.size();
        bytes_left = bytes_left.checked_sub(declared).ok_or(ReadError::UnpacksTooLarge)?;
        if io::copy(&mut part.take(declared + 1), &mut io::sink()).map_err(malformed)? > declared {
            return Err(malformed("a part is larger than it declares"));
        }
    }
    Ok(())
}

/// A cell as text.
struct Cell {
    row: u32,
    column: usize,
    text: String,
    /// Whether its format has made the text differ from what is stored.
    is_altered: bool,
}

/// The rows of a sheet that are not empty.
fn records(
    book: &mut Workbook,
    sheet: &str,
    numbers: Numbers,
) -> Result<impl Iterator<Item = Result<Record, ReadError>>, ReadError> {
    let date_system = if book.has_1904_epoch() { DateSystem::Date1904 } else { DateSystem::Date1900 };
    let options = FormatOptions { date_system, ..FormatOptions::default() };
    let mut reader = book.worksheet_cells_reader(sheet).map_err(malformed)?;
    let cells = std::iter::from_fn(move || {
        let cell = reader.next_cell_with_style_id().transpose()?;
        Some(cell.map(|(cell, style)| {
            let style = reader.styles().get(style).filter(|_| numbers == Numbers::Shown);
            let stored = text(cell.get_value());
            let shown = style
                .and_then(|style| shown(cell.get_value(), style, &options))
                .filter(|shown| *shown != stored);
            let (row, column) = cell.get_position();
            Cell { row, column: column as usize, is_altered: shown.is_some(), text: shown.unwrap_or(stored) }
        }))
    });
    let mut cells = cells.fuse().filter(|cell| !matches!(cell, Ok(cell) if cell.text.is_empty())).peekable();
    Ok(std::iter::from_fn(move || {
        let row = cells.peek()?.as_ref().map_or(0, |cell| cell.row);
        let mut record = Record::new(Location::at((row as usize).saturating_add(1)), Vec::new());
        let mut bytes = 0;
        while let Some(cell) = cells.next_if(|cell| !matches!(cell, Ok(cell) if cell.row != row)) {
            let Cell { column, text, is_altered, .. } = match cell {
                Ok(cell) if cell.column < MAX_COLUMNS => cell,
                Ok(_) => return Some(Err(ReadError::TooWide)),
                Err(error) => return Some(Err(malformed(error))),
            };
            // Many cells can share one long string.
            bytes += text.len();
            if bytes > super::MAX_ROW_BYTES {
                return Some(Err(record.location.error(super::too_long())));
            }
            record.cells.resize(record.cells.len().max(column + 1), String::new());
            record.cells[column] = text;
            record.altered.extend(is_altered.then_some(column));
        }
        Some(Ok(record))
    }))
}

/// A number or a date in its cell's format, if that has one of its own.
fn shown(value: &DataRef, style: &Style, options: &FormatOptions) -> Option<String> {
    /// General, text, and the dates that each computer shows in its own language's way.
    const UNFORMATTED: [u32; 4] = [0, 49, 14, 22];
    const MAX_CODE_BYTES: usize = 255;
    let number = match value {
        DataRef::Int(number) => *number as f64,
        DataRef::Float(number) => *number,
        DataRef::DateTime(time) => time.as_f64(),
        _ => return None,
    };
    let format = style.number_format.as_ref()?;
    let code = &format.format_code;
    let is_unformatted =
        format.format_id.is_some_and(|id| UNFORMATTED.contains(&id)) || code.eq_ignore_ascii_case("general");
    if is_unformatted || code.len() > MAX_CODE_BYTES {
        return None;
    }
    let shown = ssfmt::format(number, code, options).ok()?;
    // Formats pad with spaces to line the cells up.
    Some(shown.split_whitespace().collect::<Vec<_>>().join(" ")).filter(|shown| !shown.is_empty())
}

/// A cell's value as it is stored, with dates and times in one fixed format.
fn text(value: &DataRef) -> String {
    /// Excel counts days from 1900, and its calendar ends a little below this, in the year 9999.
    const MAX_DAYS: f64 = 3e6;
    match value {
        DataRef::Empty => String::new(),
        DataRef::SharedString(text) => text.trim().into(),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => text.trim().into(),
        DataRef::Int(number) => number.to_string(),
        // Excel shows 15 digits, so that 0.1 + 0.2 is 0.3.
        DataRef::Float(number) => format!("{number:.14e}").parse().unwrap_or(*number).to_string(),
        DataRef::Bool(value) => if *value { "TRUE" } else { "FALSE" }.into(),
        DataRef::Error(error) => error.to_string(),
        DataRef::DateTime(time) if !(0.0..MAX_DAYS).contains(&time.as_f64()) => time.as_f64().to_string(),
        DataRef::DateTime(time) => match time.to_ymd_hms_milli() {
            (.., h, m, s, _) if time.is_duration() || time.as_f64() < 1.0 => {
                format!("{}:{m:02}:{s:02}", time.as_f64() as u32 * 24 + u32::from(h))
            }
            (year, month, day, 0, 0, 0, _) => format!("{year}-{month:02}-{day:02}"),
            (year, month, day, h, m, s, _) => format!("{year}-{month:02}-{day:02} {h:02}:{m:02}:{s:02}"),
        },
    }
}
