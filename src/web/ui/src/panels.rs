//! Has the file worker work out a run's probes or a comparison of runs, and keeps the panels that it gives.

use brittle_base::figure::Panel;
use wasm_bindgen_futures::spawn_local;
use yew::Callback;

use crate::file_worker::Request;
use crate::saved_run::RunId;

/// The panels, or a sentence on why there are none.
pub type Panels = Result<Vec<Panel>, String>;

/// What some panels were worked out from.
#[derive(PartialEq)]
pub struct PanelKey {
    runs: Vec<RunId>,
    condition: String,
}

/// A mark in a chart, which stands for one item under one condition.
pub struct Mark {
    pub item: String,
    pub condition: String,
    /// What the chart says of it.
    pub text: String,
}

/// What changes a [`PanelCache`].
pub enum PanelMessage {
    Received(PanelKey, Panels),
    /// Sets [`PanelCache::condition`].
    Focus(String),
    Point(Mark),
}

/// The panels of one view. It makes one request at a time.
pub struct PanelCache {
    /// Leads back to [`update`](Self::update).
    pub on_message: Callback<PanelMessage>,
    /// The runs whose panels are to be shown; empty if there are none.
    wanted: Vec<RunId>,
    received: Option<(PanelKey, Panels)>,
    pub is_busy: bool,
    /// The id of the condition to look closest at. If it is empty, the worst one is taken.
    pub condition: String,
    /// The mark that the pointer was last on.
    pub pointed: Option<Mark>,
}

impl PanelCache {
    pub fn new(on_message: Callback<PanelMessage>) -> Self {
        Self {
            on_message,
            wanted: Vec::new(),
            received: None,
            is_busy: false,
            condition: String::new(),
            pointed: None,
        }
    }

    pub fn update(&mut self, message: PanelMessage) {
        match message {
            PanelMessage::Received(key, panels) => {
                self.received = Some((key, panels));
                self.is_busy = false;
            }
            PanelMessage::Focus(condition) => self.condition = condition,
            PanelMessage::Point(mark) => self.pointed = Some(mark),
        }
    }

    /// Says that there is nothing to show.
    pub fn clear(&mut self) {
        self.wanted.clear();
        self.received = None;
        self.pointed = None;
    }

    /// Asks for the panels of these runs, unless it has them or awaits a reply. Call it after every change.
    /// `request` is given the id of the condition to look closest at.
    pub fn want(&mut self, runs: Vec<RunId>, request: &dyn Fn(String) -> Request) {
        self.wanted = runs.clone();
        let key = PanelKey { runs, condition: self.condition.clone() };
        if self.is_busy || self.received.as_ref().is_some_and(|(received, _)| *received == key) {
            return;
        }
        self.is_busy = true;
        self.pointed = None;
        let request = request(self.condition.clone());
        let on_message = self.on_message.clone();
        spawn_local(async move {
            let panels = request.send().await.map(|(panels, _)| panels);
            on_message.emit(PanelMessage::Received(key, panels));
        });
    }

    /// Whether there is anything to show, now or soon.
    pub fn is_wanted(&self) -> bool {
        !self.wanted.is_empty()
    }

    /// It is absent while the file worker is at work on other runs. While only the condition changes, the
    /// earlier panels stay, so that the page does not jump.
    pub fn panels(&self) -> Option<&Panels> {
        let (key, panels) = self.received.as_ref()?;
        (key.runs == self.wanted).then_some(panels)
    }
}
