//! The engine's host in a Web Worker. A worker holds one model, labs or studies of transfer, on one device for its
//! whole life: to change either, or to cancel a download, the page ends it and starts another.

mod download;
mod images;
mod jobs;
mod labs;
mod store;
mod text;
mod transfer;

use brittle_base::message::Event;
use futures::channel::mpsc;
use js_sys::JSON;
use wasm_bindgen::prelude::*;
use web_sys::{DedicatedWorkerGlobalScope, MessageEvent};

unsafe extern "C" {
    fn __wasm_call_ctors();
}

/// Starts listening to the page.
#[wasm_bindgen(start)]
pub fn start() {
    // Unless the module calls this itself, the linker wraps every export in a call to it, and
    // burn's static constructors run again on each entry into the wasm.
    // SAFETY: this is the module's first code to run, and it runs once.
    unsafe { __wasm_call_ctors() };
    std::panic::set_hook(Box::new(|panic| post(&Event::Failed(format!("The engine crashed: {panic}")))));

    let (sender, receiver) = mpsc::unbounded();
    let listener = Closure::<dyn Fn(MessageEvent)>::new(move |message: MessageEvent| {
        let json = String::from(JSON::stringify(&message.data()).expect("the page sends plain data"));
        // This fails only after `Event::Failed`, when the page is about to end the worker.
        drop(sender.unbounded_send(json));
    });
    scope().set_onmessage(Some(listener.into_js_value().unchecked_ref()));
    wasm_bindgen_futures::spawn_local(async {
        if let Err(failure) = jobs::serve(receiver).await {
            post(&Event::Failed(failure.to_string()));
        }
    });
    post(&Event::Ready);
}

/// Any reason to give up, in words for the user.
type Failure = Box<dyn std::error::Error>;

fn scope() -> DedicatedWorkerGlobalScope {
    js_sys::global().unchecked_into()
}

fn post(event: &Event) {
    post_any(event);
}

fn post_any(event: &Event<impl serde::Serialize>) {
    let value =
        JSON::parse(&serde_json::to_string(event).expect("an event is plain data")).expect("it is JSON");
    scope().post_message(&value).expect("plain data can be posted");
}

/// Awaits a promise whose value is known to be a `T`.
async fn settle<T: JsCast>(promise: js_sys::Promise) -> Result<T, JsValue> {
    Ok(wasm_bindgen_futures::JsFuture::from(promise).await?.unchecked_into())
}

async fn sleep(seconds: u32) {
    let timer = js_sys::Promise::new(&mut |resolve, _| {
        scope()
            .set_timeout_with_callback_and_timeout_and_arguments_0(&resolve, seconds as i32 * 1000)
            .expect("a worker has timers");
    });
    settle::<JsValue>(timer).await.expect("a timer does not reject");
}

/// The message of a JavaScript exception.
fn describe(error: &JsValue) -> String {
    js_sys::Reflect::get(error, &"message".into())
        .ok()
        .and_then(|message| message.as_string())
        .unwrap_or_else(|| "unknown error".into())
}
