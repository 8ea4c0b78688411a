//! The generator of the built-in story problems.

use brittle_base::draw::Draws;

use crate::item::Item;
use crate::story::nouns::Category;
use crate::story::{Slots, Story};

const STORY_COUNT: usize = 500;
/// The people in each story. Each has one thing, and gives one option.
const PEOPLE: usize = 4;
/// Facts in each story. With one for every option, the default model is barely above chance.
const FACTS: usize = 3;

/// A kind of story. `#` stands for an index: the fact is told of several people, and the
/// question is about the person whose option is right. `%` is that person's own number.
struct StoryKind {
    fact: &'static str,
    question: &'static str,
    option: &'static str,
}

const KINDS: [StoryKind; 5] = [
    StoryKind { fact: "{p#} has {a t#}.", question: "Who has the {t#}?", option: "{p#}" },
    StoryKind { fact: "{p#} found {a t#}.", question: "What did {p#} find?", option: "{a t#}" },
    StoryKind { fact: "{p#} bought % {t#s}.", question: "How many {t#s} did {p#} buy?", option: "%" },
    StoryKind { fact: "the {t#} belongs to {p#}.", question: "Who owns the {t#}?", option: "{p#}" },
    StoryKind { fact: "{p#} counted % {t#s}.", question: "What did {p#} count?", option: "{t#s}" },
];

/// The stories. Every kind has each right letter equally often.
pub(super) fn generate() -> Vec<Item> {
    (0..STORY_COUNT).map(story).collect()
}

fn story(index: usize) -> Item {
    let id = format!("story-{:03}", index + 1);
    let mut draws = Draws::new(0, &id, "story");
    let kind = &KINDS[index % KINDS.len()];
    let gold = index / KINDS.len() % PEOPLE;
    let numbers = draws.sample(2..=9, PEOPLE);
    let about = |template: &str, person: usize| {
        template.replace('#', &person.to_string()).replace('%', &numbers[person].to_string())
    };

    let mut mentioned = draws.sample((0..PEOPLE).filter(|&person| person != gold), FACTS - 1);
    mentioned.insert(draws.below(FACTS), gold);
    let mut sentences: Vec<_> = mentioned.into_iter().map(|person| about(kind.fact, person)).collect();
    sentences.push(about(kind.question, gold));
    let category = draws.take(&mut Category::EVERYDAY_THINGS.to_vec());
    let [people, things] = [Category::Names, category]
        .map(|category| Slots { category, nouns: draws.sample(category.nouns(), PEOPLE) });
    let story = Story {
        sentences,
        options: (0..PEOPLE).map(|person| about(kind.option, person)).collect(),
        people,
        things,
    };
    let (question, options) = story.render();
    Item { id, question, options, gold, story: Some(story), ..Item::default() }
}
