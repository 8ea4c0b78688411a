//! Single images that the model is asked about: the studio's and the gallery's.

use std::collections::HashMap;
use std::rc::Rc;

use brittle_base::model::Precision;
use brittle_image::message::{ImageTask, ModelView, ViewRequest};
use brittle_image::result::PhotoResult;
use brittle_image::run::ImageResults;
use brittle_image::spec::ImageCondition;
use brittle_pixels::perturb::{ImageFamily, ImagePerturbation, REGISTRY};

use super::App;

/// The flips on a page of the gallery.
pub const PAGE_SIZE: usize = 4;
/// Past this many sights, those that are not on the page are dropped.
const KEPT: usize = 100;

/// One image under one condition.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Key {
    pub item: String,
    pub condition: Option<String>,
    pub explain: bool,
}

pub enum LookMsg {
    /// Lets the page load the model for them.
    Invite,
    /// Shows the results of the trial at this place.
    Under(usize),
    Page(usize),
    /// Puts an image in the studio, and perhaps a condition.
    Try(String, Option<ImageCondition>),
    Change(&'static ImagePerturbation),
    /// A position of the slider: 0 for no change, and then the levels.
    Slide(usize),
    Explain(bool),
}

pub struct Looks {
    /// A link alone never loads a model.
    pub is_invited: bool,
    /// Whether that was by its button, and not by a run.
    pub is_pressed: bool,
    /// Each is a sight, or what follows "skipped, because".
    pub sights: HashMap<Key, Result<Rc<ModelView>, String>>,
    asked: Option<Key>,
    place: Option<usize>,
    pub page: usize,
    item: Option<String>,
    pub change: &'static ImagePerturbation,
    pub position: usize,
    pub explain: bool,
    /// The studio's last changed sight, which stays until the next has come.
    pub last: Option<Rc<ModelView>>,
}

impl Default for Looks {
    fn default() -> Self {
        Self {
            is_invited: false,
            is_pressed: false,
            sights: HashMap::new(),
            asked: None,
            place: None,
            page: 0,
            item: None,
            change: REGISTRY[0],
            position: 3,
            explain: false,
            last: None,
        }
    }
}

impl Looks {
    /// For another model.
    pub fn forget(&mut self) {
        (self.last, self.page) = (None, 0);
        self.sights.clear();
    }

    /// For another experiment.
    pub fn reset(&mut self, has_other_data: bool) {
        let is_kept = !(has_other_data && self.change.family == ImageFamily::Scene);
        let (change, position) = if is_kept { (self.change, self.position) } else { (REGISTRY[0], 3) };
        let item = self.item.take().filter(|_| !has_other_data);
        *self = Self { item, change, position, explain: self.explain, ..Self::default() };
    }

    /// The studio's condition.
    pub fn condition(&self) -> Option<ImageCondition> {
        Some(ImageCondition { perturbation: self.change, level: self.position.checked_sub(1)? })
    }
}

impl App {
    /// The place of the trial that the classes and the gallery are shown for.
    pub fn place(&self) -> Option<usize> {
        self.looks.place.or_else(|| self.shown_run()?.summary.worst())
    }

    /// The images that lost their answer there, those that it was most sure of afterwards first.
    pub fn flips(&self) -> Vec<&PhotoResult> {
        let Some((run, place)) = self.shown_run().zip(self.place()) else { return Vec::new() };
        let mut flips: Vec<_> =
            run.own.under(place).filter(|own| own.holds(0) && !own.holds(place)).collect();
        flips.sort_by(|a, b| b.trials[place].confidence.total_cmp(&a.trials[place].confidence));
        flips
    }

    /// Each flip on the gallery's page, before and after.
    pub fn gallery(&self) -> Vec<(&PhotoResult, [Key; 2])> {
        let condition =
            self.shown_run().zip(self.place()).map(|(run, place)| &run.summary.conditions[place].figures.id);
        let keys = |own: &PhotoResult| {
            [None, condition.cloned()].map(|condition| Key {
                item: own.item.clone(),
                condition,
                explain: true,
            })
        };
        self.flips()
            .into_iter()
            .skip(self.looks.page * PAGE_SIZE)
            .take(PAGE_SIZE)
            .map(|own| (own, keys(own)))
            .collect()
    }

    /// The studio's image, unchanged and changed.
    pub fn studio(&self) -> Option<[Key; 2]> {
        let item = self.looks.item.as_ref().or(self.set()?.samples.first())?;
        let conditions = [None, self.looks.condition().map(ImageCondition::id)];
        Some(conditions.map(|condition| Key { item: item.clone(), condition, explain: self.looks.explain }))
    }

    /// Whether the model answers without a further press.
    pub fn is_looking(&self) -> bool {
        let is_loaded = self.ready(self.shown()).is_some_and(|(plan, entry)| {
            self.runner.holds(&entry.load(Precision::Exact, self.runner.device), self.lesson(plan).as_ref())
        });
        (self.looks.is_invited || is_loaded) && self.runner.failure.is_none()
    }

    pub(super) fn update_looks(&mut self, message: LookMsg) {
        let looks = &mut self.looks;
        match message {
            LookMsg::Invite => (looks.is_invited, looks.is_pressed, self.runner.failure) = (true, true, None),
            LookMsg::Under(place) => (looks.place, looks.page) = (Some(place), 0),
            LookMsg::Page(page) => looks.page = page,
            LookMsg::Try(item, condition) => {
                (looks.item, looks.last) = (Some(item), None);
                condition
                    .into_iter()
                    .for_each(|own| (looks.change, looks.position) = (own.perturbation, own.level + 1));
            }
            LookMsg::Change(change) => {
                (looks.change, looks.position) = (change, change.levels.len().div_ceil(2))
            }
            LookMsg::Slide(position) => looks.position = position.min(looks.change.levels.len()),
            LookMsg::Explain(explain) => looks.explain = explain,
        }
    }

    pub(super) fn receive_sight(&mut self, sight: Result<ModelView, String>) {
        self.looks.sights.extend(self.looks.asked.take().map(|key| (key, sight.map(Rc::new))));
    }

    /// Asks for the next sight that the page lacks, one at a time, so that a slider never waits in a queue.
    pub(super) fn pursue_looks(&mut self) {
        let studio = self.studio();
        if let Some(Ok(sight)) = studio.as_ref().and_then(|[_, changed]| self.looks.sights.get(changed)) {
            self.looks.last = Some(sight.clone());
        }
        if self.runner.is_asking() || self.runner.is_running() || !self.is_looking() {
            return;
        }
        let pairs = studio.into_iter().chain(self.gallery().into_iter().map(|(_, keys)| keys));
        let wanted: Vec<_> = self.pointed().into_iter().chain(pairs.flatten()).collect();
        if self.looks.sights.len() > KEPT {
            self.looks.sights.retain(|key, _| wanted.contains(key));
        }
        let question = || {
            let key = wanted.into_iter().find(|key| !self.looks.sights.contains_key(key))?;
            let (set, (plan, _)) = (self.set()?.clone(), self.ready(self.shown())?);
            let (photo, condition) = (set.photo(&key.item)?.clone(), key.condition.clone());
            let look = ViewRequest {
                photo,
                condition,
                seed: self.experiment.seed,
                judge: plan.judge.clone(),
                explain: key.explain,
            };
            Some((key, self.loaded(self.shown())?, move |id| set.job(id, ImageTask::Look(look.into()))))
        };
        if let Some((key, model, job)) = question() {
            self.looks.asked = Some(key);
            self.runner.ask(model, job);
        }
    }
}
