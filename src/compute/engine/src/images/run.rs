//! The run loop for images. Only the pictures of one batch are in memory at a time.

use brittle_eval::probe::{ChosenMethods, Need, Reading, SCORES};
use brittle_image::album::Photo;
use brittle_image::judge::AnswerRule;
use brittle_image::plan::GROUP;
use brittle_image::result::{ImageTrial, PhotoResult};
use brittle_image::spec::ImageCondition;
use brittle_pixels::Picture;
use brittle_pixels::perturb::ApplyToImage;
use brittle_probes::maths::linear::vectors;
use brittle_probes::maths::null_space::OutputLayer;

use super::group::Group;
use super::subject::{Notes, Subject};
use super::{Classifier, PhotoSource, picture};
use crate::Result;
use crate::files::ModelFiles;
use crate::recording::{Parts, Recorder, Watch, add_angles, in_turn, output_rows};

/// The images that remain of a run. The host calls [`step`](Self::step) until it is done, and may stop
/// between any two steps.
pub struct ImageEvaluation {
    setting: Setting,
    photos: std::vec::IntoIter<Photo>,
    /// The place of the next one in the whole run.
    index: usize,
    /// Scored images that wait for their repairs.
    group: Group,
    /// Known once the first angles are needed.
    output_layer: Option<Option<OutputLayer>>,
}

/// What is done to every image.
pub(super) struct Setting {
    /// The baseline first.
    pub conditions: Vec<Option<ImageCondition>>,
    pub seed: u32,
    pub judge: AnswerRule,
    pub methods: ChosenMethods,
}

/// An image's result, with the logits of each of its trials.
pub struct ScoredImage {
    /// What a report keeps.
    pub result: PhotoResult,
    /// One for each possible answer.
    pub logits: Vec<Vec<f32>>,
}

/// One trial's pass.
type Pass = (Vec<f32>, Parts);

impl ImageEvaluation {
    /// A run over `photos`, in their order, under the baseline and these conditions.
    pub fn new(conditions: Vec<ImageCondition>, seed: u32, judge: AnswerRule, photos: Vec<Photo>) -> Self {
        let conditions = [None].into_iter().chain(conditions.into_iter().map(Some)).collect();
        let setting = Setting { conditions, seed, judge, methods: ChosenMethods::default() };
        Self { setting, photos: photos.into_iter(), index: 0, group: Group::default(), output_layer: None }
    }

    /// The same with probes and repairs, as the part of a run that starts at `index`. If a repair makes
    /// answers of its own, that must be the start of a [`GROUP`].
    pub fn with_methods(self, methods: ChosenMethods, index: usize) -> Self {
        Self { setting: Setting { methods, ..self.setting }, index, ..self }
    }

    /// Whether every image has been given back.
    pub fn is_done(&self) -> bool {
        self.photos.len() == 0 && self.group.is_empty()
    }

    /// Answers the next few images under every condition. One that cannot be read is skipped. With such
    /// repairs, a group's results come together, after many steps that give none.
    pub async fn step(
        &mut self,
        model: &Classifier<impl ModelFiles>,
        photos: &impl PhotoSource,
    ) -> Result<Vec<ScoredImage>> {
        if !self.group.is_empty() && (self.index.is_multiple_of(GROUP) || self.photos.len() == 0) {
            return self.group.step(&self.setting, model, photos).await;
        }
        let (conditions, is_grouped) = (&self.setting.conditions, self.setting.methods.need(Need::Answers));
        let has_attack =
            conditions.iter().flatten().any(|own| matches!(own.perturbation.apply, ApplyToImage::Attack(_)));
        let count = if has_attack {
            1
        } else {
            model.compute.pictures_per_step(model.batch()).div_ceil(conditions.len())
        };
        let count = if is_grouped { count.min(GROUP - self.index % GROUP) } else { count };
        let (taken, watch) =
            (Vec::from_iter(self.photos.by_ref().take(count)), Watch::of(&self.setting.methods, self.index));
        if watch.angles && self.output_layer.is_none() {
            self.output_layer = Some(model.compute.guard(model.output_layer(&self.setting.judge)).await?);
        }
        let (notes, passes) = model.compute.guard(self.pass(&taken, watch, model, photos)).await?;
        let (mut passes, mut done) = (passes.into_iter(), Vec::new());
        for (photo, notes) in taken.into_iter().zip(notes) {
            let scored = self.scored(&photo, model.framing.size, notes, &mut passes);
            if is_grouped {
                self.group.add(photo, scored)
            } else {
                done.push(scored)
            }
            self.index += 1;
        }
        Ok(done)
    }

    /// For each image its trials' notes, or why it is skipped; and every trial's pass.
    async fn pass(
        &self,
        taken: &[Photo],
        watch: Watch,
        model: &Classifier<impl ModelFiles>,
        photos: &impl PhotoSource,
    ) -> Result<(Vec<Result<Vec<Notes>, String>>, Vec<Pass>)> {
        let Setting { conditions, seed, judge, .. } = &self.setting;
        let (mut notes, mut batch, mut batches, mut recorders) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        // The features are the last stage, pooled or flattened, so it is not kept twice.
        let doubled = Some(model.network.last_map()).filter(|name| name.starts_with("stage"));
        // A GPU works on one batch while the next is made.
        let mut launch = |batch: &mut Vec<Picture>| {
            let (count, recorder) = (batch.len(), recorders.push_mut(Recorder::new(watch, batch.len())));
            batches.push(model.launch(&std::mem::take(batch), &mut |name, x| {
                if doubled.as_deref() != Some(name) {
                    recorder.record(name, &x, || in_turn(vec![x.dims()[0] / count; count]));
                }
                x
            }));
            model.compute.flush()
        };
        for photo in taken {
            let mut own = picture(photo, photos, model.framing).await.map(|picture| (picture, Vec::new()));
            if let Ok((picture, notes)) = &mut own {
                let subject = Subject { photo, picture: picture.clone(), seed: *seed, judge };
                for &condition in conditions {
                    let (picture, own) = subject.under(condition, model).await?;
                    notes.push(own);
                    batch.push(picture);
                    if batch.len() == model.batch() {
                        launch(&mut batch)?;
                    }
                }
            }
            notes.push(own.map(|(_, notes)| notes));
        }
        if !batch.is_empty() {
            launch(&mut batch)?;
        }
        let scores = model.read_rows(batches).await?.into_iter().map(|logits| judge.scores(&logits));
        Ok((notes, scores.zip(Recorder::read(recorders, &model.compute).await?).collect()))
    }

    fn scored(
        &self,
        photo: &Photo,
        side: usize,
        notes: Result<Vec<Notes>, String>,
        passes: &mut impl Iterator<Item = Pass>,
    ) -> ScoredImage {
        let (gold, skipped) = (self.setting.judge.gold(photo.label), notes.as_ref().err().cloned());
        let (mut trials, mut logits, mut readings) = (Vec::<ImageTrial>::new(), Vec::new(), Vec::new());
        for ((edit, rival), (scores, mut parts)) in notes.into_iter().flatten().zip(passes) {
            let target = gold.or(trials.first().map(|baseline| baseline.answer));
            trials.push(ImageTrial { edit, rival, ..ImageTrial::of(&scores, target) });
            if !parts.is_empty() {
                add_angles(&mut parts, self.output_layer.as_ref().and_then(Option::as_ref));
                parts.push((SCORES.into(), scores.clone()));
                readings.push(Reading::new(&parts));
            }
            logits.push(scores);
        }
        let (item, tags, readings) =
            (photo.id.clone(), photo.tags.clone(), Reading::within_budget(readings, self.index));
        let result =
            PhotoResult { item, gold, side, tags, trials, skipped, readings, repaired: Default::default() };
        ScoredImage { result, logits }
    }
}

impl<F: ModelFiles> Classifier<F> {
    /// An answer that stands for several outputs has the sum of their rows.
    async fn output_layer(&self, judge: &AnswerRule) -> Result<Option<OutputLayer>> {
        let blank = [Picture::from_fn(self.framing.size, self.framing.size, |_, _| [0; 3])];
        let rows = output_rows(&self.compute, |tap| self.launch(&blank, tap)).await?;
        let sum = |group: &Vec<usize>| {
            Vec::from_iter((0..rows[0].len()).map(|at| group.iter().map(|&output| rows[output][at]).sum()))
        };
        let rows = if judge.groups.is_empty() { rows } else { judge.groups.iter().map(sum).collect() };
        Ok(OutputLayer::new(vectors(rows.iter().map(Vec::as_slice))))
    }
}
