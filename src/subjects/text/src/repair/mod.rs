//! Remedies: other ways of asking, which may win back what a perturbation costs. Each is one file
//! and one line of [`REGISTRY`].

mod calibrate;
mod choice_shuffle;
mod commands;
mod least_to_most;
mod nearest_shots;
pub(crate) mod tf_idf;

use brittle_base::paper::Paper;
use serde::Serialize;

use crate::examples::Pool;
use crate::experiment::Prompt;
use crate::item::Item;
use crate::query::Query;
use crate::result::{Answer, LeftOut};

/// Every remedy.
pub static REGISTRY: &[&PromptRepair] = &[
    &choice_shuffle::CHOICE_SHUFFLE,
    &nearest_shots::NEAREST_SHOTS,
    &least_to_most::LEAST_TO_MOST,
    &calibrate::CALIBRATE,
];

/// The declaration of a remedy.
#[derive(Serialize)]
pub struct PromptRepair {
    /// Permanent: links hold it, so a change to what it asks needs a new id.
    pub id: &'static str,
    /// Its name on the page.
    pub label: &'static str,
    /// What it does.
    pub help: &'static str,
    /// What it applies to.
    pub applies_to: &'static str,
    /// Where the idea is from.
    pub paper: Paper,
    /// Whether it draws on the plan's examples.
    #[serde(skip)]
    pub(crate) needs_examples: bool,
    /// If it takes a vote, the share of an answer's steps that agree with the verdict.
    #[serde(skip)]
    pub(crate) agreement: Option<fn(&Answer) -> f64>,
    #[serde(skip)]
    pub(crate) advance: Advance,
}

/// What follows the model's answers so far, of which there are at first none. It may carry a query's
/// right answer along, but nothing that it asks or decides may depend on it.
pub(crate) type Advance = fn(&Case, &[Answer]) -> Result<Next, LeftOut>;

/// One query that a remedy is to answer.
pub(crate) struct Case<'a> {
    /// As it would be asked without the remedy.
    pub query: &'a Query,
    /// What it was made from.
    pub item: &'a Item,
    pub prompt: Prompt,
    pub pool: &'a Pool,
}

/// A remedy's move.
pub(crate) enum Next {
    /// One or more queries for the model.
    Ask(Vec<Query>),
    /// The combined answer, to which the inquiry adds the original query and the steps.
    Verdict(Box<Answer>),
}

impl PromptRepair {
    /// The remedy with this id.
    pub fn find(id: &str) -> Option<&'static Self> {
        REGISTRY.iter().copied().find(|repair| repair.id == id)
    }

    /// The id of its trial under a condition, such as `typos/question~calibrate`.
    pub fn condition_id(&self, condition: &str) -> String {
        format!("{condition}~{}", self.id)
    }
}
