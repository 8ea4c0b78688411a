//! Chooses between the CPU and WebGPU by timing both on the plan at hand.

use brittle_base::device::{DeviceChoice, DeviceInfo};
use brittle_labs_spec::plan::LabPlan;
use brittle_tensors::Result;
use brittle_tensors::device::Compute;
use brittle_tensors::device::clock::Stopwatch;

use crate::session::Session;

/// The most steps that are timed, together with one measurement.
const TIMED_STEPS: u32 = 8;

/// The devices that a lab may train on.
pub struct Devices {
    chosen: Compute,
    /// The CPU, if the choice is automatic and `chosen` is a GPU.
    rival: Option<Compute>,
    last_timing: Option<Timing>,
}

/// The seconds that each device took for a few steps of a plan.
struct Timing {
    plan: LabPlan,
    gpu: f64,
    cpu: f64,
}

impl Devices {
    /// Opens what a choice allows. A process can open its GPU only once.
    pub async fn open(choice: DeviceChoice) -> Result<Self> {
        let chosen = Compute::open(choice).await?;
        let is_contested = choice == DeviceChoice::Auto && chosen.info().gpu;
        let rival = if is_contested { Some(Compute::open(DeviceChoice::Cpu).await?) } else { None };
        Ok(Self::between(chosen, rival))
    }

    /// Each plan will train on the faster of a GPU and its rival, the CPU. Without a rival it is on `chosen`.
    pub fn between(chosen: Compute, rival: Option<Compute>) -> Self {
        Self { chosen, rival, last_timing: None }
    }

    /// Starts a checked plan, and says where.
    pub async fn start(&mut self, plan: &LabPlan) -> Result<(Session, DeviceInfo)> {
        let Some(rival) = &self.rival else {
            return Ok((Session::start(plan, &self.chosen).await?, self.chosen.info().clone()));
        };
        let sample = timing_sample(plan);
        let timing = match self.last_timing.take().filter(|timing| timing.plan == sample) {
            Some(timing) => timing,
            None => Timing {
                gpu: time(&sample, &self.chosen).await?,
                cpu: time(&sample, rival).await?,
                plan: sample,
            },
        };
        let timing = self.last_timing.insert(timing);
        let [gpu, cpu] = [timing.gpu, timing.cpu].map(|time| format!("{:.1} ms", time * 1000.0));
        let (compute, description) = if timing.gpu < timing.cpu {
            let name = &self.chosen.info().description;
            (&self.chosen, format!("{name}, which took {gpu} in a trial where the CPU took {cpu}"))
        } else {
            (rival, format!("the CPU, which took {cpu} in a trial where WebGPU took {gpu}"))
        };
        Ok((Session::start(plan, compute).await?, DeviceInfo { gpu: compute.info().gpu, description }))
    }
}

/// The plan with only what sets the sizes of its tensors, so that one timing serves every seed and rate.
fn timing_sample(plan: &LabPlan) -> LabPlan {
    let mut sample = LabPlan { seed: 0, seeds: 1, steps: 1, ..plan.clone() };
    for run in &mut sample.runs {
        run.changes.clear();
        let live = plan.lab().settings.iter().filter(|setting| setting.live);
        run.settings.0.extend(live.map(|setting| (setting.id.into(), setting.default.into())));
    }
    sample
}

async fn time(plan: &LabPlan, compute: &Compute) -> Result<f64> {
    let mut session = Session::start(plan, compute).await?;
    let steps = plan.lab().measure_every.min(TIMED_STEPS);
    // The first steps are not timed, because they compile the shaders.
    session.advance(plan, steps).await?;
    let stopwatch = Stopwatch::start();
    session.advance(plan, 2 * steps).await?;
    Ok(stopwatch.seconds())
}
