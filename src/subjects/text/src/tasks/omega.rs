//! Three ways of going beyond what was taught, simplified from OMEGA (arXiv 2506.18880).

use brittle_base::data::form::Form;
use brittle_base::draw::Draws;

use super::gaps::adjust_and_tabulate;
use super::generate::{Generator, Problem, distinct, list, number};
use super::ladder::{Conclusion, Ladder, LadderTally};
use super::{State, Task};
use crate::item::Item;

pub(super) const TASK: Task = Task {
    id: LADDER.id,
    label: "Taught and tested",
    help: "240 number problems that are like their examples, or larger, combined or in need of a new tactic, \
        from model-written templates. Simplified from OMEGA.",
    start: || State::Ladder(LadderTally::new(&LADDER)),
};

const LADDER: Ladder = Ladder {
    id: "omega",
    title: "Accuracy on what was taught and what was tested",
    note: "Simplified from OMEGA: examples in the prompt stand in for fine-tuning, and the problems are far \
        easier. Exploratory: the same problem on larger numbers. Compositional: two skills, taught apart, in \
        one question. Transformative: too many boxes to add up one by one, as was taught.",
    level_name: "Questions",
    levels: &["taught", "tested"],
    groups: &["exploratory", "compositional", "transformative"],
    easy_groups: 3,
    conclude,
};

type MakeProblem = fn(&mut Draws) -> Problem;

/// Each axis's taught skills and its test.
const AXES: [(&[MakeProblem], MakeProblem); 3] = [
    (&[next], next_with_carries),
    (&[next, first], next_of_first),
    (&[count_by_adding], count_by_multiplying),
];
const PER_CELL: usize = 40;
const SHOTS: usize = 6;

pub(super) fn generate() -> Vec<Item> {
    let mut generator = Generator::new(&LADDER, Form::Number);
    for (axis, (skills, test)) in AXES.into_iter().enumerate() {
        let shots: Vec<_> = skills.iter().cycle().take(SHOTS).map(|skill| generator.shot(skill)).collect();
        for skill in skills {
            generator.add_cell((axis, 0), &shots, PER_CELL / skills.len(), skill);
        }
        generator.add_cell((axis, 1), &shots, PER_CELL, test);
    }
    generator.items
}

fn one_more(n: usize) -> Problem {
    Problem::new(format!("What is one more than {n}?"), n + 1)
}

fn next(draws: &mut Draws) -> Problem {
    one_more(number(draws, &(1..=98)))
}

fn next_with_carries(draws: &mut Draws) -> Problem {
    one_more(number(draws, &(100..=998)) * 100 + 99)
}

fn first(draws: &mut Draws) -> Problem {
    let numbers = distinct(draws, &(1..=98), 3);
    Problem::new(format!("What is the first number in the list {}?", list(&numbers)), numbers[0])
}

fn next_of_first(draws: &mut Draws) -> Problem {
    // Even numbers, so that the key is never in the list.
    let numbers: Vec<_> = distinct(draws, &(1..=49), 3).into_iter().map(|n| 2 * n).collect();
    let question = format!("What is one more than the first number in the list {}?", list(&numbers));
    Problem::new(question, numbers[0] + 1)
}

fn how_many(boxes: usize, each: usize, draws: &mut Draws) -> Problem {
    let things = ["pens", "eggs", "cups", "keys"][draws.below(4)];
    let question = format!("There are {boxes} boxes with {each} {things} each. How many {things} are there?");
    Problem::new(question, boxes * each)
}

fn count_by_adding(draws: &mut Draws) -> Problem {
    let boxes = number(draws, &(2..=3));
    let each = number(draws, &(2..=9));
    how_many(boxes, each, draws).worked(&vec![each.to_string(); boxes].join(" + "))
}

/// The working only sets the limit on tokens: there is room to multiply, but not to add.
fn count_by_multiplying(draws: &mut Draws) -> Problem {
    let boxes = 100 * number(draws, &(2..=9));
    let each = number(draws, &(2..=9));
    how_many(boxes, each, draws).worked(&format!("{boxes} x {each} = {}", boxes * each))
}

fn conclude(counts: &LadderTally) -> Conclusion {
    let mut tests: Vec<_> = (0..AXES.len()).flat_map(|axis| counts.against_first_level(axis)).collect();
    let comparisons = adjust_and_tabulate(&mut tests);
    let sentences = LADDER.groups.iter().zip(&tests).map(|(axis, test)| match test {
        None => format!("The {axis} axis has too few questions to compare."),
        Some(test) if test.is_fall() => format!("The {axis} test lowered accuracy {}.", test.span()),
        Some(test) if test.is_clear() => format!("The {axis} test raised accuracy {}.", test.span()),
        Some(test) => format!("The {axis} test made no clear difference: {}.", test.span()),
    });
    Conclusion { sentences: sentences.collect(), comparisons, figure: None }
}
