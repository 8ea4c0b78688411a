//! The single images that the user looks at, and what the model made of them.

use std::collections::HashMap;
use std::rc::Rc;

use brittle_image::message::ModelView;
use brittle_image::spec::ImageCondition;
use brittle_pixels::perturb::{ImageFamily, ImagePerturbation, REGISTRY};

/// Where the slider starts: at the middle one of five severities.
const FIRST_POSITION: usize = 3;

/// One image under one condition.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct ViewKey {
    pub item: String,
    /// A condition's id. Without one, the image is unchanged.
    pub condition: Option<String>,
    /// Whether the view shows where the model looked.
    pub explain: bool,
}

impl ViewKey {
    /// An image unchanged, and under `condition`.
    pub fn pair(item: &str, condition: Option<String>, explain: bool) -> [Self; 2] {
        [None, condition].map(|condition| Self { item: item.into(), condition, explain })
    }
}

#[derive(Clone)]
pub enum InspectMessage {
    /// Lets the page load the model for single images.
    LoadModel,
    /// Shows the gallery for the condition with this index.
    GalleryCondition(usize),
    GalleryPage(usize),
    /// Puts an image in the studio, and perhaps a condition.
    Try(String, Option<ImageCondition>),
    Perturbation(&'static ImagePerturbation),
    Slide(usize),
    Explain(bool),
}

/// The state of the gallery of flipped images, and of the studio, where one image is tried with a slider.
pub struct Inspector {
    /// Whether the user has asked for a run or for a view. A link alone never loads a model.
    pub may_load_model: bool,
    /// Whether that was by the button for views, and not by a run.
    pub was_button_pressed: bool,
    /// An error is worded to follow "because".
    pub views: HashMap<ViewKey, Result<Rc<ModelView>, String>>,
    /// The view that the engine is at work on.
    pub asked: Option<ViewKey>,
    /// The index of the condition that the user chose for the gallery.
    pub gallery_condition: Option<usize>,
    pub gallery_page: usize,
    /// The id of the image that the user put in the studio.
    pub item: Option<String>,
    pub perturbation: &'static ImagePerturbation,
    /// The slider's position: 0 for no change, and then the perturbation's levels.
    pub position: usize,
    pub explain: bool,
    /// The studio's last changed view, which stays until the next has come.
    pub last_view: Option<Rc<ModelView>>,
}

impl Default for Inspector {
    fn default() -> Self {
        Self {
            may_load_model: false,
            was_button_pressed: false,
            views: HashMap::new(),
            asked: None,
            gallery_condition: None,
            gallery_page: 0,
            item: None,
            perturbation: REGISTRY[0],
            position: FIRST_POSITION,
            explain: false,
            last_view: None,
        }
    }
}

impl Inspector {
    pub fn update(&mut self, message: InspectMessage) {
        match message {
            InspectMessage::LoadModel => {
                self.may_load_model = true;
                self.was_button_pressed = true;
            }
            InspectMessage::GalleryCondition(index) => {
                self.gallery_condition = Some(index);
                self.gallery_page = 0;
            }
            InspectMessage::GalleryPage(page) => self.gallery_page = page,
            InspectMessage::Try(item, condition) => {
                self.item = Some(item);
                self.last_view = None;
                if let Some(ImageCondition { perturbation, level }) = condition {
                    self.perturbation = perturbation;
                    self.position = level + 1;
                }
            }
            InspectMessage::Perturbation(perturbation) => {
                self.perturbation = perturbation;
                self.position = perturbation.levels.len().div_ceil(2);
            }
            InspectMessage::Slide(position) => self.position = position.min(self.perturbation.levels.len()),
            InspectMessage::Explain(explain) => self.explain = explain,
        }
    }

    /// Takes the answer to what was asked.
    pub fn receive(&mut self, view: Result<ModelView, String>) {
        if let Some(key) = self.asked.take() {
            self.views.insert(key, view.map(Rc::new));
        }
    }

    /// Makes a view the [`last_view`](Self::last_view), if it has come.
    pub fn remember_if_drawn(&mut self, key: &ViewKey) {
        if let Some(Ok(view)) = self.views.get(key) {
            self.last_view = Some(view.clone());
        }
    }

    /// Drops what one model saw, to make room for another's views.
    pub fn forget_views(&mut self) {
        self.views.clear();
        self.last_view = None;
        self.gallery_page = 0;
    }

    /// Starts anew for another experiment. The studio keeps whatever settings still suit the data.
    pub fn reset(&mut self, has_other_data: bool) {
        let earlier = std::mem::take(self);
        self.explain = earlier.explain;
        self.item = earlier.item.filter(|_| !has_other_data);
        if !has_other_data || earlier.perturbation.family != ImageFamily::Scene {
            self.perturbation = earlier.perturbation;
            self.position = earlier.position;
        }
    }

    /// The studio's condition, unless its slider stands at no change.
    pub fn condition(&self) -> Option<ImageCondition> {
        Some(ImageCondition { perturbation: self.perturbation, level: self.position.checked_sub(1)? })
    }
}
