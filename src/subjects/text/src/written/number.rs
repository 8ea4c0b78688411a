//! Reads numbers as people and models write them.

use std::fmt;
use std::ops::Range;

const CURRENCIES: [char; 8] = ['$', '€', '£', '¥', '₹', '₩', '₽', '¢'];
const MINUS_SIGNS: [char; 3] = ['-', '−', '–'];
const SCALES: [(&str, f64); 4] = [("thousand", 1e3), ("million", 1e6), ("billion", 1e9), ("trillion", 1e12)];
/// What other spellings of a number's parts are read as.
const SPELLINGS: [(&str, &str); 16] = [
    ("{,}", ","),
    ("\\%", "%"),
    ("\\$", "$"),
    ("\\times", "×"),
    ("\u{a0}", " "),
    ("\u{202f}", " "),
    ("\u{2009}", " "),
    ("％", "%"),
    ("⁄", "/"),
    ("½", " 1/2"),
    ("⅓", " 1/3"),
    ("⅔", " 2/3"),
    ("¼", " 1/4"),
    ("¾", " 3/4"),
    ("⅛", " 1/8"),
    ("frac{", "{"),
];

/// A value with the signs that say what it counts.
pub(super) struct Number {
    /// A decimal without needless zeros, or a time or a ratio such as `3:30`.
    value: String,
    is_percent: bool,
    currency: Option<char>,
    /// Where it is in the text, its signs included.
    span: Range<usize>,
}

impl Number {
    /// 50% matches both 50 and 0.5, since a key gives either, but a key under 1 is taken for a share.
    /// Two currencies never match.
    pub fn matches(&self, key: &Self) -> bool {
        let share = |percent: &Self| percent.value.parse().ok().and_then(|value: f64| decimal(value / 100.0));
        let is_share_of =
            |a: &Self, b: &Self| a.is_percent && !b.is_percent && share(a).as_ref() == Some(&b.value);
        let is_same =
            self.value == key.value && !(self.is_percent && !key.is_percent && key.value.starts_with("0."));
        let currencies_agree = self.currency.zip(key.currency).is_none_or(|(written, key)| written == key);
        currencies_agree && (is_same || is_share_of(self, key) || is_share_of(key, self))
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}{}", self.value, if self.is_percent { "%" } else { "" })
    }
}

/// A result of arithmetic, to the 15 digits that it can be trusted to.
fn decimal(value: f64) -> Option<String> {
    format!("{value:.14e}")
        .parse::<f64>()
        .ok()
        .filter(|value| value.is_finite())
        .map(|value| value.to_string())
}

fn respelled(text: &str) -> String {
    SPELLINGS.iter().fold(text.into(), |text: String, (from, to)| text.replace(from, to))
}

/// The number that is all of `text`.
pub(super) fn whole(text: &str) -> Option<Number> {
    let text = respelled(text);
    let text = text.trim().trim_start_matches('+');
    next(text, 0).filter(|number| number.span == (0..text.len()))
}

/// Each number in `text`.
pub(super) fn numbers(text: &str) -> Vec<Number> {
    let text = respelled(text);
    std::iter::successors(next(&text, 0), |last| next(&text, last.span.end)).collect()
}

fn digits(text: &str) -> usize {
    text.bytes().take_while(u8::is_ascii_digit).count()
}

/// The plain decimal that `text` starts with, and what follows it. Thousands are set off by a comma, a
/// space or an apostrophe, or by full stops if there are several or a decimal comma follows.
fn unsigned(text: &str, is_in_list: bool) -> Option<(String, &str)> {
    let (first, mut rest) = text.split_at(digits(text));
    let mut whole = first.to_owned();
    let group = |text: &str, mark: char| text.strip_prefix(mark).map(digits);
    let is_grouped = (1..=3).contains(&first.len()) && !first.starts_with('0');
    let mark =
        [',', ' ', '\'', '.'].into_iter().filter(|_| is_grouped).find(|&mark| match group(rest, mark) {
            Some(3) if mark == '.' => group(&rest[4..], '.') == Some(3) || group(&rest[4..], ',') > Some(0),
            Some(3) => !rest[4..].starts_with('/'),
            // In India, 1,00,000.
            Some(2) => mark == ',' && group(&rest[3..], ',') >= Some(2) && ends_in_three(rest),
            _ => false,
        });
    while let Some(size @ (2 | 3)) = mark.and_then(|mark| group(rest, mark))
        && (size == 3 || mark == Some(',') && ends_in_three(rest))
    {
        whole += &rest[1..=size];
        rest = &rest[size + 1..];
    }
    let goes_on = |size: &usize| group(&rest[size + 1..], ',') > Some(0);
    let comma = group(rest, ',')
        .filter(|size| !first.is_empty() && !is_in_list && mark != Some(',') && !goes_on(size));
    let mut fraction = "";
    if let Some(size @ 1..) = group(rest, '.').or(comma) {
        (fraction, rest) = rest[1..].split_at(size);
    } else if first.is_empty() {
        return None;
    }
    let (whole, fraction) = (whole.trim_start_matches('0'), fraction.trim_end_matches('0'));
    let (zero, point) = (if whole.is_empty() { "0" } else { "" }, if fraction.is_empty() { "" } else { "." });
    Some((format!("{zero}{whole}{point}{fraction}"), rest))
}

/// Whether the groups of two digits that `text` starts with end in one of three.
fn ends_in_three(text: &str) -> bool {
    text.split(',').skip(1).take(8).map(digits).find(|&size| size != 2) == Some(3)
}

/// What follows one of `marks` at the start of `text`, with any spaces around it.
fn after<'a>(text: &'a str, marks: &[&str]) -> Option<&'a str> {
    marks
        .iter()
        .find_map(|mark| text.trim_start_matches(' ').strip_prefix(mark))
        .map(|rest| rest.trim_start_matches(' '))
}

/// The value that `text` starts with, which may have a sign, and what follows it.
fn operand(text: &str) -> Option<(f64, &str)> {
    let bare = text.trim_start_matches(['{', '(', '+']);
    let positive = bare.strip_prefix(MINUS_SIGNS);
    let (value, rest) = unsigned(positive.unwrap_or(bare), false)?;
    let rest = rest.strip_prefix(['}', ')']).filter(|_| text.starts_with(['{', '('])).unwrap_or(rest);
    Some((value.parse::<f64>().ok()? * if positive.is_some() { -1.0 } else { 1.0 }, rest))
}

/// `value` with the fraction, the power or the power of ten that follows it, and what follows that.
fn compound(value: f64, rest: &str) -> Option<(f64, &str)> {
    let below = |text| {
        operand(after(text, &["/"]).or(text.strip_prefix('}').filter(|rest: &&str| rest.starts_with('{')))?)
    };
    let mixed = || {
        let (above, rest) = unsigned(rest.strip_prefix(' ')?.trim_start_matches(' '), false)?;
        let (above, (below, rest)) = (above.parse::<f64>().ok()?, below(rest)?);
        (above < below && value.fract() == 0.0).then(|| (value + above / below, rest))
    };
    let tens = after(rest, &["×", "x", "*"]).and_then(|rest| after(rest.strip_prefix("10")?, &["^"]));
    let tens = tens.or(rest.strip_prefix(['e', 'E'])).and_then(operand);
    (below(rest).map(|(below, rest)| (value / below, rest)))
        .or_else(mixed)
        .or(tens.map(|(power, rest)| (value * libm::pow(10.0, power), rest)))
        .or(after(rest, &["^"]).and_then(operand).map(|(power, rest)| (libm::pow(value, power), rest)))
}

/// Where the digits of the first number from `from` on begin.
fn start(text: &str, from: usize) -> Option<usize> {
    let is_start = |&(index, c): &(usize, char)| {
        let (before, rest) = text.split_at(from + index);
        let follows_letter =
            before.trim_end_matches('^').ends_with(|c: char| c.is_ascii_alphabetic() && c != 'x');
        // The 2 of "cm^2" and "CO2" is no number, and nor is the full stop of "ends.5".
        let is_exponent = follows_letter && matches!(c, '2' | '3') && digits(rest) == 1;
        let is_point = c == '.' && !before.ends_with(|c: char| c.is_alphanumeric() || c == '.');
        c.is_ascii_digit() && !is_exponent || is_point && digits(&rest[1..]) > 0
    };
    text[from..].char_indices().find(is_start).map(|(index, _)| from + index)
}

fn next(text: &str, from: usize) -> Option<Number> {
    let (mut before, rest) = text.split_at(start(text, from)?);
    let is_in_list =
        before.trim_end_matches(' ').strip_suffix(',').is_some_and(|rest| rest.ends_with(char::is_numeric));
    let (mut value, mut rest) = unsigned(rest, is_in_list)?;
    if let Some((result, further)) = compound(value.parse().ok()?, rest)
        && let Some(result) = decimal(result)
    {
        if rest.starts_with('}') {
            before = before.trim_end_matches('{').trim_end_matches(['d', 't']).trim_end_matches('\\');
        }
        (value, rest) = (result, further);
    } else if let Some(size @ 1..) = rest.strip_prefix(':').map(digits) {
        value += if &rest[..=size] == ":00" { "" } else { &rest[..=size] };
        rest = &rest[size + 1..];
    }
    for (name, scale) in SCALES {
        if let Some(further) =
            rest.trim_start_matches(' ').strip_prefix(name).filter(|rest| !rest.starts_with("th"))
            && let Some(scaled) = value.parse().ok().and_then(|value: f64| decimal(value * scale))
        {
            (value, rest) = (scaled, further);
        }
    }
    let unit = rest.trim_start_matches(' ');
    let percent = ["%", "percent", "per cent"].iter().find_map(|sign| unit.strip_prefix(sign));
    let mut currency = None;
    let mut take_currency = |before: &mut &str| {
        if let Some(sign) =
            before.trim_end_matches(' ').chars().next_back().filter(|c| CURRENCIES.contains(c))
        {
            (*before, currency) = (before.trim_end_matches(' ').trim_end_matches(sign), Some(sign));
        }
    };
    take_currency(&mut before);
    // In "5-3" the dash is no sign, and in "5 minus 3" the word is none.
    let dash = before
        .strip_suffix(MINUS_SIGNS)
        .filter(|rest| !rest.ends_with(|c: char| c.is_alphanumeric() || ")%-".contains(c)));
    let word = ["minus ", "negative "].iter().find_map(|word| before.strip_suffix(word));
    if let Some(earlier) = dash.or(word.filter(|rest| !rest.trim_end().ends_with(char::is_numeric))) {
        before = earlier;
        take_currency(&mut before);
        value.insert_str(0, if value == "0" { "" } else { "-" });
    }
    // A dollar sign after a number more often closes a formula.
    let trailing =
        unit.strip_prefix(&CURRENCIES[1..]).filter(|further| currency.is_none() && digits(further) == 0);
    currency = currency.or(trailing.and(unit.chars().next()));
    let end = text.len() - percent.or(trailing).unwrap_or(rest).len();
    Some(Number { value, is_percent: percent.is_some(), currency, span: before.len()..end })
}
