//! Exact fractions. Whatever would overflow or divide by zero is `None`.

use std::cmp::Ordering;

/// In lowest terms, with a positive denominator.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Ratio(i64, i64);

impl Ratio {
    pub const fn whole(value: i64) -> Self {
        Self(value, 1)
    }

    fn new(above: i128, below: i128) -> Option<Self> {
        let (mut divisor, mut rest) = (above.abs(), below.abs());
        while rest != 0 {
            (divisor, rest) = (rest, divisor % rest);
        }
        let lowest = |part: i128| i64::try_from(part.checked_div(divisor * below.signum())?).ok();
        Some(Self(lowest(above)?, lowest(below)?))
    }

    /// Reads `1,200`, `0.25` or `.25`.
    pub fn parse(text: &str) -> Option<Self> {
        let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
        let digits: u64 = format!("{}{fraction}", whole.replace(',', "")).parse().ok()?;
        Self::new(digits.into(), 10_i64.checked_pow(fraction.len().try_into().ok()?)?.into())
    }

    /// The result of `+`, `-`, `*` or `/`.
    pub fn apply(self, operator: char, other: Self) -> Option<Self> {
        let [a, b, c, d] = [self.0, self.1, other.0, other.1].map(i128::from);
        match operator {
            '+' => Self::new(a * d + c * b, b * d),
            '-' => Self::new(a * d - c * b, b * d),
            '*' => Self::new(a * c, b * d),
            _ => Self::new(a * d, b * c),
        }
    }

    pub fn to_whole(self) -> Option<i64> {
        (self.1 == 1).then_some(self.0)
    }

    pub fn compare(self, other: Self) -> Ordering {
        (i128::from(self.0) * i128::from(other.1)).cmp(&(i128::from(other.0) * i128::from(self.1)))
    }

    /// Whether it can take the place of `old`: positive, and whole or in cents where that was.
    pub fn is_like(self, old: Self) -> bool {
        let fits = if old.1 == 1 { self.1 == 1 } else { self.1 > 1 && 100 % self.1 == 0 && 100 % old.1 == 0 };
        self == old || self.0 > 0 && old.0 > 0 && fits
    }
}
