//! Changes that show which spatial frequencies a model relies on, and whether it needs the parts in order.

use std::f64::consts::{PI, SQRT_2};

use brittle_base::paper::Paper;

use super::plane::{Edge, Plane, luma, round};
use super::{ApplyToImage, ImageFamily, ImagePerturbation};
use crate::{Noise, Picture};

/// How many bands `band-noise` has. Level 0 has no noise; after it, each band has a level for each deviation.
pub const BANDS: usize = 7;
/// The standard deviations of the noise in a band, where white is 1.
pub const BAND_DEVIATIONS: [f64; 4] = [0.02, 0.04, 0.08, 0.16];

/// The lowest centre of a band, in cycles per image.
const COARSEST_CENTRE: f64 = 1.75;
/// Under `band-noise`, the picture keeps this share of its contrast.
const FAINT_CONTRAST: f32 = 0.2;
/// Under `band-noise`, the picture has this mean, which is that of ImageNet's three channels.
const FAINT_MEAN: f32 = 0.449 * 255.0;

/// For each severity, the patches along a side.
const GRIDS: [usize; 5] = [2, 3, 4, 6, 8];
const KEEP: &[&str] = &["0.01", "0.1", "0.2", "0.3", "0.4", "0.5", "0.6", "0.7", "0.8", "0.9", "0.99"];
const KEEP_PERCENT: [usize; 11] = [1, 10, 20, 30, 40, 50, 60, 70, 80, 90, 99];
const BIASES_PAPER: Option<Paper> = Some(Paper {
    title: "Can Biases in ImageNet Models Explain Generalization?",
    url: "https://arxiv.org/abs/2404.01509",
});

pub(super) static PATCH_SHUFFLE: ImagePerturbation = ImagePerturbation {
    id: "patch-shuffle",
    label: "Patch shuffle",
    help: "Cuts the picture into patches and moves each of them. Textures survive, and shapes do not.",
    describe: |level| format!("{0} × {0} patches", GRIDS[level]),
    ..ImagePerturbation::new(ImageFamily::Structure, ApplyToImage::Pixels(patch_shuffle))
};

pub(super) static LOW_PASS: ImagePerturbation = ImagePerturbation {
    id: "low-pass",
    label: "Low-pass filter",
    help: "Keeps only the lowest spatial frequencies: the broad shapes.",
    paper: BIASES_PAPER,
    setting: "keep",
    levels: KEEP,
    describe: |level| format!("the lowest {}%", KEEP_PERCENT[level]),
    ..ImagePerturbation::new(ImageFamily::Structure, ApplyToImage::Pixels(low_pass))
};

pub(super) static HIGH_PASS: ImagePerturbation = ImagePerturbation {
    id: "high-pass",
    label: "High-pass filter",
    help: "Keeps only the mean colour and the highest spatial frequencies: the fine detail.",
    paper: BIASES_PAPER,
    setting: "keep",
    levels: KEEP,
    describe: |level| format!("the highest {}%", KEEP_PERCENT[level]),
    ..ImagePerturbation::new(ImageFamily::Structure, ApplyToImage::Pixels(high_pass))
};

#[rustfmt::skip]
const BAND_LEVELS: &[&str] = &[
    "none",
    "1-0.02", "1-0.04", "1-0.08", "1-0.16",
    "2-0.02", "2-0.04", "2-0.08", "2-0.16",
    "3-0.02", "3-0.04", "3-0.08", "3-0.16",
    "4-0.02", "4-0.04", "4-0.08", "4-0.16",
    "5-0.02", "5-0.04", "5-0.08", "5-0.16",
    "6-0.02", "6-0.04", "6-0.08", "6-0.16",
    "7-0.02", "7-0.04", "7-0.08", "7-0.16",
];

pub(super) static BAND_NOISE: ImagePerturbation = ImagePerturbation {
    id: "band-noise",
    label: "Noise in one band",
    help: "Makes the picture grey and faint, then adds noise in one octave of spatial frequencies. Band 1 \
           is the coarsest.",
    paper: BIASES_PAPER,
    setting: "noise",
    levels: BAND_LEVELS,
    describe: |level| match band_of(level) {
        Some((band, deviation)) => format!("band {}, SD {deviation}", band + 1),
        None => "grey and faint, without noise".into(),
    },
    ..ImagePerturbation::new(ImageFamily::Structure, ApplyToImage::Pixels(band_noise))
};

/// The centre of a band, counted from 0, in cycles per image. The finest is at `size / 2`, and each is an
/// octave above the last. Below 224 pixels the coarsest stays at 1.75, so the bands are closer and overlap.
pub fn band_centre(band_index: usize, size: usize) -> f64 {
    let finest = size as f64 / 2.0;
    let steps = (BANDS - 1) as f64;
    let octaves = libm::log2(finest / COARSEST_CENTRE).min(steps);
    finest / libm::exp2(octaves * (steps - band_index as f64) / steps)
}

/// A level's band and the deviation of its noise, unless it is the level without noise.
fn band_of(level: usize) -> Option<(usize, f64)> {
    let index = level.checked_sub(1)?;
    Some((index / BAND_DEVIATIONS.len(), BAND_DEVIATIONS[index % BAND_DEVIATIONS.len()]))
}

fn patch_shuffle(picture: &Picture, level: usize, noise: &mut Noise) -> Picture {
    let grid = GRIDS[level];
    let mut sources: Vec<usize> = (0..grid * grid).collect();
    // Sattolo's shuffle leaves nothing in place.
    (1..sources.len()).rev().for_each(|last| sources.swap(last, noise.below(last)));
    let [width, height] = [picture.width, picture.height].map(|side| side / grid);
    // What does not divide into patches stays where it is, as a margin on both sides.
    let [left, top] = [picture.width, picture.height].map(|side| side % grid / 2);
    // The offset in bytes of one row of a patch.
    let start = |patch: usize, y: usize| {
        3 * ((top + patch / grid * height + y) * picture.width + left + patch % grid * width)
    };
    let mut shuffled = picture.clone();
    for (patch, source) in sources.into_iter().enumerate() {
        for y in 0..height {
            shuffled.rgb[start(patch, y)..][..3 * width]
                .copy_from_slice(&picture.rgb[start(source, y)..][..3 * width]);
        }
    }
    shuffled
}

/// Keeps the square of the Fourier transform up to `cycles(side)` along each axis. That is a circular
/// convolution with Dirichlet's kernel, `sin(kθ) / (n sin θ)`, for `k` of `n`
/// frequencies and `θ = π · offset / n`.
fn keep_frequencies_up_to(plane: &Plane, cycles: impl Fn(usize) -> usize) -> Plane {
    let kernel = |side: usize| {
        let kept = (2 * cycles(side) + 1) as f64;
        let length = side as f64;
        let weight = |index: usize| match PI * index.abs_diff(side / 2) as f64 / length {
            0.0 => (kept / length) as f32,
            angle => (libm::sin(kept * angle) / (length * libm::sin(angle))) as f32,
        };
        if kept >= length { vec![1.0] } else { (0..side).map(weight).collect() }
    };
    plane.separable(&kernel(plane.width), &kernel(plane.height), Edge::Wrap)
}

fn low_pass(picture: &Picture, level: usize, _: &mut Noise) -> Picture {
    picture.map_planes(round, |plane| keep_frequencies_up_to(&plane, |side| side * KEEP_PERCENT[level] / 200))
}

fn high_pass(picture: &Picture, level: usize, _: &mut Noise) -> Picture {
    picture.map_planes(round, |plane| {
        let low = keep_frequencies_up_to(&plane, |side| side * (100 - KEEP_PERCENT[level]) / 200);
        let mean = plane.mean();
        plane.zip(&low, |value, low| value - low + mean)
    })
}

fn band_noise(picture: &Picture, level: usize, noise: &mut Noise) -> Picture {
    let grey = picture.plane(luma);
    let mean = grey.mean();
    let mut faint = grey.map(|value| FAINT_CONTRAST * (value - mean) + FAINT_MEAN);
    if let Some((band, deviation)) = band_of(level) {
        let white = Plane::normal(picture, noise);
        // A band reaches half an octave to each side of its centre.
        let [high, low] = [SQRT_2, 1.0 / SQRT_2]
            .map(|end| keep_frequencies_up_to(&white, |side| (end * band_centre(band, side)) as usize));
        let ring = high.zip(&low, |high, low| high - low).with_deviation(255.0 * deviation as f32);
        faint = faint.zip(&ring, |value, noise| value + noise);
    }
    picture.map_pixels(|index, _| [round(faint.values[index]); 3])
}
