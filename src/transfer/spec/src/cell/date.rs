//! Dates, as they are written in different places.

use chrono::{NaiveDate, NaiveDateTime, NaiveTime};
use serde::{Deserialize, Serialize};

/// What a date starts with, if not with its year.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum DateOrder {
    DayFirst,
    MonthFirst,
}

/// In these formats, one space stands for any run of spaces and punctuation. `%B` also reads `Dec`.
const NAMED_MONTH: [&str; 3] = ["%d %B %y", "%d %B %Y", "%B %d %Y"];
const YEAR_FIRST: [&str; 2] = ["%Y %m %d", "%Y %B %d"];
const DAY_FIRST: [&str; 2] = ["%d %m %y", "%d %m %Y"];
const MONTH_FIRST: [&str; 2] = ["%m %d %y", "%m %d %Y"];
const TIMES: [&str; 4] = ["%I:%M:%S %p", "%I:%M %p", "%H:%M:%S%.f", "%H:%M"];
/// A longer cell is no date.
const MAX_BYTES: usize = 80;
/// Each month's name in English, and then where they differ in German, French, Spanish, Italian, Portuguese
/// and Dutch.
const MONTHS: [&[&str]; 12] = [
    &["january", "jänner", "janvier", "enero", "gennaio", "janeiro", "januari"],
    &["february", "février", "febrero", "febbraio", "fevereiro", "februari"],
    &["march", "märz", "mrz", "mars", "marzo", "março", "maart", "mrt"],
    &["april", "avril", "abril", "aprile"],
    &["may", "mayo", "maggio", "maio", "mei"],
    &["june", "juin", "junio", "giugno", "junho"],
    &["july", "juillet", "julio", "luglio", "julho"],
    &["august", "août", "agosto", "augustus"],
    &["september", "septembre", "septiembre", "settembre", "setembro"],
    &["october", "oktober", "octobre", "octubre", "ottobre", "outubro"],
    &["november", "novembre", "noviembre", "novembro"],
    &["december", "dezember", "décembre", "diciembre", "dicembre", "dezembro"],
];

/// The moment that a cell names, if it is a date under this order. A time zone is not read.
pub(crate) fn parse(cell: &str, order: DateOrder) -> Option<NaiveDateTime> {
    if cell.len() > MAX_BYTES {
        return None;
    }
    let clock_starts = cell.find(':').and_then(|colon| cell[..colon].rfind([' ', 'T']));
    let (day, clock) = clock_starts.map_or((cell, "0:00"), |index| (&cell[..index], &cell[index + 1..]));
    let (time, after_time) =
        TIMES.iter().find_map(|format| NaiveTime::parse_and_remainder(clock, format).ok())?;

    let mut parts = split(day);
    // As in `Mon Apr 06 22:19:45 PDT 2009`, the year may come last.
    parts.extend(after_time.rsplit(' ').next().filter(|last| is_year(last)));
    let has_name = parts.iter().any(|part| is_word(part));
    // A word before a whole date is the day of the week.
    if parts.len() == 4 && is_word(parts[0]) {
        parts.remove(0);
    }
    // A month alone, such as `2024-03` or `Mar 2024`, is its first day.
    match parts[..] {
        [year, _] if is_year(year) && !day.contains(['.', ',']) => parts.push("1"),
        [_, year] if is_year(year) && has_name => parts.insert(0, "1"),
        [_, _, _, ..] => {}
        _ => return None,
    }
    let last = parts[parts.len() - 1];
    let formats: &[&str] = match order {
        _ if is_year(parts[0]) => &YEAR_FIRST,
        _ if !is_year(last) && last.len() != 2 => return None,
        _ if has_name => &NAMED_MONTH,
        DateOrder::DayFirst => &DAY_FIRST,
        DateOrder::MonthFirst => &MONTH_FIRST,
    };
    let spaced = parts.join(" ");
    let date = formats.iter().find_map(|format| NaiveDate::parse_from_str(&spaced, format).ok())?;
    Some(date.and_time(time))
}

fn is_year(part: &str) -> bool {
    part.len() == 4 && part.parse().is_ok_and(|year: u32| (1800..2200).contains(&year))
}

fn is_word(part: &str) -> bool {
    part.starts_with(char::is_alphabetic)
}

fn split(day: &str) -> Vec<&str> {
    let parts = day.split([' ', '-', '/', '.', ',']);
    parts.filter(|part| !["", "de", "of", "at"].contains(part)).map(tidy).collect()
}

/// The English name of the month whose name in some language starts with `start`, if only one does.
fn month(start: &str) -> Option<&'static str> {
    let start = (start.len() >= 3 && is_word(start)).then(|| start.to_lowercase())?;
    let mut fitting = MONTHS.iter().filter(|names| names.iter().any(|name| name.starts_with(&start)));
    fitting.next().filter(|_| fitting.next().is_none()).map(|names| names[0])
}

/// `27th` as `27`, and `Sept` or `Dez` as the month's English name.
fn tidy(part: &str) -> &str {
    let day = ["st", "nd", "rd", "th", "er"].iter().find_map(|ending| part.strip_suffix(ending));
    day.filter(|day| day.parse::<u8>().is_ok()).or_else(|| month(part)).unwrap_or(part)
}

/// Whether it is a date under either order, or has the shape of `27 Dec 2024` in any language.
pub(crate) fn is_date(cell: &str) -> bool {
    let is_day = |part: &str| part.parse().is_ok_and(|day: u8| (1..=31).contains(&day));
    let has_shape =
        || matches!(split(cell)[..], [day, month, year] if is_day(day) && is_word(month) && is_year(year));
    let orders = [DateOrder::DayFirst, DateOrder::MonthFirst];
    orders.into_iter().any(|order| parse(cell, order).is_some()) || (cell.len() <= MAX_BYTES && has_shape())
}

/// Whether it could be a spreadsheet's count of days, from 1927 to 2091.
pub(crate) fn is_serial(cell: &str) -> bool {
    super::number(cell).is_some_and(|days| (10_000.0..70_000.0).contains(&days))
}
