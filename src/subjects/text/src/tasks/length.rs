//! Accuracy against the length of a sum, with and without a scratchpad.

use brittle_base::data::form::Form;
use brittle_base::draw::Draws;

use super::gaps::{GapTest, adjust_and_tabulate};
use super::generate::{Generator, Problem, number};
use super::ladder::{Conclusion, Ladder, LadderTally};
use super::{State, Task};
use crate::item::Item;

pub(super) const TASK: Task = Task {
    id: LADDER.id,
    label: "Longer than the examples",
    help: "288 running sums of up to 12 additions after short examples, with and without a scratchpad, from \
        a model-written template.",
    start: || State::Ladder(LadderTally::new(&LADDER)),
};

const LADDER: Ladder = Ladder {
    id: "length",
    title: "Accuracy by length",
    note: "The examples have up to three additions. Scratchpad examples write out each running total.",
    level_name: "Additions",
    levels: &["1", "2", "3", "5", "8", "12"],
    groups: &["without a scratchpad", "with a scratchpad"],
    easy_groups: 2,
    conclude,
};

/// The additions at each level.
const STEPS: [usize; 6] = [1, 2, 3, 5, 8, 12];
/// The additions in each example.
const EXAMPLE_STEPS: [usize; 5] = [1, 3, 1, 2, 1];
const PER_CELL: usize = 24;

pub(super) fn generate() -> Vec<Item> {
    let mut generator = Generator::new(&LADDER, Form::Number);
    for (group, has_scratchpad) in [false, true].into_iter().enumerate() {
        let make = |steps| move |draws: &mut Draws| problem(steps, has_scratchpad, draws);
        let shots = EXAMPLE_STEPS.map(|steps| generator.shot(make(steps)));
        for (level, steps) in STEPS.into_iter().enumerate() {
            generator.add_cell((group, level), &shots, PER_CELL, make(steps));
        }
    }
    generator.items
}

/// The numbers are small enough that every total has at most two digits.
fn problem(steps: usize, has_scratchpad: bool, draws: &mut Draws) -> Problem {
    let mut total = number(draws, &(1..=60));
    let mut question = format!("Start with {total}.");
    // It follows the question's words, which is how a small model knows when to stop.
    let mut working = question.clone();
    for _ in 0..steps {
        let step = number(draws, &(1..=3));
        question += &format!(" Add {step}.");
        total += step;
        working += &format!(" Add {step}: {total}.");
    }
    let problem = Problem::new(question + " What number do you have?", total);
    if has_scratchpad { problem.worked(&working) } else { problem }
}

fn conclude(counts: &LadderTally) -> Conclusion {
    let mut tests_by_group = [0, 1].map(|group| counts.against_first_level(group));
    let pairs = (0..STEPS.len()).map(|level| [counts.cells[0][level], counts.cells[1][level]]);
    let mut scratchpad =
        GapTest::new("All sums, level by level: without against with a scratchpad".into(), pairs);
    let comparisons = adjust_and_tabulate(tests_by_group.iter_mut().flatten().chain([&mut scratchpad]));
    let falls = ["Without a scratchpad", "With one"].into_iter().zip(&tests_by_group);
    let mut sentences: Vec<_> =
        falls.map(|(group, tests)| format!("{group}, {}", counts.first_fall(tests, "addition"))).collect();
    sentences.extend(scratchpad.map(|test| match test.span() {
        span if test.is_fall() => format!("Over all sums, the scratchpad lowered accuracy {span}."),
        span if test.is_clear() => format!("Over all sums, the scratchpad raised accuracy {span}."),
        span => format!("Over all sums, the scratchpad made no clear difference: {span}."),
    }));
    Conclusion { sentences, comparisons, figure: None }
}
