//! Decoding, resizing and perturbing, against what `tests/fixtures/make_pictures.py` made.

mod corruptions;
mod decoding;
mod effects;
mod registry;
mod resizing;

use std::fs;
use std::path::{Path, PathBuf};

use brittle_pixels::perturb::{ApplyToImage, ImagePerturbation};
use brittle_pixels::{Noise, Picture, decode};

fn path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/fixtures/pictures").join(name)
}

fn file(name: &str) -> Vec<u8> {
    fs::read(path(name)).unwrap()
}

fn fixture(name: &str) -> Picture {
    decode(&file(&format!("{name}.png"))).unwrap()
}

/// The mean and the greatest difference between two pictures.
fn error(a: &Picture, b: &Picture) -> (f64, u8) {
    assert_eq!((a.width, a.height), (b.width, b.height));
    let errors = || a.rgb.iter().zip(&b.rgb).map(|(a, b)| a.abs_diff(*b));
    (errors().map(f64::from).sum::<f64>() / a.rgb.len() as f64, errors().max().unwrap())
}

/// The [`error`] of each picture against its part of a fixture that has them one below the other.
fn errors(name: &str, pictures: impl IntoIterator<Item = Picture>) -> Vec<(f64, u8)> {
    let sheet = fixture(name);
    let mut top = 0;
    let compare = |picture: Picture| {
        let expected = Picture::from_fn(picture.width, picture.height, |x, y| sheet.at(x, top + y));
        top += picture.height;
        error(&picture, &expected)
    };
    let errors = pictures.into_iter().map(compare).collect();
    assert_eq!(top, sheet.height);
    errors
}

fn perturbed(picture: &Picture, id: &str, level: &str, seed: u32) -> Picture {
    let perturbation = ImagePerturbation::find(id).unwrap();
    let ApplyToImage::Pixels(apply) = perturbation.apply else { panic!("{id} does not change pixels") };
    let level = perturbation.levels.iter().position(|level_id| *level_id == level).unwrap();
    apply(picture, level, &mut Noise::new(seed, "picture", id))
}

/// A picture with gradients, edges and grain.
fn busy(width: usize, height: usize) -> Picture {
    let mut noise = Noise::new(0, "busy", "");
    Picture::from_fn(width, height, |x, y| {
        [x * 200 / width, y * 200 / height, (x / 3 + y / 5) % 2 * 200]
            .map(|value| (value + noise.below(56)) as u8)
    })
}
