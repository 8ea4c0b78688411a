//! The question takes on grammatical features of a variety of English.

use super::{Condition, Paper, Params, Perturbation, Strength, dialect_rules::RULES, guard, strength, words};
use crate::draw::Draws;
use crate::item::Item;
use crate::query::Query;
use crate::result::LeftOut;

pub(super) static DIALECT: Perturbation = Perturbation {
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
        Condition {
            id: "appalachian",
            label: "Appalachian rules (synthetic)",
            action: "Applying grammar rules modelled on Appalachian English",
        },
        Condition {
            id: "chicano",
            label: "Chicano rules (synthetic)",
            action: "Applying grammar rules modelled on Chicano English",
        },
        Condition {
            id: "indian",
            label: "Indian rules (synthetic)",
            action: "Applying grammar rules modelled on Indian English",
        },
        Condition {
            id: "singapore",
            label: "Colloquial Singapore rules (synthetic)",
            action: "Applying grammar rules modelled on Colloquial Singapore English",
        },
        Condition {
            id: "african-american",
            label: "Urban African American rules (synthetic)",
            action: "Applying grammar rules modelled on Urban African American English",
        },
        Condition {
            id: "nigerian",
            label: "Nigerian rules (synthetic)",
            action: "Applying grammar rules modelled on Nigerian English",
        },
        Condition {
            id: "hong-kong",
            label: "Hong Kong rules (synthetic)",
            action: "Applying grammar rules modelled on Hong Kong English",
        },
        Condition {
            id: "irish",
            label: "Irish rules (synthetic)",
            action: "Applying grammar rules modelled on Irish English",
        },
    ],
    ..Perturbation::new(apply)
};

fn apply(item: &Item, condition: &str, params: &Params, draws: &mut Draws) -> Result<Vec<Query>, LeftOut> {
    guard::not_about_wording(item)?;
    let variety = DIALECT.conditions.iter().position(|known| known.id == condition).expect("it is declared");
    let mut words = words::split(&item.question);
    for rule in &RULES {
        let chance = match rule.ratings.as_bytes()[variety] {
            b'A' => 1.0,
            b'B' => 0.6,
            b'C' => 0.3,
            _ => 0.0,
        };
        if draws.chance(chance * strength::of(params)) {
            rule.apply(&mut words);
        }
    }
    Ok(vec![Query { question: words::join(&words), ..Query::from(item) }])
}
