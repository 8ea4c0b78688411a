//! Finds the header and the titles among the rows of a CSV file or a sheet.

use brittle_base::data::form::Form;
use brittle_base::data::mapping::Mapping;

use crate::answer_key::lone_letter;
use crate::headings::{Role, hint, role};
use crate::table::Table;
use crate::{Place, ReadError};

/// How many rows at the top decide the separator and may hold the header.
pub(super) const TOP_ROWS: usize = 30;
/// A question, two options and an answer.
const MMLU_CELLS: usize = 4;

/// A row that is not empty.
pub(super) struct Record {
    pub place: Place,
    /// Trimmed, and without the empty ones at the end.
    pub cells: Vec<String>,
    /// Whether it ends inside a quotation of several lines, as it does if a mark is not closed.
    pub runs_on: bool,
    /// The columns whose cells are not as the file stores them.
    pub altered: Vec<usize>,
}

impl Record {
    pub fn new(place: Place, cells: Vec<String>) -> Self {
        Self { place, cells, runs_on: false, altered: Vec::new() }
    }

    /// Whether it could be a question, its options and the answer's letter.
    fn is_mmlu_row(&self) -> bool {
        self.cells.len() >= MMLU_CELLS && self.cells.last().is_some_and(|key| lone_letter(key).is_some())
    }

    fn filled(&self) -> usize {
        self.cells.iter().filter(|cell| !cell.is_empty()).count()
    }

    /// One known word is not enough for a header: "stem" and "key" are options too.
    fn is_header(&self, mapping: &Mapping) -> bool {
        let is_named = |name: &Option<String>| {
            let name =
                name.iter().find(|name| name.parse::<usize>().is_err()).map(|name| name.to_lowercase());
            name.is_some_and(|name| self.cells.iter().any(|cell| cell.to_lowercase() == name))
        };
        let roles: Vec<Role> = self.cells.iter().filter_map(|cell| role(cell)).collect();
        let question = is_named(&mapping.question) || roles.iter().any(|role| role.as_question().is_some());
        let needs_none = mapping.form == Some(Form::Unlabelled);
        let answer =
            needs_none || is_named(&mapping.answer) || roles.iter().any(|role| role.as_answer().is_some());
        let options = roles.iter().filter(|role| matches!(role, Role::Option(_))).count();
        let starts_with_sentence = self.cells[0].contains('?') || self.cells[0].split(' ').count() > 3;
        (question && answer || (question || answer) && options >= 2 || is_named(&mapping.question))
            && !(starts_with_sentence && self.is_mmlu_row())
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

/// How much the top rows look like data: whether they have a header, how many are MMLU's, and how
/// many are of one width.
pub(super) fn merit(top: &[Record], mapping: &Mapping) -> (bool, usize, usize) {
    let width = usual_width(top);
    (
        usual_header(top, mapping).is_some(),
        top.iter().filter(|record| record.is_mmlu_row()).count(),
        top.iter().filter(|record| width > 1 && record.cells.len() == width).count(),
    )
}

pub(super) fn read(
    mut records: impl Iterator<Item = Result<Record, ReadError>>,
    mapping: &Mapping,
) -> Result<Table, ReadError> {
    let top = records.by_ref().take(TOP_ROWS).collect::<Result<Vec<_>, _>>()?;
    let usual = usual_width(&top);
    let is_title = |record: &&Record| match usual {
        MMLU_CELLS.. => record.filled() <= 2,
        // A sentence is a text that lacks its label.
        _ => record.filled() == 1 && !record.cells[0].ends_with(['.', '!', '?']),
    };
    let titles = top.iter().position(|record| !is_title(&record)).unwrap_or(0);
    // A row of group names stands above the first column of each group, and so ends early.
    let is_name = |cell: &String| !cell.is_empty() && cell.parse::<f64>().is_err();
    let has_groups = matches!(&top[titles..], [groups, names, ..]
        if groups.cells.len() < usual && names.cells.len() == usual && names.cells.iter().all(is_name));
    let header = match mapping.header {
        None => find_header(&top, mapping),
        Some(true) => {
            find_header(&top, mapping).or((!top.is_empty()).then_some(titles + usize::from(has_groups)))
        }
        Some(false) => None,
    };

    let mut table = Table::default();
    (table.has_header, table.top) = (Some(header.is_some()), header.map(|index| top[index].place));
    let width = header.map_or(usual, |index| top[index].cells.len());
    for column in 0..width {
        table.add_column(header.map_or("", |index| &top[index].cells[column]))?;
    }
    let headings = header.map(|index| top[index].cells.clone());
    for record in top.into_iter().skip(header.map_or(titles, |index| index + 1)).map(Ok).chain(records) {
        let Record { place, cells, runs_on, altered } = record?;
        // Files that were joined end to end repeat their header.
        if headings.as_ref() == Some(&cells) {
            continue;
        }
        // The rows that it swallowed could not be counted.
        if runs_on && cells.len() < width {
            return Err(place.error("it lacks cells and runs on over the next lines; look for a quotation mark that is not closed"));
        }
        let row = table.add_row(place)?;
        for column in altered.into_iter().filter(|&column| column < width) {
            table.columns[column].is_altered = true;
        }
        for (column, cell) in cells.iter().take(width).enumerate() {
            table.set(row, column, cell)?;
        }
        if cells.len() > width {
            table.add_misfit(row, format!(
                "it has {} cells, but the table has {width} columns; put quotation marks around a cell that holds the separator",
                cells.len()
            ));
        }
    }
    Ok(table)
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
