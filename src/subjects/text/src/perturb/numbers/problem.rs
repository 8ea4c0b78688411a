//! How a word problem's answer follows from its numbers.
//!
//! An annotation holds values, not their origins. So a value is traced to every source that has it: a
//! number in the question, a word, or an earlier result. New numbers are accepted only if all of an
//! operand's sources still agree.

use super::ratio::Ratio;
use super::solution::{self, Calculation};
use super::stated::{Stated, implied, numerals, word_before};
use crate::item::Item;
use crate::lexicon::{is_among, spaced_words};
use crate::written::MARK;

/// A question with more numbers than this is left out, which bounds the work.
const MAX_NUMBERS: usize = 16;
/// These words tell of rounding, of a choice between cases, or of the clock: steps that are no arithmetic.
const NOT_ARITHMETIC: &str = "round rounded rounding nearest approximately remainder least most minimum \
    maximum whichever cheaper cheapest consecutive pm clock noon midnight letters digits";

/// A question's numbers, with the calculations that lead from them to its answer.
pub(super) struct WordProblem {
    pub stated: Vec<Stated>,
    /// Values that the question's words imply, such as the 7 of a week.
    implied: Vec<Ratio>,
    steps: Vec<Calculation>,
}

impl WordProblem {
    /// Reads an item whose solution accounts for every number, in the question and in itself.
    pub fn read(item: &Item) -> Option<Self> {
        let question = &item.question;
        let worked = item.worked.as_ref()?;
        let spans = numerals(question).take(MAX_NUMBERS + 1);
        let stated: Vec<_> = spans.map(|span| Stated::read(question, span)).collect::<Option<_>>()?;
        let problem =
            Self { stated, implied: implied(&spaced_words(question)), steps: solution::read(worked)? };

        let result = problem.steps.last()?.result;
        let (working, answer) = worked.split_once(MARK)?;
        let ends_in_key =
            [answer, &item.options[0]].iter().all(|key| Ratio::parse(key.trim()) == Some(result));
        let is_sound = problem.stated.len() <= MAX_NUMBERS
            && ends_in_key
            && problem.is_only_arithmetic(question, working)
            && problem.uses_every_value()
            && problem.explains_every_number(working)
            && problem.answer(&problem.values()).is_some();
        is_sound.then_some(problem)
    }

    /// Whether nothing in the text hints at a step that the annotations cannot show.
    fn is_only_arithmetic(&self, question: &str, working: &str) -> bool {
        let words = spaced_words(question);
        let has_time = self.stated.iter().any(|number| question[number.span.end..].starts_with(':'))
            || [" a m ", " p m ", " am "].iter().any(|time| words.contains(time));
        // In "2 of the 5, and the other 3", each number fixes the others.
        let is_remainder = |number: &Stated| is_among(word_before(question, &number.span), "other remaining");
        let has_other_step = |words: &str| words.split(' ').any(|word| is_among(word, NOT_ARITHMETIC));
        !(has_time
            || self.stated.iter().any(is_remainder)
            || has_other_step(&words)
            || has_other_step(&spaced_words(working)))
    }

    /// What is never used went into a step outside the annotations, or limits the other numbers.
    fn uses_every_value(&self) -> bool {
        let is_used = |number: &Stated| {
            number.value == Ratio::whole(1)
                || number.readings.iter().chain([&number.value]).any(|&value| self.uses(value) > 0)
        };
        let mut earlier_steps = self.steps.iter().rev().skip(1);
        self.stated.iter().all(is_used) && earlier_steps.all(|step| self.uses(step.result) > 0)
    }

    /// Whether each number in the solution's text comes from the question or from a calculation.
    fn explains_every_number(&self, working: &str) -> bool {
        let has_source = |value| {
            self.stated.iter().any(|number| number.value == value)
                || self.constants().any(|constant| constant == value)
                || self.steps.iter().any(|step| step.trace.contains(&value))
        };
        numerals(working).all(|span| Ratio::parse(&working[span]).is_some_and(has_source))
    }

    /// The stated numbers as they are.
    pub fn values(&self) -> Vec<Ratio> {
        self.stated.iter().map(|number| number.value).collect()
    }

    /// The values that never change: the implied ones, the other readings of the stated ones, and 1.
    fn constants(&self) -> impl Iterator<Item = Ratio> {
        let readings = self.stated.iter().flat_map(|number| &number.readings);
        self.implied.iter().chain(readings).copied().chain([Ratio::whole(1)])
    }

    /// How often the calculations have `value` as an operand.
    fn uses(&self, value: Ratio) -> usize {
        self.steps.iter().flat_map(Calculation::operands).filter(|&operand| operand == value).count()
    }

    /// The stated number at `index`, if it may change.
    pub fn changeable(&self, index: usize) -> Option<i64> {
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
        let mut old_and_new: Vec<_> = self.values().into_iter().zip(values.iter().copied()).collect();
        for step in &self.steps {
            let trace = step.evaluate(|operand| {
                let sources = old_and_new.iter().copied().chain(self.constants().map(|value| (value, value)));
                let mut new = sources.filter(|(old, _)| *old == operand).map(|(_, new)| new);
                new.next().filter(|&first| new.all(|other| other == first))
            })?;
            if !trace.iter().zip(&step.trace).all(|(new, old)| new.is_like(*old)) {
                return None;
            }
            old_and_new.push((step.result, *trace.last()?));
        }
        let (_, answer) = *old_and_new.last()?;
        old_and_new.extend(self.implied.iter().chain([&Ratio::whole(1)]).map(|&value| (value, value)));
        // "More than" and "fewer than" in the question stay true only if no two values change their order.
        let keeps_order = |&(old, new): &(Ratio, Ratio)| {
            old_and_new.iter().all(|&(other_old, other_new)| old.compare(other_old) == new.compare(other_new))
        };
        let is_in_order = old_and_new.iter().all(keeps_order);
        is_in_order.then_some(answer)
    }
}
