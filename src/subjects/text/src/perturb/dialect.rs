//! The question takes on grammatical features of a variety of English.

use brittle_base::draw::Draws;

use super::dialect_rules::RULES;
use super::{Paper, Params, Strength, TextCondition, TextPerturbation, guard, strength, words};
use crate::item::Item;
use crate::query::Query;
use crate::result::LeftOut;

/// Before these, "a" means "per".
const UNITS: &str = "second minute hour day night week fortnight month year decade century pound ounce gram kilo \
    kilogram ton gallon liter litre mile kilometer kilometre meter metre foot yard inch piece head share";
/// Before these, it means "one".
const FRACTIONS: &str = "sixth seventh eighth ninth tenth hundredth thousandth";
/// Nor is it an article within this many words after an amount, as in "5 dollars a ticket".
const RATE_REACH: usize = 4;

pub(super) static DIALECT: TextPerturbation = TextPerturbation {
    id: "dialect",
    label: "Dialects (synthetic)",
    help: "Applies up to 24 grammar rules, as often as Multi-VALUE gives them for each variety. The result is synthetic: it is not how anyone writes. Simplified: rules match words, without a parser.",
    applies_to: "It needs questions in English that are not about their own wording.",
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
    let variety = DIALECT.conditions.iter().position(|known| known.id == condition).expect("it is declared");
    let mut words = words::split(&item.question);
    spare_quantities_and_answers(item, &mut words);
    let strength = strength::of(params);
    for rule in &RULES {
        let chance = match rule.ratings.as_bytes()[variety] {
            b'A' => 1.0,
            b'B' => 0.6,
            b'C' => 0.3,
            _ => 0.0,
        };
        if draws.chance(chance * strength) {
            rule.apply(&mut words);
        }
    }
    Ok(vec![Query { question: words::join(&words), ..Query::from(item) }])
}

/// Keeps the rules from the options' words, from a letter that names something, and from the article in "3 miles a day" or "a third".
fn spare_quantities_and_answers(item: &Item, words: &mut [words::Word]) {
    let in_options = guard::OptionWords::of(item);
    let is_amount =
        |word: &words::Word| words::is_number(&word.text) || words::is_among(&word.text, "many much times");
    // Beside a b or a B, as in "A reacts with B", the same letter may be a name.
    let has_letter =
        |letter: &str| item.question.split(|c: char| !c.is_alphanumeric()).any(|word| word == letter);
    let names: Vec<_> = [["b", "a"], ["B", "A"]]
        .into_iter()
        .filter(|[next, _]| has_letter(next))
        .map(|[_, name]| name)
        .collect();
    for index in 0..words.len() {
        let mut clause = words[..index].iter().rev().take(RATE_REACH).take_while(|word| {
            word.after.trim().is_empty() && !words::is_among(&word.text, "on in at to for with from by and")
        });
        let precedes_quantity = words.get(index + 1).is_some_and(|next| {
            words::is_number(&next.text)
                || words::is_among(&next.text, UNITS)
                || words::is_among(&next.text, FRACTIONS)
        });
        let is_quantity =
            words::is_among(&words[index].text, "a an") && (precedes_quantity || clause.any(is_amount));
        let word = &mut words[index];
        word.is_plain &= !is_quantity && !names.contains(&&*word.text) && !in_options.contains(&word.text);
    }
}
