//! The generator of the built-in story problems.

use brittle_base::draw::Draws;

use super::story::{Slots, Story};
use super::words::Category;
use crate::item::Item;

const STORY_COUNT: usize = 500;
/// People, things and options in each story.
const CAST: usize = 4;
/// Facts in each story. With one for every option, the default model is barely above chance.
const FACTS: usize = 3;

/// A kind of story. `#` stands for an index: the fact is told of several people, and the
/// question is about the person whose option is right. `%` is that person's own number.
struct Kind {
    fact: &'static str,
    question: &'static str,
    option: &'static str,
}

const KINDS: [Kind; 5] = [
    Kind { fact: "{p#} has {a t#}.", question: "Who has the {t#}?", option: "{p#}" },
    Kind { fact: "{p#} found {a t#}.", question: "What did {p#} find?", option: "{a t#}" },
    Kind { fact: "{p#} bought % {t#s}.", question: "How many {t#s} did {p#} buy?", option: "%" },
    Kind { fact: "the {t#} belongs to {p#}.", question: "Who owns the {t#}?", option: "{p#}" },
    Kind { fact: "{p#} counted % {t#s}.", question: "What did {p#} count?", option: "{t#s}" },
];

/// The stories. Every kind has each right letter equally often.
pub(super) fn generate() -> Vec<Item> {
    (0..STORY_COUNT).map(story).collect()
}

fn story(index: usize) -> Item {
    let id = format!("story-{:03}", index + 1);
    let mut draws = Draws::new(0, &id, "story");
    let kind = &KINDS[index % KINDS.len()];
    let gold = index / KINDS.len() % CAST;
    let numbers = draws.sample(2..=9, CAST);
    let about = |template: &str, n: usize| {
        template.replace('#', &n.to_string()).replace('%', &numbers[n].to_string())
    };

    let mut told = draws.sample((0..CAST).filter(|&n| n != gold), FACTS - 1);
    told.insert(draws.below(FACTS), gold);
    let mut sentences: Vec<_> = told.into_iter().map(|n| about(kind.fact, n)).collect();
    sentences.push(about(kind.question, gold));
    let category = draws.take(&mut Category::EVERYDAY_THINGS.to_vec());
    let [people, things] = [Category::Names, category]
        .map(|category| Slots { category, nouns: draws.sample(category.nouns(), CAST) });
    let story =
        Story { sentences, options: (0..CAST).map(|n| about(kind.option, n)).collect(), people, things };
    let (question, options) = story.render();
    Item { id, question, options, gold, story: Some(story), ..Item::default() }
}
