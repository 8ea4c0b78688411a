//! Tries the engine on this device: a timed lab on the CPU, and then WebGPU's known-answer test.

use brittle_base::device::DeviceChoice;
use brittle_base::message::{Command, Event};
use brittle_labs_spec::frame::{Advance, Frame};
use brittle_labs_spec::plan::LabPlan;
use brittle_ui::browser::now;
use brittle_ui::engine::worker::Worker;
use yew::Callback;

const LAB: &str = "random-labels";
/// The timing starts after this step, so that it leaves out the engine's start.
const WARM_UP_STEP: u32 = 20;
const LAST_STEP: u32 = 120;
/// What the timed steps take on the reference machine of `docs/reference/lessons.md`, where the lessons were
/// timed too.
pub const REFERENCE_SECONDS: f64 = 1.1;

/// A trial of both devices, one after the other, each in a worker of its own.
#[derive(Default)]
pub struct Trial {
    /// The seconds that the timed steps took, or why they did not run.
    pub cpu: Option<Result<f64, String>>,
    /// The adapter that passed, or why none did.
    pub gpu: Option<Result<String, String>>,
    worker: Option<Worker>,
    /// When the timed steps began, in seconds.
    started: Option<f64>,
}

impl Trial {
    pub fn is_running(&self) -> bool {
        self.worker.is_some()
    }

    /// Starts on the first device that has no result yet.
    pub fn proceed(&mut self, on_event: &Callback<Event<Frame>>) {
        self.worker = None;
        if self.gpu.is_some() {
            return;
        }
        match Worker::start(on_event.clone()) {
            Ok(worker) => {
                self.worker = Some(worker);
                self.advance(if self.cpu.is_none() { WARM_UP_STEP } else { 0 });
            }
            Err(why) => self.observe(Event::Failed(why), on_event),
        }
    }

    /// Asks the worker to train up to the step `to`. The GPU is asked for none,
    /// since starting it runs its test.
    fn advance(&mut self, to: u32) {
        let device = if self.cpu.is_none() { DeviceChoice::Cpu } else { DeviceChoice::Gpu };
        let advance = Advance { id: 1, plan: LabPlan::open(LAB).expect("it is a lab"), device, to };
        self.worker.as_mut().expect("it has started").send(Command::Start(advance.into()));
    }

    pub fn observe(&mut self, event: Event<Frame>, on_event: &Callback<Event<Frame>>) {
        if let Some(worker) = &mut self.worker {
            worker.observe(&event);
        }
        let is_on_gpu = self.cpu.is_some();
        match (event, is_on_gpu, self.started) {
            (Event::Scored(..), false, None) => {
                self.started = Some(now());
                return self.advance(LAST_STEP);
            }
            (Event::Scored(..), false, Some(started)) => self.cpu = Some(Ok(now() - started)),
            (Event::Failed(why), false, _) => self.cpu = Some(Err(why)),
            (Event::Device(device), true, _) => self.gpu = Some(Ok(device.description)),
            (Event::Failed(why), true, _) => self.gpu = Some(Err(why)),
            _ => return,
        }
        self.proceed(on_event);
    }
}
