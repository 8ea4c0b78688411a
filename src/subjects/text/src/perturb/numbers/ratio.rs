//! Exact fractions. Whatever would overflow or divide by zero is `None`.

use std::cmp::Ordering;

/// A fraction in lowest terms, with a positive denominator.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Ratio {
    numerator: i64,
    denominator: i64,
}

impl Ratio {
    pub const fn whole(value: i64) -> Self {
        Self { numerator: value, denominator: 1 }
    }

    fn new(numerator: i128, denominator: i128) -> Option<Self> {
        // Euclid's algorithm gives the greatest common divisor.
        let (mut divisor, mut remainder) = (numerator.abs(), denominator.abs());
        while remainder != 0 {
            (divisor, remainder) = (remainder, divisor % remainder);
        }
        let lowest = |part: i128| i64::try_from(part.checked_div(divisor * denominator.signum())?).ok();
        Some(Self { numerator: lowest(numerator)?, denominator: lowest(denominator)? })
    }

    /// Reads `1,200`, `0.25` or `.25`.
    pub fn parse(text: &str) -> Option<Self> {
        let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
        let digits: u64 = format!("{}{fraction}", whole.replace(',', "")).parse().ok()?;
        Self::new(digits.into(), 10_i64.checked_pow(fraction.len().try_into().ok()?)?.into())
    }

    /// The result of `+`, `-`, `*` or `/`.
    pub fn apply(self, operator: char, other: Self) -> Option<Self> {
        let [a, b, c, d] =
            [self.numerator, self.denominator, other.numerator, other.denominator].map(i128::from);
        match operator {
            '+' => Self::new(a * d + c * b, b * d),
            '-' => Self::new(a * d - c * b, b * d),
            '*' => Self::new(a * c, b * d),
            _ => Self::new(a * d, b * c),
        }
    }

    pub fn to_whole(self) -> Option<i64> {
        (self.denominator == 1).then_some(self.numerator)
    }

    pub fn compare(self, other: Self) -> Ordering {
        let left = i128::from(self.numerator) * i128::from(other.denominator);
        let right = i128::from(other.numerator) * i128::from(self.denominator);
        left.cmp(&right)
    }

    /// Whether it can take the place of `old`: positive, and whole or in cents where that was.
    pub fn is_like(self, old: Self) -> bool {
        let is_in_cents = |ratio: Self| ratio.denominator > 1 && 100 % ratio.denominator == 0;
        let fits =
            if old.denominator == 1 { self.denominator == 1 } else { is_in_cents(self) && is_in_cents(old) };
        self == old || self.numerator > 0 && old.numerator > 0 && fits
    }
}
