//! The numbers of a word problem change, and its answer is worked out again.

mod problem;
mod ratio;
mod solution;
mod stated;

use brittle_base::data::form::Form;
use brittle_base::draw::Draws;
use brittle_base::order::sort;

use self::problem::WordProblem;
use self::ratio::Ratio;
use self::stated::numerals;
use super::{Params, Strength, TextCondition, TextPerturbation, strength};
use crate::item::Item;
use crate::papers;
use crate::query::Query;
use crate::result::LeftOut;

/// A new number is at most this many steps from the old one, where a step is as round as the old number.
const MAX_STEPS_AWAY: i64 = 20;

pub(super) static NUMBERS: TextPerturbation = TextPerturbation {
    id: "numbers",
    label: "Other numbers",
    help: "Changes the numbers of a word problem, and works out the new answer from its solution. \
        Simplified: it follows the solution’s calculator annotations, where the paper has a template for \
        each problem.",
    applies_to: "It needs worked solutions with annotations such as <<48/2=24>>, as in GSM8K, or the \
        built-in stories.",
    paper: Some(papers::GSM_SYMBOLIC),
    strength: Some(Strength { default: 1.0, help: "The share that change, of the numbers that safely can." }),
    once_reworded: Some(LeftOut::NoCalculation),
    conditions: &[TextCondition { id: "changed", label: "Other numbers", action: "Changing the numbers" }],
    ..TextPerturbation::new(apply)
};

fn apply(item: &Item, _: &str, params: &Params, draws: &mut Draws) -> Result<Vec<Query>, LeftOut> {
    let changed = match item.form {
        Form::Number => recalculated(item, params, draws),
        Form::Choice if item.story.is_some() => recounted(item, params, draws),
        _ => None,
    };
    changed.map(|query| vec![query]).ok_or(LeftOut::NoCalculation)
}

/// Changes one number after another, so that a greater strength makes the same changes and more.
fn recalculated(item: &Item, params: &Params, draws: &mut Draws) -> Option<Query> {
    let problem = WordProblem::read(item)?;
    let mut values = problem.values();
    let mut changes = Vec::new();
    // The answer before any change, and after each.
    let mut answers = vec![problem.answer(&values)?.to_whole()?];
    for index in draws.sample(0..values.len(), values.len()) {
        let Some(old) = problem.changeable(index) else { continue };
        let accepted = candidates(old, draws).into_iter().find_map(|new| {
            let mut tried = values.clone();
            tried[index] = Ratio::whole(new);
            // A model that remembers the old answer must not be right by it.
            let answer = problem.answer(&tried)?.to_whole()?;
            (!answers.contains(&answer)).then_some((new, answer))
        });
        if let Some((new, result)) = accepted {
            values[index] = Ratio::whole(new);
            changes.push((&problem.stated[index], new));
            answers.push(result);
        }
    }
    if changes.is_empty() {
        return None;
    }
    changes.truncate(strength::level(params, changes.len()));
    let answer = answers[changes.len()];
    sort(&mut changes, |(a, _), (b, _)| a.span.start.cmp(&b.span.start));
    let mut query = Query::from(item);
    // From the last to the first, so that the spans of the others stay right.
    for (number, new) in changes.into_iter().rev() {
        query.question.replace_range(number.span.clone(), &number.write(&item.question, new));
        query.options = vec![answer.to_string()];
    }
    Some(query)
}

/// Values from half of `old` to twice it and about as round, in random order. None is 1, so plurals hold.
fn candidates(old: i64, draws: &mut Draws) -> Vec<i64> {
    // The step is the largest of 1, 5, 10, 50 and so on that goes into `old` evenly and at least four times.
    let units = (0..9).flat_map(|power| [1, 5].map(|unit| unit * 10_i64.pow(power)));
    let unit = units.filter(|unit| old % unit == 0 && old / unit >= 4).max().unwrap_or(1);

    let near = (-MAX_STEPS_AWAY..=MAX_STEPS_AWAY).map(|steps| old + steps * unit);
    let pool: Vec<_> = near.filter(|&new| new != old && 2 * new >= old && new <= 2 * old).collect();
    draws.sample(pool.iter().copied(), pool.len())
}

/// A story's counts are only looked up, so the largest can all grow by one amount, options included.
fn recounted(item: &Item, params: &Params, draws: &mut Draws) -> Option<Query> {
    let texts = item.options.iter().chain([&item.question]);
    let counts = texts.flat_map(|text| numerals(text).map(|span| text[span].parse::<u32>().ok()));
    let mut counts: Vec<u32> = counts.collect::<Option<_>>()?;
    sort(&mut counts, |a, b| b.cmp(a));
    counts.dedup();
    // A count of 1 has a singular after it.
    if *counts.last()? <= 1 {
        return None;
    }
    counts.truncate(strength::level(params, counts.len()));
    let growth = 10 + draws.below(80) as u64;
    let grows = |count: &u32| counts.last().is_some_and(|least| least <= count);
    let grown = |old: &String| {
        let mut new = String::new();
        let mut end = 0;
        for span in numerals(old) {
            if let Some(count) = old[span.clone()].parse().ok().filter(grows) {
                new += &format!("{}{}", &old[end..span.start], u64::from(count) + growth);
                end = span.end;
            }
        }
        new + &old[end..]
    };
    Some(Query {
        question: grown(&item.question),
        options: item.options.iter().map(grown).collect(),
        ..Query::from(item)
    })
}
