//! From an experiment to the queries for each item.

use std::sync::Arc;

use crate::experiment::{Experiment, ExperimentError};
use crate::item::Item;
use crate::perturb::{Perturbation, SettingsError};
use crate::query::Query;
use crate::result::{BASELINE, BASELINE_LABEL, LeftOut, Trial};
use crate::step::Step;

/// A valid experiment, with its perturbations looked up.
#[derive(Clone)]
pub struct Plan {
    experiment: Experiment,
    /// The steps of each of the experiment's perturbations.
    steps: Arc<[Vec<Step>]>,
}

impl Plan {
    /// Validates the experiment.
    pub fn new(experiment: Experiment) -> Result<Self, ExperimentError> {
        experiment.validate()?;
        let steps = experiment.perturbations.iter().map(|spec| Ok(Step::all(&spec.chain()?)));
        Ok(Self { steps: steps.collect::<Result<_, SettingsError>>()?, experiment })
    }

    /// The experiment that this plans.
    pub fn experiment(&self) -> &Experiment {
        &self.experiment
    }

    /// The perturbations that stand alone, without a chain.
    pub fn perturbations(&self) -> impl Iterator<Item = &'static Perturbation> {
        let alone = self.steps.iter().filter(|steps| steps[0].stages().count() == 1);
        alone.map(|steps| steps[0].first.perturbation)
    }

    /// Every condition but the baseline, in order.
    pub fn steps(&self) -> impl Iterator<Item = &Step> {
        self.steps.iter().flatten()
    }

    /// The title of the baseline and then of each step.
    pub fn labels(&self) -> impl Iterator<Item = String> {
        [BASELINE_LABEL.into()].into_iter().chain(self.steps().map(Step::title))
    }

    /// Refuses a perturbation that applies to none of `items`, before any model is loaded.
    pub fn check(&self, items: &[Item]) -> Result<(), SettingsError> {
        for step in self.steps.iter().map(|steps| &steps[0]) {
            step.stages().try_for_each(|stage| stage.perturbation.check(&stage.params, items))?;
            let refusals = items
                .iter()
                .map(|item| self.queries(step, item).err().filter(|why| *why != LeftOut::Unchanged));
            if let Some(&[why, ..]) = refusals.collect::<Option<Vec<_>>>().as_deref() {
                let Perturbation { label, applies_to, .. } = *step.first.perturbation;
                let advice = if step.stages().count() > 1 {
                    "Try another order or a shorter chain."
                } else {
                    applies_to
                };
                return Err(SettingsError::Inapplicable { label, why, advice });
            }
        }
        Ok(())
    }

    fn queries(&self, step: &Step, item: &Item) -> Result<Vec<Query>, LeftOut> {
        step.queries(item, self.experiment.seed, self.experiment.prompt.scoring)
    }

    /// The queries for a valid item under the baseline and then each of [`steps`](Self::steps).
    pub fn trials(&self, item: &Item) -> Vec<Trial<Query>> {
        let baseline = Trial { condition: BASELINE.into(), outcome: Ok(vec![Query::from(item)]) };
        let perturbed =
            self.steps().map(|step| Trial { condition: step.id(), outcome: self.queries(step, item) });
        [baseline].into_iter().chain(perturbed).collect()
    }
}
