//! What holds for every perturbation.

use std::collections::HashSet;
use std::{env, fs};

use brittle_pixels::Picture;
use brittle_pixels::perturb::{ApplyToImage, ImageFamily, ImagePerturbation, REGISTRY, alexnet_error};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::{busy, path, perturbed};

fn of_pixels() -> impl Iterator<Item = &'static ImagePerturbation> {
    REGISTRY.iter().copied().filter(|perturbation| matches!(perturbation.apply, ApplyToImage::Pixels(_)))
}

fn conditions() -> impl Iterator<Item = (&'static str, &'static str)> {
    of_pixels().flat_map(|perturbation| perturbation.levels.iter().map(|level| (perturbation.id, *level)))
}

#[test]
fn the_registry_is_in_order_and_documented() {
    let rank = |wanted: ImageFamily| ImageFamily::ALL.iter().position(|&(family, _)| family == wanted);
    assert!(REGISTRY.is_sorted_by_key(|perturbation| rank(perturbation.family)));
    assert_eq!(
        REGISTRY.iter().map(|perturbation| perturbation.id).collect::<HashSet<_>>().len(),
        REGISTRY.len()
    );
    assert_eq!(
        REGISTRY.iter().filter(|perturbation| perturbation.family == ImageFamily::Corruption).count(),
        15
    );
    let manual = include_str!("../../../../docs/reference/image-perturbations.md");
    for perturbation in REGISTRY.iter().filter(|perturbation| perturbation.family != ImageFamily::Scene) {
        let ImagePerturbation { id, label, help, .. } = perturbation;
        assert!(!label.is_empty() && help.ends_with('.') && manual.contains(&format!("`{id}`")), "{id}");
        let is_corruption =
            matches!(perturbation.family, ImageFamily::Corruption | ImageFamily::ExtraCorruption);
        assert_eq!(alexnet_error(id).is_some(), is_corruption, "{id}");
        let words: HashSet<_> = (0..perturbation.levels.len()).map(perturbation.describe).collect();
        assert!(words.len() == perturbation.levels.len() || words == [String::new()].into(), "{id}");
    }
}

#[test]
fn every_level_changes_the_picture_in_its_own_way() {
    let picture = busy(200, 200);
    for perturbation in of_pixels() {
        let results: HashSet<_> = perturbation
            .levels
            .iter()
            .map(|level| perturbed(&picture, perturbation.id, level, 0).rgb)
            .collect();
        assert!(
            results.len() == perturbation.levels.len() && !results.contains(&picture.rgb),
            "{}",
            perturbation.id
        );
    }
}

/// Links depend on these. With `BRITTLE_BLESS` set, this writes the file; only add to it.
#[test]
fn the_pixels_are_pinned() {
    // This is FNV-1a.
    let hash = |picture: &Picture, id, level, seeds| {
        let bytes = (0..seeds).flat_map(|seed| perturbed(picture, id, level, seed).rgb);
        bytes.fold(0xcbf2_9ce4_8422_2325, |hash: u64, byte| {
            (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
        })
    };
    let line = |(id, level)| {
        // Enough seeds to meet each member of a family, and each kind of frost.
        let seeds = if matches!(id, "augment" | "frost") { 16 } else { 1 };
        let [small, large] = [32, 224].map(|size| hash(&busy(size, size), id, level, seeds));
        format!("{id} {level} {small:016x} {large:016x}\n")
    };
    let hashes: String = conditions().map(line).collect();
    if env::var_os("BRITTLE_BLESS").is_some() {
        fs::write(path("hashes.txt"), &hashes).unwrap();
    }
    let pinned = fs::read_to_string(path("hashes.txt")).unwrap();
    hashes.lines().zip(pinned.lines()).for_each(|(hashes, pinned)| assert_eq!(hashes, pinned));
    assert_eq!(hashes.len(), pinned.len());
}

#[test]
fn the_smallest_and_the_plainest_pictures_work() {
    let flat = [0, 255].map(|value| Picture::from_fn(8, 8, |_, _| [value; 3]));
    for picture in flat.into_iter().chain((8..=17).chain([64, 65]).map(|size| busy(size, size))) {
        for (id, level) in conditions() {
            assert_eq!(perturbed(&picture, id, level, 0).rgb.len(), picture.rgb.len(), "{id} {level}");
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 16, rng_seed: RngSeed::Fixed(0), ..Default::default() })]

    #[test]
    fn a_seed_gives_the_same_pixels_at_any_size(size in 8..100usize, seed: u32) {
        let picture = busy(size, size);
        for (id, level) in conditions() {
            let first = perturbed(&picture, id, level, seed);
            prop_assert_eq!((first.width, first.height, first.rgb.len()), (size, size, picture.rgb.len()));
            prop_assert!(first == perturbed(&picture, id, level, seed), "{id} {level}");
        }
    }
}
