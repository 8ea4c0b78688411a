//! The question takes on grammatical features of a variety of English.

mod rules;

use brittle_base::draw::Draws;
use brittle_base::paper::Paper;

use self::rules::RULES;
use super::word_edits::NEEDS_FREE_ENGLISH;
use super::words::{self, Word};
use super::{Params, Strength, TextCondition, TextPerturbation, guard, strength};
use crate::item::Item;
use crate::lexicon::is_among;
use crate::query::Query;
use crate::result::LeftOut;

/// Before these, "a" means "per".
const UNITS: &str = "second minute hour day night week fortnight month year decade century pound ounce gram \
    kilo kilogram ton gallon liter litre mile kilometer kilometre meter metre foot yard inch piece head \
    share";
/// Before these, "a" means "one".
const FRACTIONS: &str = "sixth seventh eighth ninth tenth hundredth thousandth";
/// Within this many words after an amount, "a" is no article either, as in "5 dollars a ticket".
const RATE_REACH: usize = 4;

pub(super) static DIALECT: TextPerturbation = TextPerturbation {
    id: "dialect",
    label: "Dialects (synthetic)",
    help: "Applies up to 24 grammar rules, as often as Multi-VALUE gives them for each variety. The result \
        is synthetic: it is not how anyone writes. Simplified: rules match words, without a parser.",
    applies_to: NEEDS_FREE_ENGLISH,
    paper: Some(Paper {
        title: "Multi-VALUE: A Framework for Cross-Dialectal English NLP",
        url: "https://arxiv.org/abs/2212.08011",
    }),
    strength: Some(Strength { default: 1.0, help: "Multiplies the chance of each rule." }),
    conditions: &[
        TextCondition {
            id: "appalachian",
            label: "Appalachian rules (synthetic)",
            action: "Applying grammar rules modelled on Appalachian English",
        },
        TextCondition {
            id: "chicano",
            label: "Chicano rules (synthetic)",
            action: "Applying grammar rules modelled on Chicano English",
        },
        TextCondition {
            id: "indian",
            label: "Indian rules (synthetic)",
            action: "Applying grammar rules modelled on Indian English",
        },
        TextCondition {
            id: "singapore",
            label: "Colloquial Singapore rules (synthetic)",
            action: "Applying grammar rules modelled on Colloquial Singapore English",
        },
        TextCondition {
            id: "african-american",
            label: "Urban African American rules (synthetic)",
            action: "Applying grammar rules modelled on Urban African American English",
        },
        TextCondition {
            id: "nigerian",
            label: "Nigerian rules (synthetic)",
            action: "Applying grammar rules modelled on Nigerian English",
        },
        TextCondition {
            id: "hong-kong",
            label: "Hong Kong rules (synthetic)",
            action: "Applying grammar rules modelled on Hong Kong English",
        },
        TextCondition {
            id: "irish",
            label: "Irish rules (synthetic)",
            action: "Applying grammar rules modelled on Irish English",
        },
    ],
    ..TextPerturbation::new(apply)
};

fn apply(item: &Item, condition: &str, params: &Params, draws: &mut Draws) -> Result<Vec<Query>, LeftOut> {
    guard::free_wording(item)?;
    guard::no_code(item)?;
    guard::english(item)?;
    guard::not_about_wording(item)?;
    let variety =
        DIALECT.conditions.iter().position(|declared| declared.id == condition).expect("it is declared");
    let mut words = words::split(&item.question);
    spare_quantities_and_answers(item, &mut words);
    let strength = strength::of(params);
    for rule in &RULES {
        if draws.chance(rule.chance(variety) * strength) {
            rule.apply(&mut words);
        }
    }
    Ok(vec![Query { question: words::join(&words), ..Query::from(item) }])
}

/// Keeps the rules from the options' words, from a letter that names something, and from the article in "3
/// miles a day" or "a third".
fn spare_quantities_and_answers(item: &Item, words: &mut [Word]) {
    let in_options = guard::OptionWords::of(item);
    // Beside a b or a B, as in "A reacts with B", an a in the same case may be a name.
    let has_letter =
        |letter: &str| item.question.split(|c: char| !c.is_alphanumeric()).any(|word| word == letter);
    let is_name = |word: &str| word == "a" && has_letter("b") || word == "A" && has_letter("B");
    for index in 0..words.len() {
        let text = &words[index].text;
        if in_options.contains(text) || is_name(text) || is_article_of_quantity(words, index) {
            words[index].is_plain = false;
        }
    }
}

/// Whether the word at `index` is an "a" that means "per" or "one".
fn is_article_of_quantity(words: &[Word], index: usize) -> bool {
    let precedes_quantity = || {
        let next = words.get(index + 1).map(|word| word.text.as_str());
        next.is_some_and(|next| words::is_number(next) || is_among(next, UNITS) || is_among(next, FRACTIONS))
    };
    let follows_amount = || {
        let is_in_phrase = |word: &&Word| {
            word.after.trim().is_empty() && !is_among(&word.text, "on in at to for with from by and")
        };
        let mut phrase = words[..index].iter().rev().take(RATE_REACH).take_while(is_in_phrase);
        phrase.any(|word| words::is_number(&word.text) || is_among(&word.text, "many much times"))
    };
    is_among(&words[index].text, "a an") && (precedes_quantity() || follows_amount())
}
