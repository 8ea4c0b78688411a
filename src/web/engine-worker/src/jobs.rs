//! Runs the page's jobs, a step of each in turn.

use std::collections::VecDeque;

use brittle_base::message::{Command, Event, Load, Origin};
use brittle_engine::TextModel;
use brittle_engine::device::Compute;
use brittle_labs_spec::frame::Advance;
use futures::channel::mpsc::UnboundedReceiver;
use futures::{FutureExt, StreamExt};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::images::Images;
use crate::store::Blobs;
use crate::text::Texts;
use crate::{Failure, describe, labs, post, post_any, sleep, transfer};

/// A loaded model, of either kind.
pub trait Host {
    type Job: DeserializeOwned;
    /// What remains of a job.
    type Rest;
    type Reply: Serialize;

    /// A job's id, and the work that it is; nothing if it had to be done at once.
    async fn start(&mut self, job: Self::Job) -> Result<Option<(u32, Self::Rest)>, Failure>;

    /// The replies of one step, and what then remains.
    async fn step(&mut self, rest: Self::Rest) -> Result<(Vec<Self::Reply>, Option<Self::Rest>), Failure>;
}

/// A job that comes before any model.
#[derive(Deserialize)]
#[serde(untagged)]
enum Modelless {
    Lab(Advance),
    Study(Box<brittle_transfer_spec::message::TransferJob>),
}

/// `commands` are JSON.
pub async fn serve(mut commands: UnboundedReceiver<String>) -> Result<(), Failure> {
    let Load { card, origin, precision, device } =
        match serde_json::from_str(&commands.next().await.unwrap_or_default())? {
            Command::Load(load) => *load,
            Command::Start(first) => {
                return match *first {
                    Modelless::Lab(first) => labs::serve(first, commands).await,
                    Modelless::Study(first) => transfer::serve(*first, commands).await,
                };
            }
            Command::Stop(_) => return Err("The engine was given nothing to run.".into()),
        };
    let compute = Compute::open(device).await?;
    post(&Event::Device(compute.info().clone()));
    let files = match &origin {
        Origin::Folder(url) => Blobs::get(&card, url).await?,
        Origin::Lent(urls) => Blobs::borrow(urls).await.map_err(|error| describe(&error))?,
    };
    post(&Event::Loading(files.lend().map_err(|error| describe(&error))?));
    if card.images {
        take_turns(Images::load(&card, files, compute).await?, commands).await
    } else {
        take_turns(Texts(TextModel::load_as(&files, precision, &compute).await?, files), commands).await
    }
}

async fn take_turns<H: Host>(mut host: H, mut commands: UnboundedReceiver<String>) -> Result<(), Failure> {
    post(&Event::Loaded);
    let mut jobs: VecDeque<(u32, H::Rest)> = VecDeque::new();
    loop {
        let command =
            if jobs.is_empty() { commands.next().await } else { commands.next().now_or_never().flatten() };
        match command.map(|json| serde_json::from_str::<Command<H::Job>>(&json)).transpose()? {
            Some(Command::Load(_)) => return Err("The engine was given a second model.".into()),
            Some(Command::Start(job)) => {
                host.start(*job).await?.into_iter().for_each(|job| jobs.push_front(job))
            }
            Some(Command::Stop(id)) => jobs.retain(|(job, _)| *job != id),
            None => {
                let Some((id, rest)) = jobs.pop_front() else { return Ok(()) };
                let (replies, rest) = host.step(rest).await?;
                post_any(&Event::Scored(id, replies));
                jobs.extend(rest.map(|rest| (id, rest)));
                // Lets messages in: scoring on the CPU never returns to the event loop by itself.
                sleep(0).await;
            }
        }
    }
}
