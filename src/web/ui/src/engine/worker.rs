//! The page's end of one Web Worker.

use std::cell::OnceCell;
use std::rc::Rc;

use brittle_base::message::{Command, Event};
use gloo::events::EventListener;
use js_sys::{JSON, Map};
use serde::Serialize;
use serde::de::DeserializeOwned;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{ErrorEvent, MessageEvent};
use yew::Callback;

/// Dropping this ends the worker, with any download and its hold on the device.
pub struct Worker {
    inner: web_sys::Worker,
    /// Messages that wait for the worker to be ready.
    queue: Option<Vec<JsValue>>,
    /// The weights that it offers to share.
    weights: Rc<OnceCell<JsValue>>,
    _listeners: [EventListener; 2],
    /// Whether it has its model.
    pub loaded: bool,
    /// The job that it was last given from a run.
    pub job: Option<u32>,
}

impl Worker {
    /// A crash reaches `on_event` as [`Event::Failed`].
    pub fn start<R: DeserializeOwned + 'static>(on_event: Callback<Event<R>>) -> Result<Self, String> {
        let inner = crate::browser::worker("worker.js")?;
        let on_crash = on_event.reform(Event::Failed);
        let weights = Rc::new(OnceCell::new());
        let offered = Rc::clone(&weights);
        let messages = EventListener::new(&inner, "message", move |event| {
            let data = event.unchecked_ref::<MessageEvent>().data();
            if data.is_instance_of::<Map>() {
                return drop(offered.set(data));
            }
            // As JSON, which the page can read already: a second decoder would make it larger.
            let json = JSON::stringify(&data).map(String::from);
            let parsed = serde_json::from_slice(json.unwrap_or_default().as_bytes());
            on_event.emit(parsed.unwrap_or_else(|_| {
                Event::Failed("The page and its engine are of different versions. Reload the page.".into())
            }));
        });
        let errors = EventListener::new(&inner, "error", move |event| {
            on_crash.emit(match event.dyn_ref::<ErrorEvent>() {
                Some(error) => format!("The engine crashed: {}", error.message()),
                None => "The engine could not be loaded. Check the connection.".into(),
            });
        });
        Ok(Self {
            inner,
            queue: Some(Vec::new()),
            weights,
            _listeners: [messages, errors],
            loaded: false,
            job: None,
        })
    }

    pub fn send(&mut self, command: Command<impl Serialize>) {
        let json = serde_json::to_string(&command).expect("a command is plain data");
        self.post(JSON::parse(&json).expect("it is JSON"));
    }

    /// Sends it any weights that `lead` shares.
    pub fn send_weights_of(&mut self, lead: &Self) {
        if let Some(weights) = lead.weights.get() {
            self.post(weights.clone());
        }
    }

    fn post(&mut self, message: JsValue) {
        match &mut self.queue {
            Some(queue) => queue.push(message),
            None => self.inner.post_message(&message).expect("a message can be cloned"),
        }
    }

    /// Must be given each of the worker's events.
    pub fn observe<R>(&mut self, event: &Event<R>) {
        match event {
            Event::Ready => self.queue.take().into_iter().flatten().for_each(|message| self.post(message)),
            Event::Loaded => self.loaded = true,
            _ => {}
        }
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.inner.terminate();
    }
}
