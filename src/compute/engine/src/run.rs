//! The run loop: items in, per-item results out.

use std::collections::BTreeMap;

use brittle_eval::probe::{FEWEST, GROUP, Need, Reading, TENT, WORDS};
use brittle_text::inquiry::Inquiry;
use brittle_text::item::Item;
use brittle_text::plan::TextPlan;
use brittle_text::query::{Query, Request};
use brittle_text::result::{Answer, ItemResult};
use futures_lite::future::zip;

use crate::model::Encoded;
use crate::recording::{Parts, Watch};
use crate::screen::{Poser, with_readable_examples};
use crate::{ModelReply, Result, TextModel, words};

/// A query with more text than this counts as several, so that a step stays short.
const QUERY_BYTES: usize = 600;

/// The items that remain of a run. The host calls [`step`](Self::step) until it is done, and may
/// stop between any two steps.
pub struct TextEvaluation {
    plan: TextPlan,
    items: std::vec::IntoIter<Item>,
    /// The place in the whole run of the next item to be finished.
    index: usize,
    /// Made while the device worked on the step before.
    next: Option<Result<(Vec<Asking>, Round)>>,
    /// Whether the plan has only examples that the model can read.
    is_screened: bool,
    /// Results that wait for TENT on their group.
    held: Vec<ItemResult>,
    /// The conditions that it has done for the first group of those.
    tuned: usize,
}

/// An item on its way to a result.
type Asking = (Inquiry, Poser);

/// What was kept of a step's passes, by [`key`].
type Recorded = BTreeMap<Key, Parts>;
type Key = (String, Option<String>, Vec<String>);

fn key(request: &Request) -> Key {
    (request.prompt.clone(), request.pair.clone(), request.continuations.clone())
}

/// What a few items ask of the model next.
#[derive(Default)]
struct Round {
    /// For each item.
    queries: Vec<Vec<Query>>,
    requests: Vec<Request>,
    encoded: Vec<Encoded>,
}

impl TextEvaluation {
    /// A run over valid `items`, in their order.
    pub fn new(plan: TextPlan, items: Vec<Item>) -> Self {
        Self {
            plan,
            items: items.into_iter(),
            index: 0,
            next: None,
            is_screened: false,
            held: Vec::new(),
            tuned: 0,
        }
    }

    /// The same as the part of a run that starts at this place. Probes read only a run's first items,
    /// and with TENT it must be the start of a [`GROUP`].
    pub fn starting_at(self, index: usize) -> Self {
        Self { index, ..self }
    }

    /// Whether every item has been taken.
    pub fn is_done(&self) -> bool {
        self.is_scored() && self.held.is_empty()
    }

    fn is_scored(&self) -> bool {
        self.items.len() == 0 && self.next.is_none()
    }

    /// Whether the model needs [`TextModel::load_tunable`] before the first step.
    pub fn tunes(&self) -> bool {
        self.plan.experiment().methods().need(Need::Answers) && self.items.len() >= FEWEST
    }

    /// Does a little work, and gives the items that are then answered under every condition. After an error,
    /// those that it worked on have no result.
    pub async fn step(&mut self, model: &TextModel) -> Result<Vec<ItemResult>> {
        if !model.is_classifier() || !self.plan.experiment().methods().need(Need::Answers) {
            return self.score(model).await;
        }
        let size = self.held.len().min(GROUP);
        if size < GROUP && !self.is_scored() {
            let scored = self.score(model).await?;
            self.held.extend(scored);
        } else if self.tuned <= self.plan.steps().count() {
            self.tune(size, model).await?;
            self.tuned += 1;
        } else {
            self.tuned = 0;
            return Ok(self.held.drain(..size).collect());
        }
        Ok(Vec::new())
    }

    /// Notes TENT's answers for the first `size` held results, under the next condition.
    async fn tune(&mut self, size: usize, model: &TextModel) -> Result<()> {
        let (place, scoring) = (self.tuned, self.plan.experiment().options.scoring);
        let answer = |(member, result)| Some((member, probed(&self.plan, result)[place]?.clone()));
        let members: Vec<_> = self.held[..size].iter().enumerate().filter_map(answer).collect();
        if members.len() >= FEWEST {
            let scores =
                model.tent(&Vec::from_iter(members.iter().map(|(_, own)| own.request.clone()))).await?;
            for ((member, Answer { query, request, .. }), scores) in members.into_iter().zip(scores) {
                let (readings, answer) =
                    (&mut self.held[member].readings, Answer::new(query, request, scores, scoring));
                readings.resize_with(1 + self.plan.steps().count(), Reading::default);
                readings[place] = readings[place].with(TENT, vec![answer.predicted as f32]);
            }
        }
        Ok(())
    }

    async fn score(&mut self, model: &TextModel) -> Result<Vec<ItemResult>> {
        let prompt = self.plan.experiment().options;
        let (mut inquiries, mut round) = self.next.take().unwrap_or_else(|| self.prepare(model))?;
        let (watch, mut recorded) =
            (Watch::of(&self.plan.experiment().methods(), self.index), Recorded::new());
        while !round.requests.is_empty() {
            let untapped = &mut |_: &str, activations| activations;
            let prepare_next = async {
                if self.next.is_none() && self.items.len() > 0 {
                    self.next = Some(self.prepare(model));
                }
            };
            let replies = zip(model.reply_encoded(&round.encoded, untapped, watch), prepare_next).await.0?;
            let Round { queries, requests, .. } = std::mem::take(&mut round);
            let mut replies = requests.into_iter().zip(replies);
            for ((inquiry, poser), queries) in inquiries.iter_mut().zip(queries) {
                let answer = |(query, (request, reply)): (_, (Request, Option<_>))| {
                    let (reply, parts) = reply?;
                    if watch.features {
                        recorded.insert(key(&request), parts);
                    }
                    Some(match reply {
                        ModelReply::Scores(scores) => Answer::new(query, request, scores, prompt.scoring),
                        ModelReply::Text(text) => Answer::written(query, request, text),
                    })
                };
                inquiry.answer(queries.into_iter().zip(&mut replies).map(answer).collect());
                round.add(inquiry, poser, model)?;
            }
        }
        let mut results: Vec<_> = inquiries.into_iter().map(|(inquiry, _)| inquiry.finish()).collect();
        for result in &mut results {
            if watch.features {
                result.readings = self.readings(result, &recorded, model).await?;
            }
            self.index += 1;
        }
        Ok(results)
    }

    async fn readings(
        &self,
        result: &ItemResult,
        recorded: &Recorded,
        model: &TextModel,
    ) -> Result<Vec<Reading>> {
        let (experiment, answers) = (self.plan.experiment(), probed(&self.plan, result));
        let parts = |Answer { request, .. }: &Answer| recorded[&key(request)].clone();
        let mut parts: Vec<_> = answers.iter().map(|own| own.map(parts).unwrap_or_default()).collect();
        if experiment.methods().need(Need::Words) {
            for (place, answer) in words::chosen(&answers, self.index) {
                let weights = words::weigh(answer, experiment.options.scoring, model).await?;
                parts[place].extend(weights.map(|weights| (WORDS.into(), weights)));
            }
        }
        Ok(Reading::within_budget(parts.iter().map(|parts| Reading::new(parts)).collect(), self.index))
    }

    fn prepare(&mut self, model: &TextModel) -> Result<(Vec<Asking>, Round)> {
        if !std::mem::replace(&mut self.is_screened, true) {
            self.plan = with_readable_examples(&self.plan, model);
        }
        let (mut inquiries, mut round) = (Vec::new(), Round::default());
        let mut room = model.compute().queries_per_step();
        while room > 0
            && let Some(item) = self.items.next()
        {
            let (inquiry, mut poser) = Poser::start(&self.plan, &item, model)?;
            let cost = |request: &Request| {
                let texts = [&request.prompt].into_iter().chain(&request.pair).chain(&request.continuations);
                texts.map(String::len).sum::<usize>().div_ceil(QUERY_BYTES)
            };
            // An item that is left out takes room too, so that a step of such items ends.
            let spent: usize = round.add(&inquiry, &mut poser, model)?.iter().map(cost).sum();
            room = room.saturating_sub(spent.max(1));
            inquiries.push((inquiry, poser));
        }
        Ok((inquiries, round))
    }
}

impl Round {
    /// Adds an item's pending queries, and returns their requests.
    fn add(&mut self, inquiry: &Inquiry, poser: &mut Poser, model: &TextModel) -> Result<&[Request]> {
        let (queries, first) = (inquiry.pending(), self.requests.len());
        for query in &queries {
            let (request, encoded) = poser.pose(query, model)?;
            self.requests.push(request);
            self.encoded.push(encoded);
        }
        self.queries.push(queries);
        Ok(&self.requests[first..])
    }
}

/// For each trial up to the remedies', its answer if probes and repairs can use it.
fn probed<'a>(plan: &TextPlan, result: &'a ItemResult) -> Vec<Option<&'a Answer>> {
    let is_read = [true].into_iter().chain(plan.steps().map(|step| !step.is_control()));
    let answers = result.trials.iter().zip(is_read).map(|(trial, is_read)| match trial.outcome.as_deref() {
        Ok([answer]) if is_read && answer.written.is_none() => Some(answer),
        _ => None,
    });
    answers.collect()
}
