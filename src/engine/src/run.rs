//! The run loop: items in, per-item results out.

use brittle_core::item::Item;
use brittle_core::plan::Plan;
use brittle_core::query::{Query, Request};
use brittle_core::result::{Answer, ItemResult, LeftOut, Trial};

use crate::{LanguageModel, Result};

/// The items that remain of a run. The host calls [`step`](Self::step) until it is done, and may
/// stop between any two steps.
pub struct Run {
    plan: Plan,
    items: std::vec::IntoIter<Item>,
}

impl Run {
    /// A run over valid `items`, in their order.
    pub fn new(plan: Plan, items: Vec<Item>) -> Self {
        Self { plan, items: items.into_iter() }
    }

    /// Whether every item has been taken.
    pub fn is_done(&self) -> bool {
        self.items.len() == 0
    }

    /// Scores the next few items under every condition. After an error, they have no result.
    pub async fn step(&mut self, model: &LanguageModel) -> Result<Vec<ItemResult>> {
        let prompt = self.plan.experiment().prompt;
        let mut planned = Vec::new();
        let mut requests = Vec::new();
        while requests.len() < model.compute().queries_per_step()
            && let Some(item) = self.items.next()
        {
            let trials = self.plan.trials(&item);
            for query in trials.iter().flat_map(|trial| trial.outcome.iter().flatten()) {
                let request = query.request(prompt.scoring);
                requests.push(if prompt.chat_template {
                    model.tokenizer().as_chat(&request)?
                } else {
                    request
                });
            }
            planned.push((item.id, trials));
        }

        let scores = model.score(&requests).await?;
        let mut scored = requests.into_iter().zip(scores);
        let mut answer_all = |queries: Vec<Query>| {
            // Collected first, so that one overflow does not leave its trial's other scores behind.
            let scored: Vec<(Request, _)> = scored.by_ref().take(queries.len()).collect();
            let answer = |(query, (request, scores)): (_, (_, Option<_>))| {
                Ok(Answer::new(query, request, scores.ok_or(LeftOut::TooLong)?, prompt.scoring))
            };
            queries.into_iter().zip(scored).map(answer).collect()
        };
        let mut finish = |trial: Trial<Query>| Trial {
            condition: trial.condition,
            outcome: trial.outcome.and_then(&mut answer_all),
        };
        Ok(planned
            .into_iter()
            .map(|(item, trials)| ItemResult { item, trials: trials.into_iter().map(&mut finish).collect() })
            .collect())
    }
}
