//! How a word problem's answer follows from its numbers.
//!
//! An annotation holds values, not their origins. So a value is traced to every source that has it: a
//! number in the question, a word, or an earlier result. New numbers are accepted only if all of an
//! operand's sources still agree.

use super::ratio::Ratio;
use super::solution::{self, Calculation};
use super::text::{Stated, implied, numerals, word_before};
use crate::item::Item;
use crate::perturb::guard::spaced_words;
use crate::perturb::words::is_among;
use crate::written::MARK;

const MAX_NUMBERS: usize = 16;
/// These words tell of rounding, of a choice between cases, or of the clock: steps that are no arithmetic.
const NOT_ARITHMETIC: &str = "round rounded rounding nearest approximately remainder least most minimum maximum \
    whichever cheaper cheapest consecutive pm clock noon midnight letters digits";

pub(super) struct Problem {
    pub stated: Vec<Stated>,
    /// Values that the question's words imply, such as the 7 of a week.
    implied: Vec<Ratio>,
    steps: Vec<Calculation>,
}

impl Problem {
    /// Reads an item whose solution accounts for every number, in the question and in itself.
    pub fn read(item: &Item) -> Option<Self> {
        let (worked, question) = (item.worked.as_ref()?, &item.question);
        let spans = numerals(question).take(MAX_NUMBERS + 1);
        let stated: Vec<_> = spans.map(|span| Stated::read(question, span)).collect::<Option<_>>()?;
        let words = spaced_words(question);
        let problem = Self { stated, implied: implied(&words), steps: solution::read(worked)? };

        let (last, earlier) = problem.steps.split_last()?;
        let (working, answer) = worked.split_once(MARK)?;
        let is_key =
            [answer, &item.options[0]].iter().all(|key| Ratio::parse(key.trim()) == Some(last.result));
        let has_time = problem.stated.iter().any(|number| question[number.span.end..].starts_with(':'))
            || [" a m ", " p m ", " am "].iter().any(|time| words.contains(time));
        // In "2 of the 5, and the other 3", each number fixes the others.
        let has_rest = problem
            .stated
            .iter()
            .any(|number| is_among(word_before(question, &number.span), "other remaining"));
        let is_arithmetic = !words
            .split(' ')
            .chain(spaced_words(working).split(' '))
            .any(|word| is_among(word, NOT_ARITHMETIC));
        // What is never used went into a step outside the annotations, or limits the other numbers.
        let is_used = |number: &Stated| {
            number.value == Ratio::whole(1)
                || number.readings.iter().chain([&number.value]).any(|&value| problem.uses(value) > 0)
        };
        let is_complete =
            problem.stated.iter().all(is_used) && earlier.iter().all(|step| problem.uses(step.result) > 0);
        let values = problem.values();
        let is_known = |value| {
            values.contains(&value)
                || problem.constants().any(|constant| constant == value)
                || problem.steps.iter().any(|step| step.trace.contains(&value))
        };
        let is_explained = numerals(working).all(|span| Ratio::parse(&working[span]).is_some_and(is_known));
        let is_sound = is_key && !has_time && !has_rest && is_arithmetic && is_complete && is_explained;
        (values.len() <= MAX_NUMBERS && is_sound && problem.answer(&values).is_some()).then_some(problem)
    }

    /// The stated numbers as they are.
    pub fn values(&self) -> Vec<Ratio> {
        self.stated.iter().map(|number| number.value).collect()
    }

    fn constants(&self) -> impl Iterator<Item = Ratio> {
        let readings = self.stated.iter().flat_map(|number| &number.readings);
        self.implied.iter().chain(readings).copied().chain([Ratio::whole(1)])
    }

    fn uses(&self, value: Ratio) -> usize {
        self.steps.iter().flat_map(Calculation::operands).filter(|&operand| operand == value).count()
    }

    /// The stated number at `index`, if it may change.
    pub fn free(&self, index: usize) -> Option<i64> {
        let Stated { value, is_plain, .. } = self.stated[index];
        let whole = value.to_whole().filter(|whole| (3..1_000_000_000).contains(whole))?;
        let is_alone = self.stated.iter().filter(|number| number.value == value).count() == 1
            && self.constants().chain(self.steps.iter().map(|step| step.result)).all(|other| other != value);
        // The 14 of "14 days" may be said again as "two weeks".
        let is_restated = self
            .implied
            .iter()
            .any(|a| self.implied.iter().any(|b| a != b && a.apply('*', *b) == Some(value)));
        // A second use of a small number may be a count of something that the question lists.
        (is_plain && is_alone && !is_restated && (whole > 7 || self.uses(value) == 1)).then_some(whole)
    }

    /// The answer with `values` for the stated numbers, if the same solution holds for them.
    pub fn answer(&self, values: &[Ratio]) -> Option<Ratio> {
        // Each value as it was and as it is now.
        let mut known: Vec<_> = self.values().into_iter().zip(values.iter().copied()).collect();
        for step in &self.steps {
            let trace = step.evaluate(|operand| {
                let sources = known.iter().copied().chain(self.constants().map(|value| (value, value)));
                let mut new = sources.filter(|(old, _)| *old == operand).map(|(_, new)| new);
                new.next().filter(|&first| new.all(|other| other == first))
            })?;
            if !trace.iter().zip(&step.trace).all(|(new, old)| new.is_like(*old)) {
                return None;
            }
            known.push((step.result, *trace.last()?));
        }
        let (_, answer) = *known.last()?;
        known.extend(self.implied.iter().chain([&Ratio::whole(1)]).map(|&value| (value, value)));
        let is_in_order = known.iter().all(|a| known.iter().all(|b| a.0.compare(b.0) == a.1.compare(b.1)));
        is_in_order.then_some(answer)
    }
}
