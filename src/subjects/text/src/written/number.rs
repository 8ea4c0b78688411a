//! Reads numbers as people and models write them.
//!
//! Most functions here read from the start of a text, and give what they read with the `rest` of the text.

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
pub(super) fn parse(text: &str) -> Option<Number> {
    let text = respelled(text);
    let text = text.trim().trim_start_matches('+');
    next_number(text, 0).filter(|number| number.span == (0..text.len()))
}

/// Each number in `text`.
pub(super) fn numbers(text: &str) -> Vec<Number> {
    let text = respelled(text);
    std::iter::successors(next_number(&text, 0), |last| next_number(&text, last.span.end)).collect()
}

/// How many digits `text` starts with.
fn leading_digits(text: &str) -> usize {
    text.bytes().take_while(u8::is_ascii_digit).count()
}

/// How many digits follow `mark`, if `text` starts with it.
fn digits_after(text: &str, mark: char) -> Option<usize> {
    text.strip_prefix(mark).map(leading_digits)
}

/// The mark that sets off the thousands in `rest`, which follows a number's `first` digits. It is a comma, a
/// space or an apostrophe, or a full stop if there are several or a decimal comma follows.
fn thousands_mark(first: &str, rest: &str) -> Option<char> {
    if !(1..=3).contains(&first.len()) || first.starts_with('0') {
        return None;
    }
    [',', ' ', '\'', '.'].into_iter().find(|&mark| match digits_after(rest, mark) {
        Some(3) if mark == '.' => {
            digits_after(&rest[4..], '.') == Some(3) || digits_after(&rest[4..], ',') > Some(0)
        }
        // In "2 100/300" the space parts a whole number from its fraction.
        Some(3) => !rest[4..].starts_with('/'),
        // In India, 1,00,000.
        Some(2) => mark == ',' && digits_after(&rest[3..], ',') >= Some(2) && ends_in_three(rest),
        _ => false,
    })
}

/// The plain decimal that `text` starts with, and what follows it. In a list, a comma is no decimal comma.
fn unsigned(text: &str, is_in_list: bool) -> Option<(String, &str)> {
    let (first, mut rest) = text.split_at(leading_digits(text));
    let mut whole = first.to_owned();
    let mark = thousands_mark(first, rest);
    while let Some(size @ (2 | 3)) = mark.and_then(|mark| digits_after(rest, mark))
        && (size == 3 || mark == Some(',') && ends_in_three(rest))
    {
        whole += &rest[1..=size];
        rest = &rest[size + 1..];
    }
    let starts_list = |size: usize| digits_after(&rest[size + 1..], ',') > Some(0);
    let allows_decimal_comma = !first.is_empty() && !is_in_list && mark != Some(',');
    let after_comma = digits_after(rest, ',').filter(|&size| allows_decimal_comma && !starts_list(size));
    let mut fraction = "";
    if let Some(size @ 1..) = digits_after(rest, '.').or(after_comma) {
        (fraction, rest) = rest[1..].split_at(size);
    } else if first.is_empty() {
        return None;
    }
    Some((without_needless_zeros(&whole, fraction), rest))
}

fn without_needless_zeros(whole: &str, fraction: &str) -> String {
    let whole = Some(whole.trim_start_matches('0')).filter(|digits| !digits.is_empty()).unwrap_or("0");
    match fraction.trim_end_matches('0') {
        "" => whole.into(),
        fraction => format!("{whole}.{fraction}"),
    }
}

/// Whether the groups of two digits that `text` starts with end in one of three.
fn ends_in_three(text: &str) -> bool {
    text.split(',').skip(1).take(8).map(leading_digits).find(|&size| size != 2) == Some(3)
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

/// The denominator that `text` starts with, after a slash or in the second braces of LaTeX's fraction.
fn denominator(text: &str) -> Option<(f64, &str)> {
    let in_braces = text.strip_prefix('}').filter(|rest| rest.starts_with('{'));
    operand(after(text, &["/"]).or(in_braces)?)
}

/// `whole` with the proper fraction that `text` starts with, as in "2 1/2".
fn mixed_number(whole: f64, text: &str) -> Option<(f64, &str)> {
    let (numerator, rest) = unsigned(text.strip_prefix(' ')?.trim_start_matches(' '), false)?;
    let numerator: f64 = numerator.parse().ok()?;
    let (denominator, rest) = denominator(rest)?;
    (numerator < denominator && whole.fract() == 0.0).then(|| (whole + numerator / denominator, rest))
}

/// The exponent in the "× 10^8" or the "e8" that `text` starts with.
fn power_of_ten(text: &str) -> Option<(f64, &str)> {
    let spelled_out = after(text, &["×", "x", "*"]).and_then(|rest| after(rest.strip_prefix("10")?, &["^"]));
    operand(spelled_out.or(text.strip_prefix(['e', 'E']))?)
}

/// `value` with the fraction, the power or the power of ten that `text` starts with, and what follows that.
fn compound(value: f64, text: &str) -> Option<(f64, &str)> {
    if let Some((denominator, rest)) = denominator(text) {
        Some((value / denominator, rest))
    } else if let Some(mixed) = mixed_number(value, text) {
        Some(mixed)
    } else if let Some((exponent, rest)) = power_of_ten(text) {
        Some((value * libm::pow(10.0, exponent), rest))
    } else {
        let (exponent, rest) = operand(after(text, &["^"])?)?;
        Some((libm::pow(value, exponent), rest))
    }
}

/// Where the digits of the first number from `from` on begin.
fn digits_start(text: &str, from: usize) -> Option<usize> {
    let is_start = |&(index, c): &(usize, char)| {
        let (before, rest) = text.split_at(from + index);
        let follows_letter =
            before.trim_end_matches('^').ends_with(|c: char| c.is_ascii_alphabetic() && c != 'x');
        // The 2 of "cm^2" and "CO2" is no number, and nor is the full stop of "ends.5".
        let is_exponent = follows_letter && matches!(c, '2' | '3') && leading_digits(rest) == 1;
        let is_point = c == '.' && !before.ends_with(|c: char| c.is_alphanumeric() || c == '.');
        c.is_ascii_digit() && !is_exponent || is_point && leading_digits(&rest[1..]) > 0
    };
    text[from..].char_indices().find(is_start).map(|(index, _)| from + index)
}

/// The first number from the byte `from` on.
fn next_number(text: &str, from: usize) -> Option<Number> {
    let (mut before, rest) = text.split_at(digits_start(text, from)?);
    let is_in_list =
        before.trim_end_matches(' ').strip_suffix(',').is_some_and(|rest| rest.ends_with(char::is_numeric));
    let (mut value, mut rest) = unsigned(rest, is_in_list)?;
    if let Some((result, further)) = compound(value.parse().ok()?, rest)
        && let Some(result) = decimal(result)
    {
        // What is left of LaTeX's \frac, \dfrac or \tfrac belongs to the number.
        if rest.starts_with('}') {
            before = before.trim_end_matches('{').trim_end_matches(['d', 't']).trim_end_matches('\\');
        }
        (value, rest) = (result, further);
    } else if let Some(size @ 1..) = rest.strip_prefix(':').map(leading_digits) {
        // A time or a ratio keeps its second part, unless that is the ":00" of a full hour.
        value += if &rest[..=size] == ":00" { "" } else { &rest[..=size] };
        rest = &rest[size + 1..];
    }
    let (mut value, rest) = scaled(value, rest);
    let prefix = Prefix::read(before);
    if prefix.is_negative && value != "0" {
        value.insert(0, '-');
    }
    let unit = rest.trim_start_matches(' ');
    let after_percent = ["%", "percent", "per cent"].iter().find_map(|sign| unit.strip_prefix(sign));
    // A dollar sign after a number more often closes a formula.
    let after_currency = unit
        .strip_prefix(&CURRENCIES[1..])
        .filter(|further| prefix.currency.is_none() && leading_digits(further) == 0);
    let currency = prefix.currency.or(after_currency.and(unit.chars().next()));
    let end = text.len() - after_percent.or(after_currency).unwrap_or(rest).len();
    Some(Number { value, is_percent: after_percent.is_some(), currency, span: prefix.start..end })
}

/// `value` times any "thousand" or "million" that `rest` starts with, and what follows that.
fn scaled(mut value: String, mut rest: &str) -> (String, &str) {
    for (name, scale) in SCALES {
        // A "thousandth" is no scale.
        if let Some(further) =
            rest.trim_start_matches(' ').strip_prefix(name).filter(|rest| !rest.starts_with("th"))
            && let Some(product) = value.parse().ok().and_then(|value: f64| decimal(value * scale))
        {
            (value, rest) = (product, further);
        }
    }
    (value, rest)
}

/// The signs before a number's digits.
struct Prefix {
    /// The byte at which they begin.
    start: usize,
    is_negative: bool,
    currency: Option<char>,
}

impl Prefix {
    /// Reads backwards from the end of `before`. A currency may stand on either side of a minus sign.
    fn read(before: &str) -> Self {
        let (before, inner_currency) = strip_currency(before);
        // In "5-3" the dash is no sign, and in "5 minus 3" the word is none.
        let is_operand_end = |c: char| c.is_alphanumeric() || ")%-".contains(c);
        let dash = before.strip_suffix(MINUS_SIGNS).filter(|earlier| !earlier.ends_with(is_operand_end));
        let word = ["minus ", "negative "].iter().find_map(|word| before.strip_suffix(word));
        let word = word.filter(|earlier| !earlier.trim_end().ends_with(char::is_numeric));
        let Some(before_sign) = dash.or(word) else {
            return Self { start: before.len(), is_negative: false, currency: inner_currency };
        };
        let (before, outer_currency) = strip_currency(before_sign);
        Self { start: before.len(), is_negative: true, currency: outer_currency.or(inner_currency) }
    }
}

/// `text` without any currency sign at its end, and that sign.
fn strip_currency(text: &str) -> (&str, Option<char>) {
    let trimmed = text.trim_end_matches(' ');
    match trimmed.chars().next_back().filter(|c| CURRENCIES.contains(c)) {
        Some(sign) => (trimmed.trim_end_matches(sign), Some(sign)),
        None => (text, None),
    }
}
