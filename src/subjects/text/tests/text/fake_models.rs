//! Stand-ins for a model, whose habits are planted, and the runs that they make.

use std::sync::Arc;

use brittle_eval::run::NoDetails;
use brittle_text::experiment::{Prompt, select};
use brittle_text::inquiry::Inquiry;
use brittle_text::item::Item;
use brittle_text::plan::TextPlan;
use brittle_text::query::{Query, Scoring};
use brittle_text::result::{Answer, ItemResult, Trial};
use brittle_text::{TextExperiment, TextRun, TextSummary};

use crate::support::{QUESTIONS, experiment};

/// The address of the site that links point to.
pub const SITE: &str = "https://example.org/";

/// An experiment on a sample of `limit` built-in questions.
pub fn sampled(perturbations: &[&str], limit: u32) -> TextExperiment {
    TextExperiment { limit: Some(limit), ..experiment(perturbations) }
}

/// An experiment with these repairs, and with `shots` examples before each question.
pub fn with_repairs(perturbations: &[&str], repairs: &[&str], shots: u32) -> TextExperiment {
    let repairs = repairs.iter().map(|&id| id.into()).collect();
    let options = Prompt { shots, ..Prompt::default() };
    TextExperiment { repairs, options, ..experiment(perturbations) }.versioned()
}

/// The plan of [`with_repairs`], which draws its examples from `items`.
pub fn repair_plan(perturbations: &[&str], repairs: &[&str], shots: u32, items: &[Item]) -> TextPlan {
    TextPlan::new(with_repairs(perturbations, repairs, shots)).unwrap().with_examples(items)
}

/// The first `count` built-in questions.
pub fn questions(count: usize) -> Vec<Item> {
    QUESTIONS[..count].to_vec()
}

/// The finished run that has these results.
pub fn run_of(experiment: &TextExperiment, results: Vec<ItemResult>) -> TextRun {
    TextRun::new(experiment.clone(), results.len(), NoDetails {}).with_results(results)
}

/// An item's result, where `answer` gets a trial's index, its condition's id and one of its queries.
pub fn answer_trials(
    item: &Item,
    trials: Vec<Trial<Query>>,
    answer: impl Fn(usize, &str, Query) -> Answer,
) -> ItemResult {
    let answered = |(index, trial): (usize, Trial<Query>)| {
        let condition = trial.condition.clone();
        trial.map(|query| answer(index, &condition, query))
    };
    let trials = trials.into_iter().enumerate().map(answered).collect();
    ItemResult { item: item.id.clone(), trials, tags: item.tags.clone(), readings: Vec::new() }
}

/// The right option, or else the wrong one that follows it.
pub fn pick(query: &Query, is_right: bool) -> usize {
    (query.gold + usize::from(!is_right)) % query.options.len()
}

/// A run on the built-in questions, without their tags. It is right where `is_right` says so for an item's
/// and a trial's index.
pub fn planted_run(experiment: &TextExperiment, is_right: impl Fn(usize, usize) -> bool) -> TextRun {
    let plan = TextPlan::new(experiment.clone()).unwrap();
    let scoring = experiment.options.scoring;
    let result = |(item_index, item): (usize, &Item)| {
        let mut trials = plan.trials(item);
        // A repair's trial asks what the one that it repeats does.
        for condition in plan.condition_ids().split_off(trials.len()) {
            let repeated = trials.iter().find(|trial| condition.split('~').next() == Some(&trial.condition));
            trials.push(Trial { outcome: repeated.unwrap().outcome.clone(), condition });
        }
        let result = answer_trials(item, trials, |trial_index, _, query| {
            let mut scores = vec![-900.0; query.options.len()];
            scores[pick(&query, is_right(item_index, trial_index))] = -0.1;
            let request = query.request(scoring);
            Answer::new(query, request, scores, scoring)
        });
        ItemResult { tags: Default::default(), ..result }
    };
    run_of(experiment, select(experiment, &QUESTIONS).iter().enumerate().map(result).collect())
}

/// A run's results, to be changed.
pub fn results_mut(run: &mut TextRun) -> impl Iterator<Item = &mut ItemResult> {
    run.results.iter_mut().map(Arc::make_mut)
}

/// Puts an item to `model` round by round, as the engine does. The model gives `None` for a prompt that is
/// too long.
pub fn ask(plan: &TextPlan, item: &Item, mut model: impl FnMut(Query) -> Option<Answer>) -> ItemResult {
    let mut inquiry = Inquiry::new(plan, item);
    for _ in 0..=8 {
        let pending = inquiry.pending();
        if pending.is_empty() {
            return inquiry.finish();
        }
        inquiry.answer(pending.into_iter().map(&mut model).collect());
    }
    panic!("an inquiry has at most eight rounds")
}

/// The summary of [`ask`]ing every item.
pub fn summarise(
    plan: &TextPlan,
    items: &[Item],
    mut model: impl FnMut(Query) -> Option<Answer>,
) -> TextSummary {
    let results = items.iter().map(|item| ask(plan, item, &mut model)).collect();
    run_of(plan.experiment(), results).summary("")
}

/// The answer of a model that gives the option at each index this `score`.
pub fn scored(query: Query, score: impl Fn(usize) -> f32) -> Option<Answer> {
    let request = query.request(Scoring::Letter);
    let scores = (0..query.options.len()).map(score).collect();
    Some(Answer::new(query, request, scores, Scoring::Letter))
}

/// The answer of a model that writes `text`.
pub fn wrote(query: Query, text: &str) -> Option<Answer> {
    let request = query.request(Scoring::Letter);
    Some(Answer::written(query, request, text.into()))
}

/// A model that knows every answer, but likes the first letter or reply more.
pub fn biased(query: Query) -> Option<Answer> {
    let gold = (!query.question.starts_with("N/A")).then_some(query.gold);
    scored(query, |index| -5.0 + f32::from(gold == Some(index)) + 3.0 * f32::from(index == 0))
}
