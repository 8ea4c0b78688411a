//! The perturbations that change factors of a scene.

use brittle_base::paper::Paper;

use super::factors::Factor;
use super::{CLASSES, Edited, Scene};
use crate::Noise;
use crate::perturb::{ApplyToImage, ImageFamily, ImagePerturbation};

pub(crate) static UNCOMMON: ImagePerturbation = ImagePerturbation {
    id: "uncommon",
    label: "Uncommon settings",
    help: "Draws the object with a texture, colour, background, position or lighting that is uncommon for its class, or with up to three of these at once.",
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

pub(crate) static COUNTERFACTUAL: ImagePerturbation = ImagePerturbation {
    id: "counterfactual",
    label: "Simplified counterfactual edits",
    help: "Gives one factor another value at random, and keeps all else. The paper edits photos with a diffusion model; here the scene is drawn again.",
    paper: Some(Paper {
        title: "LANCE: Stress-testing Visual Models by Generating Language-guided Counterfactual Images",
        url: "https://arxiv.org/abs/2305.19164",
    }),
    setting: "factor",
    levels: &Factor::NAMES,
    describe: |level| format!("another {}", Factor::NAMES[level]),
    ..ImagePerturbation::new(ImageFamily::Scene, ApplyToImage::Scene(counterfactual))
};

pub(crate) static CUE_CONFLICT: ImagePerturbation = ImagePerturbation {
    id: "cue-conflict",
    label: "Shape against texture",
    help: "Gives the object another class’s usual texture, or its texture and colour. The answer shows which cue the model follows.",
    paper: Some(Paper {
        title: "Can Biases in ImageNet Models Explain Generalization?",
        url: "https://arxiv.org/abs/2404.01509",
    }),
    setting: "cue",
    levels: &["texture", "texture-and-colour"],
    describe: |level| format!("another class’s {}", ["texture", "texture and colour"][level]),
    ..ImagePerturbation::new(ImageFamily::Scene, ApplyToImage::Scene(cue_conflict))
};

fn uncommon(scene: &Scene, level: usize, noise: &mut Noise) -> Edited {
    // Every level draws all five values and their order, so that the levels are nested.
    let mut changes = Factor::ALL.map(|factor| {
        let is_new = |value| value != scene.value(factor) && !factor.is_common(scene.shape, value);
        (factor, factor.pick(noise, is_new))
    });
    let Some(more) = level.checked_sub(changes.len()) else { return edited(scene, &changes[level..=level]) };
    noise.shuffle(&mut changes);
    edited(scene, &changes[..=more])
}

fn counterfactual(scene: &Scene, level: usize, noise: &mut Noise) -> Edited {
    let changes =
        Factor::ALL.map(|factor| (factor, factor.pick(noise, |value| value != scene.value(factor))));
    edited(scene, &changes[level..=level])
}

fn cue_conflict(scene: &Scene, level: usize, noise: &mut Noise) -> Edited {
    let rival = (scene.shape + 1 + noise.below(CLASSES.len() - 1)) % CLASSES.len();
    let model = Scene::common(rival, noise);
    let changes = [Factor::Texture, Factor::Colour].map(|factor| (factor, model.value(factor)));
    Edited { rival: Some(rival), ..edited(scene, &changes[..=level]) }
}

fn edited(scene: &Scene, changes: &[(Factor, usize)]) -> Edited {
    let (mut scene, mut said) = (*scene, Vec::new());
    for factor in Factor::ALL {
        if let Some(&(_, value)) = changes.iter().find(|change| change.0 == factor) {
            *factor.of(&mut scene) = value;
            said.push(format!("{}: {}", factor.name(), factor.values()[value]));
        }
    }
    Edited { scene, edit: said.join(", "), rival: None }
}
