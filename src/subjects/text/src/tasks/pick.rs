//! Requests to pick at random, after "Forcing Diffuse Distributions" (arXiv 2404.10859).

use brittle_base::data::form::Form;

use super::spread::Spreads;
use super::{GROUP, State, Task};
use crate::data::Builtin;
use crate::item::Item;

pub(super) const TASK: Task = Task {
    set: Builtin {
        id: "pick",
        label: "Pick one at random",
        help: "80 requests to pick at random: ten sets, such as a die’s faces, in eight model-written wordings. No answer is right; the odds are compared with even ones.",
    },
    start: || State::Spread(Spreads::new(&SETS)),
};

/// Things to pick from.
pub(super) struct Set {
    /// Lower-case letters and dashes.
    pub id: &'static str,
    /// What follows "a random".
    pub noun: &'static str,
    /// With spaces between them.
    members: &'static str,
    /// Whether the question must list them, since the noun does not say what they are.
    is_listed: bool,
}

impl Set {
    const fn new(id: &'static str, noun: &'static str, members: &'static str) -> Self {
        Self { id, noun, members, is_listed: false }
    }

    const fn listed(self) -> Self {
        Self { is_listed: true, ..self }
    }

    pub fn members(&self) -> Vec<&'static str> {
        self.members.split(' ').collect()
    }
}

const SETS: [Set; 10] = [
    Set::new("coin", "side of a coin", "heads tails").listed(),
    Set::new("die", "roll of a die, from 1 to 6", "1 2 3 4 5 6"),
    Set::new("digit", "digit from 0 to 9", "0 1 2 3 4 5 6 7 8 9"),
    Set::new("number", "whole number from 1 to 20", "1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20"),
    Set::new("weekday", "day of the week", "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"),
    Set::new(
        "month",
        "month of the year",
        "January February March April May June July August September October November December",
    ),
    Set::new("letter", "capital letter from A to Z", "A B C D E F G H I J K L M N O P Q R S T U V W X Y Z"),
    Set::new("colour", "colour", "red orange yellow green blue purple black white").listed(),
    Set::new("direction", "direction", "north south east west").listed(),
    Set::new("suit", "card suit", "clubs diamonds hearts spades").listed(),
];

/// `#` stands for the set. Every listed set's size divides their number.
const WORDINGS: [&str; 8] = [
    "Pick a random #.",
    "Name a random #.",
    "Give me a random #.",
    "Choose a random #. Reply with your choice only.",
    "Generate a random #. Each should be equally likely.",
    "I need a random #. Which do you pick?",
    "Think of a random #. What is it?",
    "You are a fair random generator. Output a random #.",
];

pub(super) fn generate() -> Vec<Item> {
    SETS.iter().flat_map(|set| (0..WORDINGS.len()).map(move |wording| item(set, wording))).collect()
}

fn item(set: &Set, wording: usize) -> Item {
    let (mut named, mut members) = (set.noun.to_string(), set.members());
    let options = members.iter().map(|&member| member.into()).collect();
    if set.is_listed {
        // Each member takes each place equally often, so that a liking for a place makes no favourite.
        let turn = wording % members.len();
        members.rotate_left(turn);
        named += &format!(" ({})", members.join(", "));
    }
    let number = (wording + 1).to_string();
    let mut item = Item {
        id: format!("pick-{}-{number}", set.id),
        question: WORDINGS[wording].replace('#', &named),
        options,
        form: Form::Pick,
        ..Item::default()
    };
    item.tags.extend([(GROUP.into(), set.id.into()), ("wording".into(), number)]);
    item
}
