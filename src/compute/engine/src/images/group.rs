//! The repairs of one group of images, a little at a step. No repair is given a label.

use std::collections::VecDeque;

use brittle_eval::probe::{FEWEST, Need};
use brittle_image::album::Photo;
use brittle_image::result::ImageTrial;
use brittle_pixels::{Noise, Picture};

use super::run::{ScoredImage, Setting};
use super::subject::Subject;
use super::{Classifier, PhotoSource};
use crate::Result;
use crate::files::ModelFiles;

const VIEW_AVERAGE: &str = "view-average";
const CONFIDENT_VIEWS: &str = "confident-views";

#[derive(Default)]
pub(super) struct Group {
    scored: Vec<(Photo, ScoredImage)>,
    /// Made at the first step.
    work: Option<Work>,
}

struct Work {
    /// The index of each image that can be read, and its picture unchanged.
    members: Vec<usize>,
    unchanged: Vec<Picture>,
    /// Their pictures under the condition at hand.
    pictures: Vec<Picture>,
    /// The styles of `unchanged`, once they are needed.
    styles: Vec<Vec<f32>>,
    tasks: VecDeque<Task>,
}

#[derive(Clone, Copy)]
enum Task {
    /// Turns to the condition at this place.
    Perturb(usize),
    /// The repair with this id, on every member.
    Pooled(&'static str),
    /// The repairs by views, on this member.
    Views(usize),
}

impl Group {
    pub fn is_empty(&self) -> bool {
        self.scored.is_empty()
    }

    pub fn add(&mut self, photo: Photo, scored: ScoredImage) {
        self.scored.push((photo, scored));
    }

    /// Does one task. After the last, it gives the group's results and is empty.
    pub async fn step(
        &mut self,
        setting: &Setting,
        model: &Classifier<impl ModelFiles>,
        photos: &impl PhotoSource,
    ) -> Result<Vec<ScoredImage>> {
        let mut work = match self.work.take() {
            Some(work) => work,
            None => self.plan(setting, model, photos).await,
        };
        let Some(task) = work.tasks.pop_front() else {
            return Ok(self.scored.drain(..).map(|(_, scored)| scored).collect());
        };
        model.compute.guard(self.perform(task, &mut work, setting, model)).await?;
        self.work = Some(work);
        Ok(Vec::new())
    }

    async fn plan(
        &self,
        setting: &Setting,
        model: &Classifier<impl ModelFiles>,
        photos: &impl PhotoSource,
    ) -> Work {
        let (mut members, mut unchanged) = (Vec::new(), Vec::new());
        for (index, (photo, _)) in
            self.scored.iter().enumerate().filter(|(_, own)| own.1.result.skipped.is_none())
        {
            if let Ok(picture) = model.picture(photo, photos).await {
                members.push(index);
                unchanged.push(picture);
            }
        }
        let repairs = setting.methods.0.iter().filter(|own| own.need == Need::Answers).map(|own| own.id);
        let (views, pooled): (Vec<_>, Vec<_>) =
            repairs.partition(|&id| id == VIEW_AVERAGE || id == CONFIDENT_VIEWS);
        let mut tasks = VecDeque::new();
        for place in 0..setting.conditions.len() {
            tasks.push_back(Task::Perturb(place));
            tasks.extend(pooled.iter().copied().filter(|_| members.len() >= FEWEST).map(Task::Pooled));
            tasks.extend((0..members.len()).filter(|_| !views.is_empty()).map(Task::Views));
        }
        Work { members, unchanged, pictures: Vec::new(), styles: Vec::new(), tasks }
    }

    async fn perform(
        &mut self,
        task: Task,
        work: &mut Work,
        setting: &Setting,
        model: &Classifier<impl ModelFiles>,
    ) -> Result<()> {
        let (Setting { conditions, seed, judge, methods }, Work { members, unchanged, pictures, styles, .. }) =
            (setting, work);
        match task {
            Task::Perturb(place) => {
                pictures.clear();
                for (&member, picture) in members.iter().zip(&*unchanged) {
                    let subject = Subject {
                        photo: &self.scored[member].0,
                        picture: picture.clone(),
                        seed: *seed,
                        judge,
                    };
                    pictures.push(subject.under(conditions[place], model).await?.0);
                }
            }
            Task::Pooled(id) => {
                let logits = match id {
                    "batch-statistics" => model.with_batch_statistics(pictures).await?,
                    "tent" => model.tent(pictures, judge).await?,
                    "style-shift" => {
                        if styles.is_empty() {
                            styles.extend(model.styles(unchanged).await?.into_iter().map(|[style, _]| style));
                        }
                        Some(model.style_shifted(pictures, styles).await?)
                    }
                    _ => unreachable!("{id} is no repair that pools images"),
                };
                members
                    .iter()
                    .zip(logits.unwrap_or_default())
                    .for_each(|(&member, own)| self.note(member, id, &judge.scores(&own)));
            }
            Task::Views(at) => {
                let noise = &mut Noise::new(*seed, &self.scored[members[at]].0.id, "views");
                let (views, is_on) = (model.confident_views(&pictures[at], judge, noise).await?, |id| {
                    methods.0.iter().any(|own| own.id == id)
                });
                if is_on(VIEW_AVERAGE) {
                    self.note(members[at], VIEW_AVERAGE, &views.mean_probabilities);
                }
                if is_on(CONFIDENT_VIEWS)
                    && let Some(logits) = model.tuned_on(&views.pictures, &pictures[at], judge).await?
                {
                    self.note(members[at], CONFIDENT_VIEWS, &judge.scores(&logits));
                }
            }
        }
        Ok(())
    }

    /// Adds a repair's answer under the condition at hand.
    fn note(&mut self, member: usize, id: &str, scores: &[f32]) {
        self.scored[member]
            .1
            .result
            .repaired
            .entry(id.into())
            .or_default()
            .push(ImageTrial::of(scores, None).answer);
    }
}
