//! Text with typed noun slots.

pub mod nouns;

use brittle_base::format::capitalize;
use serde::{Deserialize, Serialize};

use self::nouns::{Category, Noun};

/// A question and its options, as templates with the nouns that fill them.
///
/// With `N` an index, `{pN}` is a person, `{tN}` a thing, `{a tN}` a thing with its article and
/// `{tNs}` its plural. Templates have no pronouns, so that any name fits.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Story {
    /// The story's sentences, the question last.
    pub sentences: Vec<String>,
    pub options: Vec<String>,
    /// Who the story is about.
    pub people: Slots,
    /// What they have.
    pub things: Slots,
}

/// Different nouns of one type.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Slots {
    /// Their type.
    pub category: Category,
    /// The nouns, by index.
    pub nouns: Vec<Noun>,
}

impl Story {
    /// The question and the options, filled in.
    pub fn render(&self) -> (String, Vec<String>) {
        let sentences: Vec<_> =
            self.sentences.iter().map(|sentence| capitalize(&self.fill(sentence))).collect();
        (sentences.join(" "), self.options.iter().map(|option| self.fill(option)).collect())
    }

    fn fill(&self, template: &str) -> String {
        let mut text = template.to_owned();
        for (index, person) in self.people.nouns.iter().enumerate() {
            text = text.replace(&format!("{{p{index}}}"), &person.one);
        }
        for (index, thing) in self.things.nouns.iter().enumerate() {
            text = text
                .replace(&format!("{{t{index}}}"), &thing.one)
                .replace(&format!("{{a t{index}}}"), &thing.with_article())
                .replace(&format!("{{t{index}s}}"), &thing.many);
        }
        text
    }
}
