//! The page's end of one Web Worker.

use std::cell::RefCell;
use std::rc::Rc;

use brittle_base::message::{Command, Event};
use gloo::events::EventListener;
use js_sys::{JSON, Map, WebAssembly};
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
    /// What it has posted for its helpers: its compiled module, and then any shared weights.
    for_helpers: Rc<RefCell<Vec<JsValue>>>,
    _listeners: [EventListener; 2],
    /// Whether it has its model.
    pub loaded: bool,
    /// The job that it was last given from a run.
    pub job: Option<u32>,
}

impl Worker {
    /// A crash reaches `on_event` as [`Event::Failed`].
    pub fn start<R: DeserializeOwned + 'static>(on_event: Callback<Event<R>>) -> Result<Self, String> {
        Self::named("lead", on_event)
    }

    /// Starts a worker that uses this one's module, and any weights that it has shared.
    pub fn start_helper<R: DeserializeOwned + 'static>(
        &self,
        on_event: Callback<Event<R>>,
    ) -> Result<Self, String> {
        let mut helper = Self::named("helper", on_event)?;
        // It needs the module to become ready, so that cannot wait in the queue.
        helper.queue = None;
        let mut messages = self.for_helpers.borrow().clone().into_iter();
        helper.post(messages.next().unwrap_or_default());
        helper.queue = Some(messages.collect());
        Ok(helper)
    }

    fn named<R: DeserializeOwned + 'static>(
        name: &str,
        on_event: Callback<Event<R>>,
    ) -> Result<Self, String> {
        let inner = crate::browser::worker("worker.js", name)?;
        let on_crash = on_event.reform(Event::Failed);
        let for_helpers = Rc::new(RefCell::new(Vec::new()));
        let posted = Rc::clone(&for_helpers);
        let messages = EventListener::new(&inner, "message", move |event| {
            let data = event.unchecked_ref::<MessageEvent>().data();
            if data.is_instance_of::<WebAssembly::Module>() || data.is_instance_of::<Map>() {
                return posted.borrow_mut().push(data);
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
            for_helpers,
            _listeners: [messages, errors],
            loaded: false,
            job: None,
        })
    }

    pub fn send(&mut self, command: Command<impl Serialize>) {
        let json = serde_json::to_string(&command).expect("a command is plain data");
        self.post(JSON::parse(&json).expect("it is JSON"));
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
