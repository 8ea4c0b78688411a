//! What a page does beside its runs: it keeps the models on offer, does errands, and complains.

use brittle_base::data::DataRef;
use brittle_base::format::quote;
use brittle_base::model::{ModelCard, ModelRef, Precision};
use gloo::file::File;
use wasm_bindgen_futures::spawn_local;
use yew::Callback;

use crate::library::{Entry, Home, Library};
use crate::{folder, hub};

/// A number is a place among the experiment's models.
pub enum ModelMsg {
    Listed(Library),
    /// Removes a model from the browser's cache.
    Forget(ModelCard),
    LookUp(usize, String),
    Folder(usize, Vec<File>),
    /// The errand with this id waits for the Hub, and says so.
    Waiting(u32, String),
    Found {
        errand: u32,
        place: usize,
        entry: Result<Entry, String>,
    },
}

/// Something wrong with a link, a file or a model's name.
pub struct Notice {
    pub message: String,
    /// A file that was read well, but is not the one that the link pins.
    pub other_file: Option<DataRef>,
}

/// A download or a reading, apart from a run's. Its result is dropped once another has begun.
pub struct Errand {
    pub status: String,
    /// Whether it reads the same files again, as the user has corrected. A press of Run waits for that, since
    /// leaving a field for the button is what begins it.
    pub is_correction: bool,
    id: u32,
}

pub struct Desk {
    /// Absent until the site has said which models it hosts.
    pub library: Option<Library>,
    pub notice: Option<Notice>,
    pub errand: Option<Errand>,
    /// Whether to resume, if a run has been asked for and not yet started.
    pub run_due: Option<bool>,
    /// Leads back to [`update`](Self::update).
    pub on_model: Callback<ModelMsg>,
    errands: u32,
    catalog: Vec<ModelCard>,
}

impl Desk {
    pub fn new(catalog: Vec<ModelCard>, on_model: Callback<ModelMsg>) -> Self {
        let desk =
            Self { library: None, notice: None, errand: None, run_due: None, on_model, errands: 0, catalog };
        desk.list();
        desk
    }

    /// Has the library made anew.
    pub fn list(&self) {
        let catalog = self.catalog.clone();
        self.send(async { ModelMsg::Listed(Library::load(catalog).await) });
    }

    fn send(&self, message: impl Future<Output = ModelMsg> + 'static) {
        let on_model = self.on_model.clone();
        spawn_local(async move { on_model.emit(message.await) });
    }

    /// A model, if it is on offer.
    pub fn model(&self, model: &ModelRef, precision: Precision) -> Option<&Entry> {
        self.library.as_ref()?.find(model, precision)
    }

    pub fn complain(&mut self, message: String) {
        (self.notice, self.run_due) = (Some(Notice { message, other_file: None }), None);
    }

    /// Starts an errand in place of any other, and returns its id.
    pub fn begin(&mut self, status: String) -> u32 {
        self.errands += 1;
        (self.notice, self.errand) = (None, Some(Errand { status, is_correction: false, id: self.errands }));
        self.errands
    }

    /// Downloads the table on the Hub that `name` means, as an errand.
    pub fn fetch(&mut self, name: &str, on_done: Callback<(u32, Result<hub::Download, String>)>) {
        match hub::file(name) {
            Ok(file) => {
                let errand = self.begin(hub::status(&file));
                let on_wait = self.on_wait(errand);
                spawn_local(async move { on_done.emit((errand, hub::fetch(&file, on_wait).await)) });
            }
            Err(why) => self.complain(why),
        }
    }

    fn on_wait(&self, errand: u32) -> Callback<String> {
        self.on_model.reform(move |status| ModelMsg::Waiting(errand, status))
    }

    /// Ends the errand with this id, and says whether its result is still wanted.
    pub fn finish(&mut self, id: u32) -> bool {
        self.errand.take_if(|errand| errand.id == id).is_some()
    }

    /// Takes [`run_due`](Self::run_due), unless it must wait for a correction.
    pub fn take_due_run(&mut self) -> Option<bool> {
        if self.is_correcting() { None } else { self.run_due.take() }
    }

    pub fn is_correcting(&self) -> bool {
        self.errand.as_ref().is_some_and(|errand| errand.is_correction)
    }

    /// `pins` are the experiment's models. Returns a model that the experiment should take at a place.
    pub fn update(&mut self, message: ModelMsg, pins: &[&ModelRef]) -> Option<(usize, ModelRef)> {
        match message {
            ModelMsg::Listed(library) => self.library = Some(library.after(self.library.take())),
            ModelMsg::Forget(model) => {
                let (library, catalog) = (self.library.clone()?, self.catalog.clone());
                self.send(async {
                    library.remove(model).await;
                    ModelMsg::Listed(Library::load(catalog).await)
                });
            }
            ModelMsg::LookUp(place, name) => {
                let errand = self.begin(format!("Asking {} about {}…", hub::host(), quote(&name)));
                let on_wait = self.on_wait(errand);
                self.send(async move {
                    let entry = hub::find_model(&name, on_wait).await.map(|card| Entry::new(card, Home::Hub));
                    ModelMsg::Found { errand, place, entry }
                });
            }
            ModelMsg::Folder(place, files) => {
                let errand = self.begin("Checking the folder’s files…".into());
                self.send(async move { ModelMsg::Found { errand, place, entry: folder::open(files).await } });
            }
            ModelMsg::Waiting(id, status) => {
                self.errand.as_mut().filter(|errand| errand.id == id)?.status = status
            }
            ModelMsg::Found { errand, .. } if !self.finish(errand) => {}
            ModelMsg::Found { entry: Err(why), .. } => self.complain(why),
            ModelMsg::Found { entry: Ok(entry), place, .. } => return self.found(entry, place, pins),
        }
        None
    }

    fn found(&mut self, entry: Entry, place: usize, pins: &[&ModelRef]) -> Option<(usize, ModelRef)> {
        let (model, is_checked) = (entry.card.model.clone(), matches!(entry.home, Home::Folder(_)));
        let given = quote(model.name());
        if entry.card.images != self.catalog[0].images {
            let page = if entry.card.images { "Images" } else { "Text" };
            self.complain(format!(
                "{given} is a model of {}. Use it under “{page}”, at the top.",
                page.to_lowercase()
            ));
            return None;
        }
        let is_pinned = pins.iter().any(|model| entry.is(model));
        self.library.iter_mut().for_each(|library| library.add(entry.clone()));
        self.list();
        let awaited =
            pins.get(place).filter(|pin| pin.is_folder() && self.model(pin, Precision::Int8).is_none());
        if let Some(wanted) = awaited.filter(|_| is_checked && !is_pinned) {
            let wanted = quote(wanted.name());
            self.complain(format!("The files in {given} are not those of {wanted}, which the experiment was made with: their hashes differ. To use them as a new experiment, pick {given} as the model."));
            return None;
        }
        (!is_pinned).then_some((place, model))
    }
}
