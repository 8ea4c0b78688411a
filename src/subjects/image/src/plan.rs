//! From one model's experiment and its album to what the engine is given.

use std::borrow::Cow;

use brittle_base::draw::Draws;
use brittle_base::format::quote;
use brittle_base::model::{ModelCard, ModelRef, Precision};
use brittle_eval::experiment::ExperimentError;
pub use brittle_eval::probe::GROUP;
use brittle_eval::probe::{Classes, Normalisation, RunOutline, Shortfall};
use brittle_pixels::perturb::ImageFamily;
use brittle_pixels::scene::{CLASSES, Scene};
use serde::{Deserialize, Serialize};

use crate::album::{Album, Content, Photo, Skipped};
use crate::classes::{self, ClassError, LEAVE_OUT, Meanings};
use crate::experiment::{Among, perturbed_conditions};
use crate::guard::{guards, names_direction};
use crate::judge::AnswerRule;
use crate::run::{ImageDetails, ImageResults, SampledFrom};
use crate::split::{Split, SplitError};
use crate::words::words;
use crate::{ImageExperiment, ImageRun};

/// The id of the network that is trained on the spot.
pub const SMALL_CNN: &str = "small-cnn";
/// The most images that it trains on.
pub const MAX_TRAINING: usize = 1500;
/// The fewest that the small CNN trains on for each class, on average.
const MIN_PER_CLASS: usize = 5;

/// The repairs whose views of an image include its mirror image.
const MIRRORING: [&str; 2] = ["view-average", "confident-views"];

/// The card of the network that is trained on the spot. Another recipe needs another revision.
pub fn small_cnn() -> ModelCard {
    ModelCard {
        model: ModelRef { id: SMALL_CNN.into(), revision: "1".into() },
        note: "Nothing to download: it trains on this device in seconds, at 32 pixels, on other images than it is tested on.".into(),
        precision: Precision::Exact,
        images: true,
        classes: Vec::new(),
        files: Vec::new(),
    }
}

/// What the small CNN learns from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TrainingSet {
    /// Each has a label.
    pub photos: Vec<Photo>,
    /// How many classes there are.
    pub classes: usize,
    /// Seeds the first weights and the order of the images.
    pub seed: u32,
}

/// One model's part of an experiment, ready to run.
#[derive(Clone, Debug)]
pub struct ImagePlan {
    /// Its run, which has no results yet.
    pub run: ImageRun,
    /// How answers are found.
    pub judge: AnswerRule,
    /// The images to run, in a seeded random order, so that a run stopped early is a fair sample.
    pub photos: Vec<Photo>,
    /// What the model must first be trained on, if it is the small CNN.
    pub training: Option<TrainingSet>,
}

/// Why a model cannot be run on an album.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum ImagePlanError {
    #[error("{} is a model of text. For images, pick a ResNet, a ViT or the small CNN.", quote(.0))]
    Text(String),
    #[error("“{0}” changes a built-in scene, so it cannot be applied to other images.")]
    NeedsScenes(&'static str),
    #[error(
        "The model would choose among the data’s classes, but there is only one. Add another, or ignore the labels."
    )]
    OneClass,
    #[error(
        "The small CNN trains on up to half of the images, and needs two classes or more with {MIN_PER_CLASS} training images each. This data has {photos} images in {classes}."
    )]
    TooFew { photos: usize, classes: usize },
    #[error(
        "The small CNN needs two classes or more with {MIN_PER_CLASS} training images each. This data has {photos} training images in {classes}."
    )]
    TooFewToTrain { photos: usize, classes: usize },
    #[error("“{0}” mirrors the images, which would change what these labels name. Leave that repair out.")]
    Mirrors(&'static str),
    #[error("A meaning is given for {}, but the data has no such label.", quote(.0))]
    NoSuchLabel(String),
    #[error("Every label is left out, so no image remains.")]
    NothingLeft,
    #[error(transparent)]
    Split(#[from] SplitError),
    #[error(transparent)]
    Classes(#[from] ClassError),
    #[error(transparent)]
    Experiment(#[from] ExperimentError),
}

impl ImagePlan {
    /// The plan of the experiment's first model, which `card` describes.
    pub fn new(
        experiment: &ImageExperiment,
        card: &ModelCard,
        album: &Album,
    ) -> Result<Self, ImagePlanError> {
        experiment.validate()?;
        let (conditions, has_scenes) = (perturbed_conditions(experiment)?, album.has_scenes());
        let mut perturbations = conditions.iter().map(|condition| condition.perturbation);
        if !card.images {
            return Err(ImagePlanError::Text(card.model.name().into()));
        } else if let Some(known) =
            perturbations.find(|known| known.family == ImageFamily::Scene && !has_scenes)
        {
            return Err(ImagePlanError::NeedsScenes(known.label));
        }
        let album = &*album.without_left_out(&experiment.options.meanings)?;
        let splits = album.tested_splits(experiment.options.split.as_deref())?;
        let is_tested = |photo: &&Photo| splits.is_empty() || splits.contains(&photo.split());
        let (mut order, untested): (Vec<_>, Vec<_>) =
            album.order(experiment.seed).into_iter().partition(is_tested);
        let is_labelled = !album.classes.is_empty() && experiment.options.among != Among::Unlabelled;
        let mirroring = experiment.methods().0.into_iter().find(|method| MIRRORING.contains(&method.id));
        if let Some(method) = mirroring.filter(|_| is_labelled && names_direction(&album.classes)) {
            return Err(ImagePlanError::Mirrors(method.label));
        }
        let data_names = || album.classes.iter().map(|label| classes::readable(label)).collect::<Vec<_>>();
        let in_order = || if is_labelled { (0..album.classes.len()).collect() } else { Vec::new() };
        let (mut judge, mut training, mut matches) = (AnswerRule::default(), None, Vec::new());
        let answers = if card.model.id == SMALL_CNN {
            let (photos, names) = if has_scenes || album.classes.is_empty() {
                let scene = |index| Photo::of_scene(format!("training-{index}"), index, Scene::for_training);
                ((0..MAX_TRAINING).map(scene).collect(), CLASSES.map(|(name, _)| name.into()).into())
            } else if splits.is_empty() {
                (held_out(&mut order, album)?, data_names())
            } else {
                (training_split(untested, album)?, data_names())
            };
            (judge.labels, training) =
                (in_order(), Some(TrainingSet { photos, classes: names.len(), seed: experiment.seed }));
            names
        } else if !is_labelled {
            classes::names(&card.classes)
        } else {
            let groups = classes::find(&card.classes, &album.classes, &experiment.options.meanings)?;
            if !has_scenes {
                matches = classes::matches(&card.classes, &album.classes, &groups);
            }
            if experiment.options.among == Among::Model
                && !has_scenes
                && groups.iter().all(|group| group.len() == 1)
            {
                judge.labels = groups.concat();
                classes::names(&card.classes)
            } else if groups.len() < 2 {
                return Err(ImagePlanError::OneClass);
            } else {
                judge = AnswerRule { groups, labels: in_order() };
                data_names()
            }
        };
        let mut guards = if is_labelled { guards(&album.classes, &conditions) } else { Vec::new() };
        guards
            .iter_mut()
            .flat_map(|guard| &mut guard.classes)
            .for_each(|class| *class = judge.labels[*class]);
        let sample =
            SampledFrom { available: order.len(), splits: splits.iter().map(|&name| name.into()).collect() };
        order.truncate(experiment.limit.map_or(usize::MAX, |limit| limit as usize));
        let details =
            ImageDetails { answers, unread: album.skipped.clone(), sample: Some(sample), matches, guards };
        let run =
            ImageRun::new(ImageExperiment { others: Vec::new(), ..experiment.clone() }, order.len(), details);
        Ok(Self { run, judge, photos: order.into_iter().cloned().collect(), training })
    }
}

/// What the experiment's probes and repairs would lack in these plans, one for each of its models.
pub fn shortfalls(experiment: &ImageExperiment, plans: &[&ImagePlan]) -> Vec<Shortfall> {
    let Some(largest) = plans.iter().max_by_key(|plan| plan.photos.len()) else { return Vec::new() };
    let normalisation = |plan: &&ImagePlan| match plan.run.experiment.model.name() {
        SMALL_CNN => Normalisation::None,
        name if words(name).iter().any(|word| word == "vit") => Normalisation::Layer,
        _ => Normalisation::Batch,
    };
    experiment.methods().shortfalls(&RunOutline {
        noun: "image",
        items: largest.photos.len(),
        is_scored: true,
        classes: Classes::Named,
        golds: largest.photos.iter().filter_map(|photo| largest.judge.gold(photo.label)).collect(),
        conditions: largest.run.perturbed_conditions().len(),
        models: plans.len(),
        normalisation: plans.iter().map(normalisation).max().unwrap_or(Normalisation::None),
    })
}

/// The images of the splits for training, or without any all that are not tested.
fn training_split(mut untested: Vec<&Photo>, album: &Album) -> Result<Vec<Photo>, ImagePlanError> {
    let is_for_training = |photo: &&Photo| Split::within(photo.split()) == Some(Split::Train);
    if untested.iter().any(is_for_training) {
        untested.retain(is_for_training);
    }
    let (photos, classes) = (untested.len().min(MAX_TRAINING), album.classes.len());
    if classes < 2 || photos < MIN_PER_CLASS * classes {
        return Err(ImagePlanError::TooFewToTrain { photos, classes });
    }
    Ok(untested.into_iter().take(photos).cloned().collect())
}

/// Takes the images to train on from the end of `order`, so that the first ones are those that any
/// other model gets.
fn held_out(order: &mut Vec<&Photo>, album: &Album) -> Result<Vec<Photo>, ImagePlanError> {
    let (count, classes) = (MAX_TRAINING.min(order.len() / 2), album.classes.len());
    if classes < 2 || count < MIN_PER_CLASS * classes {
        return Err(ImagePlanError::TooFew { photos: order.len(), classes });
    }
    Ok(order.drain(order.len() - count..).cloned().collect())
}

impl Album {
    /// Whether it is the built-in scenes.
    pub fn has_scenes(&self) -> bool {
        matches!(self.photos.first(), Some(Photo { content: Content::Scene(_), .. }))
    }

    /// The same without the classes that `meanings` leave out, whose images are listed as skipped.
    pub fn without_left_out(&self, meanings: &Meanings) -> Result<Cow<'_, Self>, ImagePlanError> {
        if let Some(label) = meanings.keys().find(|label| !self.classes.contains(label)) {
            return Err(ImagePlanError::NoSuchLabel(label.clone()));
        }
        let is_kept = |label: &&String| meanings.get(*label).is_none_or(|class| class != LEAVE_OUT);
        let classes = Vec::from_iter(self.classes.iter().filter(is_kept).cloned());
        if classes.len() == self.classes.len() {
            return Ok(Cow::Borrowed(self));
        }
        let places =
            Vec::from_iter(self.classes.iter().map(|label| classes.iter().position(|kept| kept == label)));
        let (mut photos, mut skipped) = (Vec::new(), self.skipped.clone());
        for photo in &self.photos {
            match [photo.label, photo.rival].map(|class| places[class?]) {
                [None, _] => {
                    skipped.push(Skipped { item: photo.id.clone(), reason: "its class is left out".into() })
                }
                [label, rival] => photos.push(Photo { label, rival, ..photo.clone() }),
            }
        }
        if photos.is_empty() {
            Err(ImagePlanError::NothingLeft)
        } else {
            Ok(Cow::Owned(Self { classes, photos, skipped }))
        }
    }

    /// Its images in a seeded random order.
    pub fn order(&self, seed: u32) -> Vec<&Photo> {
        let mut order: Vec<_> = self.photos.iter().collect();
        order.sort_by_cached_key(|photo| Draws::new(seed, &photo.id, "order").bits());
        order
    }
}
