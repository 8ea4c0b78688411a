//! Plays a plan: asks the engine for one frame at a time, and keeps the record.

use brittle_base::device::{DeviceChoice, DeviceInfo};
use brittle_base::message::{Command, Event};
use brittle_labs_spec::frame::{Advance, Frame};
use brittle_labs_spec::plan::{LabPlan, MAX_STEPS};
use brittle_labs_spec::record::LabRecord;
use brittle_ui::engine::worker::Worker;
use gloo::timers::callback::Timeout;
use yew::Callback;

/// The least milliseconds between frames, so that a quick lab can be watched.
const PACE: u32 = 50;

#[derive(Clone, Copy)]
pub enum Control {
    /// Plays or pauses. At the end of a run, it makes the run longer.
    Toggle,
    Step,
    /// Goes back to the start, without the changes that were made by hand in mid-run.
    Reset,
    Use(DeviceChoice),
}

pub enum News {
    Engine(Event<Frame>),
    /// The pace allows another frame.
    Due,
}

pub struct Training {
    pub record: LabRecord,
    /// The plan as its link or idea had it.
    pub opened: LabPlan,
    pub is_playing: bool,
    pub choice: DeviceChoice,
    pub device: Option<DeviceInfo>,
    pub failure: Option<String>,
    /// Started by the first Play or Step, so that opening a link downloads and runs nothing.
    worker: Option<Worker>,
    /// Tells this record's frames from an earlier one's.
    id: u32,
    /// The id and the step of the frame that the engine is working on.
    asked: Option<(u32, u32)>,
    /// Single steps that are still to be asked for.
    owed: u32,
    rest: Option<Timeout>,
    on_news: Callback<News>,
}

impl Training {
    pub fn new(plan: LabPlan, on_news: Callback<News>) -> Self {
        Self {
            opened: plan.clone(),
            record: LabRecord::new(plan),
            is_playing: false,
            choice: DeviceChoice::Auto,
            device: None,
            failure: None,
            worker: None,
            id: 0,
            asked: None,
            owed: 0,
            rest: None,
            on_news,
        }
    }

    /// How many steps are past changing: those taken, and those that the engine is taking.
    pub fn settled(&self) -> u32 {
        self.asked.filter(|(id, _)| *id == self.id).map(|(_, step)| step).or(self.record.step).unwrap_or(0)
    }

    /// The device that trains, and why.
    pub fn place(&self) -> &str {
        self.device.as_ref().map_or("", |device| &device.description)
    }

    pub fn is_waiting(&self) -> bool {
        self.asked.is_some()
    }

    /// Takes another plan. It goes on if that agrees with all that is settled, and else starts again.
    pub fn follow(&mut self, plan: LabPlan) {
        if plan.continues(&self.record.plan, self.settled()) {
            self.record.plan = plan;
        } else {
            self.restart(plan);
        }
        self.pursue();
    }

    /// Takes another plan at its start, paused.
    pub fn open(&mut self, plan: LabPlan) {
        (self.is_playing, self.opened) = (false, plan.clone());
        self.restart(plan);
        self.pursue();
    }

    pub fn control(&mut self, control: Control) {
        if matches!(control, Control::Toggle | Control::Step) {
            self.record.plan.upgrade();
        }
        let mut plan = self.record.plan.clone();
        match control {
            Control::Reset => {
                plan.take_back_changes(&self.opened);
                self.is_playing = false;
                self.restart(plan);
            }
            Control::Use(choice) => {
                (self.choice, self.device, self.worker, self.asked) = (choice, None, None, None);
                self.is_playing |= self.failure.is_some();
                self.restart(plan);
            }
            Control::Toggle if self.is_playing => self.is_playing = false,
            Control::Toggle | Control::Step => {
                let is_step = matches!(control, Control::Step);
                if self.failure.is_some() || self.record.has_diverged() {
                    self.restart(plan);
                } else if self.settled() + self.owed >= plan.steps {
                    let more = if is_step { 1 } else { plan.lab().steps };
                    self.record.plan.steps = MAX_STEPS.min(plan.steps + more);
                }
                (self.is_playing, self.owed) = (!is_step, if is_step { self.owed + 1 } else { 0 });
            }
        }
        self.pursue();
    }

    pub fn observe(&mut self, news: News) {
        if let (News::Engine(event), Some(worker)) = (&news, &mut self.worker) {
            worker.observe(event);
        }
        match news {
            News::Due => self.rest = None,
            News::Engine(Event::Device(device)) => self.device = Some(device),
            News::Engine(Event::Scored(id, frames)) => {
                self.asked = None;
                frames.into_iter().filter(|_| id == self.id).for_each(|own| self.record.add(own));
            }
            News::Engine(Event::Failed(reason)) => return self.fail(reason),
            News::Engine(_) => {}
        }
        self.pursue();
    }

    fn restart(&mut self, plan: LabPlan) {
        (self.record, self.id, self.owed, self.failure) = (LabRecord::new(plan), self.id + 1, 0, None);
    }

    fn fail(&mut self, reason: String) {
        (self.failure, self.worker, self.asked, self.is_playing, self.owed) =
            (Some(reason), None, None, false, 0);
    }

    /// Asks for the next frame, if one is wanted and the engine is free.
    fn pursue(&mut self) {
        let Some(next) = self.record.next_step() else { return (self.is_playing, self.owed) = (false, 0) };
        if self.is_waiting() || self.rest.is_some() {
            return;
        }
        let to = match self.record.step {
            _ if self.is_playing => next,
            None if self.owed > 0 || self.worker.is_some() => next,
            Some(step) if self.owed > 0 => next.min(step + self.owed),
            _ => return,
        };
        let worker =
            match self.worker.take().map_or_else(|| Worker::start(self.on_news.reform(News::Engine)), Ok) {
                Ok(worker) => self.worker.insert(worker),
                Err(reason) => return self.fail(reason),
            };
        worker.send(Command::Start(
            Advance { id: self.id, plan: self.record.plan.clone(), device: self.choice, to }.into(),
        ));
        let on_news = self.on_news.clone();
        self.owed = self.owed.saturating_sub(to - self.settled());
        (self.asked, self.rest) =
            (Some((self.id, to)), Some(Timeout::new(PACE, move || on_news.emit(News::Due))));
    }
}
