//! Any table, or a folder of images, as columns with no meaning yet.

use std::collections::BTreeSet;

use brittle_base::data::mapping::Mapping;
use brittle_base::data::{MAX_FILE_BYTES, MAX_ITEMS};
use brittle_base::format::{megabytes, quote};
use brittle_image::split::Split;
use brittle_transfer_spec::cell::{is_missing, number, spelling};
use brittle_transfer_spec::column::Column;
use brittle_transfer_spec::sheet::Sheet;
use brittle_transfer_spec::study::TransferFiles;

use crate::images::{FileSource, MAX_DEPTH, paths};
use crate::table::{Cells, Table, check_size};
use crate::{ReadError, formats, list};

const TOTALS: [&str; 4] = ["total", "totals", "grand total", "sum"];
/// The most rows of notes between a header and its data. Qualtrics writes two.
const MAX_NOTES: usize = 3;
/// A row is compared with this many below it, and only if there are [`FEW_ROWS`].
const COMPARED_ROWS: usize = 2000;
const FEW_ROWS: usize = 10;
/// Folders that hold a domain's images without saying anything about them.
const WRAPPERS: [&str; 9] =
    ["images", "image", "imgs", "img", "data", "jpegimages", "full", "all", "crossval"];

/// The images on a shelf, if it has any, and else its tables, one below the other.
pub fn read(name: &str, shelf: &dyn FileSource, how: &TransferFiles) -> Result<Sheet, String> {
    let all = shelf.paths();
    let mut files = Vec::from_iter((0..all.len()).filter(|&own| !paths::is_clutter(&all[own])));
    files.sort_by_cached_key(|&own| paths::order(&all[own]));
    let images = Vec::from_iter(files.iter().map(|&own| &all[own][..]).filter(|path| paths::is_image(path)));
    if !images.is_empty() {
        return of_images(name, &images);
    } else if files.is_empty() {
        return Err(format!("{} holds no files.", quote(name)));
    } else if files.iter().map(|&own| shelf.size(own)).sum::<u64>() > MAX_FILE_BYTES {
        return Err(format!("The data is larger than the limit of {}.", megabytes(MAX_FILE_BYTES)));
    }
    let (mut sheets, mut rows) = (Vec::new(), 0);
    for file in files {
        let name = paths::file_name(&all[file]);
        let refusal = |cause: String| format!("{} was not loaded. {cause}", quote(name));
        let bytes = shelf.read(file, 0..shelf.size(file)).map_err(|error| refusal(error.to_string()))?;
        let own = sheets.push_mut(of_table(name, &bytes, how).map_err(|error| refusal(explain(error)))?);
        rows += own.rows();
        check_size(rows, own.columns.len()).map_err(|error| refusal(explain(error)))?;
    }
    Sheet::join(sheets)
}

fn explain(error: ReadError) -> String {
    match error {
        ReadError::Empty => "It has no rows.".into(),
        ReadError::TooMany => format!("The limit is {MAX_ITEMS} rows."),
        ReadError::Images => {
            "For images, give a folder with one for each domain, and in those one for each class.".into()
        }
        other => other.to_string(),
    }
}

fn of_table(name: &str, bytes: &[u8], how: &TransferFiles) -> Result<Sheet, ReadError> {
    let read = |header| {
        formats::read(
            name,
            bytes,
            &Mapping { header: Some(header), sheet: how.sheet.clone(), ..Mapping::default() },
        )
    };
    let mut table = read(how.header.unwrap_or(true))?;
    if how.header.is_none() && table.has_header.is_some() && starts_with_data(&table) {
        table = read(false)?;
    }
    if let Some(misfit) = table.misfit {
        return Err(misfit);
    } else if table.places.is_empty() || table.columns.is_empty() {
        return Err(ReadError::Empty);
    }
    let notes =
        (0..MAX_NOTES).take_while(|&row| table.has_header == Some(true) && is_note(&table, row)).count();
    let rows = notes..table.places.len() - usize::from(ends_with_totals(&table));
    let is_renamed = notes > 0 && has_names_below_groups(&table);
    let columns = table.columns.iter().map(|column| {
        let name = if is_renamed { column.cells.get(0) } else { &column.name };
        Column::new(name, rows.clone().map(|row| list::show(column.cells.get(row))))
    });
    Ok(Sheet {
        name: name.into(),
        columns: columns.collect(),
        has_header: table.has_header,
        sheets: table.sheets,
        sheet: table.sheet,
    })
}

/// Whether a row says something of the columns, such as their units or a survey's questions. A row of data has
/// a number, or else a domain or a class that comes again.
fn is_note(table: &Table, row: usize) -> bool {
    let below = row + 1..table.places.len().min(COMPARED_ROWS);
    let is_data = |cells: &Cells| {
        let (cell, key) = (cells.get(row), spelling::key(cells.get(row)));
        !is_missing(cell)
            && (number(cell).is_some() || below.clone().any(|other| spelling::key(cells.get(other)) == key))
    };
    below.len() >= FEW_ROWS && !table.columns.iter().any(|column| is_data(&column.cells))
}

/// Whether the header only names groups of columns, and the row below it names each.
fn has_names_below_groups(table: &Table) -> bool {
    let names = BTreeSet::from_iter(
        table.columns.iter().map(|column| column.cells.get(0)).filter(|name| !name.is_empty()),
    );
    names.len() == table.columns.len() && table.columns.iter().filter(|column| !column.is_named).count() >= 2
}

/// Whether the last row has only numbers beside a word such as "Total", which no row above it has there.
fn ends_with_totals(table: &Table) -> bool {
    let last = table.places.len() - 1;
    let is_word = |cell: &str| !is_missing(cell) && number(cell).is_none();
    let is_total = |cell: &str| TOTALS.iter().any(|own| own.eq_ignore_ascii_case(cell.trim_end_matches(':')));
    match Vec::from_iter(table.columns.iter().filter(|own| is_word(own.cells.get(last))))[..] {
        [own] => {
            last > 0
                && is_total(own.cells.get(last))
                && own.cells.filled().filter(|own| is_total(own)).count() == 1
        }
        _ => false,
    }
}

/// Whether a heading is a number, and none is a word above numbers.
fn starts_with_data(table: &Table) -> bool {
    let (mut has_number, mut has_name) = (false, false);
    for column in table.columns.iter().filter(|own| own.is_named) {
        // A repeated heading has its column's number after it.
        let heading = column.name.split(" (").next().unwrap_or_default();
        let first = column.cells.filled().find(|own| !is_missing(own));
        has_number |= number(heading).is_some();
        has_name |= number(heading).is_none() && !is_missing(heading) && first.and_then(number).is_some();
    }
    has_number && !has_name
}

fn is_layout(folder: &str) -> bool {
    Split::named(folder).is_some() || WRAPPERS.iter().any(|name| name.eq_ignore_ascii_case(folder))
}

/// A column of the images, and one for each level of folders that they lie in.
fn of_images(name: &str, images: &[&str]) -> Result<Sheet, String> {
    let shared = paths::shared_folders(images.iter().copied());
    let mut folders = Vec::from_iter(
        images.iter().map(|path| Vec::from_iter(paths::folder(&path[shared..]).split_terminator('/'))),
    );
    // Where only some domains have a level such as `images`, the classes would fall into different columns.
    let depths = BTreeSet::from_iter(folders.iter().map(Vec::len).filter(|&depth| depth >= 2));
    if depths.len() > 1 {
        folders
            .iter_mut()
            .filter(|path| path.len() > 2)
            .for_each(|path| path.retain(|folder| !is_layout(folder)));
    }
    let level = |level: usize| {
        let mut column = Column::new(
            &format!("folder {}", level + 1),
            folders.iter().map(|path| path.get(level).unwrap_or(&"")),
        );
        let names = BTreeSet::from_iter(folders.iter().filter_map(|path| path.get(level)));
        column.is_layout = names.len() == 1 || names.iter().all(|folder| is_layout(folder));
        column
    };
    let mut columns = Vec::from_iter((0..folders.iter().map(Vec::len).max().unwrap_or(0)).map(level));
    let telling = |columns: &[Column]| columns.iter().filter(|column| !column.is_layout).count();
    // With nothing else above the classes, `train` and `test` are the domains.
    if telling(&columns) == 1 {
        columns[0].is_layout = false;
    }
    if telling(&columns) < 2 || columns.len() > MAX_DEPTH {
        return Err(explain(ReadError::Images));
    }
    columns.push_mut(Column::new("image", images)).has_images = true;
    Ok(Sheet { name: name.into(), columns, ..Sheet::default() })
}
