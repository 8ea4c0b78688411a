//! One model's run on images, as the engine, the history and the views take it.

use std::ops::Range;
use std::rc::Rc;

use brittle_base::device::DeviceInfo;
use brittle_image::message::{ImageJob, ImageReply, ImageTask};
use brittle_image::plan::ImagePlan;
use brittle_image::result::PhotoResult;
use brittle_image::run::ImageResults;
use brittle_image::{ImageExperiment, ImageRun as Results, ImageSummary};
use brittle_ui::archive::Record;
use brittle_ui::engine::Work;
use brittle_ui::{browser, runner};

use crate::set::Set;

pub struct Photos {
    pub plan: Rc<ImagePlan>,
    pub set: Rc<Set>,
}

impl Work for Photos {
    type ImageJob = ImageJob;
    type ImageReply = ImageReply;

    fn share_items(&self) -> usize {
        // The small CNN is hundreds of times as fast.
        let pictures: usize = if self.plan.training.is_some() { 400 } else { 8 };
        pictures.div_ceil(1 + self.plan.run.perturbed_conditions().len())
    }

    fn job(&self, id: u32, items: Range<usize>) -> ImageJob {
        let ImagePlan { run, judge, photos, .. } = &*self.plan;
        self.set.job(
            id,
            ImageTask::Score(
                run.experiment.clone().into(),
                judge.clone(),
                photos[items.clone()].to_vec(),
                items.start,
            ),
        )
    }

    fn grain(&self) -> usize {
        self.plan.run.experiment.methods().grain()
    }
}

#[derive(Clone)]
pub struct Run {
    pub own: Results,
    pub summary: ImageSummary,
    is_from_file: bool,
}

/// Two runs with every figure alike are the same for a view.
impl PartialEq for Run {
    fn eq(&self, other: &Self) -> bool {
        self.summary == other.summary
    }
}

impl Run {
    pub fn new(own: Results) -> Self {
        Self { summary: own.summary(&browser::site()), own, is_from_file: false }
    }

    pub fn from_file(own: Results) -> Self {
        Self { is_from_file: true, ..Self::new(own) }
    }
}

impl runner::Run for Run {
    const DATABASE: &str = "brittle-images";
    type Work = Photos;
    type Result = PhotoResult;

    fn fragment(&self) -> String {
        self.own.experiment.fragment()
    }

    fn settings(fragment: &str) -> String {
        ImageExperiment::from_link(fragment).map(|experiment| experiment.settings()).unwrap_or_default()
    }

    fn progress(&self) -> (usize, usize) {
        (self.own.results.len(), self.own.planned)
    }

    fn is_from_file(&self) -> bool {
        self.is_from_file
    }

    fn can_continue(&self) -> bool {
        !self.is_from_file && self.summary.warnings.iter().all(|warning| warning.id != "corrected")
    }

    fn receive(&mut self, replies: Vec<ImageReply>, device: Option<DeviceInfo>) {
        let result = |reply| if let ImageReply::Scored(result) = reply { Some(result) } else { None };
        self.own.results.extend(replies.into_iter().filter_map(result));
        self.own.device = runner::devices(self.own.device.take(), device);
        self.summary = self.own.summary(&browser::site());
    }

    /// Its `rest` is the run as a report file has it, without the results.
    fn record(&self) -> Record {
        let (
            Results { experiment, planned, device, answers, unread, sample, matches, guards, results },
            summary,
        ) = (&self.own, &self.summary);
        let head = Results {
            experiment: experiment.clone(),
            planned: *planned,
            device: device.clone(),
            answers: answers.clone(),
            unread: unread.clone(),
            sample: sample.clone(),
            matches: matches.clone(),
            guards: guards.clone(),
            results: Vec::new(),
        };
        Record {
            fragment: self.fragment(),
            caption: summary.caption.clone(),
            finding: summary.finding.clone(),
            planned: *planned,
            finished: results.len(),
            device: device.clone(),
            saved_at: browser::now(),
            rest: serde_json::to_string(&head).expect("a run is plain data"),
        }
    }

    fn result(&self, index: usize) -> &PhotoResult {
        &self.own.results[index]
    }

    fn restore(record: Record, results: Vec<PhotoResult>) -> Option<Self> {
        let own = Results { results, ..serde_json::from_slice(record.rest.as_bytes()).ok()? };
        own.check().ok().map(|()| Self::new(own))
    }
}
