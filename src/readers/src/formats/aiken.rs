//! Moodle's Aiken format: a question, a line for each option such as `A. ant`, and `ANSWER: A`.

use crate::spelling::lone_letter;
use crate::table::Table;
use crate::{Location, ReadError, lettered};

/// How many lines at the top must hold the first question.
const TOP_LINES: usize = 60;

/// The key in a line such as `ANSWER: A`.
fn answer(line: &str) -> Option<&str> {
    let (word, key) = line.split_once(':')?;
    word.trim().eq_ignore_ascii_case("answer").then_some(key.trim())
}

/// The lines that are not empty, each with its number.
fn lines(text: &str) -> impl Iterator<Item = (&str, usize)> {
    text.lines().map(str::trim).zip(1..).filter(|(line, _)| !line.is_empty())
}

/// Whether the top has an option A, an option B and an answer's letter.
pub(super) fn is_aiken(text: &str) -> bool {
    let top: Vec<_> = lines(text).take(TOP_LINES).map(|(line, _)| line).collect();
    let has_option = |index| top.iter().any(|line| lettered::strip(line, index).is_some());
    has_option(0) && has_option(1) && top.iter().any(|line| answer(line).and_then(lone_letter).is_some())
}

#[derive(Default)]
struct Question<'a> {
    first_line: Option<usize>,
    lines: Vec<&'a str>,
    options: Vec<&'a str>,
}

pub(super) fn read(text: &str) -> Result<Table, ReadError> {
    let mut table = Table::default();
    for heading in ["question", "options", "answer"] {
        table.add_column(heading)?;
    }
    let mut question = Question::default();
    for (line, number) in lines(text) {
        let option = lettered::strip(line, question.options.len()).filter(|_| !question.lines.is_empty());
        if let (None, Some(option)) = (answer(line), option) {
            question.options.push(option);
            continue;
        }
        // Text after the options starts the next question, so this one lacks its answer.
        if answer(line).is_none() && !question.options.is_empty() {
            std::mem::take(&mut question).write("", &mut table)?;
        }
        question.first_line.get_or_insert(number);
        match answer(line) {
            Some(key) => std::mem::take(&mut question).write(key, &mut table)?,
            None => question.lines.push(line),
        }
    }
    if !question.lines.is_empty() {
        question.write("", &mut table)?;
    }
    Ok(table)
}

impl Question<'_> {
    /// Adds it as a row with a question, options and an answer.
    fn write(self, key: &str, table: &mut Table) -> Result<(), ReadError> {
        let row =
            table.add_row(Location { row: table.row_count() + 1, line: self.first_line.unwrap_or(1) })?;
        table.set(row, 0, &self.lines.join("\n"))?;
        for option in self.options {
            table.push_element(row, 1, option)?;
        }
        table.set(row, 2, key)
    }
}
