//! Jobs on text.

use brittle_engine::{TextEvaluation, TextModel};
use brittle_text::message::TextJob;
use brittle_text::plan::TextPlan;
use brittle_text::result::ItemResult;

use crate::channel::Failure;
use crate::jobs::{JobRunner, Step};
use crate::store::ModelBlobs;

pub struct TextRunner {
    pub model: TextModel,
    /// Kept so that a second copy of the model can be loaded for test-time tuning.
    pub files: ModelBlobs,
}

impl JobRunner for TextRunner {
    type Job = TextJob;
    type Work = TextEvaluation;
    type Reply = ItemResult;

    async fn start(&mut self, job: TextJob) -> Result<Option<(u32, TextEvaluation)>, Failure> {
        let plan = TextPlan::new(job.experiment)?.with_examples(&job.examples);
        let evaluation = TextEvaluation::new(plan, job.items).starting_at(job.first);
        if evaluation.tunes() {
            self.model.load_tunable(&self.files).await?;
        }
        Ok(Some((job.id, evaluation)))
    }

    async fn step(&mut self, evaluation: &mut TextEvaluation) -> Result<Step<ItemResult>, Failure> {
        let replies = evaluation.step(&self.model).await?;
        Ok(Step { replies, is_last: evaluation.is_done() })
    }
}
