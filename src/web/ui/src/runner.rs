//! Gives work to the engine and keeps what comes back.

use std::cell::{RefCell, RefMut};
use std::collections::VecDeque;
use std::rc::Rc;

use brittle_base::device::{DeviceChoice, DeviceInfo};
use brittle_base::message::{Command, Event, Load};
use serde::Serialize;
use serde::de::DeserializeOwned;
use yew::Callback;

use crate::archive::Record;
use crate::browser::now;
use crate::engine::{Engine, News, Phase, Work};
use crate::history::{Action, History};

pub type Job<R> = <<R as Run>::Work as Work>::Job;
pub type Reply<R> = <<R as Run>::Work as Work>::Reply;

/// One model's results so far, on text or on images.
pub trait Run: Clone + 'static {
    /// The name of the database that such runs are saved in.
    const DATABASE: &'static str;
    type Work: Work;
    type Result: Serialize + DeserializeOwned;

    /// That of its experiment's link.
    fn fragment(&self) -> String;
    /// The items that are finished, and those that are planned.
    fn progress(&self) -> (usize, usize);
    /// Whether a report or a log gave it. Such a run is shown, but never stored or continued.
    fn is_from_file(&self) -> bool;
    fn receive(&mut self, replies: Vec<Reply<Self>>, device: Option<DeviceInfo>);
    fn record(&self) -> Record;
    fn result(&self, index: usize) -> &Self::Result;
    fn restore(record: Record, results: Vec<Self::Result>) -> Option<Self>;

    /// What the link with this fragment tries, in words, to tell it from others on the same model and data.
    fn settings(fragment: &str) -> String;

    /// Whether further results may be added to it. They may not if it was made by a method that has
    /// been corrected since.
    fn can_continue(&self) -> bool {
        !self.is_from_file()
    }

    fn is_complete(&self) -> bool {
        self.progress().0 == self.progress().1
    }
}

/// What a user does to runs.
#[derive(Clone)]
pub enum Control {
    Run,
    Resume,
    ResumeOnCpu,
    Stop,
    Device(DeviceChoice),
    /// Acts on the entry of the history whose link has this fragment.
    History(Action, String),
}

/// A model as an engine holds it.
pub struct Model<R: Run> {
    pub load: Load,
    /// If it must be trained: a name for what on, and the job that does so.
    pub training: Option<(String, Job<R>)>,
}

/// One model's part of an experiment.
pub struct Turn<R: Run> {
    pub model: Model<R>,
    pub work: R::Work,
    /// Without results.
    pub run: Rc<R>,
}

/// A run in progress.
struct Active<R> {
    /// It replaces an earlier run of its experiment only once it has got as far.
    run: Rc<R>,
    fragment: String,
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

pub struct Runner<R: Run> {
    on_news: Callback<News<Reply<R>>>,
    engine: Option<Rc<RefCell<Engine<R::Work>>>>,
    /// What the engine's model was trained on, if anything.
    trained: Option<String>,
    pub history: History<R>,
    active: Option<Active<R>>,
    waiting: VecDeque<Turn<R>>,
    /// Whether the last runs were started from where they had stopped.
    pub is_resumed: bool,
    pub device: DeviceChoice,
    pub failure: Option<Failure>,
    pub uncached: bool,
}

/// The device of a run that was continued elsewhere names each of them.
pub fn devices(earlier: Option<DeviceInfo>, now: Option<DeviceInfo>) -> Option<DeviceInfo> {
    match (earlier, now) {
        (Some(earlier), Some(now)) if earlier.description.ends_with(&now.description) => Some(earlier),
        (Some(earlier), Some(now)) => Some(DeviceInfo {
            description: format!("{}, then on {}", earlier.description, now.description),
            ..now
        }),
        (earlier, now) => now.or(earlier),
    }
}

impl<R: Run> Runner<R> {
    pub fn new(on_news: Callback<News<Reply<R>>>, history: History<R>) -> Self {
        Self {
            on_news,
            engine: None,
            trained: None,
            history,
            active: None,
            waiting: VecDeque::new(),
            is_resumed: false,
            device: DeviceChoice::Auto,
            failure: None,
            uncached: false,
        }
    }

    pub fn active(&self) -> Option<&Rc<R>> {
        self.active.as_ref().map(|active| &active.run)
    }

    /// The run in progress of one model's experiment, or else its last.
    pub fn run_of(&self, fragment: &str) -> Option<&Rc<R>> {
        let active = self.active.as_ref().filter(|active| active.fragment == fragment);
        active.map(|active| &active.run).or_else(|| self.history.shown(fragment))
    }

    pub fn is_running(&self) -> bool {
        self.active.is_some()
    }

    pub fn is_asking(&self) -> bool {
        self.engine.as_ref().is_some_and(|engine| engine.borrow().is_asking())
    }

    /// How many workers are scoring, and whether on a GPU.
    pub fn workers(&self) -> Option<(usize, bool)> {
        let engine = self.engine.as_ref()?.borrow();
        Some((engine.workers(), engine.device.as_ref()?.gpu))
    }

    /// How far the engine is, if anything waits for it.
    pub fn phase(&self) -> Option<Phase> {
        self.engine
            .as_ref()
            .filter(|_| self.is_running() || self.is_asking())
            .map(|engine| engine.borrow().phase)
    }

    /// Seconds until the run ends, at its pace so far.
    pub fn seconds_left(&self) -> Option<f64> {
        let active = self.active.as_ref()?;
        let ((since, done_then), (finished, planned)) = (active.first?, active.run.progress());
        let done = finished - done_then;
        (done > 0).then(|| (now() - since) / done as f64 * (planned - finished) as f64)
    }

    /// Returns whether to resume, if the page should now call [`run`](Self::run).
    pub fn control(&mut self, control: Control) -> Option<bool> {
        match control {
            Control::Run => return Some(false),
            Control::Resume => return Some(true),
            Control::ResumeOnCpu => {
                self.device = DeviceChoice::Cpu;
                return Some(true);
            }
            Control::Stop => self.stop(),
            Control::Device(device) => {
                self.stop();
                (self.failure, self.device) = (None, device);
            }
            Control::History(action, fragment) => self.history.act(action, &fragment),
        }
        None
    }

    /// Runs each model in turn, from the first item or, with `resume`, from where it stopped.
    pub fn run(&mut self, turns: Vec<Turn<R>>, resume: bool) {
        let earlier = |turn: &Turn<R>| self.run_of(&turn.run.fragment()).cloned();
        let resume = resume && !turns.iter().all(|turn| earlier(turn).is_some_and(|run| run.is_complete()));
        let resumed = |turn: Turn<R>| match earlier(&turn).filter(|run| resume && run.can_continue()) {
            Some(run) => (!run.is_complete()).then_some(Turn { run, ..turn }),
            None => Some(turn),
        };
        self.waiting = turns.into_iter().filter_map(resumed).collect();
        self.is_resumed = resume;
        self.take_turn();
    }

    fn take_turn(&mut self) {
        let Some(Turn { model, work, run }) = self.waiting.pop_front() else { return };
        let (finished, planned) = run.progress();
        let started = self.engine_for(model).map(|mut engine| engine.run(work, finished..planned));
        self.active = started.map(|()| Active { fragment: run.fragment(), run, first: None });
    }

    /// Stores the active run.
    fn end_run(&mut self) {
        if let Some(Active { run, .. }) = self.active.take().filter(|active| active.run.progress().0 > 0) {
            self.history.keep(run);
        }
    }

    /// Asks a single question, which `job` makes of its id.
    pub fn ask(&mut self, model: Model<R>, job: impl FnOnce(u32) -> Job<R>) {
        if let Some(mut engine) = self.engine_for(model) {
            engine.ask(job);
        }
    }

    /// Ends all jobs, keeping what they have scored.
    pub fn stop(&mut self) {
        match self.phase() {
            Some(Phase::Loaded) => self.engine.iter().for_each(|engine| engine.borrow_mut().stop()),
            Some(_) => self.engine = None,
            None => {}
        }
        self.end_run();
    }

    /// Takes what the engine says. Returns what is left for the caller to act on.
    pub fn observe(&mut self, news: News<Reply<R>>) -> Option<News<Reply<R>>> {
        let device = self.engine.as_ref()?.borrow().device.clone();
        match news {
            News::Scored(replies) => {
                let active = self.active.as_mut()?;
                let (before, run) = (active.run.progress().0, &mut active.run);
                Rc::make_mut(run).receive(replies, device);
                self.history.save(run.clone(), before);
                active.first.get_or_insert((now(), run.progress().0));
                if run.is_complete() {
                    self.end_run();
                    self.take_turn();
                }
            }
            News::Lead(Event::Uncached) => self.uncached = true,
            News::Lead(Event::Failed(message)) => {
                let on_gpu = self.device == DeviceChoice::Gpu || device.is_some_and(|device| device.gpu);
                self.failure = Some(Failure { message, on_gpu, in_run: self.is_running() });
                self.engine = None;
                self.end_run();
            }
            other => return Some(other),
        }
        None
    }

    /// Whether the engine has this model, trained on this.
    pub fn holds(&self, load: &Load, trained: Option<&String>) -> bool {
        self.engine.as_ref().is_some_and(|engine| engine.borrow().holds(load))
            && self.trained.as_ref() == trained
    }

    /// An engine with the model, in place of any that holds another.
    fn engine_for(&mut self, Model { load, training }: Model<R>) -> Option<RefMut<'_, Engine<R::Work>>> {
        let (trained, job) = training.unzip();
        self.failure = None;
        if !self.holds(&load, trained.as_ref()) {
            (self.engine, self.trained) = (None, trained);
            match Engine::start(load, self.on_news.clone()) {
                Ok(engine) => {
                    job.into_iter().for_each(|job| engine.borrow_mut().send(Command::Start(Box::new(job))));
                    self.engine = Some(engine);
                }
                Err(message) => self.failure = Some(Failure { message, on_gpu: false, in_run: false }),
            }
        }
        self.engine.as_ref().map(|engine| engine.borrow_mut())
    }
}
