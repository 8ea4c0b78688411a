//! The root component: turns what the user and the engine do into changes of state.

mod files;
mod looks;
mod probes;

use std::rc::Rc;

use brittle_base::data::DataRef;
use brittle_base::message::Event;
use brittle_base::model::{ModelRef, Precision, image_catalog};
use brittle_eval::probe::Shortfall;
use brittle_image::ImageExperiment;
use brittle_image::message::{ImageReply, ImageTask};
use brittle_image::plan::{ImagePlan, ImagePlanError, shortfalls, small_cnn};
use brittle_ui::browser;
use brittle_ui::desk::{Desk, ModelMsg};
use brittle_ui::engine::News;
use brittle_ui::history::{Archived, History};
use brittle_ui::library::Entry;
use brittle_ui::probing::{ProbeMsg, Probing};
use brittle_ui::runner::{Control, Model, Runner, Turn};
use gloo::events::EventListener;
use yew::prelude::*;

pub use self::files::{FileMsg, Intake};
pub use self::looks::{Key, LookMsg, Looks, PAGE_SIZE};
use crate::edit::Edit;
use crate::run::{Photos, Run};
use crate::set::Set;
use crate::view;

pub enum Msg {
    /// The address bar holds another link.
    Navigated,
    Model(ModelMsg),
    File(FileMsg),
    Look(LookMsg),
    Archived(Archived<Run>),
    Edit(Edit),
    Control(Control),
    Probe(ProbeMsg),
    Comparison(ProbeMsg),
    /// Shows the results of the model at this place.
    Show(usize),
    Engine(News<ImageReply>),
}

pub struct App {
    pub experiment: ImageExperiment,
    /// The sets that this visit has used.
    pub sets: Vec<Rc<Set>>,
    /// For each model, if it and the data are at hand.
    pub plans: Vec<Option<Result<Rc<ImagePlan>, ImagePlanError>>>,
    /// What the experiment's probes and repairs would lack.
    pub shortfalls: Vec<Shortfall>,
    /// What to say if the experiment is from before one of its methods was corrected.
    pub correction: Option<String>,
    /// The last experiment on each set that this visit has left.
    left: Vec<ImageExperiment>,
    pub runner: Runner<Run>,
    pub desk: Desk,
    pub probing: Probing,
    pub comparing: Probing,
    /// The files of the experiment's set, or those that could not be read.
    pub intake: Option<Intake>,
    /// Runs from report files, which stand beside the experiment's own.
    pub compared: Vec<Rc<Run>>,
    pub looks: Looks,
    shown: usize,
    _listeners: [EventListener; 3],
}

impl Component for App {
    type Message = Msg;
    type Properties = ();

    fn create(context: &Context<Self>) -> Self {
        let link = context.link();
        let on_files = link.callback(|files| Msg::File(FileMsg::Given(files)));
        let mut app = Self {
            experiment: ImageExperiment::default(),
            sets: vec![Set::scenes().into()],
            plans: Vec::new(),
            shortfalls: Vec::new(),
            correction: None,
            left: Vec::new(),
            runner: Runner::new(link.callback(Msg::Engine), History::new(link.callback(Msg::Archived))),
            desk: Desk::new([image_catalog(), vec![small_cnn()]].concat(), link.callback(Msg::Model)),
            probing: Probing::new(link.callback(Msg::Probe)),
            comparing: Probing::new(link.callback(Msg::Comparison)),
            intake: None,
            compared: Vec::new(),
            looks: Looks::default(),
            shown: 0,
            _listeners: browser::listen(link.callback(|()| Msg::Navigated), on_files),
        };
        app.open_address();
        app
    }

    fn update(&mut self, context: &Context<Self>, message: Msg) -> bool {
        match message {
            Msg::Navigated => self.open_address(),
            Msg::Model(message) => match self.desk.update(message, &Vec::from_iter(self.experiment.models()))
            {
                Some((place, model)) => self.edit(Edit::Model(place, Some(model))),
                // A model that was missing may be on offer now.
                None if self.plans.iter().any(Option::is_none) => self.plan(),
                None => {}
            },
            Msg::File(message) => self.update_files(message, context.link()),
            Msg::Look(message) => self.update_looks(message),
            Msg::Archived(archived) => self.runner.history.observe(archived),
            Msg::Edit(edit) => self.edit(edit),
            Msg::Control(control) => {
                self.desk.errand.take_if(|_| matches!(control, Control::Stop));
                self.looks.is_invited = false;
                self.desk.run_due = self.runner.control(control);
            }
            Msg::Probe(message) => self.probing.update(message),
            Msg::Comparison(message) => self.comparing.update(message),
            Msg::Show(place) => {
                self.runner.stop();
                self.looks.forget();
                self.shown = place;
            }
            Msg::Engine(news) => match self.runner.observe(news) {
                Some(News::Answered(Some(ImageReply::Seen(sight)))) => self.receive_sight(sight),
                // The cache has changed.
                Some(News::Lead(Event::Loaded)) => self.desk.list(),
                _ => {}
            },
        }
        if let Some(resume) = self.desk.take_due_run() {
            self.run(resume);
        }
        self.pursue_looks();
        self.pursue_probes();
        true
    }

    fn view(&self, context: &Context<Self>) -> Html {
        view::page(self, context.link())
    }
}

impl App {
    /// The experiment's data, if it is at hand.
    pub fn set(&self) -> Option<&Rc<Set>> {
        self.set_of(&self.experiment.data)
    }

    fn set_of(&self, pin: &DataRef) -> Option<&Rc<Set>> {
        self.sets.iter().find(|set| set.pin == *pin).or_else(|| self.sets.iter().rfind(|set| set.is(pin)))
    }

    /// An experiment as it is run today, which for an old link may be another version.
    fn as_run(&self, experiment: ImageExperiment) -> ImageExperiment {
        match self.set_of(&experiment.data) {
            Some(set) => experiment.versioned_for(&set.album, &set.pin),
            None => experiment.versioned(),
        }
    }

    /// The place of the model that is running, or else of the one whose results are shown.
    pub fn shown(&self) -> usize {
        let running = self.runner.active().map(|run| &run.own.experiment.model);
        self.experiment.models().position(|model| Some(model) == running).unwrap_or(self.shown)
    }

    /// The run of the model that is [`shown`](Self::shown).
    pub fn shown_run(&self) -> Option<&Rc<Run>> {
        self.runner.run_of(&self.experiment.each().nth(self.shown())?.fragment())
    }

    /// The runs of the experiment's models that have results.
    pub fn runs(&self) -> Vec<Rc<Run>> {
        let runs = self.experiment.each().filter_map(|own| self.runner.run_of(&own.fragment()).cloned());
        runs.filter(|run| !run.own.results.is_empty()).collect()
    }

    /// A model, if it is on offer and fits this device.
    pub fn usable_model(&self, model: &ModelRef) -> Option<&Entry> {
        self.desk.model(model, Precision::Exact).filter(|entry| entry.refusal(Precision::Exact).is_none())
    }

    /// The plan of the model at this place, if it can run.
    pub fn ready(&self, place: usize) -> Option<(&Rc<ImagePlan>, &Entry)> {
        let plan = self.plans[place].as_ref()?.as_ref().ok()?;
        Some((plan, self.usable_model(&plan.run.experiment.model)?))
    }

    pub fn can_run(&self) -> bool {
        (0..self.plans.len()).all(|place| self.ready(place).is_some())
            && !self.runner.is_running()
            && self.desk.errand.is_none()
    }

    /// What tells one training of the small CNN from another.
    fn lesson(&self, plan: &ImagePlan) -> Option<String> {
        plan.training.as_ref().map(|training| format!("{} {}", self.experiment.data.sha256, training.seed))
    }

    fn loaded(&self, place: usize) -> Option<Model<Run>> {
        let ((plan, entry), set) = (self.ready(place)?, self.set()?);
        let load = entry.load(Precision::Exact, self.runner.device);
        let job = plan.training.clone().map(|training| set.job(0, ImageTask::Train(training)));
        Some(Model { load, training: self.lesson(plan).zip(job) })
    }

    fn run(&mut self, resume: bool) {
        // Under its new link it has other saved runs, so an old one is neither continued nor replaced.
        let as_run = self.as_run(self.experiment.clone());
        if self.can_run() && as_run != self.experiment {
            let correction = self.correction.take();
            self.go_to(as_run);
            self.correction = correction;
        }
        let turn = |place| {
            let (plan, set) = (self.ready(place)?.0.clone(), self.set()?.clone());
            Some(Turn {
                model: self.loaded(place)?,
                run: Run::new(plan.run.clone()).into(),
                work: Photos { plan, set },
            })
        };
        if self.can_run() {
            let turns = (0..self.plans.len()).filter_map(turn).collect();
            (self.desk.notice, self.looks.is_invited) = (None, true);
            browser::set_fragment(&self.experiment.fragment(), false);
            self.runner.stop();
            let members = self.experiment.each().map(|alone| alone.fragment()).collect();
            self.runner.history.join(self.experiment.fragment(), members);
            self.runner.run(turns, resume);
        }
    }

    fn plan(&mut self) {
        let plan = |own: ImageExperiment| {
            Some(
                ImagePlan::new(
                    &own,
                    &self.desk.model(&own.model, Precision::Exact)?.card,
                    &self.set()?.album,
                )
                .map(Rc::new),
            )
        };
        self.plans = self.as_run(self.experiment.clone()).each().map(plan).collect();
        let plans = Vec::from_iter(self.plans.iter().flatten().flatten().map(|plan| &**plan));
        self.shortfalls = shortfalls(&self.experiment, &plans);
    }

    fn open(&mut self, experiment: ImageExperiment) {
        self.runner.stop();
        (self.runner.failure, self.desk.notice, self.shown) = (None, None, 0);
        self.runner.history.recall(experiment.each().map(|own| own.fragment()).collect());
        self.probing.under.clear();
        let has_other_data = experiment.data != self.experiment.data;
        self.looks.reset(has_other_data);
        let earlier = std::mem::replace(&mut self.experiment, experiment);
        if has_other_data {
            self.intake = self.set().and_then(|set| set.intake.clone());
            self.left.retain(|known| known.data.sha256 != earlier.data.sha256);
            // There are no plans before the first experiment is opened.
            self.left.extend((!self.plans.is_empty()).then_some(earlier));
        }
        self.correction = self.experiment.correction(self.set().map(|set| (&set.album, &set.pin)));
        self.plan();
    }

    fn open_address(&mut self) {
        self.desk.errand = None;
        let fragment = browser::fragment();
        match ImageExperiment::from_link(&fragment) {
            Ok(experiment) => self.open(experiment),
            Err(error) => {
                self.open(ImageExperiment::default());
                if !browser::hand_over(b'i') && !fragment.is_empty() {
                    self.desk.complain(format!("{error} The default experiment is shown instead."));
                }
            }
        }
    }

    fn edit(&mut self, edit: Edit) {
        let edit = match edit {
            Edit::Data(pin) if pin.sha256 == self.experiment.data.sha256 => {
                Edit::Return(pin, self.experiment.clone().into())
            }
            Edit::Data(pin) => match self.left.iter().find(|earlier| earlier.data.sha256 == pin.sha256) {
                Some(earlier) => Edit::Return(pin, earlier.clone().into()),
                None => Edit::Data(pin),
            },
            other => other,
        };
        self.go_to(self.as_run(edit.applied_to(self.experiment.clone())));
    }

    /// Opens an experiment as a new entry of the history.
    fn go_to(&mut self, experiment: ImageExperiment) {
        if let Err(error) = experiment.conditions() {
            return self.desk.complain(error.to_string());
        }
        browser::set_fragment(&experiment.fragment(), experiment != self.experiment);
        self.open(experiment);
    }
}
