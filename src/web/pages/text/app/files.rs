//! What comes into the page and what leaves it: data, reports, and the harness's tasks and logs.

use std::rc::Rc;

use brittle_base::data::mapping::{Mapping, Preview};
use brittle_base::data::notes::ReadNotes;
use brittle_base::data::{DataRef, Source};
use brittle_base::format::quote;
use brittle_base::link::correction_notice;
use brittle_eval::export::Document;
use brittle_text::data::{Builtin, pin};
use brittle_text::file_requests::{TextFileReply, TextFileRequest};
use brittle_text::item::Item;
use brittle_text::{TextExperiment, TextRun};
use brittle_ui::desk::{ModelMsg, Notice};
use brittle_ui::hub::Download;
use brittle_ui::{browser, clerk};
use gloo::file::File;
use yew::html::Scope;

use super::{App, Msg};
use crate::state::{Blocker, DataSet, Edit, Intake, Run};

/// What files were given for.
#[derive(Clone)]
pub enum Purpose {
    /// Data or reports, whichever they turn out to be.
    Open,
    /// The data that the experiment pins.
    Pinned,
    /// Reports, to stand beside the experiment's runs.
    Compare,
    /// What the harness logged for the model of this name.
    Import(String),
}

pub enum FileMsg {
    Builtin(Builtin),
    Generated(u32, Builtin, Result<Vec<Item>, String>),
    /// Downloads the file on the Hub that this names.
    Hub(String),
    Downloaded(u32, Result<Download, String>),
    /// At least one file.
    Given(Vec<File>, Purpose),
    /// Reads the last data again.
    Map(Mapping),
    /// The same, with this list of names for its classes.
    NameClasses(String),
    Read(u32, Result<Box<TextFileReply>, String>, Then),
    EndComparison,
    Save(Document),
    SaveTask,
    NotSaved(String),
}

/// What to do with the clerk's reply.
pub enum Then {
    /// Use it. If it is data, this is where it came from.
    Use(Box<Intake>),
    Show,
    Compare,
}

impl App {
    pub(super) fn update_files(&mut self, message: FileMsg, link: &Scope<Self>) {
        match message {
            FileMsg::Builtin(set) => match DataSet::at_hand(set) {
                Some(set) => {
                    self.desk.errand = None;
                    self.use_data(set);
                }
                None => self.generate(set, link),
            },
            FileMsg::Hub(name) => self
                .desk
                .fetch(&name, link.callback(|(errand, file)| Msg::File(FileMsg::Downloaded(errand, file)))),
            FileMsg::Downloaded(errand, _) | FileMsg::Generated(errand, ..) | FileMsg::Read(errand, ..)
                if !self.desk.finish(errand) => {}
            FileMsg::Downloaded(_, Ok(Download { name, files })) => self.take(files, Some(name), false, link),
            FileMsg::Generated(_, task, Ok(items)) => {
                let set = DataSet::builtin(task, items);
                if matches!(self.setup.ready, Err(Blocker::NeedsTask(pinned)) if pinned.id == task.id) {
                    self.setup.add(set);
                    self.open(self.setup.experiment.clone());
                } else {
                    self.use_data(set);
                }
            }
            FileMsg::Generated(_, _, Err(why))
            | FileMsg::Downloaded(_, Err(why))
            | FileMsg::Read(_, Err(why), _)
            | FileMsg::NotSaved(why) => self.desk.complain(why),
            FileMsg::Given(files, Purpose::Open) if is_model_folder(&files) => {
                self.update_models(ModelMsg::Folder(0, files))
            }
            FileMsg::Given(files, Purpose::Open) => self.take(files, None, false, link),
            FileMsg::Given(files, Purpose::Pinned) => self.take(files, None, true, link),
            FileMsg::Given(files, Purpose::Compare) => {
                self.read(TextFileRequest::Reports, files, Then::Compare, link)
            }
            FileMsg::Given(files, Purpose::Import(model)) => {
                self.read(TextFileRequest::Import(model), files, Then::Show, link)
            }
            FileMsg::Map(mapping) => {
                let Some(intake) = &mut self.intake else { return };
                // At once, so that the next correction builds on this one even if it is still being read.
                intake.mapping = mapping;
                let intake = Intake { is_awaited: false, ..intake.clone() };
                self.read_data(intake, link);
                self.desk.errand.iter_mut().for_each(|errand| errand.is_correction = true);
            }
            FileMsg::NameClasses(names) => {
                let mut mapping =
                    self.intake.as_ref().map(|intake| intake.mapping.clone()).unwrap_or_default();
                match mapping.set("classes", &names) {
                    Ok(()) => self.update_files(FileMsg::Map(mapping), link),
                    Err(why) => self.desk.complain(why),
                }
            }
            FileMsg::Read(_, Ok(reply), then) => self.receive(*reply, then, link),
            FileMsg::EndComparison => self.compared.clear(),
            FileMsg::Save(document) => {
                let name = document.file_name();
                let (experiment, runs) =
                    (self.setup.experiment.clone(), self.runs().iter().map(|run| run.saved()).collect());
                save(TextFileRequest::Write(document, experiment.into(), runs, browser::site()), name, link);
            }
            FileMsg::SaveTask => {
                if let Ok(ready) = &self.setup.ready {
                    let (experiment, examples) =
                        (ready.plan.experiment().clone().versioned(), ready.plan.examples().to_vec());
                    save(
                        TextFileRequest::Task(experiment.into(), ready.items.to_vec(), examples),
                        "brittle-task.zip",
                        link,
                    );
                }
            }
        }
    }

    /// Has the experiment's task generated if it must be, unless that has just failed.
    pub(super) fn pursue_task(&mut self, link: &Scope<Self>) {
        if let (Err(Blocker::NeedsTask(task)), None, None) =
            (&self.setup.ready, &self.desk.errand, &self.desk.notice)
        {
            self.generate(*task, link);
        }
    }

    fn generate(&mut self, task: Builtin, link: &Scope<Self>) {
        let errand = self.desk.begin("Making the task’s questions…".into());
        link.send_future(async move {
            let items =
                clerk::read(&TextFileRequest::Generate(task.id.into()), &[]).await.map(|(items, _)| items);
            Msg::File(FileMsg::Generated(errand, task, items))
        });
    }

    fn take(&mut self, files: Vec<File>, hub_name: Option<String>, was_asked_for: bool, link: &Scope<Self>) {
        let (pin, source) =
            (&self.setup.experiment.data, if hub_name.is_some() { Source::Hub } else { Source::File });
        let is_awaited = matches!(self.setup.ready, Err(Blocker::NeedsData))
            && pin.source == source
            && hub_name.as_ref().is_none_or(|name| *name == pin.name);
        let mapping = if is_awaited { pin.mapping.clone() } else { Mapping::default() };
        let (preview, pin, error) = Default::default();
        self.read_data(
            Intake { source, hub_name, files, mapping, is_awaited, was_asked_for, preview, pin, error },
            link,
        );
    }

    fn read_data(&mut self, intake: Intake, link: &Scope<Self>) {
        self.read(
            TextFileRequest::Open(intake.mapping.clone()),
            intake.files.clone(),
            Then::Use(intake.into()),
            link,
        );
    }

    fn read(&mut self, request: TextFileRequest, files: Vec<File>, then: Then, link: &Scope<Self>) {
        let errand = self.desk.begin(format!("Reading {}…", quote(&files[0].name())));
        link.send_future(async move {
            Msg::File(FileMsg::Read(
                errand,
                clerk::read(&request, &files).await.map(|(reply, _)| reply),
                then,
            ))
        });
    }

    fn receive(&mut self, reply: TextFileReply, then: Then, link: &Scope<Self>) {
        match (reply, then) {
            (TextFileReply::Data(name, preview, items), Then::Use(intake)) => {
                self.data_read(*intake, name, preview.map(|top| *top), items, link)
            }
            (TextFileReply::Data(..), _) => unreachable!("only `Request::Open` gives data"),
            (TextFileReply::Reports(_, runs, _), Then::Compare) if runs.is_empty() => {
                self.desk.complain("That file holds no results to compare.".into())
            }
            (TextFileReply::Reports(_, runs, others), Then::Compare) => {
                runs.into_iter().chain(others).for_each(|run| self.compare(run))
            }
            (TextFileReply::Reports(experiment, runs, others), _) => {
                self.go_to(*experiment);
                self.compared.clear();
                runs.into_iter().for_each(|run| self.runner.history.keep(Run::from_file(run).into()));
                others.into_iter().for_each(|run| self.compare(run));
            }
        }
    }

    fn compare(&mut self, run: TextRun) {
        let run = Rc::new(Run::from_file(run));
        self.compared.retain(|known| *known != run);
        self.compared.push(run);
    }

    fn data_read(
        &mut self,
        mut intake: Intake,
        name: String,
        preview: Option<Preview>,
        items: Result<Vec<Item>, String>,
        link: &Scope<Self>,
    ) {
        let name = intake.hub_name.clone().unwrap_or(name);
        let set = items.map(|items| DataSet {
            pin: pin(intake.source, &name, intake.mapping.clone(), &items),
            items: items.into(),
        });
        let experiment = self.setup.experiment.clone();
        let notes = preview.as_ref().map(|top| top.notes.clone()).unwrap_or_default();
        let admit =
            |set: &DataSet| experiment.data.admit(&set.pin, &notes, experiment.is_before_corrections());
        if intake.is_awaited && !set.as_ref().is_ok_and(|set| admit(set).is_ok()) {
            // Unless they pass for the link's files, they are new data. Its mapping may not fit them.
            intake.is_awaited = intake.was_asked_for || name == experiment.data.name;
            if !intake.mapping.is_empty() && (set.is_err() || !intake.is_awaited) {
                return self.read_data(Intake { mapping: Mapping::default(), ..intake }, link);
            }
        }
        // A mapping that spoils the table must leave its controls in place.
        intake.preview = preview.map(|top| (name.clone(), top)).or(intake.preview);
        intake.pin = set.as_ref().ok().map(|set| set.pin.clone()).or(intake.pin);
        intake.error = set.as_ref().err().cloned();
        self.earlier_intakes.extend(set.is_ok().then(|| intake.clone()));
        match (set, self.intake.insert(intake).is_awaited) {
            (Err(cause), _) => self.desk.complain(refusal(&name, &cause)),
            (Ok(set), false) => self.use_data(set),
            (Ok(set), true) => {
                let (pin, admitted) = (set.pin.clone(), admit(&set));
                self.setup.add(set);
                if matches!(admitted, Ok(true)) {
                    self.go_to(TextExperiment { data: pin, ..experiment }.versioned());
                    self.correction = correction_notice(&[ReadNotes::CORRECTION]);
                    return;
                }
                self.open(experiment);
                self.desk.notice =
                    admitted.err().map(|error| Notice { message: error.to_string(), other_file: Some(pin) });
            }
        }
    }

    /// Brings back how `data` was read, for the controls that correct that.
    pub(super) fn recall_intake(&mut self, data: &DataRef) {
        let earlier = || self.earlier_intakes.iter().rev();
        let found = earlier().find(|intake| intake.pin.as_ref() == Some(data));
        self.intake = found.or_else(|| earlier().find(|intake| intake.gave(data))).cloned();
    }

    fn use_data(&mut self, set: DataSet) {
        let pin = set.pin.clone();
        self.setup.add(set);
        self.edit(Edit::Data(pin));
    }
}

fn is_model_folder(files: &[File]) -> bool {
    files.iter().filter_map(browser::place).any(|(_, path)| path == "config.json")
}

fn refusal(name: &str, cause: &str) -> String {
    format!("{} was not loaded. {cause}", quote(name))
}

fn save(request: TextFileRequest, name: &'static str, link: &Scope<App>) {
    link.send_future_batch(async move {
        clerk::write(&request, name).await.err().map(|why| Msg::File(FileMsg::NotSaved(why)))
    });
}
