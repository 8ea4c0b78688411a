//! Jobs on text.

use brittle_engine::{Model, Run};
use brittle_text::message::Job;
use brittle_text::plan::Plan;
use brittle_text::result::ItemResult;

use crate::Failure;
use crate::jobs::Host;
use crate::store::Blobs;

/// A model, with the files that a copy of it can be loaded from.
pub struct Texts(pub Model, pub Blobs);

impl Host for Texts {
    type Job = Job;
    type Rest = Run;
    type Reply = ItemResult;

    async fn start(&mut self, job: Job) -> Result<Option<(u32, Run)>, Failure> {
        let run = Run::new(Plan::new(job.experiment)?.with_examples(&job.examples), job.items)
            .starting_at(job.first);
        if run.tunes() {
            self.0.load_tunable(&self.1).await?;
        }
        Ok(Some((job.id, run)))
    }

    async fn step(&mut self, mut run: Run) -> Result<(Vec<ItemResult>, Option<Run>), Failure> {
        Ok((run.step(&self.0).await?, (!run.is_done()).then_some(run)))
    }
}
