//! Numbers as they are exported: `$3,890.00`, `1.234,5`, `(12)`, `<0.01`, `7 %`, `72 kg`.

use crate::notation::Decimal;

/// Beyond this, a sum of squares could overflow.
const LARGEST: f64 = 1e100;
const CURRENCIES: [char; 7] = ['$', '€', '£', '¥', '₹', '₩', '₽'];
/// These part thousands under either decimal mark.
const SPACERS: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'];
const MAX_UNIT_CHARS: usize = 12;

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
        let mut take = |before: &[char], after: &[char]| {
            let mark = (rest.chars().next().filter(|first| before.contains(first)))
                .inspect(|first| rest = rest[first.len_utf8()..].trim_start());
            mark.or_else(|| {
                let last = rest.chars().next_back().filter(|last| after.contains(last))?;
                rest = rest[..rest.len() - last.len_utf8()].trim_end();
                Some(last)
            })
        };
        // As in accounts, `(1.5)` and `1.5-` are negative. A currency stands on either side of the sign.
        let currency = take(&CURRENCIES, &CURRENCIES);
        let sign = take(&['-', '−', '–', '+', '('], &['-']);
        if sign == Some('(') {
            take(&[], &[')'])?;
        }
        let currency = currency.or_else(|| take(&CURRENCIES, &CURRENCIES));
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

    /// Under `preferred`, if that fits.
    pub fn value(&self, preferred: Decimal) -> f64 {
        let value = match preferred {
            Decimal::Point => self.with_point.or(self.with_comma),
            Decimal::Comma => self.with_comma.or(self.with_point),
        };
        value.expect("one mark fits")
    }
}

fn split_unit(text: &str) -> Option<(&str, &str)> {
    let starts_unit = |&(at, letter): &(usize, char)| {
        let is_exponent = matches!(text.as_bytes()[at..], [b'e' | b'E', b'0'..=b'9' | b'+' | b'-', ..]);
        !is_exponent && (letter.is_alphabetic() || "%°℃".contains(letter))
    };
    let (digits, unit) =
        text.split_at(text.char_indices().find(starts_unit).map_or(text.len(), |found| found.0));
    let is_unit = unit.chars().count() <= MAX_UNIT_CHARS
        && unit
            .trim_end_matches(['2', '3'])
            .chars()
            .all(|letter| letter.is_alphabetic() || "%°℃/^²³".contains(letter));
    is_unit.then_some((digits.trim_end(), unit))
}

/// The value of digits without a sign. Thousands come in threes, or in India in twos before the last three.
fn magnitude(digits: &str, decimal: char, thousands: char) -> Option<f64> {
    let parts_thousands = |mark: char| mark == thousands || SPACERS.contains(&mark);
    let (whole, fraction) = digits.split_once(decimal).unwrap_or((digits, ""));
    if let Some((first, rest)) = whole.split_once(parts_thousands) {
        let mut sizes = rest.rsplit(parts_thousands).map(|group| group.chars().count());
        let is_grouped = (1..=3).contains(&first.chars().count())
            && !first.starts_with('0')
            && sizes.next() == Some(3)
            && sizes.all(|size| size == 3 || size == 2 && thousands == ',');
        is_grouped.then_some(())?;
    }
    if digits.starts_with(['-', '+']) || fraction.contains(parts_thousands) {
        return None;
    }
    let plain = |mark: char| match mark {
        '０'..='９' => char::from_digit(mark as u32 - '０' as u32, 10),
        _ if mark == decimal || mark == '．' => Some('.'),
        _ => (!parts_thousands(mark)).then_some(mark),
    };
    let is_plain = digits.chars().all(|mark| plain(mark) == Some(mark));
    let value =
        if is_plain { digits.parse() } else { String::from_iter(digits.chars().filter_map(plain)).parse() };
    value.ok().filter(|value: &f64| value.abs() < LARGEST)
}
