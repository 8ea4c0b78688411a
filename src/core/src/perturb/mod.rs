//! Changes that should not matter. Each is one file and one line of [`REGISTRY`]; the page's
//! controls, validation and command-line help follow from its declaration.

mod boolean;
mod guard;
mod nouns;
mod option_length;
mod spec;

use serde::Serialize;

pub use self::spec::{Params, SettingsError, Spec, validate};
use crate::draw::Draws;
use crate::item::Item;
use crate::query::Query;
use crate::result::{ItemResult, LeftOut};

/// Every perturbation.
pub static REGISTRY: &[&Perturbation] = &[&option_length::OPTION_LENGTH, &boolean::BOOLEAN, &nouns::NOUNS];

/// The source of the Generalization Stress Test.
const STRESS_TEST_PAPER: Paper = Paper {
    title: "Large Language Models Badly Generalize across Option Length, Problem Types, and Irrelevant Noun Replacements",
    url: "https://arxiv.org/abs/2502.12459",
};

/// Makes an item's queries for the condition with the given id.
pub type Apply = fn(&Item, &str, &Params, &mut Draws) -> Result<Vec<Query>, LeftOut>;

/// The declaration of a perturbation.
#[derive(Serialize)]
pub struct Perturbation {
    /// Permanent: links hold it.
    pub id: &'static str,
    /// Any change to what [`apply`](Self::apply) emits needs a new version, beside the old one.
    pub version: u32,
    /// Its name on the page.
    pub label: &'static str,
    /// What it does.
    pub help: &'static str,
    /// What data it applies to, and what to do about other data.
    pub applies_to: &'static str,
    /// Where the idea is from.
    pub paper: Paper,
    /// What happens to the right answer.
    pub gold: Gold,
    /// Its settings.
    pub params: &'static [Param],
    /// What is compared with the baseline.
    pub conditions: &'static [Condition],
    /// Further figures that explain its effect.
    pub measures: &'static [Measure],
    /// Makes the queries.
    #[serde(skip)]
    pub apply: Apply,
}

/// A publication.
#[derive(Serialize)]
pub struct Paper {
    /// Its title.
    pub title: &'static str,
    /// Where to read it.
    pub url: &'static str,
}

/// What a perturbation does to the right answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Gold {
    /// It stays at the same index.
    Kept,
    /// Each new query has its own.
    Remapped,
}

/// A setting with a fixed list of values.
#[derive(Serialize)]
pub struct Param {
    /// Permanent: links hold it.
    pub id: &'static str,
    /// Its name on the page.
    pub label: &'static str,
    /// The default is the first with which the perturbation applies to the data.
    pub choices: &'static [Choice],
}

/// One value of a [`Param`].
#[derive(Serialize)]
pub struct Choice {
    /// Permanent: links hold it.
    pub id: &'static str,
    /// Its name on the page.
    pub label: &'static str,
    /// How a report names it, after a condition.
    pub phrase: &'static str,
    /// What it does.
    pub help: &'static str,
}

/// One way of applying a perturbation.
#[derive(Serialize)]
pub struct Condition {
    /// Permanent: reports hold it.
    pub id: &'static str,
    /// Its name in a table.
    pub label: &'static str,
    /// The subject of a sentence that goes on "raised accuracy".
    pub action: &'static str,
}

/// A figure beside the accuracies, to which each item gives one observation.
#[derive(Serialize)]
pub struct Measure {
    /// Permanent: reports hold it.
    pub id: &'static str,
    /// Its name in a table.
    pub label: &'static str,
    /// How to read it.
    pub help: &'static str,
    /// Reads it from one item, unless the item was left out.
    #[serde(skip)]
    pub observe: Observe,
    /// A warning that the figure's value calls for, if any.
    #[serde(skip)]
    pub warn: Option<fn(f64) -> Option<String>>,
}

/// How an item adds to a [`Measure`].
#[derive(Clone, Copy)]
pub enum Observe {
    /// With a value from 0 to 1; the figure is their mean.
    Share(fn(&ItemResult) -> Option<f64>),
    /// With two outcomes; the figure is the second's rate less the first's.
    Difference(fn(&ItemResult) -> Option<(bool, bool)>),
}

impl Perturbation {
    /// The chosen value of each setting.
    pub fn choices<'a>(&'static self, params: &'a Params) -> impl Iterator<Item = &'static Choice> + 'a {
        self.params.iter().filter_map(|param| {
            param.choices.iter().find(|choice| params.get(param.id).is_some_and(|id| id == choice.id))
        })
    }

    /// Succeeds if these settings apply to at least one of `items`.
    pub fn check(&self, params: &Params, items: &[Item]) -> Result<(), SettingsError> {
        let mut refusal = Ok(());
        for item in items {
            match (self.apply)(item, self.conditions[0].id, params, &mut Draws::new(0, &item.id, self.id)) {
                Ok(_) => return Ok(()),
                Err(why) => {
                    refusal =
                        Err(SettingsError::Inapplicable { label: self.label, why, advice: self.applies_to })
                }
            }
        }
        refusal
    }
}
