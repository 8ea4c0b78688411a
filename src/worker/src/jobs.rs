//! Runs the page's jobs, a batch of each in turn.

use std::collections::VecDeque;

use brittle_core::message::{Command, Event, Job};
use brittle_core::plan::Plan;
use brittle_engine::device::Compute;
use brittle_engine::{LanguageModel, Run};
use futures::channel::mpsc::UnboundedReceiver;
use futures::{FutureExt, StreamExt};

use crate::store::Blobs;
use crate::{Failure, post, sleep};

pub async fn serve(mut commands: UnboundedReceiver<Command>) -> Result<(), Failure> {
    let mut model = None;
    let mut runs: VecDeque<(u32, Run)> = VecDeque::new();
    loop {
        let command =
            if runs.is_empty() { commands.next().await } else { commands.next().now_or_never().flatten() };
        match (command, &model) {
            (Some(Command::Start(job)), _) => {
                if model.is_none() {
                    model = Some(load(&job).await?);
                }
                runs.push_front((job.id, Run::new(Plan::new(job.experiment)?, job.items)));
            }
            (Some(Command::Stop(id)), _) => runs.retain(|(job, _)| *job != id),
            (None, Some(model)) if let Some((id, mut run)) = runs.pop_front() => {
                post(&Event::Scored(id, run.step(model).await?));
                if !run.is_done() {
                    runs.push_back((id, run));
                }
                // Lets messages in: scoring on the CPU never returns to the event loop by itself.
                sleep(0).await;
            }
            _ => return Ok(()),
        }
    }
}

async fn load(job: &Job) -> Result<LanguageModel, Failure> {
    let compute = Compute::open(job.device).await?;
    post(&Event::Device(compute.info().clone()));
    let files = Blobs::get(&job.card, &job.model_url).await?;
    post(&Event::Loading);
    let model = LanguageModel::load(&files, &compute).await?;
    post(&Event::Loaded);
    Ok(model)
}
