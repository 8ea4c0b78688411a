//! Dates, as they are written in different places.

use chrono::{NaiveDate, NaiveDateTime, NaiveTime};

use crate::notation::DateOrder;

/// In these, any run of spaces and punctuation is one space. `%B` also reads `Dec`.
const NAMED_MONTH: [&str; 5] = ["%d %B %y", "%d %B %Y", "%B %d %Y", "%A %d %B %Y", "%A %B %d %Y"];
const YEAR_FIRST: [&str; 2] = ["%Y %m %d", "%Y %B %d"];
const DAY_FIRST: [&str; 2] = ["%d %m %y", "%d %m %Y"];
const MONTH_FIRST: [&str; 2] = ["%m %d %y", "%m %d %Y"];
const TIMES: [&str; 4] = ["%I:%M:%S %p", "%I:%M %p", "%H:%M:%S%.f", "%H:%M"];
const MAX_BYTES: usize = 60;

/// The moment that a cell names, if it is a date under this order. A time zone is not read.
pub(crate) fn parse(cell: &str, order: DateOrder) -> Option<NaiveDateTime> {
    if cell.len() > MAX_BYTES {
        return None;
    }
    let clock_starts = cell.find(':').and_then(|colon| cell[..colon].rfind([' ', 'T']));
    let (day, clock) = clock_starts.map_or((cell, "0:00"), |at| (&cell[..at], &cell[at + 1..]));
    let time = TIMES.iter().find_map(|format| NaiveTime::parse_and_remainder(clock, format).ok())?.0;

    let mut parts =
        Vec::from_iter(day.split([' ', '-', '/', '.', ',']).filter(|part| !part.is_empty()).map(tidy));
    let is_year =
        |part: &str| part.len() == 4 && part.parse().is_ok_and(|year: u32| (1800..2200).contains(&year));
    let has_name = parts.iter().any(|part| part.starts_with(char::is_alphabetic));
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
    Some(formats.iter().find_map(|format| NaiveDate::parse_from_str(&spaced, format).ok())?.and_time(time))
}

/// `27th` as `27`, and `Sept` as `Sep`.
fn tidy(part: &str) -> &str {
    let day = ["st", "nd", "rd", "th"].iter().find_map(|ending| part.strip_suffix(ending));
    day.filter(|day| day.parse::<u8>().is_ok()).unwrap_or(if part.eq_ignore_ascii_case("sept") {
        "Sep"
    } else {
        part
    })
}

/// Whether it is a date under either order.
pub(crate) fn is_date(cell: &str) -> bool {
    [DateOrder::DayFirst, DateOrder::MonthFirst].into_iter().any(|order| parse(cell, order).is_some())
}

/// Whether it could be a spreadsheet's count of days, from 1927 to 2091.
pub(crate) fn is_serial(cell: &str) -> bool {
    super::number(cell).is_some_and(|days| (10_000.0..70_000.0).contains(&days))
}
