//! Figures, files, comparisons, slices and the harness's round trip, on made-up runs and real logs.

mod analysis;
mod figures;
mod files;
mod harness;
mod verdicts;

use brittle_text::data::Builtin;
use brittle_text::item::Item;
use brittle_text::perturb::TextSpec;
use brittle_text::plan::TextPlan;
use brittle_text::query::Query;
use brittle_text::result::{Answer, ItemResult, Trial};
use brittle_text::{TextExperiment, TextRun};
use proptest::test_runner::{Config, RngSeed};

const SITE: &str = "https://example.org/";

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

fn experiment(specs: &[&str], limit: u32) -> TextExperiment {
    let perturbations = specs.iter().map(|spec| TextSpec::parse(spec, &[]).unwrap()).collect();
    TextExperiment { perturbations, limit: Some(limit), ..TextExperiment::default() }.versioned()
}

/// A run on the built-in questions, right where `is_right` says so for an item's and a trial's index.
fn run(experiment: &TextExperiment, is_right: impl Fn(usize, usize) -> bool) -> TextRun {
    let (plan, scoring) = (TextPlan::new(experiment.clone()).unwrap(), experiment.options.scoring);
    let result = |(index, item): (usize, &Item)| {
        let trial = |(place, Trial { condition, outcome }): (usize, Trial<Query>)| {
            let answer = |query: Query| {
                let (count, request) = (query.options.len(), query.request(scoring));
                let mut scores = vec![-900.0; count];
                scores[(query.gold + usize::from(!is_right(index, place))) % count] = -0.1;
                Answer::new(query, request, scores, scoring)
            };
            Trial { condition, outcome: outcome.map(|queries| queries.into_iter().map(answer).collect()) }
        };
        let mut trials = plan.trials(item);
        // A remedy's trial asks what the one that it repeats does.
        for condition in plan.condition_ids().split_off(trials.len()) {
            let repeated = trials.iter().find(|trial| condition.split('~').next() == Some(&trial.condition));
            trials.push(Trial { outcome: repeated.unwrap().outcome.clone(), condition });
        }
        let trials = trials.into_iter().enumerate().map(trial).collect();
        ItemResult { item: item.id.clone(), trials, tags: Default::default(), readings: Vec::new() }
    };
    let results: Vec<_> =
        experiment.select(&Builtin::QUESTIONS.items()).iter().enumerate().map(result).collect();
    TextRun { experiment: experiment.clone(), planned: results.len(), device: None, results }
}
