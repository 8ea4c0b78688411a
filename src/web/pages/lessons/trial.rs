//! Tries the engine on this device: a timed lab on the CPU, and then a check of the CPU and of WebGPU.

use brittle_base::device::DeviceChoice;
use brittle_base::message::{CheckDevice, Command, Event};
use brittle_labs_spec::frame::Advance;
use brittle_labs_spec::plan::LabPlan;
use brittle_ui::browser::now;
use brittle_ui::engine::worker::Worker;
use serde_json::Value;
use yew::Callback;

const LAB: &str = "random-labels";
/// The timing starts after this step, so that it leaves out the engine's start.
const WARM_UP_STEP: u32 = 20;
const LAST_STEP: u32 = 120;
/// What the timed steps take on the reference machine of `docs/reference/lessons.md`, where the lessons were
/// timed too.
pub const REFERENCE_SECONDS: f64 = 1.1;

/// A reply is a lab's frame, which is not read, or a line of a check.
pub type TrialEvent = Event<Value>;

/// The parts of a trial, in their order. Each has a worker of its own.
#[derive(Clone, Copy, PartialEq)]
pub enum Stage {
    Timing,
    CheckingCpu,
    CheckingGpu,
}

#[derive(Default)]
pub struct Trial {
    /// The seconds that the timed steps took, or why they did not run.
    pub cpu: Option<Result<f64, String>>,
    /// The adapter that passed, or why none did.
    pub gpu: Option<Result<String, String>>,
    /// What the checks have found.
    pub lines: Vec<String>,
    running: Option<(Stage, Worker)>,
    /// When the timed steps began, in seconds.
    started: Option<f64>,
    /// The device that is being checked.
    device: String,
}

impl Trial {
    pub fn start(on_event: &Callback<TrialEvent>) -> Self {
        let mut trial = Self::default();
        trial.begin(Stage::Timing, on_event);
        trial
    }

    pub fn stage(&self) -> Option<Stage> {
        self.running.as_ref().map(|(stage, _)| *stage)
    }

    fn begin(&mut self, stage: Stage, on_event: &Callback<TrialEvent>) {
        let mut worker = match Worker::start(on_event.clone()) {
            Ok(worker) => worker,
            Err(why) => return self.finish(stage, Err(why), on_event),
        };
        let mut check = |device, heading: &str| {
            self.lines.extend([String::new(), heading.into()]);
            Command::Start(CheckDevice { device }.into())
        };
        match stage {
            Stage::Timing => worker.send(advance(WARM_UP_STEP)),
            Stage::CheckingCpu => worker.send(check(DeviceChoice::Cpu, "The CPU, on one core:")),
            Stage::CheckingGpu => worker.send(check(DeviceChoice::Gpu, "WebGPU:")),
        }
        self.running = Some((stage, worker));
    }

    /// Notes how a stage ended, and begins the next.
    fn finish(&mut self, stage: Stage, outcome: Result<(), String>, on_event: &Callback<TrialEvent>) {
        self.running = None;
        if let Err(why) = &outcome {
            self.lines.push(format!("It failed. {why}"));
        }
        match stage {
            Stage::Timing => {
                self.cpu = Some(outcome.map(|()| now() - self.started.unwrap_or_default()));
                self.begin(Stage::CheckingCpu, on_event);
            }
            Stage::CheckingCpu => {
                if let Err(why) = outcome {
                    self.cpu = Some(Err(why));
                }
                self.begin(Stage::CheckingGpu, on_event);
            }
            Stage::CheckingGpu => self.gpu = Some(outcome.map(|()| self.device.clone())),
        }
    }

    pub fn observe(&mut self, event: TrialEvent, on_event: &Callback<TrialEvent>) {
        let Some((stage, worker)) = &mut self.running else { return };
        let stage = *stage;
        worker.observe(&event);
        match event {
            Event::Failed(why) => self.finish(stage, Err(why), on_event),
            Event::Device(device) if device.gpu => {
                self.lines.push(format!("It runs on {}.", device.description));
                self.device = device.description;
            }
            Event::Scored(..) if stage == Stage::Timing && self.started.is_none() => {
                self.started = Some(now());
                worker.send(advance(LAST_STEP));
            }
            Event::Scored(_, replies) => match replies.first() {
                Some(Value::String(line)) => self.lines.push(line.clone()),
                _ => self.finish(stage, Ok(()), on_event),
            },
            _ => {}
        }
    }
}

/// Asks the worker to train up to the step `to`.
fn advance(to: u32) -> Command<Advance> {
    let plan = LabPlan::open(LAB).expect("it is a lab");
    Command::Start(Advance { id: 1, plan, device: DeviceChoice::Cpu, to }.into())
}
