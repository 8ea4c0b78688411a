//! Jobs on text.

use brittle_engine::{TextEvaluation, TextModel};
use brittle_text::message::TextJob;
use brittle_text::plan::TextPlan;
use brittle_text::result::ItemResult;

use crate::Failure;
use crate::jobs::Host;
use crate::store::Blobs;

/// A model, with the files that a copy of it can be loaded from.
pub struct Texts(pub TextModel, pub Blobs);

impl Host for Texts {
    type TextJob = TextJob;
    type Rest = TextEvaluation;
    type Reply = ItemResult;

    async fn start(&mut self, job: TextJob) -> Result<Option<(u32, TextEvaluation)>, Failure> {
        let run = TextEvaluation::new(TextPlan::new(job.experiment)?.with_examples(&job.examples), job.items)
            .starting_at(job.first);
        if run.tunes() {
            self.0.load_tunable(&self.1).await?;
        }
        Ok(Some((job.id, run)))
    }

    async fn step(
        &mut self,
        mut run: TextEvaluation,
    ) -> Result<(Vec<ItemResult>, Option<TextEvaluation>), Failure> {
        Ok((run.step(&self.0).await?, (!run.is_done()).then_some(run)))
    }
}
