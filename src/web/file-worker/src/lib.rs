//! The page's clerk: it does one [`TextFileRequest`] in a Web Worker of its own, and is then ended. A file that
//! crashes it thus costs neither the page nor a run.

mod images;
mod models;
mod probes;
mod read;
mod sheet;
mod write;

use brittle_eval::compare::{Comparison, compare};
use brittle_probes::ProbedRun;
use brittle_text::data::Builtin;
use brittle_text::file_requests::TextFileRequest;
use js_sys::{Array, Uint8Array};
use serde::Serialize;
use wasm_bindgen::prelude::*;

/// Takes any page's request as JSON. Returns a `Result` as JSON, and the bytes of any file that it made.
#[wasm_bindgen]
pub fn serve(request: &str, files: Vec<read::File>) -> Array {
    let outcome = if let Ok(request) = serde_json::from_str(request) {
        text(request, &files)
    } else if let Ok(request) = serde_json::from_str(request) {
        images::serve(request, &files)
    } else if let Ok(request) = serde_json::from_str(request) {
        models::card(request, &files).map(|card| answer(card, Vec::new()))
    } else if let Ok(request) = serde_json::from_str(request) {
        sheet::open(request, &files)
    } else {
        Err("The page and its clerk are of different versions. Reload the page.".into())
    };
    let (json, bytes) = outcome.unwrap_or_else(|why| (json(Err::<(), _>(why.to_string())), Vec::new()));
    Array::of2(&json.into(), &Uint8Array::from(&bytes[..]))
}

/// Takes a page's request to the Hub, which `www/hub-start.js` passes on.
#[wasm_bindgen]
pub async fn ask_hub(request: String) -> Array {
    brittle_fetch::hub::serve(&request).await
}

fn text(request: TextFileRequest, files: &[read::File]) -> Result<Answer, Failure> {
    Ok(match request {
        TextFileRequest::Open(mapping) => answer(read::open(files, &mapping)?, Vec::new()),
        TextFileRequest::Reports => answer(read::reports(&read::load(files)?)?, Vec::new()),
        TextFileRequest::Import(model) => answer(read::logs(files, &model)?, Vec::new()),
        TextFileRequest::Write(document, experiment, runs, site) => {
            answer((), write::runs(document, &experiment, &runs, &site)?)
        }
        TextFileRequest::Examine(runs, place, under) => {
            let caption = runs[place].summary("").caption;
            answer(probes::panels(&ProbedRun::of_text(&runs)?, place, &under, &caption), Vec::new())
        }
        TextFileRequest::Compare(runs) => {
            let Comparison { finding, figure, notes, table, .. } = compare(&runs)?;
            answer(probes::comparison(finding, figure, &notes, vec![table]), Vec::new())
        }
        TextFileRequest::Generate(id) => {
            answer(Builtin::find(&id).ok_or("There is no such task.")?.items(), Vec::new())
        }
        TextFileRequest::Task(experiment, items, examples) => {
            answer((), write::task(*experiment, &items, &examples)?)
        }
    })
}

/// A reply as JSON, and bytes.
type Answer = (String, Vec<u8>);

fn answer(reply: impl Serialize, bytes: Vec<u8>) -> Answer {
    (json(Ok(reply)), bytes)
}

fn json(outcome: Result<impl Serialize, String>) -> String {
    serde_json::to_string(&outcome).expect("a reply is plain data")
}

/// Any reason to give up, in words for the user.
type Failure = Box<dyn std::error::Error>;
