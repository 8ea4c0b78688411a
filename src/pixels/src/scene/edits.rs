//! Changes to the factors of a scene.

use super::factors::Factor;
use super::{CLASSES, Edited, Scene};
use crate::Noise;

/// Gives factors values that are uncommon for the scene's class. The first five levels each change their own
/// factor, and the later ones change one, two and three random factors.
pub fn uncommon(scene: &Scene, level: usize, noise: &mut Noise) -> Edited {
    // Every level draws all five values and their order, so that the levels are nested.
    let mut changes = Factor::ALL.map(|factor| {
        let is_new = |value| value != scene.value(factor) && !factor.is_common(scene.shape, value);
        (factor, factor.pick(noise, is_new))
    });
    if level < changes.len() {
        return edited(scene, &changes[level..=level]);
    }
    noise.shuffle(&mut changes);
    edited(scene, &changes[..=level - changes.len()])
}

/// Gives the level's factor any other value.
pub fn counterfactual(scene: &Scene, level: usize, noise: &mut Noise) -> Edited {
    let changes =
        Factor::ALL.map(|factor| (factor, factor.pick(noise, |value| value != scene.value(factor))));
    edited(scene, &changes[level..=level])
}

/// Gives the object another class's common texture, and at the second level its colour too.
pub fn cue_conflict(scene: &Scene, level: usize, noise: &mut Noise) -> Edited {
    let rival = (scene.shape + 1 + noise.below(CLASSES.len() - 1)) % CLASSES.len();
    let rival_scene = Scene::common(rival, noise);
    let changes = [Factor::Texture, Factor::Colour].map(|factor| (factor, rival_scene.value(factor)));
    Edited { rival: Some(rival), ..edited(scene, &changes[..=level]) }
}

/// Applies the changes, and describes them in the order of the factors.
fn edited(scene: &Scene, changes: &[(Factor, usize)]) -> Edited {
    let mut scene = *scene;
    let mut descriptions = Vec::new();
    for factor in Factor::ALL {
        if let Some(&(_, value)) = changes.iter().find(|&&(changed, _)| changed == factor) {
            *factor.field(&mut scene) = value;
            descriptions.push(format!("{}: {}", factor.name(), factor.values()[value]));
        }
    }
    Edited { scene, edit: descriptions.join(", "), rival: None }
}
