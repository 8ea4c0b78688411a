//! Gives work to the engine and keeps what comes back.

use std::rc::Rc;

use brittle_core::experiment::Experiment;
use brittle_core::item::Item;
use brittle_core::message::{Command, DeviceChoice, Event, Job};
use brittle_core::result::ItemResult;
use yew::Callback;

use super::setup::Ready;
use super::{History, Run};
use crate::browser::now;
use crate::engine::{Engine, Phase};
use crate::library::Entry;

/// A run in progress.
struct Active {
    job: u32,
    /// It replaces an earlier run of its experiment only once it has results of its own.
    run: Rc<Run>,
    /// When its first results came, and how many items were then done.
    first: Option<(f64, usize)>,
}

/// Why the engine was ended.
pub struct Failure {
    pub message: String,
    /// Whether a GPU was in use or asked for, so that the CPU might do better.
    pub on_gpu: bool,
    /// Whether a run was going, which can be tried again.
    pub in_run: bool,
}

pub struct Runner {
    on_event: Callback<Event>,
    engine: Option<Engine>,
    pub history: History,
    active: Option<Active>,
    /// The job that is scoring the editor's question.
    question_job: Option<u32>,
    last_job: u32,
    pub device: DeviceChoice,
    pub question_result: Option<Rc<ItemResult>>,
    pub failure: Option<Failure>,
    pub uncached: bool,
}

impl Runner {
    pub fn new(on_event: Callback<Event>, history: History) -> Self {
        Self {
            on_event,
            engine: None,
            history,
            active: None,
            question_job: None,
            last_job: 0,
            device: DeviceChoice::Auto,
            question_result: None,
            failure: None,
            uncached: false,
        }
    }

    /// The run in progress, or else this experiment's last.
    pub fn run_of(&self, experiment: &Experiment) -> Option<&Rc<Run>> {
        self.active.as_ref().map(|active| &active.run).or_else(|| self.history.run_of(experiment))
    }

    pub fn is_running(&self) -> bool {
        self.active.is_some()
    }

    pub fn is_scoring_question(&self) -> bool {
        self.question_job.is_some()
    }

    /// The name of the file that the engine is reading.
    pub fn reading(&self) -> Option<&str> {
        self.engine.as_ref()?.reading.as_deref()
    }

    /// How far the engine is, if anything waits for it.
    pub fn phase(&self) -> Option<Phase> {
        self.engine
            .as_ref()
            .filter(|_| self.is_running() || self.is_scoring_question())
            .map(|engine| engine.phase)
    }

    /// Seconds until the run ends, at its pace so far.
    pub fn seconds_left(&self) -> Option<f64> {
        let active = self.active.as_ref()?;
        let ((since, done_then), summary) = (active.first?, &active.run.summary);
        let done = summary.finished - done_then;
        (done > 0).then(|| (now() - since) / done as f64 * (summary.planned - summary.finished) as f64)
    }

    /// Runs the experiment from its first item or, with `resume`, from where it stopped.
    pub fn run(&mut self, ready: &Ready, model: &Entry, resume: bool) {
        let experiment = ready.plan.experiment();
        let stopped = self.run_of(experiment).filter(|run| resume && !run.is_complete()).cloned();
        let run = stopped.unwrap_or_else(|| Rc::new(Run::new(ready.plan.clone(), ready.items.len())));
        let remaining = ready.items[run.results.len()..].to_vec();
        self.active = self.start(experiment, remaining, model).map(|job| Active { job, run, first: None });
    }

    /// Stores the active run, and returns its job.
    fn end_run(&mut self) -> Option<u32> {
        let Active { job, run, .. } = self.active.take()?;
        if !run.results.is_empty() {
            self.history.keep(run);
        }
        Some(job)
    }

    pub fn score_question(&mut self, experiment: &Experiment, item: Item, model: &Entry) {
        self.question_result = None;
        self.question_job = self.start(experiment, vec![item], model);
    }

    pub fn read_file(&mut self, name: String, bytes: Vec<u8>) {
        if let Some(engine) = self.engine() {
            engine.reading = Some(name.clone());
            engine.send(Command::Read { name, bytes });
        }
    }

    /// Ends all jobs, keeping what they have scored.
    pub fn stop(&mut self) {
        let jobs = self.end_run().into_iter().chain(self.question_job.take());
        for job in jobs {
            match &mut self.engine {
                Some(engine) if engine.phase == Phase::Loaded => engine.send(Command::Stop(job)),
                _ => self.engine = None,
            }
        }
    }

    pub fn observe(&mut self, event: &Event) {
        let Some(engine) = &mut self.engine else { return };
        engine.observe(event);
        match event {
            Event::Uncached => self.uncached = true,
            Event::Failed(message) => {
                let on_gpu = self.device == DeviceChoice::Gpu
                    || engine.device.as_ref().is_some_and(|device| device.gpu);
                self.failure = Some(Failure { message: message.clone(), on_gpu, in_run: self.is_running() });
                self.engine = None;
                self.stop();
            }
            Event::Scored(job, results) if self.question_job == Some(*job) => {
                self.question_job = None;
                self.question_result = results.first().cloned().map(Rc::new);
            }
            Event::Scored(job, results) => {
                let Some(active) = self.active.as_mut().filter(|active| active.job == *job) else { return };
                let run = Rc::make_mut(&mut active.run);
                run.add(results, engine.device.clone());
                self.history.save(run, run.results.len() - results.len());
                active.first.get_or_insert((now(), run.results.len()));
                if run.is_complete() {
                    self.end_run();
                }
            }
            _ => {}
        }
    }

    fn start(&mut self, experiment: &Experiment, items: Vec<Item>, model: &Entry) -> Option<u32> {
        let (wanted, device) = ((experiment.model.clone(), self.device), self.device);
        self.engine.take_if(|engine| engine.holds.as_ref().is_some_and(|held| *held != wanted));
        self.last_job += 1;
        let id = self.last_job;
        let engine = self.engine()?;
        engine.holds = Some(wanted);
        let job = Job {
            id,
            experiment: experiment.clone(),
            items,
            card: model.card.clone(),
            model_url: model.url(),
            device,
        };
        engine.send(Command::Start(Box::new(job)));
        Some(id)
    }

    fn engine(&mut self) -> Option<&mut Engine> {
        self.failure = None;
        if self.engine.is_none() {
            match Engine::start(self.on_event.clone()) {
                Ok(engine) => self.engine = Some(engine),
                Err(message) => self.failure = Some(Failure { message, on_gpu: false, in_run: false }),
            }
        }
        self.engine.as_mut()
    }
}
