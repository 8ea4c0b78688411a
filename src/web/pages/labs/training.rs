//! Plays a plan: asks the engine for one frame at a time, and keeps the record.

use brittle_base::device::{DeviceChoice, DeviceInfo};
use brittle_base::message::{Command, Event};
use brittle_labs_spec::frame::{Advance, Frame};
use brittle_labs_spec::plan::{LabPlan, MAX_STEPS};
use brittle_labs_spec::record::LabRecord;
use brittle_ui::engine::worker::Worker;
use gloo::timers::callback::Timeout;
use yew::Callback;

/// The least time between frames, so that a quick lab can be watched.
const PAUSE_MILLISECONDS: u32 = 50;

#[derive(Clone, Copy)]
pub enum Control {
    /// At the end of a run, it makes the run longer.
    PlayOrPause,
    Step,
    /// Goes back to the start, without the changes that were made by hand in mid-run.
    Reset,
    UseDevice(DeviceChoice),
}

pub enum TrainingEvent {
    Engine(Event<Frame>),
    /// The pause after the last request is over.
    PauseEnded,
}

/// A frame that the engine is working on.
#[derive(Clone, Copy)]
struct Request {
    record_id: u32,
    step: u32,
}

pub struct Training {
    pub record: LabRecord,
    /// The plan as its link or idea had it.
    pub opened: LabPlan,
    pub is_playing: bool,
    pub device_choice: DeviceChoice,
    pub device: Option<DeviceInfo>,
    pub failure: Option<String>,
    /// Started by the first Play or Step, so that opening a link downloads and runs nothing.
    worker: Option<Worker>,
    /// Tells this record's frames from an earlier one's.
    record_id: u32,
    request: Option<Request>,
    /// Presses of Step that are still to be asked for.
    queued_steps: u32,
    pause: Option<Timeout>,
    on_event: Callback<TrainingEvent>,
}

impl Training {
    pub fn new(plan: LabPlan, on_event: Callback<TrainingEvent>) -> Self {
        Self {
            opened: plan.clone(),
            record: LabRecord::new(plan),
            is_playing: false,
            device_choice: DeviceChoice::Auto,
            device: None,
            failure: None,
            worker: None,
            record_id: 0,
            request: None,
            queued_steps: 0,
            pause: None,
            on_event,
        }
    }

    /// How many steps are past changing: those taken, and those that the engine is taking.
    pub fn committed_steps(&self) -> u32 {
        match self.request {
            Some(request) if request.record_id == self.record_id => request.step,
            _ => self.record.step.unwrap_or(0),
        }
    }

    /// The device that trains, and why.
    pub fn device_description(&self) -> &str {
        self.device.as_ref().map_or("", |device| &device.description)
    }

    pub fn is_waiting(&self) -> bool {
        self.request.is_some()
    }

    /// Takes another plan. Training goes on if that agrees with every committed step,
    /// and otherwise starts again.
    pub fn follow(&mut self, plan: LabPlan) {
        if plan.continues(&self.record.plan, self.committed_steps()) {
            self.record.plan = plan;
        } else {
            self.restart(plan);
        }
        self.request_frame();
    }

    /// Takes another plan at its start, paused.
    pub fn open(&mut self, plan: LabPlan) {
        self.is_playing = false;
        self.opened = plan.clone();
        self.restart(plan);
        self.request_frame();
    }

    pub fn control(&mut self, control: Control) {
        match control {
            Control::Reset => {
                let mut plan = self.record.plan.clone();
                plan.take_back_changes(&self.opened);
                self.is_playing = false;
                self.restart(plan);
            }
            Control::UseDevice(choice) => {
                self.device_choice = choice;
                self.device = None;
                self.end_worker();
                self.is_playing |= self.failure.is_some();
                self.restart(self.record.plan.clone());
            }
            Control::PlayOrPause if self.is_playing => self.halt(),
            Control::PlayOrPause => {
                self.prepare_to_train(self.record.plan.lab().steps);
                self.is_playing = true;
                self.queued_steps = 0;
            }
            Control::Step => {
                self.prepare_to_train(1);
                self.is_playing = false;
                self.queued_steps += 1;
            }
        }
        self.request_frame();
    }

    pub fn observe(&mut self, event: TrainingEvent) {
        if let (TrainingEvent::Engine(event), Some(worker)) = (&event, &mut self.worker) {
            worker.observe(event);
        }
        match event {
            TrainingEvent::PauseEnded => self.pause = None,
            TrainingEvent::Engine(Event::Device(device)) => self.device = Some(device),
            TrainingEvent::Engine(Event::Scored(record_id, frames)) => {
                self.request = None;
                if record_id == self.record_id {
                    frames.into_iter().for_each(|frame| self.record.add(frame));
                }
            }
            TrainingEvent::Engine(Event::Failed(reason)) => return self.fail(reason),
            TrainingEvent::Engine(_) => {}
        }
        self.request_frame();
    }

    /// Starts again after a failure, or makes a run that has reached its end longer by `more_steps`.
    fn prepare_to_train(&mut self, more_steps: u32) {
        self.record.plan.upgrade();
        let steps = self.record.plan.steps;
        if self.failure.is_some() || self.record.has_diverged() {
            self.restart(self.record.plan.clone());
        } else if self.committed_steps() + self.queued_steps >= steps {
            self.record.plan.steps = MAX_STEPS.min(steps + more_steps);
        }
    }

    fn restart(&mut self, plan: LabPlan) {
        self.record = LabRecord::new(plan);
        self.record_id += 1;
        self.queued_steps = 0;
        self.failure = None;
    }

    fn halt(&mut self) {
        self.is_playing = false;
        self.queued_steps = 0;
    }

    fn end_worker(&mut self) {
        self.worker = None;
        self.request = None;
    }

    fn fail(&mut self, reason: String) {
        self.failure = Some(reason);
        self.end_worker();
        self.halt();
    }

    /// Asks for the next frame, if one is wanted and the engine is free.
    fn request_frame(&mut self) {
        let Some(next) = self.record.next_step() else { return self.halt() };
        if self.is_waiting() || self.pause.is_some() {
            return;
        }
        let to = match self.record.step {
            _ if self.is_playing => next,
            // Once there is a worker, even a paused run shows its step zero.
            None if self.queued_steps > 0 || self.worker.is_some() => next,
            Some(step) if self.queued_steps > 0 => next.min(step + self.queued_steps),
            _ => return,
        };
        let worker = match &mut self.worker {
            Some(worker) => worker,
            None => match Worker::start(self.on_event.reform(TrainingEvent::Engine)) {
                Ok(worker) => self.worker.insert(worker),
                Err(reason) => return self.fail(reason),
            },
        };
        let advance =
            Advance { id: self.record_id, plan: self.record.plan.clone(), device: self.device_choice, to };
        worker.send(Command::Start(advance.into()));
        self.queued_steps = self.queued_steps.saturating_sub(to - self.committed_steps());
        self.request = Some(Request { record_id: self.record_id, step: to });
        let on_event = self.on_event.clone();
        self.pause = Some(Timeout::new(PAUSE_MILLISECONDS, move || on_event.emit(TrainingEvent::PauseEnded)));
    }
}
