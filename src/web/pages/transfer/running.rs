//! Has the engine run a study, and keeps what it finds.

use brittle_base::figure::Panel;
use brittle_base::format::megabytes;
use brittle_base::message::{Command, Event};
use brittle_transfer_spec::message::{TransferJob, TransferReply};
use brittle_ui::engine::worker::Worker;
use brittle_ui::view::status::Progress;
use yew::Callback;

/// What has come of one study.
#[derive(Default)]
pub struct Outcome {
    /// What is going on, until the study ends.
    pub progress: Option<Progress>,
    pub warnings: Vec<String>,
    pub findings: Vec<Finding>,
    /// Absent unless the study ran to its end.
    pub report: Option<Report>,
    pub failure: Option<String>,
}

pub struct Finding {
    pub heading: String,
    pub panel: Panel,
}

pub struct Report {
    /// What was run, in a sentence.
    pub caption: String,
    /// The text of the report file.
    pub file: String,
}

impl Outcome {
    fn set_progress(&mut self, text: String, share: Option<f64>) {
        self.progress = Some(Progress { text, share });
    }

    fn add(&mut self, reply: TransferReply) {
        match reply {
            TransferReply::Progress(text, share) => self.set_progress(text, Some(share)),
            TransferReply::Warnings(warnings) => self.warnings = warnings,
            TransferReply::Found(heading, panel) => self.findings.push(Finding { heading, panel: *panel }),
            TransferReply::Done(caption, file) => {
                self.report = Some(Report { caption, file });
                self.progress = None;
            }
        }
    }
}

pub struct Running {
    pub outcome: Outcome,
    /// It holds one sheet, and what frozen models made of that.
    worker: Option<Worker>,
    on_event: Callback<Event<TransferReply>>,
}

impl Running {
    pub fn new(on_event: Callback<Event<TransferReply>>) -> Self {
        Self { outcome: Outcome::default(), worker: None, on_event }
    }

    pub fn is_busy(&self) -> bool {
        self.outcome.progress.is_some()
    }

    pub fn start(&mut self, job: TransferJob) {
        self.outcome = Outcome::default();
        self.outcome.set_progress("Starting the engine…".into(), None);
        match self.worker.take().map_or_else(|| Worker::start(self.on_event.clone()), Ok) {
            Ok(worker) => self.worker.insert(worker).send(Command::Start(job.into())),
            Err(reason) => self.observe(Event::Failed(reason)),
        }
    }

    /// Ends the engine, and keeps what was found.
    pub fn stop(&mut self) {
        self.worker = None;
        self.outcome.progress = None;
    }

    /// Drops what was found, since it is no longer of what the page shows.
    pub fn forget(&mut self) {
        if self.is_busy() {
            self.stop();
        }
        self.outcome = Outcome::default();
    }

    pub fn observe(&mut self, event: Event<TransferReply>) {
        if let Some(worker) = &mut self.worker {
            worker.observe(&event);
        }
        if !self.is_busy() {
            return;
        }
        match event {
            Event::Downloading { done, total } => {
                let text = format!("Downloading the model: {} of {}", megabytes(done), megabytes(total));
                self.outcome.set_progress(text, Some(done as f64 / total.max(1) as f64));
            }
            Event::Retrying(seconds) => {
                let text = format!("The server is busy or out of reach. Trying again in {seconds} s…");
                self.outcome.set_progress(text, None);
            }
            Event::Failed(reason) => {
                self.outcome.failure = Some(reason);
                self.stop();
            }
            Event::Scored(_, replies) => replies.into_iter().for_each(|reply| self.outcome.add(reply)),
            _ => {}
        }
    }
}
