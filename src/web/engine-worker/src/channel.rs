//! Messages from the page, and to it.

use std::cell::Cell;
use std::rc::Rc;

use brittle_base::message::{Command, Event};
use brittle_fetch::scope;
use futures::channel::mpsc::{self, UnboundedReceiver};
use futures::{FutureExt, StreamExt};
use js_sys::{JSON, Map};
use serde::Serialize;
use serde::de::DeserializeOwned;
use wasm_bindgen::prelude::*;
use web_sys::MessageEvent;

/// Any reason to give up, in words for the user.
pub type Failure = Box<dyn std::error::Error>;

/// The page's commands, in order. They wait as JSON, because a job's type depends on what the worker serves.
pub struct Commands {
    receiver: UnboundedReceiver<String>,
    weights: Rc<Cell<Option<Map>>>,
}

impl Commands {
    pub fn listen() -> Self {
        let (sender, receiver) = mpsc::unbounded();
        let weights = Rc::new(Cell::new(None));
        let sent_weights = Rc::clone(&weights);
        let listener = Closure::<dyn Fn(MessageEvent)>::new(move |message: MessageEvent| {
            if let Ok(map) = message.data().dyn_into() {
                return sent_weights.set(Some(map));
            }
            let json = String::from(JSON::stringify(&message.data()).expect("the page sends plain data"));
            // This fails only after `Event::Failed`, when the page is about to end the worker.
            drop(sender.unbounded_send(json));
        });
        scope().set_onmessage(Some(listener.into_js_value().unchecked_ref()));
        Self { receiver, weights }
    }

    /// Takes any shared weights that the page has sent.
    pub fn weights(&self) -> Option<Map> {
        self.weights.take()
    }

    /// Waits for the next command.
    pub async fn next<J: DeserializeOwned>(&mut self) -> Result<Option<Command<J>>, Failure> {
        parse(self.receiver.next().await)
    }

    /// The next command, if one has already arrived.
    pub fn next_waiting<J: DeserializeOwned>(&mut self) -> Result<Option<Command<J>>, Failure> {
        parse(self.receiver.next().now_or_never().flatten())
    }

    /// Waits for the next job. Any other command gives `None`.
    pub async fn next_job<J: DeserializeOwned>(&mut self) -> Result<Option<J>, Failure> {
        Ok(if let Some(Command::Start(job)) = self.next().await? { Some(*job) } else { None })
    }
}

fn parse<J: DeserializeOwned>(json: Option<String>) -> Result<Option<Command<J>>, Failure> {
    Ok(json.map(|json| serde_json::from_str(&json)).transpose()?)
}

/// Tells the page something other than a job's results.
pub fn post(event: &Event) {
    post_event(event);
}

pub fn post_replies(job_id: u32, replies: Vec<impl Serialize>) {
    post_event(&Event::Scored(job_id, replies));
}

/// Gives the page the weights that other workers can share.
pub fn post_weights(weights: &Map) {
    scope().post_message(weights).expect("an isolated page takes shared memory");
}

fn post_event(event: &Event<impl Serialize>) {
    let json = serde_json::to_string(event).expect("an event is plain data");
    scope().post_message(&JSON::parse(&json).expect("it is JSON")).expect("plain data can be posted");
}
