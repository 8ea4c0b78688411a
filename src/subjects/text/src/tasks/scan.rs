//! Commands in the grammar of SCAN, by the number of actions that they stand for.

use std::ops::RangeInclusive;

use brittle_base::data::form::Form;

use super::Task;
use super::compare::correct;
use super::generate::{Generator, Problem};
use super::ladder::{Conclusion, Counts, Ladder};
use crate::data::Builtin;
use crate::item::Item;

pub(super) const TASK: Task = Task {
    set: Builtin {
        id: LADDER.id,
        label: "Commands to actions",
        help: "180 commands in SCAN’s grammar that stand for 1 to 48 actions, after short model-written examples. Simplified from SCAN’s length split.",
    },
    start: || LADDER.start(),
};

const LADDER: Ladder = Ladder {
    id: "scan",
    title: "Accuracy by number of actions",
    note: "Simplified from SCAN’s length split: examples of up to eight actions in the prompt stand in for training, and actions are plain words. The first level has no turns and no “after”, so a fall just beyond it is about those too. Only the whole sequence counts as right.",
    level_name: "Actions",
    levels: &["1–2", "3–4", "5–8", "9–22", "24–48"],
    groups: &["commands"],
    references: 1,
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
    let Some(at) = words.iter().position(|word| ["and", "after"].contains(word)) else {
        return phrase(&words);
    };
    let (x, y) = (phrase(&words[..at])?, phrase(&words[at + 1..])?);
    Some(if words[at] == "and" { [x, y] } else { [y, x] }.concat())
}

fn phrase(words: &[&str]) -> Option<Vec<&'static str>> {
    let (words, times) = match words {
        [rest @ .., "twice"] => (rest, 2),
        [rest @ .., "thrice"] => (rest, 3),
        _ => (words, 1),
    };
    let (verb, rest) = words.split_first()?;
    let act = VERBS.into_iter().find(|known| known == verb);
    if act.is_none() && (*verb != "turn" || rest.is_empty()) {
        return None;
    }
    let turn = |side: &str| SIDES.into_iter().find(|known| *known == side);
    let (turns, rounds) = match *rest {
        [] => (Vec::new(), 1),
        [side] => (vec![turn(side)?], 1),
        ["opposite", side] => (vec![turn(side)?; 2], 1),
        ["around", side] => (vec![turn(side)?], 4),
        _ => return None,
    };
    Some(turns.into_iter().chain(act).collect::<Vec<_>>().repeat(rounds * times))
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
    let phrases = moves.flat_map(|one| ["", " twice", " thrice"].map(|times| format!("{one}{times}")));
    phrases.filter_map(|text| actions(&text).map(|actions| (text, actions.len()))).collect()
}

fn problem(command: String) -> Problem {
    let key = actions(&command).expect("commands are made from the grammar").join(" ");
    Problem::new(command, key)
}

/// Each level is a uniform sample of the grammar's commands of that length; the first, of those that
/// only name or repeat actions.
pub(super) fn generate() -> Vec<Item> {
    let mut set = Generator::new(&LADDER, Form::Text);
    let shots = EXAMPLES.map(|command| set.shot(|_| problem(command.into())));
    let phrases = phrases();
    for (level, lengths) in LENGTHS.iter().enumerate() {
        let mut pool = Vec::new();
        for (x, own) in &phrases {
            pool.extend(lengths.contains(own).then_some([x, "", ""]));
            for (y, _) in phrases.iter().filter(|(_, other)| lengths.contains(&(own + other))) {
                pool.extend([[x, " and ", y], [x, " after ", y]]);
            }
        }
        let is_plain = |word: &str| VERBS.contains(&word) || ["and", "twice"].contains(&word);
        pool.retain(|parts| level > 0 || parts.concat().split(' ').all(is_plain));
        set.cell((0, level), &shots, PER_CELL[level], |draws| {
            problem(pool[draws.below(pool.len())].concat())
        });
    }
    set.items
}

fn conclude(counts: &Counts) -> Conclusion {
    let mut descent = counts.descent(0);
    let comparisons = correct(&mut descent);
    let sentences = vec![format!("As commands grow longer, {}", counts.first_fall(&descent, "action"))];
    Conclusion { sentences, comparisons, figure: None }
}
