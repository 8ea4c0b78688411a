//! The declarations of the perturbations that change factors of a built-in scene.

use brittle_base::paper::Paper;

use super::{ApplyToImage, ImageFamily, ImagePerturbation};
use crate::scene::{Factor, counterfactual, cue_conflict, uncommon};

pub(super) static UNCOMMON: ImagePerturbation = ImagePerturbation {
    id: "uncommon",
    label: "Uncommon settings",
    help: "Draws the object with a texture, colour, background, position or lighting that is uncommon for \
           its class, or with up to three of these at once.",
    paper: Some(Paper {
        title: "FOCUS: Familiar Objects in Common and Uncommon Settings",
        url: "https://arxiv.org/abs/2110.03804",
    }),
    setting: "setting",
    levels: &["texture", "colour", "background", "position", "lighting", "any-1", "any-2", "any-3"],
    describe: |level| match level.checked_sub(Factor::ALL.len()) {
        None => format!("uncommon {}", Factor::NAMES[level]),
        Some(0) => "1 uncommon factor".into(),
        Some(more) => format!("{} uncommon factors", more + 1),
    },
    ..ImagePerturbation::new(ImageFamily::Scene, ApplyToImage::Scene(uncommon))
};

pub(super) static COUNTERFACTUAL: ImagePerturbation = ImagePerturbation {
    id: "counterfactual",
    label: "Simplified counterfactual edits",
    help: "Gives one factor another value at random, and keeps all else. The paper edits photos with a \
           diffusion model; here the scene is drawn again.",
    paper: Some(Paper {
        title: "LANCE: Stress-testing Visual Models by Generating Language-guided Counterfactual Images",
        url: "https://arxiv.org/abs/2305.19164",
    }),
    setting: "factor",
    levels: &Factor::NAMES,
    describe: |level| format!("another {}", Factor::NAMES[level]),
    ..ImagePerturbation::new(ImageFamily::Scene, ApplyToImage::Scene(counterfactual))
};

pub(super) static CUE_CONFLICT: ImagePerturbation = ImagePerturbation {
    id: "cue-conflict",
    label: "Shape against texture",
    help: "Gives the object another class’s usual texture, or its texture and colour. The answer shows \
           which cue the model follows.",
    paper: Some(Paper {
        title: "Can Biases in ImageNet Models Explain Generalization?",
        url: "https://arxiv.org/abs/2404.01509",
    }),
    setting: "cue",
    levels: &["texture", "texture-and-colour"],
    describe: |level| format!("another class’s {}", ["texture", "texture and colour"][level]),
    ..ImagePerturbation::new(ImageFamily::Scene, ApplyToImage::Scene(cue_conflict))
};
