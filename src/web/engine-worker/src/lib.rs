//! The engine's host in a Web Worker.
//!
//! A worker serves one model, or the labs, or studies of transfer, on one device for its whole life. To
//! change any of these, or to cancel a download, the page ends the worker and starts another.

mod browser;
mod cache;
mod channel;
mod download;
mod images;
mod jobs;
mod labs;
mod store;
mod text;
mod transfer;

use brittle_base::message::{Command, Event, Load, Origin};
use brittle_engine::TextModel;
use brittle_engine::device::Compute;
use brittle_labs_spec::frame::Advance;
use brittle_transfer_spec::message::TransferJob;
use serde::Deserialize;
use wasm_bindgen::prelude::*;

use crate::browser::describe;
use crate::channel::{Commands, Failure, post};
use crate::images::ImageRunner;
use crate::store::ModelBlobs;
use crate::text::TextRunner;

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

    let commands = Commands::listen();
    wasm_bindgen_futures::spawn_local(async {
        if let Err(failure) = serve(commands).await {
            post(&Event::Failed(failure.to_string()));
        }
    });
    post(&Event::Ready);
}

/// A job that needs no model loaded before it. Each of these structs writes its own `kind`.
#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum FirstJob {
    Lab(Advance),
    Transfer(Box<TransferJob>),
}

/// The first command decides what the worker serves.
async fn serve(mut commands: Commands) -> Result<(), Failure> {
    match commands.next().await? {
        Some(Command::Load(load)) => serve_model(*load, commands).await,
        Some(Command::Start(job)) => match *job {
            FirstJob::Lab(advance) => labs::serve(advance, commands).await,
            FirstJob::Transfer(job) => transfer::serve(*job, commands).await,
        },
        Some(Command::Stop(_)) | None => Err("The engine was given nothing to run.".into()),
    }
}

async fn serve_model(load: Load, commands: Commands) -> Result<(), Failure> {
    let Load { card, origin, precision, device } = load;
    let compute = Compute::open(device).await?;
    post(&Event::Device(compute.info().clone()));
    let files = match &origin {
        Origin::Folder(url) => ModelBlobs::get(&card, url).await?,
        Origin::Lent(urls) => ModelBlobs::borrow(urls).await.map_err(|error| describe(&error))?,
    };
    post(&Event::Loading(files.lend().map_err(|error| describe(&error))?));
    if card.images {
        jobs::take_turns(ImageRunner::load(&card, files, compute).await?, commands).await
    } else {
        let model = TextModel::load_as(&files, precision, &compute).await?;
        jobs::take_turns(TextRunner { model, files }, commands).await
    }
}
