//! Commands in the grammar of SCAN, by the number of actions that they stand for.

use std::ops::RangeInclusive;

use brittle_base::data::form::Form;

use super::gaps::adjust_and_tabulate;
use super::generate::{Generator, Problem};
use super::ladder::{Conclusion, Ladder, LadderTally};
use super::{State, Task};
use crate::item::Item;

pub(super) const TASK: Task = Task {
    id: LADDER.id,
    label: "Commands to actions",
    help: "180 commands in SCAN’s grammar that stand for 1 to 48 actions, after short model-written \
        examples. Simplified from SCAN’s length split.",
    start: || State::Ladder(LadderTally::new(&LADDER)),
};

const LADDER: Ladder = Ladder {
    id: "scan",
    title: "Accuracy by number of actions",
    note: "Simplified from SCAN’s length split: examples of up to eight actions in the prompt stand in for \
        training, and actions are plain words. The first level has no turns and no “after”, so a fall just \
        beyond it is about those too. Only the whole sequence counts as right.",
    level_name: "Actions",
    levels: &["1–2", "3–4", "5–8", "9–22", "24–48"],
    groups: &["commands"],
    easy_groups: 1,
    conclude,
};

/// The actions at each level. No command has 23.
const LENGTHS: [RangeInclusive<usize>; 5] = [1..=2, 3..=4, 5..=8, 9..=22, 24..=48];
/// The first level has few commands to draw from.
const PER_CELL: [usize; 5] = [20, 40, 40, 40, 40];
const VERBS: [&str; 4] = ["walk", "look", "run", "jump"];
const SIDES: [&str; 2] = ["left", "right"];
/// Between them, they show every rule.
const EXAMPLES: [&str; 14] = [
    "jump",
    "turn left",
    "walk right",
    "run twice",
    "look and jump",
    "walk after run",
    "look thrice",
    "turn opposite right",
    "jump opposite left",
    "turn around left",
    "look around right",
    "run left twice",
    "jump after turn right twice",
    "walk and turn left",
];

/// The actions that `command` stands for, or none if it is not in the grammar. They are `walk`,
/// `look`, `run` and `jump`, and `left` and `right` for the turns.
pub fn actions(command: &str) -> Option<Vec<&'static str>> {
    let words: Vec<_> = command.split_whitespace().collect();
    let Some(joint) = words.iter().position(|word| ["and", "after"].contains(word)) else {
        return phrase(&words);
    };
    let first = phrase(&words[..joint])?;
    let second = phrase(&words[joint + 1..])?;
    Some(if words[joint] == "and" { [first, second] } else { [second, first] }.concat())
}

/// The actions of a command without `and` or `after`.
fn phrase(words: &[&str]) -> Option<Vec<&'static str>> {
    let (words, times) = match words {
        [repeated @ .., "twice"] => (repeated, 2),
        [repeated @ .., "thrice"] => (repeated, 3),
        _ => (words, 1),
    };
    let (verb, direction) = words.split_first()?;
    let action = VERBS.into_iter().find(|listed| listed == verb);
    if action.is_none() && (*verb != "turn" || direction.is_empty()) {
        return None;
    }
    let turn = |side: &str| SIDES.into_iter().find(|listed| *listed == side);
    let (turns, rounds) = match *direction {
        [] => (Vec::new(), 1),
        [side] => (vec![turn(side)?], 1),
        ["opposite", side] => (vec![turn(side)?; 2], 1),
        ["around", side] => (vec![turn(side)?], 4),
        _ => return None,
    };
    Some(turns.into_iter().chain(action).collect::<Vec<_>>().repeat(rounds * times))
}

/// Every command without `and` or `after`, with its number of actions.
fn phrases() -> Vec<(String, usize)> {
    let turns =
        ["", " opposite", " around"].into_iter().flat_map(|way| SIDES.map(|side| format!("{way} {side}")));
    let turns: Vec<_> = [String::new()].into_iter().chain(turns).collect();
    let moves = VERBS
        .into_iter()
        .chain(["turn"])
        .flat_map(|verb| turns.iter().map(move |turn| format!("{verb}{turn}")));
    let phrases = moves.flat_map(|single| ["", " twice", " thrice"].map(|times| format!("{single}{times}")));
    phrases.filter_map(|text| actions(&text).map(|actions| (text, actions.len()))).collect()
}

fn problem(command: String) -> Problem {
    let key = actions(&command).expect("commands are made from the grammar").join(" ");
    Problem::new(command, key)
}

/// Each level is a uniform sample of the grammar's commands of that length; the first, of those that
/// only name or repeat actions.
pub(super) fn generate() -> Vec<Item> {
    let mut generator = Generator::new(&LADDER, Form::Text);
    let shots = EXAMPLES.map(|command| generator.shot(|_| problem(command.into())));
    let phrases = phrases();
    for (level, lengths) in LENGTHS.iter().enumerate() {
        let mut commands = Vec::new();
        for (first, first_length) in &phrases {
            commands.extend(lengths.contains(first_length).then_some([first, "", ""]));
            for (second, _) in
                phrases.iter().filter(|(_, second_length)| lengths.contains(&(first_length + second_length)))
            {
                commands.extend([[first, " and ", second], [first, " after ", second]]);
            }
        }
        let is_plain = |word: &str| VERBS.contains(&word) || ["and", "twice"].contains(&word);
        commands.retain(|parts| level > 0 || parts.concat().split(' ').all(is_plain));
        generator.add_cell((0, level), &shots, PER_CELL[level], |draws| {
            problem(commands[draws.below(commands.len())].concat())
        });
    }
    generator.items
}

fn conclude(counts: &LadderTally) -> Conclusion {
    let mut tests = counts.against_first_level(0);
    let comparisons = adjust_and_tabulate(&mut tests);
    let sentences = vec![format!("As commands grow longer, {}", counts.first_fall(&tests, "action"))];
    Conclusion { sentences, comparisons, figure: None }
}
