//! Finds the tables that lie among images, and in each the column that names the files.

use std::borrow::Cow;
use std::collections::HashSet;
use std::io::Read;

use brittle_base::data::mapping::Mapping;
use brittle_image::split::Split;

use super::columns::heading;
use super::entry::Entry;
use super::lookup::Lookup;
use super::paths;
use crate::table::{Column, Table};
use crate::{ReadError, formats};

pub(super) const MAX_TABLE_BYTES: u64 = 50_000_000;
/// How many tables are looked at.
const MAX_TABLES: usize = 20;
/// How much of a table shows whether it names images.
const TOP_BYTES: u64 = 64_000;
/// The headings of a column of files.
const FILE_HEADINGS: [&str; 9] =
    ["file", "filename", "filepath", "path", "imagepath", "image", "img", "imageid", "id"];

/// The files that may be tables of labels, the likeliest first.
pub(super) fn among<'a>(entries: &'a [Entry<'a>]) -> impl Iterator<Item = &'a Entry<'a>> {
    let is_table = |entry: &&Entry| {
        // Kaggle's example of an answer has a made-up label for every test image.
        ["csv", "tsv", "jsonl", "xlsx", "txt"].contains(&paths::extension(&entry.path).as_str())
            && !heading(entry.name()).starts_with("samplesubmission")
    };
    let mut tables: Vec<_> = entries.iter().filter(is_table).collect();
    tables.sort_by_key(|entry| (!is_called_labels(entry), is_plain_text(entry)));
    tables.into_iter().take(MAX_TABLES)
}

pub(super) fn is_called_labels(entry: &Entry) -> bool {
    entry.name().to_lowercase().contains("label")
}

pub(super) fn is_text(entry: &Entry) -> bool {
    paths::extension(&entry.path) == "txt"
}

/// Whether it is a text file whose name does not say that it lists images.
pub(super) fn is_plain_text(entry: &Entry) -> bool {
    let name = entry.name().to_lowercase();
    is_text(entry)
        && !["label", "annotation"].iter().any(|word| name.contains(word))
        && Split::within(entry.name()).is_none()
}

/// Whether its top names image files, and is no quiz that has pictures.
pub(super) fn names_images(entry: &Entry) -> bool {
    let mut top = Vec::new();
    let max_bytes = if paths::extension(&entry.path) == "xlsx" { 16 * TOP_BYTES } else { TOP_BYTES };
    if entry.open().and_then(|stream| stream.take(max_bytes).read_to_end(&mut top)).is_err() {
        return false;
    }
    // The last line may be cut.
    if entry.size > max_bytes {
        top.truncate(top.iter().rposition(|&byte| byte == b'\n').unwrap_or(0));
    }
    let holds_questions = |column: &Column| {
        column.role.is_some_and(|role| role.as_question().is_some()) && !column.is_mostly(paths::is_image)
    };
    let parsed = parse(entry.name(), &top, &Lookup::new(&[]), &Mapping::default()).ok().flatten();
    parsed.is_some_and(|(table, files)| {
        table.columns[files].is_mostly(paths::is_image) && !table.columns.iter().any(holds_questions)
    })
}

/// The paths of the images that it names, in any column.
pub(super) fn named_files(entry: &Entry) -> Vec<String> {
    let bytes = entry.bytes(MAX_TABLE_BYTES).unwrap_or_default();
    let table = parse(entry.name(), &bytes, &Lookup::new(&[]), &Mapping::default()).ok().flatten();
    let cells = table.iter().flat_map(|(table, _)| &table.columns).flat_map(|column| column.cells.filled());
    cells.filter(|cell| paths::is_image(cell)).map(paths::tidy).collect()
}

/// The table and its column of files, if it has one.
pub(super) fn parse(
    name: &str,
    bytes: &[u8],
    lookup: &Lookup,
    mapping: &Mapping,
) -> Result<Option<(Table, usize)>, ReadError> {
    let text = (paths::extension(name) == "txt").then(|| formats::decode(bytes)).transpose()?.map(with_tabs);
    let bytes = text.as_deref().map_or(bytes, str::as_bytes);
    let read = |header, question| {
        formats::read(
            name,
            bytes,
            &Mapping { header, question, sheet: mapping.sheet.clone(), ..Mapping::default() },
        )
    };
    // The first reading takes every row for data, to see whether anything stands above the first file.
    let mut table = read(Some(false), None)?;
    if table.has_header.is_some() && mapping.header != Some(false) {
        let above = file_column(&table, lookup).map(|column| heading_in(&table.columns[column], lookup));
        match above {
            Some(None) if mapping.header.is_none() => {}
            above => table = read(Some(true), above.flatten().or(mapping.question.clone()))?,
        }
    }
    let files = table.column_named(mapping.question.as_deref())?.or_else(|| file_column(&table, lookup));
    Ok(files.map(|files| (table, files)))
}

/// A list in Caffe's style has a space between a path, which may hold spaces too, and its label.
fn with_tabs(text: Cow<str>) -> Cow<str> {
    let line = |line: &str| match line.match_indices(' ').find(|&(at, _)| paths::is_image(&line[..at])) {
        Some((at, _)) if line[at..].contains(|c: char| c.is_ascii_digit()) => {
            format!("{}\t{}\n", &line[..at], line[at..].split_whitespace().collect::<Vec<_>>().join("\t"))
        }
        Some((at, _)) => format!("{}\t{}\n", &line[..at], line[at..].trim()),
        None => format!("{line}\n"),
    };
    if text.contains(['\t', ';', '|']) { text } else { text.lines().map(line).collect::<String>().into() }
}

/// The heading among the cells of a column of files. It may be in any language, so unless it is a known
/// one, it is the cell above the first file.
fn heading_in(column: &Column, lookup: &Lookup) -> Option<String> {
    // The heading “image” does not name the file `image.png`.
    let has_extensions = column.cells.filled().any(paths::is_image);
    let is_file = |cell: &str| if has_extensions { paths::is_image(cell) } else { lookup.has_stem_of(cell) };
    let above = || column.cells.filled().take_while(|cell| !is_file(cell));
    let usual = above().filter(|cell| FILE_HEADINGS.contains(&heading(cell).as_str())).last();
    usual.or(above().last()).map(String::from)
}

/// The column with the most names of image files, or else with the most names that lack only the extension.
fn file_column(table: &Table, lookup: &Lookup) -> Option<usize> {
    let rate = |(index, column): (usize, &Column)| {
        let count = |fits: &dyn Fn(&str) -> bool| {
            column.cells.filled().filter(|cell| fits(cell)).collect::<HashSet<_>>().len()
        };
        let with_extension = count(&paths::is_image);
        let existing = count(&|cell| lookup.has_stem_of(cell));
        let has_file_heading = FILE_HEADINGS.contains(&heading(&column.name).as_str());
        let files = with_extension.max(existing);
        // Half of the rows must be files, apart from the header and a title that may be among them.
        let fits = files > 0 && 2 * files + 2 >= table.row_count();
        let rating = (with_extension > 0, has_file_heading && existing > 0, existing, with_extension);
        fits.then_some((rating, index))
    };
    // The leftmost wins a tie.
    let rated = table.columns.iter().enumerate().rev().filter_map(rate);
    rated.max_by_key(|&(rating, _)| rating).map(|(_, index)| index)
}

/// Whether the name of an image file occurs at the top of a file that may not parse.
pub(super) fn mentions_images(bytes: &[u8]) -> bool {
    let top = String::from_utf8_lossy(&bytes[..bytes.len().min(TOP_BYTES as usize)]);
    top.split(|c: char| !c.is_alphanumeric() && c != '.').any(paths::is_image)
}
