//! The page's end of one Web Worker.

use brittle_core::message::{Command, Event};
use gloo::events::EventListener;
use wasm_bindgen::JsCast;
use web_sys::{ErrorEvent, MessageEvent, WorkerOptions, WorkerType};
use yew::Callback;

/// Dropping this ends the worker, with any download and its hold on the device.
pub struct Worker {
    inner: web_sys::Worker,
    /// Commands that wait for the worker to be ready.
    queue: Option<Vec<Command>>,
    _listeners: [EventListener; 2],
    pub loaded: bool,
    /// The job that it was last given from a run.
    pub job: Option<u32>,
}

impl Worker {
    /// A crash reaches `on_event` as [`Event::Failed`].
    pub fn start(on_event: Callback<Event>) -> Result<Self, String> {
        let options = WorkerOptions::new();
        options.set_type(WorkerType::Module);
        let inner = web_sys::Worker::new_with_options("worker.js", &options)
            .map_err(|_| "This browser would not start the engine.")?;
        let on_crash = on_event.reform(Event::Failed);
        let messages = EventListener::new(&inner, "message", move |event| {
            let parsed = serde_wasm_bindgen::from_value(event.unchecked_ref::<MessageEvent>().data());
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
        Ok(Self { inner, queue: Some(Vec::new()), _listeners: [messages, errors], loaded: false, job: None })
    }

    pub fn send(&mut self, command: Command) {
        match &mut self.queue {
            Some(queue) => queue.push(command),
            None => {
                let value = serde_wasm_bindgen::to_value(&command).expect("a command is plain data");
                self.inner.post_message(&value).expect("plain data can be posted");
            }
        }
    }

    pub fn observe(&mut self, event: &Event) {
        match event {
            Event::Ready => self.queue.take().into_iter().flatten().for_each(|command| self.send(command)),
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
