//! A run on images as probes see it.

use brittle_eval::compare::names;
use brittle_eval::condition::BASELINE_LABEL;
use brittle_image::ImageRun;
use brittle_image::result::{PhotoResult, trial_ids};
use brittle_image::run::ImageResults;

use super::recorded::Layers;
use super::{Classes, ProbedCondition, ProbedItem, ProbedRun, ProbedTrial};

impl ProbedRun {
    /// Converts runs, which must have passed their check.
    pub fn of_images(runs: &[ImageRun]) -> Vec<Self> {
        runs.iter().zip(names(runs)).map(|(run, name)| convert(run, name)).collect()
    }
}

fn convert(run: &ImageRun, name: String) -> ProbedRun {
    let experiment = &run.experiment;
    let perturbed = run.perturbed_conditions();
    let mut layers = Layers::default();
    let mut trial = |result: &PhotoResult, condition: usize| {
        if !run.counts(result, condition) {
            return None;
        }
        let gold = result.gold;
        let answer = result.trials[condition].answer;
        let repaired = result.repaired.iter().map(|(id, answers)| (id.clone(), answers[condition])).collect();
        let mut trial = ProbedTrial {
            gold,
            is_right: gold.map(|gold| gold == answer),
            answer,
            repaired,
            ..ProbedTrial::default()
        };
        layers.read(result.readings.get(condition), run.details.answers.len(), &mut trial);
        Some(trial)
    };
    let titles =
        [BASELINE_LABEL.into()].into_iter().chain(perturbed.iter().map(|condition| condition.title()));
    let mut conditions = Vec::new();
    for (condition, (id, title)) in trial_ids(&perturbed).into_iter().zip(titles).enumerate() {
        let trials = run.scored().map(|result| trial(result, condition)).collect();
        conditions.push(ProbedCondition { id, title, trials });
    }
    let item = |result: &PhotoResult| ProbedItem {
        id: result.item.clone(),
        text: match result.gold {
            Some(gold) => format!("{} ({})", result.item, run.details.answers[gold]),
            None => result.item.clone(),
        },
    };
    ProbedRun {
        name,
        checkpoint: format!("{:?}", experiment.model),
        model: format!("{} {} {:?}", experiment.model.id, experiment.model.revision, run.details.answers),
        data: format!("{} {} {:?}", experiment.data.sha256, experiment.seed, experiment.options.among),
        noun: "image",
        has_domains: false,
        seed: experiment.seed,
        methods: experiment.methods(),
        classes: Classes::Named,
        layers: layers.titles(),
        items: run.scored().map(item).collect(),
        conditions,
    }
}
