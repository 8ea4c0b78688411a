//! Has the clerk work out a run's probes or a comparison of runs, and keeps what it finds.

use std::rc::Rc;

use brittle_base::figure::Panel;
use serde::Serialize;
use wasm_bindgen_futures::spawn_local;
use yew::Callback;

use crate::file_worker::{self, Topic};
use crate::runner::Run;

pub enum ProbeMsg {
    Found([String; 2], Result<Vec<Panel>, String>),
    /// Looks closest at the condition with this id, or without one at the worst.
    Under(String),
    /// The pointer is on a mark: the ids of its item and condition, and its text.
    Point([String; 3]),
}

pub struct Probing {
    /// Leads back to [`update`](Self::update).
    pub on_message: Callback<ProbeMsg>,
    /// Names the runs that are to be examined, or is empty if there are none.
    wanted: String,
    /// What was last found, and for which runs and condition.
    found: ([String; 2], Result<Vec<Panel>, String>),
    pub is_busy: bool,
    /// Whether the runs were stopped before their end.
    pub is_provisional: bool,
    pub under: String,
    pub pointed: Option<[String; 3]>,
}

impl Probing {
    pub fn new(on_message: Callback<ProbeMsg>) -> Self {
        let found = (Default::default(), Ok(Vec::new()));
        Self {
            on_message,
            wanted: String::new(),
            found,
            is_busy: false,
            is_provisional: false,
            under: String::new(),
            pointed: None,
        }
    }

    pub fn update(&mut self, message: ProbeMsg) {
        match message {
            ProbeMsg::Found(subject, found) => (self.found, self.is_busy) = ((subject, found), false),
            ProbeMsg::Under(id) => self.under = id,
            ProbeMsg::Point(mark) => self.pointed = Some(mark),
        }
    }

    /// Asks for the panels of `subject`, one request at a time, unless it has them. `request` is given the
    /// id of the condition to look at.
    pub fn pursue<R: Serialize>(&mut self, subject: Option<String>, request: impl FnOnce(String) -> R) {
        self.wanted = subject.unwrap_or_default();
        if self.wanted.is_empty() {
            // The next run may have the same name.
            (self.found, self.pointed) = ((Default::default(), Ok(Vec::new())), None);
        } else if [&self.wanted, &self.under] != self.found.0.each_ref() && !self.is_busy {
            self.ask(serde_json::to_string(&request(self.under.clone())).expect("a request is plain data"));
        }
    }

    fn ask(&mut self, request: String) {
        let (subject, on_message) = ([self.wanted.clone(), self.under.clone()], self.on_message.clone());
        (self.is_busy, self.pointed) = (true, None);
        spawn_local(async move {
            on_message.emit(ProbeMsg::Found(
                subject,
                file_worker::ask(Topic::ModelFolder, &request, &[]).await.map(|(panels, _)| panels),
            ));
        });
    }

    /// Whether there is anything to examine.
    pub fn is_wanted(&self) -> bool {
        !self.wanted.is_empty()
    }

    /// Absent while the clerk is at work, unless only on another condition, so that the page does not jump.
    pub fn panels(&self) -> Option<&Result<Vec<Panel>, String>> {
        (self.found.0[0] == self.wanted).then_some(&self.found.1)
    }
}

/// A name for the run at `place` among these, which changes whenever one of them does.
pub fn subject<R: Run>(runs: &[Rc<R>], place: usize) -> String {
    runs.iter()
        .map(|run| format!("{} {} {place} ", Rc::as_ptr(run).addr(), run.progress().0))
        .collect::<String>()
        + &runs[place].fragment()
}
