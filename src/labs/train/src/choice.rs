//! Chooses between the CPU and WebGPU by timing both on the plan at hand.

use std::time::Duration;

use brittle_base::device::{DeviceChoice, DeviceInfo};
use brittle_engine::Result;
use brittle_engine::device::Compute;
use brittle_labs_spec::plan::LabPlan;
use web_time::Instant;

use crate::Session;

/// The most steps that are timed, with one measurement. Shaders are compiled before that.
const TIMED: u32 = 8;

/// The devices that a lab may train on.
pub struct Devices {
    chosen: Compute,
    /// The CPU, if the choice is automatic and `chosen` is a GPU.
    rival: Option<Compute>,
    /// The plan that was last timed, and the times of `chosen` and `rival`.
    timed: Option<(LabPlan, [Duration; 2])>,
}

impl Devices {
    /// Opens what a choice allows. A process can open its GPU only once.
    pub async fn open(choice: DeviceChoice) -> Result<Self> {
        let chosen = Compute::open(choice).await?;
        let is_contested = choice == DeviceChoice::Auto && chosen.info().gpu;
        Ok(Self::between(
            chosen,
            if is_contested { Some(Compute::open(DeviceChoice::Cpu).await?) } else { None },
        ))
    }

    /// The faster of a GPU and its rival, the CPU, or without one the device itself.
    pub fn between(chosen: Compute, rival: Option<Compute>) -> Self {
        Self { chosen, rival, timed: None }
    }

    /// Starts a checked plan, and says where.
    pub async fn start(&mut self, plan: &LabPlan) -> Result<(Session, DeviceInfo)> {
        let Some(rival) = &self.rival else {
            return Ok((Session::start(plan, &self.chosen).await?, self.chosen.info().clone()));
        };
        // What sets the sizes.
        let mut sample = LabPlan { seed: 0, seeds: 1, steps: 1, ..plan.clone() };
        for run in &mut sample.runs {
            run.changes.clear();
            let live = plan.lab().settings.iter().filter(|setting| setting.live);
            run.settings.0.extend(live.map(|setting| (setting.id.into(), setting.default.into())));
        }
        let times = match self.timed.take().filter(|(timed, _)| *timed == sample) {
            Some((_, times)) => times,
            None => [time(&sample, &self.chosen).await?, time(&sample, rival).await?],
        };
        self.timed = Some((sample, times));
        let [gpu, cpu] = times.map(|own| format!("{:.1} ms", own.as_secs_f64() * 1000.0));
        let (compute, description) = if times[0] < times[1] {
            (
                &self.chosen,
                format!(
                    "{}, which took {gpu} in a trial where the CPU took {cpu}",
                    self.chosen.info().description
                ),
            )
        } else {
            (rival, format!("the CPU, which took {cpu} in a trial where WebGPU took {gpu}"))
        };
        Ok((Session::start(plan, compute).await?, DeviceInfo { gpu: compute.info().gpu, description }))
    }
}

async fn time(plan: &LabPlan, compute: &Compute) -> Result<Duration> {
    let (mut session, steps) = (Session::start(plan, compute).await?, plan.lab().every.min(TIMED));
    session.advance(plan, steps).await?;
    #[allow(clippy::disallowed_methods, reason = "on wasm, this is web-time’s own")]
    let start = Instant::now();
    session.advance(plan, 2 * steps).await?;
    Ok(start.elapsed())
}
