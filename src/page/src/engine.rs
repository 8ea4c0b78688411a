//! The page's end of the worker.

use brittle_core::message::{Command, DeviceChoice, DeviceInfo, Event};
use brittle_core::model::ModelRef;
use gloo::events::EventListener;
use wasm_bindgen::JsCast;
use web_sys::{ErrorEvent, MessageEvent, Worker, WorkerOptions, WorkerType};
use yew::Callback;

use crate::browser::now;

/// How far the worker is with its model.
#[derive(Clone, Copy, PartialEq)]
pub enum Phase {
    Starting,
    /// `since` is when this stretch of the download began, and how much was then done.
    Downloading {
        done: u64,
        total: u64,
        since: (f64, u64),
    },
    /// Waiting this many seconds to try a download again.
    Retrying(u32),
    Loading,
    Loaded,
}

/// A worker. Dropping this ends it, with any download and its hold on the device.
pub struct Engine {
    worker: Worker,
    /// Commands that wait for the worker to be ready.
    queue: Option<Vec<Command>>,
    _listeners: [EventListener; 2],
    /// The model and device of its first job, which it keeps.
    pub holds: Option<(ModelRef, DeviceChoice)>,
    pub phase: Phase,
    pub device: Option<DeviceInfo>,
    /// The name of the file that it is reading.
    pub reading: Option<String>,
}

impl Engine {
    /// Starts a worker. A crash reaches `on_event` as [`Event::Failed`].
    pub fn start(on_event: Callback<Event>) -> Result<Self, String> {
        let options = WorkerOptions::new();
        options.set_type(WorkerType::Module);
        let worker = Worker::new_with_options("worker.js", &options)
            .map_err(|_| "This browser would not start the engine.")?;
        let on_crash = on_event.reform(Event::Failed);
        let messages = EventListener::new(&worker, "message", move |event| {
            let parsed = serde_wasm_bindgen::from_value(event.unchecked_ref::<MessageEvent>().data());
            on_event.emit(parsed.unwrap_or_else(|_| {
                Event::Failed("The page and its engine are of different versions. Reload the page.".into())
            }));
        });
        let errors = EventListener::new(&worker, "error", move |event| {
            on_crash.emit(match event.dyn_ref::<ErrorEvent>() {
                Some(error) => format!("The engine crashed: {}", error.message()),
                None => "The engine could not be loaded. Check the connection.".into(),
            });
        });
        Ok(Self {
            worker,
            queue: Some(Vec::new()),
            _listeners: [messages, errors],
            holds: None,
            phase: Phase::Starting,
            device: None,
            reading: None,
        })
    }

    pub fn send(&mut self, command: Command) {
        match &mut self.queue {
            Some(queue) => queue.push(command),
            None => {
                let value = serde_wasm_bindgen::to_value(&command).expect("a command is plain data");
                self.worker.post_message(&value).expect("plain data can be posted");
            }
        }
    }

    /// Follows the worker's own state.
    pub fn observe(&mut self, event: &Event) {
        match *event {
            Event::Ready => self.queue.take().into_iter().flatten().for_each(|command| self.send(command)),
            Event::Device(ref device) => self.device = Some(device.clone()),
            Event::Downloading { done, total } => {
                let since =
                    if let Phase::Downloading { since, .. } = self.phase { since } else { (now(), done) };
                self.phase = Phase::Downloading { done, total, since };
            }
            Event::Retrying(seconds) => self.phase = Phase::Retrying(seconds),
            Event::Loading => self.phase = Phase::Loading,
            Event::Loaded => self.phase = Phase::Loaded,
            Event::Read { .. } => self.reading = None,
            _ => {}
        }
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        self.worker.terminate();
    }
}
