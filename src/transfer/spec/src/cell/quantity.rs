//! Numbers as they are exported: `$3,890.00`, `1.234,5`, `(12)`, `<0.01`, `7 %`, `72 kg`.

use serde::{Deserialize, Serialize};

/// Beyond this, a sum of squares could overflow.
const LARGEST: f64 = 1e100;
const CURRENCIES: [char; 7] = ['$', '€', '£', '¥', '₹', '₩', '₽'];
/// These separate thousands under either decimal mark.
const SPACERS: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'];
const MAX_UNIT_CHARS: usize = 12;

/// The mark before a number's decimals.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Decimal {
    Point,
    Comma,
}

impl Decimal {
    /// The mark of all the quantities that show one, if they agree.
    pub(crate) fn shared<'a>(quantities: impl Iterator<Item = Quantity<'a>>) -> Option<Self> {
        let mut marks = quantities.filter_map(|quantity| quantity.decimal());
        marks.next().filter(|&first| marks.all(|mark| mark == first))
    }
}

/// A cell that holds a number.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Quantity<'a> {
    /// Its value if the point is the decimal mark, and if the comma is. It has at least one.
    pub with_point: Option<f64>,
    pub with_comma: Option<f64>,
    pub currency: Option<char>,
    /// Such as `%` or `mg/dL`. Empty if it has none.
    pub unit: &'a str,
    /// Whether it is a limit, such as `<0.01` or `65+`, which then counts as the value.
    pub is_limit: bool,
}

/// The value of a cell that is read alone, so that a point is a decimal mark wherever it can be one.
pub fn number(cell: &str) -> Option<f64> {
    Quantity::parse(cell).filter(Quantity::is_bare).map(|quantity| quantity.value(Decimal::Point))
}

impl<'a> Quantity<'a> {
    pub fn parse(cell: &'a str) -> Option<Self> {
        let after_limit = cell.trim_start_matches(['<', '>', '=', '≤', '≥']).trim_start();
        let mut rest = after_limit.strip_suffix('+').unwrap_or(after_limit);
        let is_limit = rest.len() < cell.len();
        // As in accounts, `(1.5)` and `1.5-` are negative. A currency stands on either side of the sign.
        let currency = take_mark(&mut rest, &CURRENCIES, &CURRENCIES);
        let sign = take_mark(&mut rest, &['-', '−', '–', '+', '('], &['-']);
        if sign == Some('(') {
            take_mark(&mut rest, &[], &[')'])?;
        }
        let currency = currency.or_else(|| take_mark(&mut rest, &CURRENCIES, &CURRENCIES));
        let factor = if sign.is_some_and(|sign| sign != '+') { -1.0 } else { 1.0 };

        let (digits, unit) = split_unit(rest)?;
        let [with_point, with_comma] = [('.', ','), (',', '.')]
            .map(|(decimal, thousands)| magnitude(digits, decimal, thousands).map(|size| factor * size));
        with_point.or(with_comma).map(|_| Self { with_point, with_comma, currency, unit, is_limit })
    }

    /// Whether it is no limit and has no unit but per cent, and so cannot be the name of a category.
    pub fn is_bare(&self) -> bool {
        !self.is_limit && ["", "%"].contains(&self.unit)
    }

    /// Whether the decimal mark decides its value, as with `1,250`.
    pub fn is_ambiguous(&self) -> bool {
        self.with_point.zip(self.with_comma).is_some_and(|(point, comma)| point != comma)
    }

    /// The decimal mark that it must have, if only one fits.
    pub fn decimal(&self) -> Option<Decimal> {
        match (self.with_point, self.with_comma) {
            (Some(_), None) => Some(Decimal::Point),
            (None, Some(_)) => Some(Decimal::Comma),
            _ => None,
        }
    }

    /// Its value with the `preferred` decimal mark, or with the other one if only that fits.
    pub fn value(&self, preferred: Decimal) -> f64 {
        let value = match preferred {
            Decimal::Point => self.with_point.or(self.with_comma),
            Decimal::Comma => self.with_comma.or(self.with_point),
        };
        value.expect("one mark fits")
    }
}

/// Removes and returns one of the `leading` marks from the start of `text`,
/// or else a `trailing` one from its end.
fn take_mark(text: &mut &str, leading: &[char], trailing: &[char]) -> Option<char> {
    if let Some(first) = text.chars().next().filter(|first| leading.contains(first)) {
        *text = text[first.len_utf8()..].trim_start();
        return Some(first);
    }
    let last = text.chars().next_back().filter(|last| trailing.contains(last))?;
    *text = text[..text.len() - last.len_utf8()].trim_end();
    Some(last)
}

/// The digits and the unit, unless what follows the digits is no unit.
fn split_unit(text: &str) -> Option<(&str, &str)> {
    let starts_unit = |&(index, letter): &(usize, char)| {
        let is_exponent = matches!(text.as_bytes()[index..], [b'e' | b'E', b'0'..=b'9' | b'+' | b'-', ..]);
        !is_exponent && (letter.is_alphabetic() || "%°℃".contains(letter))
    };
    let unit_start = text.char_indices().find(starts_unit).map_or(text.len(), |(index, _)| index);
    let (digits, unit) = text.split_at(unit_start);
    let without_power = unit.trim_end_matches(['2', '3']);
    let is_unit = unit.chars().count() <= MAX_UNIT_CHARS
        && without_power.chars().all(|letter| letter.is_alphabetic() || "%°℃/^²³".contains(letter));
    is_unit.then_some((digits.trim_end(), unit))
}

/// The value of digits without a sign. Thousands come in threes, or in India in twos before the last three.
fn magnitude(digits: &str, decimal: char, thousands: char) -> Option<f64> {
    let is_separator = |mark: char| mark == thousands || SPACERS.contains(&mark);
    let (whole, fraction) = digits.split_once(decimal).unwrap_or((digits, ""));
    if let Some((first_group, other_groups)) = whole.split_once(is_separator) {
        let mut sizes = other_groups.rsplit(is_separator).map(|group| group.chars().count());
        let is_grouped = (1..=3).contains(&first_group.chars().count())
            && !first_group.starts_with('0')
            && sizes.next() == Some(3)
            && sizes.all(|size| size == 3 || (size == 2 && thousands == ','));
        if !is_grouped {
            return None;
        }
    }
    if digits.starts_with(['-', '+']) || fraction.contains(is_separator) {
        return None;
    }
    let to_ascii = |mark: char| match mark {
        '０'..='９' => char::from_digit(mark as u32 - '０' as u32, 10),
        _ if mark == decimal || mark == '．' => Some('.'),
        _ => (!is_separator(mark)).then_some(mark),
    };
    // Most cells need no change, and then no copy is made.
    let is_plain = digits.chars().all(|mark| to_ascii(mark) == Some(mark));
    let value = if is_plain {
        digits.parse()
    } else {
        digits.chars().filter_map(to_ascii).collect::<String>().parse()
    };
    value.ok().filter(|value: &f64| value.abs() < LARGEST)
}
