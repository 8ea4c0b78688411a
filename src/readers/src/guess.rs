//! What a table holds, going by its cells.

use brittle_base::data::form::Form;
use brittle_base::data::mapping::Mapping;
use brittle_text::written::MARK;

use crate::answer_key::lone_letter;
use crate::headings::Role;
use crate::spelling::{fold, is_missing};
use crate::table::{BYTES, Column, Table};
use crate::{ReadError, classes};

const LAYOUTS: &str = "expected a header such as “question,A,B,C,D,answer” or “text,label”, or no header and rows of a question, its options and the answer’s letter; or else map the columns, or set the form to unlabelled";
/// How many cells at the top show what kind a column is.
pub(crate) const SAMPLE: usize = 100;

/// The columns of a table without a header.
#[derive(Default)]
pub(crate) struct Positions {
    pub title: Option<usize>,
    pub question: usize,
    pub pair: Option<usize>,
    pub options: Vec<usize>,
    pub answer: usize,
}

fn is_id(cell: &str) -> bool {
    cell.chars().all(|c| c.is_alphanumeric() || "-_.#".contains(c))
        && cell.contains(|c: char| c.is_ascii_digit())
}

/// Whether a column without a header could hold classes.
fn holds_classes(column: &Column) -> bool {
    // A label that only the first row has is most likely a heading.
    let first = column.cells.get(0);
    (first.is_empty()
        || is_missing(first)
        || is_numeric(first)
        || column.cells.filled().filter(|&cell| cell == first).count() > 1)
        && classes::count(column).is_some()
}

/// MMLU's layout, or a text and its class in either order, perhaps with an id or a second text.
pub(crate) fn positions(table: &Table) -> Result<Positions, ReadError> {
    match &table.columns[..] {
        [a, b] => {
            let (question, answer) = if a.cells.bytes() < b.cells.bytes() { (1, 0) } else { (0, 1) };
            let has_words = table.columns[question].cells.filled().any(|cell| cell.contains(' '));
            let fits = has_words && holds_classes(&table.columns[answer]);
            let found = Positions { question, answer, ..Positions::default() };
            fits.then_some(found).ok_or_else(|| unknown(table, LAYOUTS))
        }
        [_, _, _] => of_three(table).ok_or_else(|| unknown(table, LAYOUTS)),
        columns => {
            // Tags, such as the subject, may follow the answer.
            let holds_letters = |&index: &usize| {
                let is_letter = |cell: &str| lone_letter(cell).is_some_and(|option| option + 1 < index);
                is_letter(table.cell(0, index)) && is_mostly(&columns[index], is_letter)
            };
            let answer = match columns {
                [_, _, _, .., last] if misfit_or_letter(table, last) => Some(columns.len() - 1),
                _ => (3..columns.len()).rfind(holds_letters).filter(|_| is_mostly(&columns[0], is_prose)),
            };
            let answer = answer.ok_or_else(|| unknown(table, LAYOUTS))?;
            if columns[0].cells.filled().all(is_id) {
                return Err(table.error(
                    "the first column holds ids or row numbers, not questions; remove it or add a header",
                ));
            }
            Ok(Positions { options: (1..answer).collect(), answer, ..Positions::default() })
        }
    }
}

/// An id, a text and its class in any order; AG News's class, title and text; or a pair and its class.
fn of_three(table: &Table) -> Option<Positions> {
    let column = |index: usize| &table.columns[index];
    let repeats = |&index: &usize| {
        holds_classes(column(index)) && classes::count(column(index)) < Some(table.places.len())
    };
    let answer = (0..3).filter(repeats).min_by_key(|&index| column(index).cells.bytes())?;
    let [first, second] = [[1, 2], [0, 2], [0, 1]][answer];
    let has_words = |index| is_mostly(column(index), |cell| cell.contains(' '));
    let has_ids = |index| !repeats(&index) && column(index).cells.filled().all(is_id);
    let is_verdict =
        |cell: &str| is_numeric(cell) || ["entailment", "neutral", "contradiction"].contains(&cell);
    let found = Positions { question: second, answer, ..Positions::default() };
    if !has_words(second) {
        None
    } else if has_ids(first) {
        Some(found)
    } else if !has_words(first) || !is_mostly(column(answer), is_verdict) {
        None
    } else if answer == 0 && 3 * column(first).cells.bytes() < 2 * column(second).cells.bytes() {
        Some(Positions { title: Some(first), ..found })
    } else {
        Some(Positions { question: first, pair: Some(second), ..found })
    }
}

/// Whether the first row ends in a letter, or is the odd one among rows that do.
fn misfit_or_letter(table: &Table, last: &Column) -> bool {
    let has_letter = |row| lone_letter(last.cells.get(row)).is_some();
    has_letter(0)
        || (!table.misfits.is_empty() || last.cells.get(0).is_empty()) && (1..SAMPLE).any(has_letter)
}

/// Why no question was found: the table is of another kind, or else `cause`.
pub(crate) fn unknown(table: &Table, cause: &str) -> ReadError {
    let is_image = |cell: &str| {
        let extension = cell.rsplit_once('.').map_or("", |(_, extension)| extension).to_lowercase();
        cell == BYTES || ["jpg", "jpeg", "png", "webp"].contains(&extension.as_str())
    };
    let numeric = table.columns.iter().filter(|column| is_mostly(column, is_numeric)).count();
    if table.columns.iter().any(|column| is_mostly(column, is_image)) {
        ReadError::Images
    } else if numeric > 2.max(table.columns.len() / 2)
        && !table.columns.iter().any(|c| is_mostly(c, is_prose))
    {
        ReadError::Numbers
    } else {
        table.error(cause)
    }
}

pub(crate) fn is_prose(cell: &str) -> bool {
    cell.split_whitespace().nth(2).is_some()
}

pub(crate) fn is_mostly(column: &Column, fits: impl Fn(&str) -> bool) -> bool {
    let sample = || column.cells.filled().take(SAMPLE);
    2 * sample().filter(|cell| fits(cell)).count() > sample().count()
}

/// How to ask questions that have no options.
pub(crate) fn form(table: &Table, question: &Column, answer: &Column, given: &Mapping) -> Form {
    let is_text = matches!(question.any_role(), Some(Role::Text(_) | Role::First(_) | Role::Title));
    let is_class = answer.any_role().is_some_and(Role::is_class);
    // A majority decides, so that a stray answer is reported and does not change the form.
    if !given.classes.is_empty() || !answer.classes.is_empty() {
        Form::Label
    } else if !is_text && is_mostly(answer, |cell| yes_or_no(cell).is_some()) && classes::is_binary(answer) {
        Form::Reply
    } else if is_class || (is_text || table.has_header == Some(false)) && classes::count(answer).is_some() {
        Form::Label
    } else if is_mostly(answer, |cell| lone_letter(cell).is_some()) {
        Form::Choice
    } else if is_mostly(answer, |cell| is_numeric(final_answer(cell))) {
        Form::Number
    } else {
        Form::Text
    }
}

/// What follows the mark in a worked solution, or else all of it.
pub(crate) fn final_answer(cell: &str) -> &str {
    cell.split_once(MARK).map_or(cell, |(_, answer)| answer.trim())
}

pub(crate) fn yes_or_no(cell: &str) -> Option<bool> {
    match &*fold(cell) {
        "yes" | "true" => Some(true),
        "no" | "false" => Some(false),
        _ => None,
    }
}

/// Whether it is meant as a number, however it is written.
fn is_numeric(cell: &str) -> bool {
    cell.contains(char::is_numeric) && cell.chars().all(|c| c.is_numeric() || "+-−$%.,()eE".contains(c))
}

/// Whether it is a decimal number, with any commas between groups of three digits.
pub(crate) fn is_number(cell: &str) -> bool {
    let unsigned = cell.trim_start_matches(['-', '−', '+', '$', '€', '£']).trim_end_matches('%');
    let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, "0"));
    let is_digits = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    is_digits(fraction)
        && whole
            .split(',')
            .enumerate()
            .all(|(index, group)| is_digits(group) && (index == 0 || group.len() == 3))
}
