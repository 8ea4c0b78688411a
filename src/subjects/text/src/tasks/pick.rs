//! Requests to pick at random, after "Forcing Diffuse Distributions" (arXiv 2404.10859).

use brittle_base::data::form::Form;

use super::odds::{OddsTally, PickSet};
use super::{GROUP, State, Task};
use crate::item::Item;

pub(super) const TASK: Task = Task {
    id: "pick",
    label: "Pick one at random",
    help: "80 requests to pick at random: ten sets, such as a die’s faces, in eight model-written wordings. \
        No answer is right; the odds are compared with even ones.",
    start: || State::Odds(OddsTally::new(&SETS)),
};

const SETS: [PickSet; 10] = [
    PickSet::new("coin", "side of a coin", "heads tails").listed(),
    PickSet::new("die", "roll of a die, from 1 to 6", "1 2 3 4 5 6"),
    PickSet::new("digit", "digit from 0 to 9", "0 1 2 3 4 5 6 7 8 9"),
    PickSet::new("number", "whole number from 1 to 20", "1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20"),
    PickSet::new("weekday", "day of the week", "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"),
    PickSet::new(
        "month",
        "month of the year",
        "January February March April May June July August September October November December",
    ),
    PickSet::new(
        "letter",
        "capital letter from A to Z",
        "A B C D E F G H I J K L M N O P Q R S T U V W X Y Z",
    ),
    PickSet::new("colour", "colour", "red orange yellow green blue purple black white").listed(),
    PickSet::new("direction", "direction", "north south east west").listed(),
    PickSet::new("suit", "card suit", "clubs diamonds hearts spades").listed(),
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

fn item(set: &PickSet, wording: usize) -> Item {
    let mut named = set.noun.to_string();
    let mut members = set.members();
    let options = members.iter().map(|&member| member.into()).collect();
    if set.is_listed {
        // Each member takes each position equally often, so that a liking for one makes no favourite.
        let rotation = wording % members.len();
        members.rotate_left(rotation);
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
