//! The numbers that a question states in digits, and those that its words imply.

use std::ops::Range;

use super::ratio::Ratio;
use crate::lexicon::is_among;

/// Values that a solution may take from a word: the words, then the values.
const IMPLIED: &str = "two twice double doubled doubles both pair pairs couple second twins twin back=2;\
    half halves halfway=2 .5;three thrice triple tripled triples triplets third thirds triangle=3;\
    four fourth fourths quadruple quadrupled square=4;quarter quarters=4 .25 25;five fifth fifths=5;\
    six sixth=6;seven seventh=7;eight eighth=8;nine ninth=9;ten tenth decade decades=10;eleven=11;\
    twelve dozen dozens=12;thirteen=13;fourteen fortnight=14;fifteen=15;sixteen=16;seventeen=17;\
    eighteen=18;nineteen=19;twenty=20;thirty=30;forty=40;fifty=50;sixty=60;seventy=70;eighty=80;ninety=90;\
    hundred percent percentage cent cents century=100;thousand=1000;dime dimes=10 .1;nickel nickels=5 .05;\
    week weeks weekly=7;weekday weekdays=5;weekend weekends=2;minute minutes seconds=60;\
    month months monthly=4 12 30;year years yearly annual annually=12 52 365;inch inches=12;\
    yard yards=3;ounce ounces=16;gram grams milliliters ml=1000;cm centimeters=100";
/// A number after one of these names something, ends a range, or decides between "a" and "an".
const BEFORE_A_FIXED_NUMBER: &str = "a an first last next top every between day week month year grade level \
    number room page chapter size age aged";
/// A number before one of these is a share, starts a range, or is multiplied by the word.
const AFTER_A_FIXED_NUMBER: &str = "percent per to through out hundred thousand million billion degrees";

/// Where `text` has a number in digits, with its commas and decimals.
pub(super) fn numerals(text: &str) -> impl Iterator<Item = Range<usize>> {
    let bytes = text.as_bytes();
    let digits = |from: usize| bytes[from..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    let mut end = 0;
    std::iter::from_fn(move || {
        let first = end + bytes[end..].iter().position(u8::is_ascii_digit)?;
        let is_fraction = text[end..first]
            .strip_suffix('.')
            .is_some_and(|before_point| !before_point.ends_with(char::is_alphabetic));
        end = first + digits(first);
        while bytes.get(end) == Some(&b',') && digits(end + 1) == 3 {
            end += 4;
        }
        if bytes.get(end) == Some(&b'.') && digits(end + 1) > 0 {
            end += 1 + digits(end + 1);
        }
        Some(first - usize::from(is_fraction)..end)
    })
}

/// A number that the question states in digits.
pub(super) struct Stated {
    pub span: Range<usize>,
    pub value: Ratio,
    /// Whether it is a plain count or amount, in whose place another reads as well.
    pub is_plain: bool,
    /// The other values that it stands for: 25% is also 0.25, 75, 0.75 and 1.25.
    pub readings: Vec<Ratio>,
}

impl Stated {
    pub fn read(question: &str, span: Range<usize>) -> Option<Self> {
        let digits = &question[span.clone()];
        let value = Ratio::parse(digits)?;
        let before = question[..span.start].trim_end_matches('$');
        let after = &question[span.end..];
        let previous = word_before(question, &span);
        let next = after.split_whitespace().next().unwrap_or_default().trim_end_matches(['.', ',', '?']);
        let after_punctuation = after.trim_start_matches(['.', ',', '?', '!', ';']);
        let is_apart = (before.is_empty() || before.ends_with(char::is_whitespace))
            && (after_punctuation.is_empty() || after_punctuation.starts_with(char::is_whitespace));
        let is_in_formula = [previous, next].iter().any(|word| {
            word.starts_with(|c: char| c.is_ascii_digit()) || is_among(word, "/ % - – x + * = :")
        });
        let is_year = digits.len() == 4 && ("1800".."2100").contains(&digits);
        let is_plain = is_apart
            && !(is_in_formula
                || is_year
                || digits.contains('.')
                || is_among(previous, BEFORE_A_FIXED_NUMBER)
                || is_among(next, AFTER_A_FIXED_NUMBER));

        let readings = other_readings(value, after, next)?;
        Some(Self { span, value, is_plain, readings })
    }

    /// `value`, with commas if this number has them.
    pub fn write(&self, question: &str, value: i64) -> String {
        let mut digits = value.to_string();
        if question[self.span.clone()].contains(',') {
            for at in (1..digits.len().saturating_sub(2)).rev().step_by(3) {
                digits.insert(at, ',');
            }
        }
        digits
    }
}

/// What else a percentage or a fraction's numerator stands for. `after` is the text that follows the number,
/// and `next_word` the first word of that.
fn other_readings(value: Ratio, after: &str, next_word: &str) -> Option<Vec<Ratio>> {
    if next_word.starts_with('%') || next_word == "percent" {
        let [one, hundred] = [1, 100].map(Ratio::whole);
        let share = value.apply('/', hundred)?;
        Some(vec![
            share,
            hundred,
            one.apply('/', hundred)?,
            hundred.apply('-', value)?,
            one.apply('-', share)?,
            one.apply('+', share)?,
        ])
    } else if let Some(denominator) = after.strip_prefix('/')
        && let Some(span) = numerals(denominator).next().filter(|span| span.start == 0)
    {
        Some(vec![value.apply('/', Ratio::parse(&denominator[span])?)?])
    } else {
        Some(Vec::new())
    }
}

pub(super) fn word_before<'a>(text: &'a str, span: &Range<usize>) -> &'a str {
    text[..span.start].trim_end_matches('$').split_whitespace().next_back().unwrap_or_default()
}

/// The values that these words, in lower case and between spaces, imply.
pub(super) fn implied(words: &str) -> Vec<Ratio> {
    let has = |cues: &str| cues.split(' ').any(|cue| words.contains(&format!(" {cue} ")));
    let rules = IMPLIED.split(';').filter_map(|rule| rule.split_once('=')).filter(|(cues, _)| has(cues));
    let mut values: Vec<_> =
        rules.flat_map(|(_, values)| values.split(' ')).filter_map(Ratio::parse).collect();
    values.extend((has("hour hours") && has("day days daily")).then_some(Ratio::whole(24)));
    values
}
