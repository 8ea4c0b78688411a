//! What a table holds, going by its cells.

use brittle_base::data::form::Form;
use brittle_base::data::mapping::Mapping;
use brittle_text::written::MARK;

use crate::headings::Role;
use crate::spelling::{is_missing, is_numeric, is_prose, lone_letter, yes_or_no};
use crate::table::{BYTES, Column, SAMPLE_CELLS, Table};
use crate::{ReadError, classes, list};

const LAYOUTS: &str = "expected a header such as “question,A,B,C,D,answer” or “text,label”, or no header \
                       and rows of a question, its options and the answer’s letter; or else map the \
                       columns, or set the form to unlabelled";

/// The columns of a table without a header.
#[derive(Default)]
pub(crate) struct Positions {
    pub title: Option<usize>,
    pub question: usize,
    pub pair: Option<usize>,
    pub options: Vec<usize>,
    pub answer: usize,
}

/// Whether it looks like `17` or `q-17`: one word with a digit.
fn is_id(cell: &str) -> bool {
    cell.chars().all(|c| c.is_alphanumeric() || "-_.#".contains(c))
        && cell.contains(|c: char| c.is_ascii_digit())
}

/// Whether a column without a header could hold classes.
fn holds_classes(column: &Column) -> bool {
    // A label that only the first row has is most likely a heading.
    let first = column.cells.get(0);
    let is_repeated = || column.cells.filled().filter(|&cell| cell == first).count() > 1;
    let starts_with_label = first.is_empty() || is_missing(first) || is_numeric(first) || is_repeated();
    starts_with_label && classes::count(column).is_some()
}

/// The columns of a table without a header, going by how many there are.
pub(crate) fn positions(table: &Table) -> Result<Positions, ReadError> {
    let positions = match table.columns.len() {
        2 => of_two(table),
        3 => of_three(table),
        _ => of_mmlu(table)?,
    };
    positions.ok_or_else(|| no_question(table, LAYOUTS))
}

/// A text and its class in either order. The longer column holds the texts.
fn of_two(table: &Table) -> Option<Positions> {
    let length = |column: usize| table.columns[column].cells.bytes();
    let (question, answer) = if length(0) < length(1) { (1, 0) } else { (0, 1) };
    let has_words = table.columns[question].cells.filled().any(|cell| cell.contains(' '));
    let fits = has_words && holds_classes(&table.columns[answer]);
    fits.then(|| Positions { question, answer, ..Positions::default() })
}

/// An id, a text and its class in any order; AG News's class, title and text; or a pair and its class.
fn of_three(table: &Table) -> Option<Positions> {
    let column = |index: usize| &table.columns[index];
    let has_repeated_classes = |&index: &usize| {
        holds_classes(column(index)) && classes::count(column(index)) < Some(table.row_count())
    };
    let answer = (0..3).filter(has_repeated_classes).min_by_key(|&index| column(index).cells.bytes())?;
    let [first, second] = [[1, 2], [0, 2], [0, 1]][answer];
    let has_words = |index| column(index).is_mostly(|cell| cell.contains(' '));
    let has_ids = |index| !has_repeated_classes(&index) && column(index).cells.filled().all(is_id);
    let is_label_of_pair =
        |cell: &str| is_numeric(cell) || ["entailment", "neutral", "contradiction"].contains(&cell);
    let is_first_much_shorter = 3 * column(first).cells.bytes() < 2 * column(second).cells.bytes();
    let single_text = Positions { question: second, answer, ..Positions::default() };
    if !has_words(second) {
        None
    } else if has_ids(first) {
        Some(single_text)
    } else if !has_words(first) || !column(answer).is_mostly(is_label_of_pair) {
        None
    } else if answer == 0 && is_first_much_shorter {
        Some(Positions { title: Some(first), ..single_text })
    } else {
        Some(Positions { question: first, pair: Some(second), ..single_text })
    }
}

/// MMLU's layout: a question, two options or more, and the answer's letter.
/// Tags, such as the subject, may follow.
fn of_mmlu(table: &Table) -> Result<Option<Positions>, ReadError> {
    let columns = &table.columns[..];
    let holds_letters = |&index: &usize| {
        // The letter must name one of the options, which lie between the question and this column.
        let is_letter = |cell: &str| lone_letter(cell).is_some_and(|option| option + 1 < index);
        is_letter(table.cell(0, index)) && columns[index].is_mostly(is_letter)
    };
    let answer = match columns {
        [_, _, _, .., last] if ends_with_letters(table, last) => Some(columns.len() - 1),
        _ => (3..columns.len()).rfind(holds_letters).filter(|_| columns[0].is_mostly(is_prose)),
    };
    let Some(answer) = answer else { return Ok(None) };
    if columns[0].cells.filled().all(is_id) {
        return Err(table
            .error("the first column holds ids or row numbers, not questions; remove it or add a header"));
    }
    Ok(Some(Positions { options: (1..answer).collect(), answer, ..Positions::default() }))
}

/// Whether the first row ends in a letter, or is the odd one among rows that do.
fn ends_with_letters(table: &Table, last: &Column) -> bool {
    let has_letter = |row| lone_letter(last.cells.get(row)).is_some();
    has_letter(0)
        || (!table.misfits.is_empty() || last.cells.get(0).is_empty()) && (1..SAMPLE_CELLS).any(has_letter)
}

/// Why no question was found: the table is of another kind, or else `cause`.
pub(crate) fn no_question(table: &Table, cause: &str) -> ReadError {
    let is_image = |cell: &str| {
        let extension = cell.rsplit_once('.').map_or("", |(_, extension)| extension).to_lowercase();
        cell == BYTES || ["jpg", "jpeg", "png", "webp"].contains(&extension.as_str())
    };
    let numeric_columns = table.columns.iter().filter(|column| column.is_mostly(is_numeric)).count();
    let has_prose = table.columns.iter().any(|column| column.is_mostly(is_prose));
    if table.columns.iter().any(|column| column.is_mostly(is_image)) {
        ReadError::Images
    } else if numeric_columns > 2.max(table.columns.len() / 2) && !has_prose {
        ReadError::Numbers
    } else {
        table.error(cause)
    }
}

/// How to ask questions that have no options.
pub(crate) fn form(table: &Table, question: &Column, answer: &Column, given: &Mapping) -> Form {
    let is_text = matches!(question.any_role(), Some(Role::Text(_) | Role::First(_) | Role::Title));
    let is_class = answer.any_role().is_some_and(Role::is_class);
    // A majority decides, so that a stray answer is reported and does not change the form.
    if !given.classes.is_empty() || !answer.classes.is_empty() {
        Form::Label
    } else if !is_text && answer.is_mostly(|cell| yes_or_no(cell).is_some()) && classes::is_binary(answer) {
        Form::Reply
    } else if is_class || (is_text || table.has_header == Some(false)) && classes::count(answer).is_some() {
        Form::Label
    } else if answer.is_mostly(|cell| lone_letter(cell).is_some()) {
        // The options' columns were not found, and this form makes the error say so.
        Form::Choice
    } else if answer.is_mostly(|cell| is_numeric(final_answer(cell))) {
        Form::Number
    } else {
        Form::Text
    }
}

/// What follows the mark in a worked solution, or else all of it.
pub(crate) fn final_answer(cell: &str) -> &str {
    cell.split_once(MARK).map_or(cell, |(_, answer)| answer.trim())
}

/// What stands between the elements in a column of cells such as `ant|bee|cow`.
pub(crate) fn list_separator(column: &Column) -> Option<char> {
    let splits = |&mark: &char| column.is_mostly(|cell| cell.contains(mark) && list::parse(cell).is_none());
    // An element may hold a comma, which shows in rows of uneven length.
    let mut commas = column.cells.filled().take(SAMPLE_CELLS).map(|cell| cell.matches(',').count());
    let is_even = commas.next().is_some_and(|first| commas.all(|count| count == first));
    ['|', '\n', ';'].into_iter().chain(is_even.then_some(',')).find(splits)
}
