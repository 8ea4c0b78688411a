//! The root component: turns what the user and the workers do into changes of state.

use std::rc::Rc;

use brittle_base::device::DeviceChoice;
use brittle_base::message::Event;
use brittle_base::model::Precision;
use brittle_transfer_spec::catalog::{embedder, resnet};
use brittle_transfer_spec::export::results_csv;
use brittle_transfer_spec::message::{TransferJob, TransferReply};
use brittle_transfer_spec::study::{LETTER, TableSource, TransferFiles, TransferStudy};
use brittle_ui::library::{Entry, Library};
use brittle_ui::{browser, save};
use gloo::events::EventListener;
use gloo::file::File;
use yew::prelude::*;

use crate::rows::Rows;
use crate::running::Running;
use crate::view;

/// The least seconds between drawings of progress.
const REDRAW: f64 = 0.1;

pub type Edit = Rc<dyn Fn(&mut TransferStudy) -> Result<(), String>>;

pub enum Msg {
    /// The address bar holds another link.
    Navigated,
    Edit(Edit),
    Chosen(Vec<File>),
    /// The reading with this number has ended, and the study is then this.
    Read(u32, Box<TransferStudy>, Result<Box<Rows>, String>),
    /// The models of texts, and of images.
    Stocked([Library; 2]),
    Run,
    Stop,
    Engine(Event<TransferReply>),
    SaveReport,
    SaveCsv,
}

pub struct App {
    pub study: TransferStudy,
    /// Absent until the study's data is at hand.
    pub rows: Option<Rows>,
    pub is_reading: bool,
    pub running: Running,
    pub notice: Option<String>,
    /// What has been corrected since the open link was made. It stays through a run of that link.
    pub correction: Option<String>,
    libraries: Option<[Library; 2]>,
    /// Only the last reading counts.
    readings: u32,
    drawn_at: f64,
    _listeners: [EventListener; 3],
}

fn stock(context: &Context<App>) {
    context.link().send_future(async {
        Msg::Stocked([Library::load(vec![embedder()]).await, Library::load(vec![resnet()]).await])
    });
}

impl Component for App {
    type Message = Msg;
    type Properties = ();

    fn create(context: &Context<Self>) -> Self {
        let link = context.link();
        let mut app = Self {
            study: TransferStudy::default(),
            rows: None,
            is_reading: false,
            running: Running::new(link.callback(Msg::Engine)),
            notice: None,
            correction: None,
            libraries: None,
            readings: 0,
            drawn_at: 0.0,
            _listeners: browser::listen(link.callback(|()| Msg::Navigated), link.callback(Msg::Chosen)),
        };
        app.open_address(context);
        stock(context);
        app
    }

    fn update(&mut self, context: &Context<Self>, message: Msg) -> bool {
        match message {
            Msg::Navigated => self.open_address(context),
            Msg::Edit(edit) => {
                let mut study = self.study.clone();
                self.notice = edit(&mut study).err();
                if study != self.study {
                    self.correction = None;
                }
                if study.data != self.study.data {
                    self.read(context, study.current(), self.files());
                } else if study != self.study {
                    self.adopt(study.current());
                }
            }
            Msg::Chosen(files) => {
                // A link's settings wait for its files. Other data starts afresh.
                let study = match self.study.data {
                    TableSource::Files(_) if self.rows.is_none() => self.study.clone(),
                    _ => self.study.on(TableSource::Files(TransferFiles::default())),
                };
                (self.notice, self.correction) = (None, study.correction());
                self.read(context, study, files);
            }
            Msg::Read(number, ..) if number != self.readings => return false,
            Msg::Read(_, _, Err(why)) => (self.is_reading, self.notice) = (false, Some(why)),
            Msg::Read(_, mut study, Ok(rows)) => {
                self.notice = study.pin(&rows.outline).or(self.notice.take());
                study.guess(&rows.outline);
                (self.is_reading, self.rows) = (false, Some(*rows));
                self.running.stop();
                self.running.forget();
                self.adopt(*study);
            }
            Msg::Stocked(libraries) => self.libraries = Some(libraries),
            Msg::Run if self.running.is_busy() => return false,
            Msg::Run => {
                self.adopt(self.study.current());
                self.job().into_iter().for_each(|job| self.running.start(job));
            }
            Msg::Stop => self.running.stop(),
            Msg::Engine(event) => {
                let is_progress = matches!(&event, Event::Scored(_, own) if matches!(own[..], [TransferReply::Progress(..)]));
                self.running.observe(event);
                if !self.running.is_busy() {
                    stock(context);
                }
                return !is_progress || browser::now() - self.drawn_at > REDRAW;
            }
            Msg::SaveCsv => {
                let panels = self.running.outcome.findings.iter().map(|(_, panel)| panel);
                let csv =
                    results_csv(panels.map(|panel| (&panel.id[..], &panel.statement[..], &panel.tables[..])));
                save::file("brittle-transfer.csv", &*csv);
            }
            Msg::SaveReport => self
                .running
                .outcome
                .report
                .iter()
                .for_each(|own| save::file("brittle-transfer.json", &*own.1)),
        }
        true
    }

    fn view(&self, context: &Context<Self>) -> Html {
        view::page(self, context.link())
    }

    fn rendered(&mut self, _: &Context<Self>, _: bool) {
        self.drawn_at = browser::now();
    }
}

impl App {
    /// The frozen models that a run needs, or why it cannot start. Nothing while the page gets ready.
    pub fn needs(&self) -> Option<Result<Vec<&Entry>, String>> {
        let (rows, libraries) = (self.rows.as_ref().filter(|_| !self.is_reading)?, self.libraries.as_ref()?);
        let entries = |roles| {
            let cards = self.study.frozen(&roles);
            cards
                .iter()
                .filter_map(|own| libraries[usize::from(own.images)].find(&own.model, Precision::Exact))
                .collect()
        };
        Some(self.study.roles(&rows.outline).map(entries))
    }

    fn job(&self) -> Option<TransferJob> {
        let (rows, models) = (self.rows.as_ref()?, self.needs()?.ok()?);
        Some(TransferJob {
            study: self.study.clone(),
            sheet: rows.sheet.to_string(),
            images: rows.images.iter().map(|(path, url)| (path.clone(), url.to_string())).collect(),
            models: models.iter().map(|own| own.load(Precision::Exact, DeviceChoice::Auto)).collect(),
            site: browser::site(),
        })
    }

    fn files(&self) -> Vec<File> {
        self.rows.as_ref().map(|own| own.files.clone()).unwrap_or_default()
    }

    fn adopt(&mut self, study: TransferStudy) {
        if study != self.study {
            browser::set_fragment(&study.fragment(), false);
        }
        self.study = study;
        self.running.forget();
    }

    /// The study takes effect once its data is read, so that a bad file loses nothing.
    fn read(&mut self, context: &Context<Self>, study: TransferStudy, mut files: Vec<File>) {
        let is_made = matches!(study.data, TableSource::Synthetic(_));
        files.retain(|_| !is_made);
        (self.readings, self.is_reading) = (self.readings + 1, is_made || !files.is_empty());
        let number = self.readings;
        if self.is_reading {
            context.link().send_future(async move {
                let rows = Rows::read(study.data.clone(), files).await;
                Msg::Read(number, study.into(), rows.map(Box::new))
            });
        }
    }

    fn open_address(&mut self, context: &Context<Self>) {
        let fragment = browser::fragment();
        let opened = (!fragment.is_empty() && !browser::hand_over(LETTER as u8))
            .then(|| TransferStudy::open(&fragment));
        self.notice = opened.clone().and_then(Result::err);
        self.study = opened.and_then(Result::ok).unwrap_or_default();
        self.correction = self.study.correction();
        let is_same = |rows: &Rows| matches!(&self.study.data, TableSource::Files(own) if own.sha256 == rows.outline.sha256);
        self.rows = self.rows.take().filter(is_same);
        self.running.forget();
        self.read(context, self.study.clone(), self.files());
    }
}
