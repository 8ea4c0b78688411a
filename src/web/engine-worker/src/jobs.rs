//! Runs the page's jobs on a loaded model, a step of each in turn.

use std::collections::VecDeque;

use brittle_base::message::{Command, Event};
use brittle_fetch::sleep;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::channel::{Commands, Failure, post, post_replies};

/// A loaded model, and how it does the jobs of its subject.
pub trait JobRunner {
    type Job: DeserializeOwned;
    /// What remains to be done of a job.
    type Work;
    type Reply: Serialize;

    /// Returns the job's id and its work, or `None` if the job had to be done at once.
    async fn start(&mut self, job: Self::Job) -> Result<Option<(u32, Self::Work)>, Failure>;

    async fn step(&mut self, work: &mut Self::Work) -> Result<Step<Self::Reply>, Failure>;
}

/// What came of one step of a job.
pub struct Step<R> {
    pub replies: Vec<R>,
    pub is_last: bool,
}

/// Commands are read between steps, and a new job takes the next turn.
pub async fn take_turns<R: JobRunner>(mut runner: R, mut commands: Commands) -> Result<(), Failure> {
    post(&Event::Loaded);
    let mut queue: VecDeque<(u32, R::Work)> = VecDeque::new();
    loop {
        let command = if queue.is_empty() { commands.next().await? } else { commands.next_waiting()? };
        match command {
            Some(Command::Load(_)) => return Err("The engine was given a second model.".into()),
            Some(Command::Start(job)) => {
                if let Some(started) = runner.start(*job).await? {
                    queue.push_front(started);
                }
            }
            Some(Command::Stop(stopped_id)) => queue.retain(|(id, _)| *id != stopped_id),
            None => {
                let Some((id, mut work)) = queue.pop_front() else { return Ok(()) };
                let step = runner.step(&mut work).await?;
                post_replies(id, step.replies);
                if !step.is_last {
                    queue.push_back((id, work));
                }
                // Lets messages in: scoring on the CPU never returns to the event loop by itself.
                sleep(0).await;
            }
        }
    }
}
