//! The root component: turns what the user and the engine do into changes of state.

mod files;
mod probes;

use std::rc::Rc;

use brittle_base::link;
use brittle_base::message::Event;
use brittle_base::model::{Mismatch, ModelRef, Precision, catalog};
use brittle_text::TextExperiment;
use brittle_text::item::Item;
use brittle_text::plan::TextPlan;
use brittle_text::repair::PromptRepair;
use brittle_text::result::ItemResult;
use brittle_ui::browser;
use brittle_ui::desk::{Desk, ModelMsg};
use brittle_ui::engine::{News, Work};
use brittle_ui::history::{Archived, History};
use brittle_ui::library::Entry;
use brittle_ui::probing::{ProbeMsg, Probing};
use brittle_ui::runner::{Control, Model, Runner, Turn};
use gloo::events::EventListener;
use yew::prelude::*;

pub use self::files::{FileMsg, Purpose};
use crate::state::{Draft, Edit, Intake, Questions, Run, Setup};
use crate::view;

pub enum Msg {
    /// The address bar holds another link.
    Navigated,
    Model(ModelMsg),
    File(FileMsg),
    Archived(Archived<Run>),
    Edit(Edit),
    Control(Control),
    Probe(ProbeMsg),
    Comparison(ProbeMsg),
    /// Shows the results of the model at this place.
    Show(usize),
    /// Puts a card's question in the editor.
    Compose(Draft),
    Draft(Draft),
    ScoreDraft,
    /// Whether scoring a draft also weighs its words.
    WeighWords(bool),
    Words(ProbeMsg),
    Engine(News<ItemResult>),
}

pub struct App {
    pub setup: Setup,
    pub runner: Runner<Run>,
    pub desk: Desk,
    /// What has been corrected since the link that was opened was made. It outlasts the move to a new link.
    pub correction: Option<String>,
    pub probing: Probing,
    pub comparing: Probing,
    pub intake: Option<Intake>,
    /// Every reading that gave items.
    earlier_intakes: Vec<Intake>,
    /// Runs from report files, which stand beside the experiment's own.
    pub compared: Vec<Rc<Run>>,
    shown: usize,
    pub draft: Draft,
    pub draft_result: Option<Rc<ItemResult>>,
    /// The draft as it was last put to the model, and what it was scored by.
    asked: Draft,
    draft_experiment: TextExperiment,
    pub weighs_words: bool,
    pub words: Probing,
    /// The draft that the page offered, which may be replaced as long as the user has left it alone.
    suggested: Draft,
    /// The editor's question field, which takes the focus when a question is put there.
    pub draft_field: NodeRef,
    /// The field that asks for the names of the classes.
    pub class_names_field: NodeRef,
    _listeners: [EventListener; 3],
}

impl Component for App {
    type Message = Msg;
    type Properties = ();

    fn create(context: &Context<Self>) -> Self {
        let link = context.link();
        let on_files = link.callback(|files| Msg::File(FileMsg::Given(files, Purpose::Open)));
        let mut app = Self {
            setup: Setup::new(opening()),
            runner: Runner::new(link.callback(Msg::Engine), History::new(link.callback(Msg::Archived))),
            desk: Desk::new(catalog(), link.callback(Msg::Model)),
            probing: Probing::new(link.callback(Msg::Probe)),
            comparing: Probing::new(link.callback(Msg::Comparison)),
            correction: None,
            intake: None,
            earlier_intakes: Vec::new(),
            compared: Vec::new(),
            draft_result: None,
            asked: Draft::default(),
            draft_experiment: opening(),
            weighs_words: false,
            words: Probing::new(link.callback(Msg::Words)),
            shown: 0,
            draft: Draft::default(),
            suggested: Draft::default(),
            draft_field: NodeRef::default(),
            class_names_field: NodeRef::default(),
            _listeners: browser::listen(link.callback(|()| Msg::Navigated), on_files),
        };
        app.open_address();
        app.pursue_task(link);
        app
    }

    fn update(&mut self, context: &Context<Self>, message: Msg) -> bool {
        let link = context.link();
        match message {
            Msg::Navigated => self.open_address(),
            Msg::Model(message) => self.update_models(message),
            Msg::File(message) => self.update_files(message, link),
            Msg::Archived(archived) => {
                self.runner.history.observe(archived);
                self.retag();
            }
            Msg::Edit(edit) => self.edit(edit),
            Msg::Control(control) => {
                self.desk.errand.take_if(|_| matches!(control, Control::Stop));
                self.desk.run_due = self.runner.control(control);
            }
            Msg::Probe(message) => self.probing.update(message),
            Msg::Comparison(message) => self.comparing.update(message),
            Msg::Show(place) => {
                self.runner.stop();
                (self.shown, self.draft_result) = (place, None);
            }
            Msg::Compose(draft) => self.compose(draft),
            Msg::Draft(draft) => self.draft = draft,
            Msg::ScoreDraft => self.score_draft(),
            Msg::WeighWords(is_on) => self.weighs_words = is_on,
            Msg::Words(message) => self.words.update(message),
            Msg::Engine(news) => match self.runner.observe(news) {
                Some(News::Answered(result)) => self.draft_result = result.map(Rc::new),
                // The cache has changed.
                Some(News::Lead(Event::Loaded)) => self.desk.list(),
                _ => {}
            },
        }
        if let Some(resume) = self.desk.take_due_run() {
            self.run(resume);
        }
        // A verdict on the question as it was would pass for one on the question as it is.
        self.draft_result.take_if(|_| self.asked != self.draft);
        self.pursue_task(link);
        self.pursue_probes();
        true
    }

    fn view(&self, context: &Context<Self>) -> Html {
        view::page(self, context.link())
    }
}

impl App {
    /// The experiment of the model that is running, or else of the one whose results are shown.
    pub fn shown(&self) -> TextExperiment {
        let chosen = || self.setup.experiment.each().take(self.shown + 1).last().expect("there is a model");
        self.runner.active().map_or_else(chosen, |run| run.summary.experiment.clone())
    }

    /// The run of one model's experiment.
    pub fn run_of(&self, own: &TextExperiment) -> Option<&Rc<Run>> {
        self.runner.run_of(&own.fragment())
    }

    /// The first model of an experiment, if it is on offer.
    pub fn model(&self, own: &TextExperiment) -> Option<&Entry> {
        self.desk.model(&own.model, own.precision)
    }

    /// The same, if it also fits this device and can be asked these items.
    pub fn usable_model(&self, own: &TextExperiment, items: &[Item]) -> Option<&Entry> {
        self.model(own)
            .filter(|model| model.refusal(own.precision).is_none() && model.card.check(own, items).is_ok())
    }

    fn loaded(&self, own: &TextExperiment, items: &[Item]) -> Option<Model<Run>> {
        Some(Model {
            load: self.usable_model(own, items)?.load(own.precision, self.runner.device),
            training: None,
        })
    }

    fn update_models(&mut self, message: ModelMsg) {
        let experiment = &self.setup.experiment;
        let pins: Vec<_> = experiment.models().map(|(model, _)| model).collect();
        if let Some((place, model)) = self.desk.update(message, &pins) {
            let precision =
                if experiment.others.is_empty() { usual_precision(&model) } else { experiment.precision };
            self.edit(Edit::Model(place, Some((model, precision))));
        }
    }

    /// The runs of the experiment's models that have results.
    pub fn runs(&self) -> Vec<Rc<Run>> {
        let runs = self.setup.experiment.each().filter_map(|own| self.run_of(&own).cloned());
        runs.filter(|run| !run.results.is_empty()).collect()
    }

    /// Whether a run can start.
    pub fn can_run(&self) -> bool {
        let Ok(ready) = &self.setup.ready else { return false };
        self.setup.experiment.each().all(|own| self.usable_model(&own, &ready.items).is_some())
            && !self.runner.is_running()
            && self.desk.errand.is_none()
            && !self
                .intake
                .iter()
                .any(|intake| intake.error.is_some() && intake.gave(&self.setup.experiment.data))
    }

    /// The place of the first model that cannot be asked until the classes of a file are named.
    pub fn awaits_class_names(&self) -> Option<usize> {
        let items = &self.setup.ready.as_ref().ok()?.items;
        self.intake.as_ref().filter(|intake| intake.gave(&self.setup.experiment.data))?;
        self.setup.experiment.each().position(|single| {
            let mismatch = self.model(&single).and_then(|model| model.card.check(&single, items).err());
            !matches!(mismatch, None | Some(Mismatch::Images | Mismatch::NotLabelled | Mismatch::Prompted))
        })
    }

    fn run(&mut self, resume: bool) {
        if self.awaits_class_names().is_some() {
            return focus(&self.class_names_field);
        }
        if self.can_run() && self.setup.experiment.correction().is_some() {
            let correction = self.correction.take();
            self.go_to(self.setup.experiment.clone().versioned());
            self.correction = correction;
        }
        if let (true, Ok(ready)) = (self.can_run(), &self.setup.ready) {
            let turn = |own: TextExperiment| {
                let (model, plan, items) =
                    (self.loaded(&own, &ready.items)?, ready.plan_of(own), ready.items.clone());
                Some(Turn {
                    model,
                    run: Run::new(plan.clone(), items.len()).into(),
                    work: Questions { plan, items },
                })
            };
            let turns = self.setup.experiment.each().filter_map(turn).collect();
            self.desk.notice = None;
            let fragment = self.setup.experiment.fragment();
            browser::set_fragment(&fragment, false);
            self.runner.history.join(fragment, fragments(&self.setup.experiment));
            self.runner.run(turns, resume);
            // In place of any file that was refused since.
            self.recall_intake(&self.setup.experiment.data.clone());
        }
    }

    fn open(&mut self, experiment: TextExperiment) {
        self.runner.stop();
        self.draft_result = None;
        self.correction = experiment.correction();
        self.probing.under.clear();
        self.runner.failure = None;
        (self.desk.notice, self.shown) = (None, 0);
        self.runner.history.recall(fragments(&experiment));
        if experiment.data != self.setup.experiment.data {
            self.recall_intake(&experiment.data);
        }
        self.setup.open(experiment);
        self.retag();
        if self.draft == self.suggested {
            self.suggested = Draft::like(self.setup.current().map_or(&[], |set| &set.items));
            self.draft = self.suggested.clone();
        }
    }

    /// Tags are no part of the data's hash, so an earlier run may have others than the data has now.
    fn retag(&mut self) {
        if let Ok(ready) = &self.setup.ready {
            for own in self.setup.experiment.each() {
                self.runner
                    .history
                    .runs
                    .get_mut(&own.fragment())
                    .into_iter()
                    .for_each(|run| run.retag(&ready.items));
            }
        }
    }

    fn open_address(&mut self) {
        (self.desk.errand, self.desk.run_due) = (None, None);
        let fragment = browser::fragment();
        if browser::hand_over(b'v') {
            return;
        }
        let opened = if fragment.is_empty() { Ok(opening()) } else { TextExperiment::from_link(&fragment) };
        let notice =
            opened.as_ref().err().map(|error| format!("{error} The default experiment is shown instead."));
        self.open(opened.unwrap_or_else(|_| opening()));
        notice.into_iter().for_each(|message| self.desk.complain(message));
    }

    fn compose(&mut self, draft: Draft) {
        // A card holds only text. The item itself has its paraphrases and noun slots too.
        let items = self.setup.current().filter(|_| draft.perturb).map_or(&[][..], |set| &set.items);
        let item = items.iter().find(|item| item.id == draft.item.id).cloned().unwrap_or(draft.item);
        self.draft = Draft { item, ..draft };
        self.draft_result = None;
        focus(&self.draft_field);
    }

    fn score_draft(&mut self) {
        if self.runner.is_asking() {
            return;
        }
        let (mut experiment, item) = (self.shown(), self.draft.finished());
        experiment.perturbations.retain(|_| self.draft.perturb);
        experiment.repairs.retain(|id| self.draft.perturb && PromptRepair::find(id).is_some());
        experiment.probes = self.weighs_words.then(|| "words".into()).into_iter().collect();
        (self.asked, self.draft_experiment) = (self.draft.clone(), experiment.clone());
        let model = self.loaded(&experiment, std::slice::from_ref(&item));
        if let (Some(model), Ok(plan)) = (model, TextPlan::new(experiment)) {
            let examples = self.setup.ready.as_ref().map_or(&[][..], |ready| ready.plan.examples());
            let question = Questions { plan: plan.with_examples(examples), items: [item].into() };
            self.draft_result = None;
            self.runner.ask(model, |id| question.job(id, 0..1));
        }
    }

    fn edit(&mut self, edit: Edit) {
        let experiment = self.setup.edited(edit);
        self.go_to(experiment);
    }

    /// Opens an experiment as a new entry of the history.
    fn go_to(&mut self, experiment: TextExperiment) {
        browser::set_fragment(&experiment.fragment(), experiment != self.setup.experiment);
        self.open(experiment);
    }
}

fn focus(field: &NodeRef) {
    if let Some(field) = field.cast::<web_sys::HtmlElement>() {
        field.focus().expect("a field takes focus");
    }
}

/// That of each model's run.
fn fragments(experiment: &TextExperiment) -> Vec<String> {
    experiment.each().map(|single| single.fragment()).collect()
}

/// The precision that picking a model gives: 8 bits only where their effect has been measured.
pub fn usual_precision(model: &ModelRef) -> Precision {
    if *model == catalog()[0].model { Precision::Int8 } else { Precision::Exact }
}

/// The experiment that the page opens on.
fn opening() -> TextExperiment {
    let experiment = TextExperiment::default();
    let precision = usual_precision(&experiment.model);
    experiment.with_precision(precision)
}
