//! The root component: turns what the user and the engine do into changes of state.

use brittle_core::data::{DataError, DataRef, MAX_FILE_BYTES};
use brittle_core::experiment::{Experiment, ExperimentError};
use brittle_core::format::quote;
use brittle_core::item::Item;
use brittle_core::link;
use brittle_core::message::{DeviceChoice, Event};
use brittle_core::model::ModelCard;

use gloo::events::{EventListener, EventListenerOptions};
use gloo::file::File;
use gloo::utils::window;
use wasm_bindgen::JsCast;
use yew::html::Scope;
use yew::prelude::*;

use crate::engine::News;
use crate::library::{Entry, Library, usual_precision};
use crate::state::{Archived, Blocker, DataSet, Draft, Edit, History, Runner, Setup};
use crate::{browser, view};

pub enum Msg {
    /// The address bar holds another link.
    Navigated,
    Library(Library),
    /// Removes a model from the browser's cache.
    ForgetModel(ModelCard),
    /// Removes the saved run of the link with this fragment.
    ForgetRun(String),
    Archived(Archived),
    Edit(Edit),
    Device(DeviceChoice),
    File(File),
    FileBytes(String, Result<Vec<u8>, String>),
    Run,
    Resume,
    ResumeOnCpu,
    Stop,
    /// Puts a card's question in the editor.
    Compose(Draft),
    Draft(Draft),
    ScoreDraft,
    Engine(News),
}

/// Something wrong with a link or a file.
pub struct Notice {
    pub message: String,
    /// A file that was read well, but is not the one that the link pins.
    pub other_file: Option<DataRef>,
}

pub struct App {
    pub setup: Setup,
    pub runner: Runner,
    /// Absent until the site has said which models it hosts.
    pub library: Option<Library>,
    pub notice: Option<Notice>,
    pub draft: Draft,
    /// The editor's question field, which takes the focus when a question is put there.
    pub draft_field: NodeRef,
    _listeners: [EventListener; 3],
}

impl Component for App {
    type Message = Msg;
    type Properties = ();

    fn create(context: &Context<Self>) -> Self {
        let link = context.link();
        link.send_future(async { Msg::Library(Library::load().await) });
        let mut app = Self {
            setup: Setup::new(opening()),
            runner: Runner::new(link.callback(Msg::Engine), History::new(link.callback(Msg::Archived))),
            library: None,
            notice: None,
            draft: Draft::default(),
            draft_field: NodeRef::default(),
            _listeners: listen(link),
        };
        app.open_address();
        app
    }

    fn update(&mut self, context: &Context<Self>, message: Msg) -> bool {
        let link = context.link();
        match message {
            Msg::Navigated => self.open_address(),
            Msg::Library(library) => self.library = Some(library),
            Msg::Archived(archived) => self.runner.history.observe(archived, &self.setup.experiment),
            Msg::ForgetRun(fragment) => self.runner.history.remove(fragment),
            Msg::ForgetModel(model) => {
                if let Some(library) = self.library.clone() {
                    link.send_future(async { Msg::Library(library.remove(model).await) });
                }
            }
            Msg::Edit(edit) => self.go_to(self.setup.edited(edit)),
            Msg::Device(device) => {
                self.runner.stop();
                self.runner.failure = None;
                self.runner.device = device;
            }
            Msg::File(file) if file.size() > MAX_FILE_BYTES => {
                self.file_read(&file.name(), Err(DataError::TooLarge.to_string()))
            }
            Msg::File(file) => {
                link.send_future(async move {
                    let bytes = gloo::file::futures::read_as_bytes(&file).await;
                    Msg::FileBytes(
                        file.name(),
                        bytes.map_err(|_| "It cannot be opened. Is it a folder?".into()),
                    )
                });
            }
            Msg::FileBytes(name, Ok(bytes)) => self.open_file(name, bytes),
            Msg::FileBytes(name, Err(cause)) => self.file_read(&name, Err(cause)),
            Msg::Run => self.run(false),
            Msg::Resume => self.run(true),
            Msg::ResumeOnCpu => {
                self.runner.device = DeviceChoice::Cpu;
                self.run(true);
            }
            Msg::Stop => self.runner.stop(),
            Msg::Compose(draft) => self.compose(draft),
            Msg::Draft(draft) => self.draft = draft,
            Msg::ScoreDraft => self.score_draft(),
            Msg::Engine(news) => match self.runner.observe(news) {
                // The cache has changed.
                Some(Event::Loaded) => link.send_future(async { Msg::Library(Library::load().await) }),
                Some(Event::Read { name, items }) => self.file_read(&name, items),
                _ => {}
            },
        }
        true
    }

    fn view(&self, context: &Context<Self>) -> Html {
        view::page(self, context.link())
    }
}

impl App {
    /// The experiment's model, if it is on offer.
    pub fn model(&self) -> Option<&Entry> {
        let Experiment { model, precision, .. } = &self.setup.experiment;
        self.library.as_ref()?.find(model, *precision)
    }

    /// The same, if it also fits this device.
    pub fn usable_model(&self) -> Option<&Entry> {
        self.model().filter(|model| model.refusal(self.setup.experiment.precision).is_none())
    }

    /// Whether a run can start. A file must be read first, since a run may replace its engine.
    pub fn can_run(&self) -> bool {
        self.setup.ready.is_ok()
            && self.usable_model().is_some()
            && !self.runner.is_running()
            && self.runner.reading().is_none()
    }

    fn run(&mut self, resume: bool) {
        if let (true, Ok(ready), Some(model)) = (self.can_run(), &self.setup.ready, self.model().cloned()) {
            self.notice = None;
            browser::set_fragment(&link::fragment(&self.setup.experiment), false);
            self.runner.run(ready, &model, resume);
        }
    }

    fn open(&mut self, experiment: Experiment) {
        self.runner.stop();
        self.runner.question_result = None;
        self.runner.failure = None;
        self.notice = None;
        self.runner.history.recall(&experiment);
        self.setup.open(experiment);
    }

    fn open_address(&mut self) {
        let fragment = browser::fragment();
        let opened = if fragment.is_empty() { Ok(opening()) } else { link::decode(&fragment) };
        let notice = opened.as_ref().err().map(|error| Notice {
            message: format!("{error} The default experiment is shown instead."),
            other_file: None,
        });
        self.open(opened.unwrap_or_else(|_| opening()));
        self.notice = notice;
    }

    fn compose(&mut self, draft: Draft) {
        // A card holds only text. The item itself has its paraphrases and noun slots too.
        let items = self.setup.current().filter(|_| draft.perturb).map_or(&[][..], |set| &set.items);
        let item = items.iter().find(|item| item.id == draft.item.id).cloned().unwrap_or(draft.item);
        self.draft = Draft { item, ..draft };
        self.runner.question_result = None;
        if let Some(field) = self.draft_field.cast::<web_sys::HtmlElement>() {
            field.focus().expect("a text area takes focus");
        }
    }

    fn score_draft(&mut self) {
        let mut experiment = self.setup.experiment.clone();
        experiment.perturbations.retain(|_| self.draft.perturb);
        if let Some(model) = self.usable_model().cloned() {
            self.runner.score_question(experiment, self.draft.finished(), &model);
        }
    }

    /// Opens an experiment as a new entry of the history.
    fn go_to(&mut self, experiment: Experiment) {
        browser::set_fragment(&link::fragment(&experiment), experiment != self.setup.experiment);
        self.open(experiment);
    }

    /// A saved report opens its experiment. Any other file goes to the engine, as data.
    fn open_file(&mut self, name: String, bytes: Vec<u8>) {
        match (bytes.len() <= link::MAX_JSON_BYTES).then(|| Experiment::from_json(&bytes)) {
            Some(Ok(experiment)) => self.go_to(experiment),
            None | Some(Err(ExperimentError::Malformed(_))) => self.runner.read_file(name, bytes),
            Some(Err(error)) => self.file_read(&name, Err(error.to_string())),
        }
    }

    fn file_read(&mut self, name: &str, items: Result<Vec<Item>, String>) {
        let items = match items {
            Ok(items) => items,
            Err(cause) => {
                let message = format!("{} was not loaded. {cause}", quote(name));
                self.notice = Some(Notice { message, other_file: None });
                return;
            }
        };
        let pin = DataRef::file(name, &items);
        let was_asked_for = matches!(self.setup.ready, Err(Blocker::NeedsFile(_)));
        self.setup.add_file(DataSet { pin: pin.clone(), items: items.into() });
        if was_asked_for {
            let mismatch = self.setup.experiment.data.verify(&pin).err();
            self.notice = mismatch.map(|error| Notice { message: error.to_string(), other_file: Some(pin) });
        } else {
            self.go_to(self.setup.edited(Edit::Data(pin)));
        }
    }
}

/// The experiment that the page opens on.
fn opening() -> Experiment {
    let experiment = Experiment::default();
    let precision = usual_precision(&experiment.model);
    experiment.with_precision(precision)
}

/// Follows the address bar, and takes a file dropped anywhere on the page.
fn listen(link: &Scope<App>) -> [EventListener; 3] {
    let (on_navigate, on_file) = (link.callback(|()| Msg::Navigated), link.callback(Msg::File));
    let active = EventListenerOptions::enable_prevent_default();
    let transfer = |event: &web_sys::Event| event.dyn_ref::<DragEvent>()?.data_transfer();
    [
        EventListener::new(&window(), "hashchange", move |_| on_navigate.emit(())),
        EventListener::new_with_options(&window(), "dragover", active, |event| event.prevent_default()),
        EventListener::new_with_options(&window(), "drop", active, move |event| {
            if let Some(file) = transfer(event).and_then(|transfer| transfer.files()?.get(0)) {
                event.prevent_default();
                on_file.emit(file.into());
            }
        }),
    ]
}
