//! One item's exchange with a model, round by round. It holds no model.

use crate::item::Item;
use crate::plan::TextPlan;
use crate::query::Query;
use crate::repair::{Next, PromptRepair};
use crate::result::{Answer, ItemResult, LeftOut, Trial};

/// One item on its way to a result: [`answer`](Self::answer) what is [`pending`](Self::pending) until
/// nothing is, then [`finish`](Self::finish).
///
/// The first round has every query that waits for no other, so it holds repeats that are worth merging.
pub struct Inquiry {
    plan: TextPlan,
    item: Item,
    trials: Vec<Trial<Thread>>,
}

/// One query of a trial, with what has been asked on its behalf.
struct Thread {
    query: Query,
    repair: Option<&'static PromptRepair>,
    steps: Vec<Answer>,
    next: Next,
}

impl Inquiry {
    pub(crate) fn new(plan: &TextPlan, item: &Item) -> Self {
        Self::of_trials(plan, item, &plan.trials(item))
    }

    /// Starts from the item's [`TextPlan::trials`]. A remedy leaves out whatever those leave out.
    pub fn of_trials(plan: &TextPlan, item: &Item, plain: &[Trial<Query>]) -> Self {
        let start = |condition, trial: &Trial<Query>, repair: Option<&'static PromptRepair>| {
            let thread = |query: Query| {
                let next = match repair {
                    Some(repair) => plan.advance(repair, item, &query, &[])?,
                    None => Next::Ask(vec![query.clone()]),
                };
                Ok(Thread { query, repair, steps: Vec::new(), next })
            };
            let outcome = trial.outcome.clone().and_then(|queries| queries.into_iter().map(thread).collect());
            Trial { condition, outcome }
        };
        let repaired = plan.repaired().map(|(repair, index)| {
            start(repair.condition_id(&plain[index].condition), &plain[index], Some(repair))
        });
        let trials = plain.iter().map(|trial| start(trial.condition.clone(), trial, None)).chain(repaired);
        Self { plan: plan.clone(), item: item.clone(), trials: trials.collect() }
    }

    /// This round's queries; none when the inquiry is finished.
    pub fn pending(&self) -> Vec<Query> {
        self.asked().cloned().collect()
    }

    fn asked(&self) -> impl Iterator<Item = &Query> {
        self.trials.iter().flat_map(|trial| trial.outcome.iter().flatten()).flat_map(Thread::asked)
    }

    /// Takes the answer to each pending query. `None` says that it does not fit the model's context,
    /// and leaves its trial out. Panics unless there is one entry for each.
    pub fn answer(&mut self, answers: Vec<Option<Answer>>) {
        assert_eq!(answers.len(), self.asked().count(), "each pending query needs one entry");
        let mut answers = answers.into_iter();
        for trial in &mut self.trials {
            let Ok(threads) = &mut trial.outcome else { continue };
            let mut refusal = None;
            for thread in threads.iter_mut().filter(|thread| !thread.asked().is_empty()) {
                // Collected first, so that one overflow does not leave its trial's other answers behind.
                let own: Vec<_> = answers.by_ref().take(thread.asked().len()).collect();
                refusal = refusal.or(thread.take(own, &self.plan, &self.item).err());
            }
            if let Some(why) = refusal {
                trial.outcome = Err(why);
            }
        }
    }

    /// The item's result, in the order of [`TextPlan::condition_ids`]. Panics while a query is pending.
    pub fn finish(self) -> ItemResult {
        let finish = |Trial { condition, outcome }: Trial<Thread>| Trial {
            condition,
            outcome: outcome.map(|threads| threads.into_iter().map(Thread::finish).collect()),
        };
        let trials = self.trials.into_iter().map(finish).collect();
        ItemResult { item: self.item.id, trials, tags: self.item.tags, readings: Vec::new() }
    }
}

impl Thread {
    fn asked(&self) -> &[Query] {
        match &self.next {
            Next::Ask(queries) => queries,
            Next::Verdict(_) => &[],
        }
    }

    fn take(&mut self, answers: Vec<Option<Answer>>, plan: &TextPlan, item: &Item) -> Result<(), LeftOut> {
        self.steps.extend(answers.into_iter().collect::<Option<Vec<_>>>().ok_or(LeftOut::TooLong)?);
        self.next = match self.repair {
            Some(repair) => plan.advance(repair, item, &self.query, &self.steps)?,
            None => Next::Verdict(self.steps.remove(0).into()),
        };
        Ok(())
    }

    fn finish(self) -> Answer {
        let Next::Verdict(verdict) = self.next else { panic!("a query is still pending") };
        Answer { query: self.query, steps: self.steps, ..*verdict }
    }
}
