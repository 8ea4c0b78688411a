//! What comes into the page and what leaves it: images and reports.

use std::rc::Rc;

use brittle_base::data::Source;
use brittle_base::data::mapping::Mapping;
use brittle_base::format::{count, quote};
use brittle_eval::export::Document;
use brittle_image::ImageRun as Results;
use brittle_image::message::{ImageFileRequest, Indexed, Opened};
use brittle_ui::desk::Notice;
use brittle_ui::hub::Download;
use brittle_ui::{browser, clerk};
use gloo::file::{Blob, File};
use js_sys::Uint8Array;
use yew::html::Scope;

use super::{App, Msg};
use crate::edit::Edit;
use crate::run::Run;
use crate::set::Set;

/// Files that are read as images, and how.
#[derive(Clone)]
pub struct Intake {
    source: Source,
    pub name: String,
    files: Vec<File>,
    pub mapping: Mapping,
    awaited: Awaited,
}

/// Whether files are those that the experiment pins and lacks.
#[derive(Clone, Copy, PartialEq)]
enum Awaited {
    No,
    /// If they turn out not to be, they are new data.
    Perhaps,
    /// If they turn out not to be, the user is told.
    Yes,
}

/// A list of files has at least one.
pub enum FileMsg {
    /// Downloads the file on the Hub that this names.
    Hub(String),
    Downloaded(u32, Result<Download, String>),
    /// Images or reports, whichever they turn out to be.
    Given(Vec<File>),
    /// The images that the experiment pins, by the user's word.
    Pinned(Vec<File>),
    /// Reports, to stand beside the experiment's runs.
    Compare(Vec<File>),
    /// Reads the last images again, with this value for a key of their mapping.
    Map(&'static str, String),
    /// Without an intake, the files were given for a comparison.
    Read(u32, Result<(Opened, Uint8Array), String>, Option<Box<Intake>>),
    EndComparison,
    Save(Document),
    SaveClasses,
    NotSaved(String),
}

impl App {
    pub(super) fn update_files(&mut self, message: FileMsg, link: &Scope<Self>) {
        match message {
            FileMsg::Hub(name) => self
                .desk
                .fetch(&name, link.callback(|(errand, file)| Msg::File(FileMsg::Downloaded(errand, file)))),
            FileMsg::Downloaded(errand, _) | FileMsg::Read(errand, ..) if !self.desk.finish(errand) => {}
            FileMsg::Downloaded(_, Ok(Download { name, files })) => {
                let pin = &self.experiment.data;
                let is_awaited = self.set().is_none() && pin.source == Source::Hub && pin.name == name;
                self.take(Source::Hub, name, files, if is_awaited { Awaited::Yes } else { Awaited::No }, link)
            }
            FileMsg::Downloaded(_, Err(why)) | FileMsg::NotSaved(why) => self.desk.complain(why),
            FileMsg::Given(files) => self.take_files(files, Awaited::Perhaps, link),
            FileMsg::Pinned(files) => self.take_files(files, Awaited::Yes, link),
            FileMsg::Compare(files) => self.read(ImageFileRequest::ImageReports, files, None, link),
            FileMsg::Map(key, value) => {
                let Some(mut intake) = self.intake.clone() else { return };
                match intake.mapping.set(key, &value) {
                    Ok(()) => {
                        let awaited = if self.set().is_none() { intake.awaited } else { Awaited::No };
                        self.read_images(Intake { awaited, ..intake }, link);
                        self.desk.errand.iter_mut().for_each(|errand| errand.is_correction = true);
                    }
                    Err(why) => self.desk.complain(why),
                }
            }
            FileMsg::Read(_, Err(_), Some(intake)) if intake.awaited == Awaited::Perhaps => {
                self.read_as_new(*intake, link)
            }
            FileMsg::Read(_, Err(why), intake) => {
                // So that its mapping can be corrected.
                self.intake = intake.map(|own| *own).or(self.intake.take());
                self.desk.complain(why);
            }
            FileMsg::Read(_, Ok((Opened::Album(indexed), unpacked)), intake) => {
                self.use_images(*intake.expect("only images give an album"), indexed, &unpacked, link)
            }
            FileMsg::Read(_, Ok((Opened::Reports(mut reports), _)), intake) => {
                if intake.is_some() {
                    let (experiment, runs) = reports.remove(0);
                    self.go_to(experiment);
                    self.compared.clear();
                    runs.into_iter().for_each(|run| self.runner.history.keep(Run::from_file(run).into()));
                }
                if reports.iter().any(|(_, runs)| runs.is_empty()) {
                    self.desk.complain("That file holds no results to compare.".into());
                }
                for run in reports.into_iter().flat_map(|(_, runs)| runs).map(Run::from_file).map(Rc::new) {
                    self.compared.retain(|known| *known != run);
                    self.compared.push(run);
                }
            }
            FileMsg::EndComparison => self.compared.clear(),
            FileMsg::Save(document) => {
                let experiment = self.experiment.clone().into();
                self.save(
                    |runs| ImageFileRequest::WriteImages(document, experiment, runs, browser::site()),
                    document.file_name(),
                    link,
                )
            }
            FileMsg::SaveClasses => self.save(ImageFileRequest::WriteClasses, "brittle-classes.csv", link),
        }
    }

    fn save(
        &self,
        request: impl FnOnce(Vec<Results>) -> ImageFileRequest,
        name: &'static str,
        link: &Scope<Self>,
    ) {
        let request = request(self.runs().iter().map(|run| run.own.clone()).collect());
        link.send_future_batch(async move {
            clerk::write(&request, name).await.err().map(|why| Msg::File(FileMsg::NotSaved(why)))
        });
    }

    fn take_files(&mut self, files: Vec<File>, at_least: Awaited, link: &Scope<Self>) {
        let folder = browser::place(&files[0]).map(|(folder, _)| folder);
        let name = match (&folder, files.len()) {
            (Some(folder), _) => folder.clone(),
            (None, 1) => files[0].name(),
            (None, many) => count(many, "file"),
        };
        let pin = &self.experiment.data;
        let awaited = if self.set().is_some() || pin.source != Source::File {
            Awaited::No
        } else if folder.is_some_and(|folder| folder == pin.name) {
            // A photo's name would not tell, since cameras give new photos the names of old ones.
            Awaited::Yes
        } else {
            at_least
        };
        self.take(Source::File, name, files, awaited, link);
    }

    fn take(&mut self, source: Source, name: String, files: Vec<File>, awaited: Awaited, link: &Scope<Self>) {
        let mapping =
            if awaited == Awaited::No { Mapping::default() } else { self.experiment.data.mapping.clone() };
        self.read_images(Intake { source, name, files, mapping, awaited }, link);
    }

    fn read_as_new(&mut self, intake: Intake, link: &Scope<Self>) {
        self.read_images(Intake { mapping: Mapping::default(), awaited: Awaited::No, ..intake }, link);
    }

    fn read_images(&mut self, intake: Intake, link: &Scope<Self>) {
        let pin = (intake.awaited != Awaited::No).then(|| self.experiment.data.clone().into());
        let request = ImageFileRequest::OpenImages(intake.name.clone(), intake.mapping.clone(), pin);
        self.read(request, intake.files.clone(), Some(intake.into()), link);
    }

    fn read(
        &mut self,
        request: ImageFileRequest,
        files: Vec<File>,
        intake: Option<Box<Intake>>,
        link: &Scope<Self>,
    ) {
        let name = intake.as_ref().map_or_else(|| files[0].name(), |intake| intake.name.clone());
        let errand = self.desk.begin(format!("Reading {}…", quote(&name)));
        link.send_future(async move {
            Msg::File(FileMsg::Read(errand, clerk::read(&request, &files).await, intake))
        });
    }

    fn use_images(&mut self, intake: Intake, indexed: Indexed, unpacked: &Uint8Array, link: &Scope<Self>) {
        let pin = indexed.album.pin(intake.source, &intake.name, intake.mapping.clone());
        let blobs = intake.files.iter().map(|file| Blob::clone(file)).chain([Blob::new(unpacked.buffer())]);
        let set = Set::new(pin.clone(), intake.clone(), indexed, blobs.collect());
        let is_pinned = intake.awaited != Awaited::No && set.is(&self.experiment.data);
        if intake.awaited == Awaited::Perhaps && !is_pinned && !intake.mapping.is_empty() {
            return self.read_as_new(intake, link);
        }
        // Earlier readings stay, so that going back finds them.
        self.sets.retain(|known| known.pin != pin);
        self.sets.push(set.into());
        if is_pinned {
            self.open(self.experiment.clone());
        } else if let (Awaited::Yes, Err(error)) = (intake.awaited, self.experiment.data.verify(&pin)) {
            self.desk.notice = Some(Notice { message: error.to_string(), other_file: Some(pin) });
        } else {
            self.edit(Edit::Data(pin));
        }
        self.intake = Some(intake);
    }
}
