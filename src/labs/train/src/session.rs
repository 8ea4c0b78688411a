//! Every trial of a plan, in step with each other.

use brittle_engine::Result;
use brittle_engine::device::Compute;
use brittle_labs_spec::frame::{Frame, LabOutcome};
use brittle_labs_spec::plan::LabPlan;

use crate::labs::{self, Trial};
use crate::readout::Readout;

/// A plan in training.
pub struct Session {
    compute: Compute,
    /// By run, and then by seed; or the arm that diverged.
    trials: Vec<Vec<Result<Box<dyn Trial>, usize>>>,
    step: u32,
}

impl Session {
    /// Makes the data and the first weights of a checked plan.
    pub async fn start(plan: &LabPlan, compute: &Compute) -> Result<Self> {
        let all = async {
            let mut trials = Vec::new();
            for run in &plan.runs {
                let own: &mut Vec<_> = trials.push_mut(Vec::new());
                for seed in plan.each_seed() {
                    own.push(Ok(labs::start(&plan.lab, &run.settings, seed, compute).await?));
                }
            }
            Ok(trials)
        };
        Ok(Self { compute: compute.clone(), trials: compute.guard(all).await?, step: 0 })
    }

    /// Trains until `to` steps have been taken in all, and measures. `plan` may differ from the one that it
    /// started with in changes that are still to come. Measuring changes nothing about the training.
    pub async fn advance(&mut self, plan: &LabPlan, to: u32) -> Result<Frame> {
        let (compute, steps) = (&self.compute, self.step..to);
        self.step = self.step.max(to);
        let all = async {
            let mut outcomes = Vec::new();
            for (run, trials) in plan.runs.iter().zip(&mut self.trials) {
                let own: &mut Vec<_> = outcomes.push_mut(Vec::new());
                for slot in trials {
                    let outcome = match slot {
                        Ok(trial) => {
                            steps.clone().for_each(|step| trial.step(step, &run.settings_at(step)));
                            let readouts =
                                trial.measure(&run.settings_at(to.saturating_sub(1)), own.is_empty());
                            Readout::outcome(readouts, compute).await?
                        }
                        Err(arm) => LabOutcome::Diverged(*arm),
                    };
                    if let LabOutcome::Diverged(arm) = outcome {
                        *slot = Err(arm);
                    }
                    own.push(outcome);
                }
            }
            Ok(outcomes)
        };
        Ok(Frame { trials: compute.guard(all).await?, step: self.step })
    }
}
