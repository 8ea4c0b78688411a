//! Finds the header and the titles among the rows of a CSV file or a sheet.

use brittle_base::data::form::Form;
use brittle_base::data::mapping::Mapping;

use crate::headings::{Role, hint, role};
use crate::spelling::lone_letter;
use crate::table::Table;
use crate::{Location, ReadError};

/// How many rows at the top decide the separator and may hold the header.
pub(super) const TOP_ROWS: usize = 30;
/// A question, two options and an answer.
const MMLU_CELLS: usize = 4;

/// A row that is not empty.
pub(super) struct Record {
    pub location: Location,
    /// Trimmed, and without the empty ones at the end.
    pub cells: Vec<String>,
    /// Whether it ends inside a quotation of several lines, as it does if a mark is not closed.
    pub runs_on: bool,
    /// The columns whose cells are not as the file stores them.
    pub altered: Vec<usize>,
}

impl Record {
    pub fn new(location: Location, cells: Vec<String>) -> Self {
        Self { location, cells, runs_on: false, altered: Vec::new() }
    }

    /// Whether it could be a question, its options and the answer's letter.
    fn is_mmlu_row(&self) -> bool {
        self.cells.len() >= MMLU_CELLS && self.cells.last().is_some_and(|key| lone_letter(key).is_some())
    }

    /// How many of its cells are not empty.
    fn filled(&self) -> usize {
        self.cells.iter().filter(|cell| !cell.is_empty()).count()
    }

    /// Whether the usual headings, or those in the mapping, make it a header. One known word is not enough:
    /// "stem" and "key" are options too.
    fn is_header(&self, mapping: &Mapping) -> bool {
        let has_mapped = |name: &Option<String>| match name {
            // A number stands for a column's position, and not for its heading.
            Some(name) if name.parse::<usize>().is_err() => {
                self.cells.iter().any(|cell| cell.to_lowercase() == name.to_lowercase())
            }
            _ => false,
        };
        let roles: Vec<Role> = self.cells.iter().filter_map(|cell| role(cell)).collect();
        let has_question =
            has_mapped(&mapping.question) || roles.iter().any(|role| role.as_question().is_some());
        let has_answer = mapping.form == Some(Form::Unlabelled)
            || has_mapped(&mapping.answer)
            || roles.iter().any(|role| role.as_answer().is_some());
        let has_options = roles.iter().filter(|role| matches!(role, Role::Option(_))).count() >= 2;
        let has_headings = has_question && has_answer
            || (has_question || has_answer) && has_options
            || has_mapped(&mapping.question);
        let starts_with_sentence = self.cells[0].contains('?') || self.cells[0].split(' ').count() > 3;
        has_headings && !(starts_with_sentence && self.is_mmlu_row())
    }

    /// Whether rarer headings make it a header.
    fn hints_at_header(&self, mapping: &Mapping) -> bool {
        let roles: Vec<Role> =
            self.cells.iter().filter_map(|cell| role(cell).or_else(|| hint(cell))).collect();
        let has_text = roles.iter().any(|role| role.as_question().or(role.as_passage()).is_some());
        let has_answer = roles.iter().any(|role| role.as_answer().is_some() || role.is_class());
        has_text && (has_answer || mapping.form == Some(Form::Unlabelled)) && !self.is_mmlu_row()
    }
}

/// How much the top rows look like data. The earlier fields count for more.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Likeness {
    pub has_header: bool,
    /// How many rows are laid out as MMLU's.
    pub mmlu_rows: usize,
    /// How many rows have the usual width, if that is more than one cell.
    pub even_rows: usize,
}

pub(super) fn likeness_to_data(top: &[Record], mapping: &Mapping) -> Likeness {
    let width = usual_width(top);
    Likeness {
        has_header: usual_header(top, mapping).is_some(),
        mmlu_rows: top.iter().filter(|record| record.is_mmlu_row()).count(),
        even_rows: top.iter().filter(|record| width > 1 && record.cells.len() == width).count(),
    }
}

/// Makes a table of the rows below any titles and any header.
pub(super) fn read(
    mut records: impl Iterator<Item = Result<Record, ReadError>>,
    mapping: &Mapping,
) -> Result<Table, ReadError> {
    let top = records.by_ref().take(TOP_ROWS).collect::<Result<Vec<_>, _>>()?;
    let usual_width = usual_width(&top);
    let titles = count_titles(&top, usual_width);
    let header = match mapping.header {
        None => find_header(&top, mapping),
        Some(true) if !top.is_empty() => {
            let first_possible = titles + usize::from(starts_with_groups(&top[titles..], usual_width));
            find_header(&top, mapping).or(Some(first_possible))
        }
        Some(_) => None,
    };

    let mut table = Table::default();
    table.has_header = Some(header.is_some());
    table.top = header.map(|index| top[index].location);
    let width = header.map_or(usual_width, |index| top[index].cells.len());
    for column in 0..width {
        table.add_column(header.map_or("", |index| &top[index].cells[column]))?;
    }
    let headings = header.map(|index| top[index].cells.clone());
    for record in top.into_iter().skip(header.map_or(titles, |index| index + 1)).map(Ok).chain(records) {
        let record = record?;
        // Files that were joined end to end repeat their header.
        if headings.as_ref() != Some(&record.cells) {
            add_record(&mut table, record)?;
        }
    }
    Ok(table)
}

fn add_record(
    table: &mut Table,
    Record { location, cells, runs_on, altered }: Record,
) -> Result<(), ReadError> {
    let width = table.columns.len();
    // Such a row cannot just be left out, since the rows that it swallowed could not be counted.
    if runs_on && cells.len() < width {
        return Err(location.error(
            "it lacks cells and runs on over the next lines; look for a quotation mark that is not closed",
        ));
    }
    let row = table.add_row(location)?;
    for column in altered.into_iter().filter(|&column| column < width) {
        table.columns[column].is_altered = true;
    }
    for (column, cell) in cells.iter().take(width).enumerate() {
        table.set(row, column, cell)?;
    }
    if cells.len() > width {
        let cause = format!(
            "it has {} cells, but the table has {width} columns; put quotation marks around a cell that \
             holds the separator",
            cells.len()
        );
        table.add_misfit(row, cause);
    }
    Ok(())
}

/// How many rows at the top are titles, such as the name of a quiz above its questions. They fill few cells.
fn count_titles(top: &[Record], usual_width: usize) -> usize {
    let is_title = |record: &Record| match usual_width {
        MMLU_CELLS.. => record.filled() <= 2,
        // A sentence is a text that lacks its label.
        _ => record.filled() == 1 && !record.cells[0].ends_with(['.', '!', '?']),
    };
    top.iter().position(|record| !is_title(record)).unwrap_or(0)
}

/// Whether the first row names groups of columns, and the second each column. A group's name stands above its
/// first column, so that row ends early.
fn starts_with_groups(records: &[Record], usual_width: usize) -> bool {
    let [groups, names, ..] = records else { return false };
    let is_name = |cell: &String| !cell.is_empty() && cell.parse::<f64>().is_err();
    groups.cells.len() < usual_width && names.cells.len() == usual_width && names.cells.iter().all(is_name)
}

/// The header's index. Titles may stand above it, but questions may not.
fn find_header(top: &[Record], mapping: &Mapping) -> Option<usize> {
    let mut above_questions = top.iter().take_while(|record| !record.is_mmlu_row());
    usual_header(top, mapping).or_else(|| above_questions.position(|record| record.hints_at_header(mapping)))
}

fn usual_header(top: &[Record], mapping: &Mapping) -> Option<usize> {
    let index = top.iter().position(|record| record.is_header(mapping) || record.is_mmlu_row())?;
    top[index].is_header(mapping).then_some(index)
}

/// The commonest width, so that an odd first row is the one reported. MMLU's rows outvote others.
fn usual_width(top: &[Record]) -> usize {
    let has_mmlu = top.iter().any(Record::is_mmlu_row);
    let rows = top.iter().filter(|record| !has_mmlu || record.is_mmlu_row());
    let widths: Vec<usize> = rows.map(|record| record.cells.len()).collect();
    let count = |width: usize| widths.iter().filter(|&&other| other == width).count();
    widths.iter().copied().rev().max_by_key(|&width| (count(width), width > 1)).unwrap_or(0)
}
