//! Every trial of a plan, in step with each other.

use brittle_labs_spec::frame::Frame;
use brittle_labs_spec::plan::LabPlan;
use brittle_labs_spec::reading::LabOutcome;
use brittle_tensors::Result;
use brittle_tensors::device::Compute;

use crate::labs::{self, Trial};
use crate::readout::Readout;

/// A plan in training.
pub struct Session {
    compute: Compute,
    /// By run, and then by seed.
    trials: Vec<Vec<TrialState>>,
    steps_taken: u32,
}

enum TrialState {
    Training(Box<dyn Trial>),
    /// The weights of this arm blew up, which ends the whole trial.
    Diverged {
        arm: usize,
    },
}

impl Session {
    /// Makes the data and the first weights of a checked plan.
    pub async fn start(plan: &LabPlan, compute: &Compute) -> Result<Self> {
        compute.device_with_gradients().await?;
        let starting = async {
            let mut trials = Vec::new();
            for run in &plan.runs {
                let mut of_run = Vec::new();
                for seed in plan.each_seed() {
                    let trial = labs::start(&plan.lab, &run.settings, seed, compute).await?;
                    of_run.push(TrialState::Training(trial));
                }
                trials.push(of_run);
            }
            Ok(trials)
        };
        Ok(Self { compute: compute.clone(), trials: compute.guard(starting).await?, steps_taken: 0 })
    }

    /// Trains until `to` steps have been taken in all, and measures. `plan` may differ from the one that it
    /// started with in changes that are still to come. Measuring changes nothing about the training.
    pub async fn advance(&mut self, plan: &LabPlan, to: u32) -> Result<Frame> {
        let steps = self.steps_taken..to;
        self.steps_taken = self.steps_taken.max(to);
        let training = async {
            let mut outcomes = Vec::new();
            for (run, trials) in plan.runs.iter().zip(&mut self.trials) {
                let mut of_run = Vec::new();
                for (seed_index, state) in trials.iter_mut().enumerate() {
                    let outcome = match state {
                        TrialState::Training(trial) => {
                            for step in steps.clone() {
                                trial.step(step, &run.settings_at(step));
                            }
                            let with_pictures = seed_index == 0;
                            let readouts =
                                trial.measure(&run.settings_at(to.saturating_sub(1)), with_pictures);
                            Readout::outcome(readouts, &self.compute).await?
                        }
                        TrialState::Diverged { arm } => LabOutcome::Diverged(*arm),
                    };
                    if let LabOutcome::Diverged(arm) = outcome {
                        *state = TrialState::Diverged { arm };
                    }
                    of_run.push(outcome);
                }
                outcomes.push(of_run);
            }
            Ok(outcomes)
        };
        Ok(Frame { trials: self.compute.guard(training).await?, step: self.steps_taken })
    }
}
