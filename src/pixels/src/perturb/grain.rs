//! Noise that is drawn afresh for each channel of each pixel.

use std::sync::OnceLock;

use super::ImagePerturbation;
use super::corruption::{by_size, corruption, extra, floor, is_small};
use crate::{Noise, Picture};

pub(super) static GAUSSIAN: ImagePerturbation = ImagePerturbation {
    id: "gaussian-noise",
    label: "Gaussian noise",
    help: "Adds the same amount of grain everywhere, as a sensor does in poor light.",
    ..corruption(gaussian)
};

pub(super) static SHOT: ImagePerturbation = ImagePerturbation {
    id: "shot-noise",
    label: "Shot noise",
    help: "Adds the grain that comes from counting few photons.",
    ..corruption(shot)
};

pub(super) static IMPULSE: ImagePerturbation = ImagePerturbation {
    id: "impulse-noise",
    label: "Impulse noise",
    help: "Turns single channels of single pixels fully on or off, as bit errors do.",
    ..corruption(impulse)
};

pub(super) static SPECKLE: ImagePerturbation = ImagePerturbation {
    id: "speckle-noise",
    label: "Speckle noise",
    help: "Adds grain that is stronger where the picture is brighter.",
    ..extra(speckle)
};

/// How many quantiles stand for the distribution of each value under shot noise. Ten random bits pick one.
const QUANTILES: usize = 1024;

/// Changes each byte of the picture with its own random draw.
fn with_draws<T>(picture: &Picture, draws: Vec<T>, change: impl Fn(u8, T) -> u8) -> Picture {
    Picture {
        rgb: picture.rgb.iter().zip(draws).map(|(&value, draw)| change(value, draw)).collect(),
        ..*picture
    }
}

fn gaussian(picture: &Picture, level: usize, noise: &mut Noise) -> Picture {
    let deviation =
        255.0 * by_size(picture, [0.08, 0.12, 0.18, 0.26, 0.38], [0.04, 0.06, 0.08, 0.09, 0.1])[level];
    with_draws(picture, noise.normals(picture.rgb.len()), |value, draw| {
        floor(f32::from(value) + deviation * draw)
    })
}

fn speckle(picture: &Picture, level: usize, noise: &mut Noise) -> Picture {
    let deviation = by_size(picture, [0.15, 0.2, 0.35, 0.45, 0.6], [0.06, 0.1, 0.12, 0.16, 0.2])[level];
    with_draws(picture, noise.normals(picture.rgb.len()), |value, draw| {
        floor(f32::from(value) * (1.0 + deviation * draw))
    })
}

pub(super) fn impulse(picture: &Picture, level: usize, noise: &mut Noise) -> Picture {
    let share: f32 = by_size(picture, [0.03, 0.06, 0.09, 0.17, 0.27], [0.01, 0.02, 0.03, 0.05, 0.07])[level];
    let limit = (share * 65536.0) as u16;
    with_draws(picture, noise.shorts(picture.rgb.len()), |value, draw| {
        if draw < limit { 255 * (draw % 2) as u8 } else { value }
    })
}

fn shot(picture: &Picture, level: usize, noise: &mut Noise) -> Picture {
    // By the picture's size and the severity, the quantiles of each of the 256 values.
    static TABLES: [[OnceLock<Vec<[u8; QUANTILES]>>; 5]; 2] = [const { [const { OnceLock::new() }; 5] }; 2];
    let photons = by_size(picture, [60, 25, 12, 5, 3], [500, 250, 100, 75, 50])[level];
    let table = TABLES[usize::from(is_small(picture))][level]
        .get_or_init(|| (0..=255).map(|value| poisson_quantiles(value, photons)).collect());
    with_draws(picture, noise.shorts(picture.rgb.len()), |value, draw| {
        table[usize::from(value)][usize::from(draw >> 6)]
    })
}

/// Evenly spaced quantiles of what `value` is measured as, if white is so many photons and their count has
/// Poisson's distribution.
fn poisson_quantiles(value: u8, photons: u32) -> [u8; QUANTILES] {
    let mean = f64::from(value) / 255.0 * f64::from(photons);
    let mut count = 0;
    let mut chance = libm::exp(-mean);
    let mut cumulative = chance;
    std::array::from_fn(|index| {
        while cumulative < (index as f64 + 0.5) / QUANTILES as f64 && count < photons {
            count += 1;
            chance *= mean / f64::from(count);
            cumulative += chance;
        }
        (255 * count / photons) as u8
    })
}
