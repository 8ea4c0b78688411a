//! Works out how a file's answer column names the right option.
//!
//! It is decided for the whole column at once, since `2` may be the second option, the third, or
//! the option whose text is "2".

use brittle_base::data::form::MAX_OPTIONS;
use brittle_base::data::mapping::AnswerStyle;
use brittle_base::format::quote;
use brittle_text::item::letter;

use crate::classes::HIDDEN;
use crate::left_out::Cause;
use crate::spelling::{self, fold};
use crate::table::Table;
use crate::{ReadError, lettered};

/// An answer whose option is not known yet.
pub(crate) struct Unkeyed<'a> {
    pub row: usize,
    pub key: &'a str,
    pub options: &'a [String],
}

impl Unkeyed<'_> {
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
        let (lower, folded) = (key.to_lowercase(), fold(key));
        // A whole number may be an option's place, and so does not stand for $2 or 200%.
        let value = spelling::value(key).filter(|_| key.parse::<u8>().is_err());
        let is_near = |(a, b): (f64, f64)| (a - b).abs() <= 1e-9 * a.abs();
        (find(&|_, option| option == key))
            .or_else(|| find(&|_, option| option.to_lowercase() == lower))
            .or_else(|| find(&|_, option| fold(option) == folded))
            .or_else(|| find(&|index, option| lettered::strip(key, index) == Some(option)))
            .or_else(|| value.and_then(|a| find(&|_, b| spelling::value(b).is_some_and(|b| is_near((a, b))))))
    }

    /// The index of the right option.
    pub fn gold(&self, style: AnswerStyle) -> Result<usize, Cause> {
        self.index(style).ok_or_else(|| {
            let (key, last) = (quote(self.key), letter(self.options.len().clamp(1, MAX_OPTIONS) - 1));
            match style {
                _ if self.key == HIDDEN || spelling::is_missing(self.key) => hidden(self.key),
                AnswerStyle::Letter => format!("the answer {key} is not a letter from A to {last}").into(),
                _ => format!("the answer {key} matches no option; other rows give {}", style.label()).into(),
            }
        })
    }
}

pub(crate) fn hidden(key: &str) -> Cause {
    Cause::Blank(format!(
        "the answer {} means that there is none; a test split often hides its answers",
        quote(key)
    ))
}

/// The index that `B`, `b`, `(B)` or `B.` stands for.
pub(crate) fn lone_letter(key: &str) -> Option<usize> {
    const MAX_BYTES: usize = 9;
    let key = (key.len() <= MAX_BYTES).then(|| fold(key))?;
    match key.trim_start_matches('(').trim_end_matches([')', '.']).as_bytes() {
        [letter] if letter.is_ascii_lowercase() => Some(usize::from(letter - b'a')),
        _ => None,
    }
}

/// The style that explains the most answers. `headed` is how the header numbers the options, if it does.
pub(crate) fn style(
    table: &Table,
    rows: &[Unkeyed],
    headed: Option<AnswerStyle>,
) -> Result<AnswerStyle, ReadError> {
    type Indices = Vec<Option<usize>>;
    let is_count = |style| matches!(style, AnswerStyle::FromZero | AnswerStyle::FromOne);
    let only = |a: &Indices, b: &Indices| a.iter().zip(b).filter(|(a, b)| a.is_some() && b.is_none()).count();
    let read = |style| (style, Indices::from_iter(rows.iter().map(|row| row.index(style))));
    let mut readings = Vec::from(AnswerStyle::ALL.map(read));
    // COPA heads its options 1 and 2, and counts its answers from 0.
    if let Some((headed, indices)) = headed.map(read) {
        readings
            .retain(|(style, others)| !is_count(*style) || *style == headed || only(others, &indices) > 0);
    }
    readings.sort_by_key(|(_, indices)| indices.iter().filter(|index| index.is_none()).count());
    let (best, indices) = &readings[0];

    // MMLU has options that are themselves letters, so letters win unless the options are numbered.
    let is_settled = *best == AnswerStyle::Letter && headed.is_none();
    for (other, others) in readings[1..].iter().filter(|_| !is_settled) {
        let (for_best, for_other) = (only(indices, others), only(others, indices));
        let are_counts = is_count(*best) && is_count(*other);
        let is_close = for_best <= 2 * for_other
            || are_counts && (for_other > 1 || Some(*other) == headed && for_best < 2);
        let differs =
            |(_, (a, b)): &(_, (&Option<usize>, &Option<usize>))| a.is_some() && b.is_some() && a != b;
        if let Some((row, _)) = rows.iter().zip(indices.iter().zip(others)).find(differs).filter(|_| is_close)
        {
            return Err(table.row_error(
                row.row,
                format!(
                    "the answer {} could be {}, or {}; say which in the mapping, with answers={} or answers={}",
                    quote(row.key),
                    best.label(),
                    other.label(),
                    best.id(),
                    other.id()
                ),
            ));
        }
    }
    Ok(*best)
}

/// ARC labels some items 1 to 4 and others A to D, so a key only has meaning within its item.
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
