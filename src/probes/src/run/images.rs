//! The study of a run on images.

use brittle_eval::compare::names;
use brittle_eval::condition::BASELINE_LABEL;
use brittle_image::ImageRun;
use brittle_image::result::{PhotoResult, trial_ids};
use brittle_image::run::ImageResults;

use super::recorded::Layers;
use super::{Classes, ProbedCondition, ProbedItem, ProbedRun, ProbedTrial};

impl ProbedRun {
    /// One for each of some checked runs.
    pub fn of_images(runs: &[ImageRun]) -> Vec<Self> {
        runs.iter().zip(names(runs)).map(|(run, name)| study(run, name)).collect()
    }
}

fn study(run: &ImageRun, name: String) -> ProbedRun {
    let (experiment, conditions, mut layers) =
        (&run.experiment, run.perturbed_conditions(), Layers::default());
    let mut trial = |result: &PhotoResult, place: usize| {
        if !run.counts(result, place) {
            return None;
        }
        let (gold, answer) = (result.gold, result.trials[place].answer);
        let repaired = result.repaired.iter().map(|(id, answers)| (id.clone(), answers[place])).collect();
        let mut trial = ProbedTrial {
            gold,
            is_right: gold.map(|gold| gold == answer),
            answer,
            repaired,
            ..ProbedTrial::default()
        };
        layers.read(result.readings.get(place), run.details.answers.len(), &mut trial);
        Some(trial)
    };
    let titles = [BASELINE_LABEL.into()].into_iter().chain(conditions.iter().map(|own| own.title()));
    let condition = |(place, (id, title))| ProbedCondition {
        id,
        title,
        trials: run.scored().map(|own| trial(own, place)).collect(),
    };
    let conditions = trial_ids(&conditions).into_iter().zip(titles).enumerate().map(condition).collect();
    let item = |own: &PhotoResult| ProbedItem {
        id: own.item.clone(),
        text: own.item.clone()
            + &own.gold.map(|gold| format!(" ({})", run.details.answers[gold])).unwrap_or_default(),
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
