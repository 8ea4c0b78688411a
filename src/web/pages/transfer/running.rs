//! Has the engine run a study, and keeps what it finds.

use brittle_base::figure::Panel;
use brittle_base::format::megabytes;
use brittle_base::message::{Command, Event};
use brittle_transfer_spec::message::{TransferJob, TransferReply};
use brittle_ui::engine::worker::Worker;
use yew::Callback;

/// What has come of one study.
#[derive(Default)]
pub struct Outcome {
    /// What is going on and the share of it that is done, until it ends.
    pub progress: Option<(String, Option<f64>)>,
    pub warnings: Vec<String>,
    pub findings: Vec<(String, Panel)>,
    /// Its caption and its JSON.
    pub report: Option<(String, String)>,
    pub failure: Option<String>,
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
        self.outcome =
            Outcome { progress: Some(("Starting the engine…".into(), None)), ..Outcome::default() };
        match self.worker.take().map_or_else(|| Worker::start(self.on_event.clone()), Ok) {
            Ok(worker) => self.worker.insert(worker).send(Command::Start(job.into())),
            Err(reason) => self.observe(Event::Failed(reason)),
        }
    }

    /// Ends the engine, and keeps what was found.
    pub fn stop(&mut self) {
        (self.worker, self.outcome.progress) = (None, None);
    }

    /// Drops what was found, since it is no longer of what the page shows.
    pub fn forget(&mut self) {
        if self.is_busy() {
            self.stop();
        }
        self.outcome = Outcome::default();
    }

    pub fn observe(&mut self, event: Event<TransferReply>) {
        self.worker.iter_mut().for_each(|worker| worker.observe(&event));
        if !self.is_busy() {
            return;
        }
        let outcome = &mut self.outcome;
        match event {
            Event::Downloading { done, total } => {
                let text = format!("Downloading the model: {} of {}", megabytes(done), megabytes(total));
                outcome.progress = Some((text, Some(done as f64 / total.max(1) as f64)));
            }
            Event::Retrying(seconds) => {
                outcome.progress =
                    Some((format!("The server is busy or out of reach. Trying again in {seconds} s…"), None))
            }
            Event::Failed(reason) => {
                outcome.failure = Some(reason);
                self.stop();
            }
            Event::Scored(_, replies) => {
                for reply in replies {
                    match reply {
                        TransferReply::Progress(doing, done) => outcome.progress = Some((doing, Some(done))),
                        TransferReply::Warnings(all) => outcome.warnings = all,
                        TransferReply::Found(label, panel) => outcome.findings.push((label, *panel)),
                        TransferReply::Done(caption, json) => {
                            (outcome.report, outcome.progress) = (Some((caption, json)), None)
                        }
                    }
                }
            }
            _ => {}
        }
    }
}
