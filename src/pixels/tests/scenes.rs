//! The built-in scenes: their factors, their pixels and their three perturbations.

use std::collections::BTreeSet;

use brittle_pixels::perturb::{ApplyToImage, ImagePerturbation};
use brittle_pixels::scene::{CLASSES, Edited, Scene};
use brittle_pixels::{Noise, Picture};

type Setting = (&'static str, &'static str);

fn scenes(count: usize, make: fn(usize, &mut Noise) -> Scene) -> impl Iterator<Item = Scene> {
    (0..count).map(move |index| make(index % CLASSES.len(), &mut Noise::new(0, &index.to_string(), "test")))
}

/// For each class, the settings that its common scenes have.
fn common_settings() -> [BTreeSet<Setting>; 6] {
    let mut settings: [BTreeSet<_>; 6] = Default::default();
    scenes(300, Scene::common).for_each(|scene| settings[scene.shape].extend(scene.factors()));
    settings
}

/// Applies a level, and checks that it changed what it says and no more. Also gives the new settings.
fn edit(id: &str, level: &str, scene: &Scene) -> (Edited, Vec<Setting>) {
    let perturbation = ImagePerturbation::find(id).unwrap();
    let ApplyToImage::Scene(apply) = perturbation.apply else { panic!("{id} is not for scenes") };
    let level = perturbation.levels.iter().position(|&level_id| level_id == level).unwrap();
    assert!(!(perturbation.describe)(level).is_empty());
    let edited = apply(scene, level, &mut Noise::new(scene.jitter, "image", id));
    let mut changed = edited.scene.factors();
    changed.retain(|setting| !scene.factors().contains(setting));
    let descriptions: Vec<_> = changed.iter().map(|(factor, value)| format!("{factor}: {value}")).collect();
    assert_eq!(edited.edit, descriptions.join(", "));
    assert_eq!((edited.scene.shape, edited.scene.jitter), (scene.shape, scene.jitter));
    assert_eq!(edited.rival.is_some(), id == "cue-conflict");
    (edited, changed)
}

/// Scenes that between them have every shape and every value of every factor.
fn varied() -> impl Iterator<Item = Scene> {
    (0..7).map(|index| Scene {
        shape: index % 6,
        texture: index,
        colour: (index + 2) % 7,
        background: (index + 4) % 7,
        position: index % 5,
        lighting: (index + 3) % 6,
        jitter: index as u32,
    })
}

#[test]
fn uncommon_settings_are_never_common_and_are_nested() {
    let common = common_settings();
    for scene in scenes(300, Scene::common) {
        let changes = |level: &str| {
            let changed = edit("uncommon", level, &scene).1;
            assert!(changed.iter().all(|setting| !common[scene.shape].contains(setting)));
            changed
        };
        for (factor, _) in scene.factors() {
            assert!(matches!(changes(factor)[..], [(changed, _)] if changed == factor));
        }
        let [one, two, three] =
            ["any-1", "any-2", "any-3"].map(|level| changes(level).into_iter().collect::<BTreeSet<_>>());
        assert_eq!([one.len(), two.len(), three.len()], [1, 2, 3]);
        assert!(one.is_subset(&two) && two.is_subset(&three));
    }
}

#[test]
fn a_counterfactual_reaches_every_other_value_of_one_factor() {
    let start = scenes(1, Scene::common).next().unwrap();
    for ((factor, _), values) in start.factors().into_iter().zip([7, 7, 7, 5, 6]) {
        let mut seen = BTreeSet::new();
        for jitter in 0..100 {
            let changed = edit("counterfactual", factor, &Scene { jitter, ..start }).1;
            assert!(matches!(changed[..], [(changed, _)] if changed == factor));
            seen.extend(changed);
        }
        assert_eq!(seen.len(), values - 1, "{factor}");
    }
}

#[test]
fn a_cue_conflict_has_the_look_of_its_rival_alone() {
    let common = common_settings();
    let mut pairs = BTreeSet::new();
    for scene in scenes(300, Scene::common) {
        let levels = [("texture", &["texture"][..]), ("texture-and-colour", &["texture", "colour"])];
        let [first, second] = levels.map(|(level, factors)| {
            let (Edited { rival, .. }, changed) = edit("cue-conflict", level, &scene);
            assert_eq!(changed.iter().map(|setting| setting.0).collect::<Vec<_>>(), factors);
            for setting in changed {
                assert!((0..CLASSES.len()).filter(|&class| common[class].contains(&setting)).eq(rival));
            }
            rival
        });
        assert_eq!(first, second);
        pairs.insert((scene.shape, first));
    }
    assert_eq!(pairs.len(), 6 * 5);
}

#[test]
fn training_scenes_are_mostly_common_and_have_every_value() {
    let common = common_settings();
    let mut seen = BTreeSet::new();
    let mut counts = [0.0_f32; 5];
    for scene in scenes(6000, Scene::for_training) {
        for (count, setting) in counts.iter_mut().zip(scene.factors()) {
            *count += f32::from(common[scene.shape].contains(&setting));
            seen.insert((scene.shape, setting));
        }
    }
    assert_eq!(seen.len(), 6 * (7 + 7 + 7 + 5 + 6));
    for (count, by_chance) in counts.into_iter().zip([1.0 / 7.0, 1.0 / 7.0, 2.0 / 7.0, 0.2, 2.0 / 6.0]) {
        assert!((count / 6000.0 - (0.8 + 0.2 * by_chance)).abs() < 0.02, "{counts:?}");
    }
}

#[test]
fn the_object_leaves_the_far_background_alone() {
    let corners = |picture: &Picture| [(0, 0), (2, 1), (47, 0), (45, 1)].map(|(x, y)| picture.at(x, y));
    for scene in scenes(18, Scene::common) {
        let before = scene.draw(48);
        let others = [
            Scene { shape: (scene.shape + 1) % 6, ..scene },
            Scene { texture: (scene.texture + 1) % 7, ..scene },
            Scene { colour: (scene.colour + 1) % 7, ..scene },
            Scene { position: 3, ..scene },
        ];
        for after in others.map(|other| other.draw(48)) {
            assert!(after != before && corners(&after) == corners(&before), "{scene:?}");
        }
        for other in [Scene { background: 6, ..scene }, Scene { lighting: 3, ..scene }] {
            assert_ne!(corners(&other.draw(48)), corners(&before));
        }
    }
}

#[test]
fn the_background_leaves_the_object_where_it_is() {
    // The pixels that depend on the object’s colour are the object.
    let outline = |scene: Scene| {
        let [red, blue] = [2, 1].map(|colour| Scene { colour, texture: 0, ..scene }.draw(48).rgb);
        red.chunks(3).zip(blue.chunks(3)).map(|(red, blue)| red != blue).collect::<Vec<_>>()
    };
    for scene in scenes(6, Scene::common) {
        let before = outline(scene);
        let after = outline(Scene { background: 6, ..scene });
        let area = before.iter().filter(|&&is_object| is_object).count();
        let moved = before.iter().zip(&after).filter(|(before, after)| before != after).count();
        assert!(area > 48 * 48 / 10 && moved < area / 5, "{scene:?}: {moved} of {area}");
    }
}

#[test]
fn no_two_scenes_are_alike() {
    let pictures: BTreeSet<_> = scenes(120, Scene::common).map(|scene| scene.draw(12).rgb).collect();
    assert_eq!(pictures.len(), 120);
}

#[test]
fn every_size_shows_the_same_scene() {
    let mean = |picture: &Picture| {
        picture.rgb.iter().map(|&level| f32::from(level)).sum::<f32>() / picture.rgb.len() as f32
    };
    for scene in varied() {
        let large = mean(&scene.draw(97));
        for size in [8, 9, 15, 32, 63, 64] {
            let picture = scene.draw(size);
            assert_eq!((picture.width, picture.height), (size, size));
            assert!((mean(&picture) - large).abs() < 10.0, "{scene:?} at {size}");
        }
    }
}

/// A link must give the same pixels on every platform and in every release.
#[test]
fn drawings_are_pinned() {
    let fnv = |hash: u32, byte: u8| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
    let hash =
        |scenes: &[Scene], size| scenes.iter().flat_map(|scene| scene.draw(size).rgb).fold(0x811c_9dc5, fnv);
    let varied: Vec<_> = varied().collect();
    let common: Vec<_> = scenes(6, Scene::common).collect();
    let training: Vec<_> = scenes(24, Scene::for_training).collect();
    assert_eq!(
        [hash(&varied, 96), hash(&common, 224), hash(&training, 32)],
        [546047714, 2582064927, 2006190779]
    );
}
