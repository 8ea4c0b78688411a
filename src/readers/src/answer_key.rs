//! Works out how a file's answer column names the right option.
//!
//! It is decided for the whole column at once, since `2` may be the second option, the third, or
//! the option whose text is "2".

use brittle_base::data::form::MAX_OPTIONS;
use brittle_base::data::mapping::AnswerStyle;
use brittle_base::format::quote;
use brittle_text::item::letter;

use crate::left_out::Cause;
use crate::spelling::{self, HIDDEN, fold, is_missing, lone_letter};
use crate::table::Table;
use crate::{ReadError, lettered};

/// An answer whose option is not known yet.
pub(crate) struct WrittenAnswer<'a> {
    pub row: usize,
    /// The answer as the file writes it.
    pub key: &'a str,
    pub options: &'a [String],
}

impl WrittenAnswer<'_> {
    /// The option that the answer names in this style, if there is one.
    fn index(&self, style: AnswerStyle) -> Option<usize> {
        let number = || fold(self.key).parse::<usize>().ok();
        let index = match style {
            AnswerStyle::Letter => lone_letter(self.key),
            AnswerStyle::Text => self.by_text(),
            AnswerStyle::FromZero => number(),
            AnswerStyle::FromOne => number()?.checked_sub(1),
        };
        index.filter(|&index| index < self.options.len())
    }

    /// The option that the answer repeats: exactly, or in another spelling, or after its letter, or as a
    /// number in another format.
    fn by_text(&self) -> Option<usize> {
        let Self { key, options, .. } = *self;
        let find = |fits: &dyn Fn(usize, &str) -> bool| (0..options.len()).find(|&i| fits(i, &options[i]));
        let lower = key.to_lowercase();
        let folded = fold(key);
        let by_value = || {
            // A whole number may be an option's position, and so does not stand for $2 or 200%.
            let value = spelling::value(key).filter(|_| key.parse::<u8>().is_err())?;
            let is_near = |other: f64| (value - other).abs() <= 1e-9 * value.abs();
            find(&|_, option| spelling::value(option).is_some_and(is_near))
        };
        find(&|_, option| option == key)
            .or_else(|| find(&|_, option| option.to_lowercase() == lower))
            .or_else(|| find(&|_, option| fold(option) == folded))
            .or_else(|| find(&|index, option| lettered::strip(key, index) == Some(option)))
            .or_else(by_value)
    }

    /// The index of the right option.
    pub fn gold(&self, style: AnswerStyle) -> Result<usize, Cause> {
        self.index(style).ok_or_else(|| {
            let key = quote(self.key);
            let last = letter(self.options.len().clamp(1, MAX_OPTIONS) - 1);
            match style {
                _ if self.key == HIDDEN || is_missing(self.key) => hidden(self.key),
                AnswerStyle::Letter => format!("the answer {key} is not a letter from A to {last}").into(),
                _ => format!("the answer {key} matches no option; other rows give {}", style.label()).into(),
            }
        })
    }
}

/// Why a row is left out whose answer is a placeholder.
pub(crate) fn hidden(key: &str) -> Cause {
    Cause::Blank(format!(
        "the answer {} means that there is none; a test split often hides its answers",
        quote(key)
    ))
}

/// What one style makes of a whole column of answers.
struct Reading {
    style: AnswerStyle,
    /// For each answer, the option that it names in this style.
    indices: Vec<Option<usize>>,
}

impl Reading {
    fn new(style: AnswerStyle, answers: &[WrittenAnswer]) -> Self {
        Self { style, indices: answers.iter().map(|answer| answer.index(style)).collect() }
    }

    fn is_by_number(&self) -> bool {
        matches!(self.style, AnswerStyle::FromZero | AnswerStyle::FromOne)
    }

    /// How many answers it explains that `other` does not.
    fn explains_beyond(&self, other: &Self) -> usize {
        self.indices
            .iter()
            .zip(&other.indices)
            .filter(|(this, other)| this.is_some() && other.is_none())
            .count()
    }

    /// The first answer for which the two readings name different options.
    fn first_conflict(&self, other: &Self) -> Option<usize> {
        self.indices
            .iter()
            .zip(&other.indices)
            .position(|(this, other)| this.is_some() && other.is_some() && this != other)
    }

    /// Whether too little speaks for this reading to rule out a `rival` that explains no more answers.
    fn is_in_doubt(&self, rival: &Self, header_numbering: Option<AnswerStyle>) -> bool {
        let for_self = self.explains_beyond(rival);
        let for_rival = rival.explains_beyond(self);
        // Counting from 0 and from 1 differ in every row, so one stray answer must not decide between them.
        let is_numbering_in_doubt = self.is_by_number()
            && rival.is_by_number()
            && (for_rival > 1 || Some(rival.style) == header_numbering && for_self < 2);
        for_self <= 2 * for_rival || is_numbering_in_doubt
    }
}

/// The style that explains the most answers. It is an error if another style fits about as well and names
/// other options. `header_numbering` is how the header numbers the options, if it does.
pub(crate) fn style(
    table: &Table,
    answers: &[WrittenAnswer],
    header_numbering: Option<AnswerStyle>,
) -> Result<AnswerStyle, ReadError> {
    let mut readings = Vec::from(AnswerStyle::ALL.map(|style| Reading::new(style, answers)));
    // The header's numbering holds unless an answer speaks against it: COPA heads its options 1 and 2, but
    // counts its answers from 0.
    if let Some(style) = header_numbering {
        let by_header = Reading::new(style, answers);
        readings.retain(|reading| {
            !reading.is_by_number() || reading.style == style || reading.explains_beyond(&by_header) > 0
        });
    }
    readings.sort_by_key(|reading| reading.indices.iter().filter(|index| index.is_none()).count());
    let best = &readings[0];

    // MMLU has options that are themselves letters, so letters win unless the options are numbered.
    if best.style == AnswerStyle::Letter && header_numbering.is_none() {
        return Ok(best.style);
    }
    for rival in readings[1..].iter().filter(|rival| best.is_in_doubt(rival, header_numbering)) {
        if let Some(index) = best.first_conflict(rival) {
            let cause = format!(
                "the answer {} could be {}, or {}; say which in the mapping, with answers={} or answers={}",
                quote(answers[index].key),
                best.style.label(),
                rival.style.label(),
                best.style.id(),
                rival.style.id()
            );
            return Err(table.row_error(answers[index].row, cause));
        }
    }
    Ok(best.style)
}

/// The option whose label is `key`, where an item labels its options itself. ARC labels some items 1 to 4 and
/// others A to D, so a key only has meaning within its item.
pub(crate) fn look_up(key: &str, labels: &[String], options: usize) -> Result<usize, String> {
    if labels.len() != options {
        return Err(format!("it has {options} options but {} labels", labels.len()));
    }
    let mut matches = (0..labels.len()).filter(|&index| fold(&labels[index]) == fold(key));
    match (matches.next(), matches.next()) {
        (Some(index), None) => Ok(index),
        (Some(_), Some(_)) => Err(format!("two options have the label {}", quote(key))),
        (None, _) => {
            Err(format!("the answer {} is not among the labels {}", quote(key), quote(&labels.join(", "))))
        }
    }
}
