//! From an experiment to the queries for each item.

use crate::draw::Draws;
use crate::experiment::{Experiment, ExperimentError};
use crate::item::Item;
use crate::perturb::{Condition, Perturbation, SettingsError, Spec};
use crate::query::Query;
use crate::result::{BASELINE, BASELINE_LABEL, LeftOut, Trial};

/// A valid experiment, with its perturbations looked up.
#[derive(Clone)]
pub struct Plan {
    experiment: Experiment,
    perturbations: Vec<&'static Perturbation>,
}

/// One condition of a plan.
#[derive(Clone, Copy)]
pub struct Step<'a> {
    /// The perturbation that declares it.
    pub perturbation: &'static Perturbation,
    /// That perturbation's settings.
    pub spec: &'a Spec,
    /// The condition.
    pub condition: &'static Condition,
}

impl Step<'_> {
    /// The condition's full id, such as `option-length/right`.
    pub fn id(&self) -> String {
        format!("{}/{}", self.perturbation.id, self.condition.id)
    }
}

impl Plan {
    /// Validates the experiment.
    pub fn new(experiment: Experiment) -> Result<Self, ExperimentError> {
        experiment.validate()?;
        let perturbations =
            experiment.perturbations.iter().map(Spec::perturbation).collect::<Result<_, _>>()?;
        Ok(Self { experiment, perturbations })
    }

    /// The experiment that this plans.
    pub fn experiment(&self) -> &Experiment {
        &self.experiment
    }

    /// The perturbations with their settings.
    pub fn perturbations(&self) -> impl Iterator<Item = (&'static Perturbation, &Spec)> {
        self.perturbations.iter().copied().zip(&self.experiment.perturbations)
    }

    /// Every condition but the baseline, in order.
    pub fn steps(&self) -> impl Iterator<Item = Step<'_>> {
        self.perturbations().flat_map(|(perturbation, spec)| {
            perturbation.conditions.iter().map(move |condition| Step { perturbation, spec, condition })
        })
    }

    /// The label of the baseline and then of each step.
    pub fn labels(&self) -> impl Iterator<Item = &'static str> {
        [BASELINE_LABEL].into_iter().chain(self.steps().map(|step| step.condition.label))
    }

    /// Refuses a perturbation that could change none of `items`, before any model is loaded.
    pub fn check(&self, items: &[Item]) -> Result<(), SettingsError> {
        self.perturbations().try_for_each(|(perturbation, spec)| perturbation.check(&spec.params, items))
    }

    /// The queries for a valid item under the baseline and then each of [`steps`](Self::steps).
    pub fn trials(&self, item: &Item) -> Vec<Trial<Query>> {
        let baseline = vec![Query::from(item)];
        let mut trials = vec![Trial { condition: BASELINE.into(), outcome: Ok(baseline.clone()) }];
        for step in self.steps() {
            // Conditions of one perturbation share a stream, so they make the same choices.
            let mut draws = Draws::new(self.experiment.seed, &item.id, step.perturbation.id);
            let outcome = (step.perturbation.apply)(item, step.condition.id, &step.spec.params, &mut draws)
                .and_then(|queries| if queries == baseline { Err(LeftOut::Unchanged) } else { Ok(queries) });
            trials.push(Trial { condition: step.id(), outcome });
        }
        trials
    }
}
