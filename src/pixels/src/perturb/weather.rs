//! Snow and fog.

use super::ImagePerturbation;
use super::blur::{add_zoomed, streak};
use super::corruption::{by_size, corruption, floor};
use super::plane::{Edge, Plane, luma, round};
use crate::{Noise, Picture};

pub(super) static SNOW: ImagePerturbation = ImagePerturbation {
    id: "snow",
    label: "Snow",
    help: "Whitens the picture and adds streaks of falling snow.",
    ..corruption(snow)
};

pub(super) static FOG: ImagePerturbation = ImagePerturbation {
    id: "fog",
    label: "Fog",
    help: "Hides the picture behind uneven fog.",
    ..corruption(fog)
};

/// One severity of snow. The flakes are where enlarged normal noise passes a threshold, smeared into streaks.
#[derive(Clone, Copy)]
struct Snow {
    mean: f32,
    deviation: f32,
    zoom: f64,
    threshold: f32,
    /// The radius and the Gaussian deviation of a streak, in pixels.
    radius: usize,
    sigma: f32,
    /// The share of the picture that is not whitened.
    kept: f32,
}

const LARGE_SNOW: [Snow; 5] = [
    Snow { mean: 0.1, deviation: 0.3, zoom: 3.0, threshold: 0.5, radius: 10, sigma: 4.0, kept: 0.8 },
    Snow { mean: 0.2, deviation: 0.3, zoom: 2.0, threshold: 0.5, radius: 12, sigma: 4.0, kept: 0.7 },
    Snow { mean: 0.55, deviation: 0.3, zoom: 4.0, threshold: 0.9, radius: 12, sigma: 8.0, kept: 0.7 },
    Snow { mean: 0.55, deviation: 0.3, zoom: 4.5, threshold: 0.85, radius: 12, sigma: 8.0, kept: 0.65 },
    Snow { mean: 0.55, deviation: 0.3, zoom: 2.5, threshold: 0.85, radius: 12, sigma: 12.0, kept: 0.55 },
];

const SMALL_SNOW: [Snow; 5] = [
    Snow { mean: 0.1, deviation: 0.2, zoom: 1.0, threshold: 0.6, radius: 8, sigma: 3.0, kept: 0.95 },
    Snow { mean: 0.1, deviation: 0.2, zoom: 1.0, threshold: 0.5, radius: 10, sigma: 4.0, kept: 0.9 },
    Snow { mean: 0.15, deviation: 0.3, zoom: 1.75, threshold: 0.55, radius: 10, sigma: 4.0, kept: 0.9 },
    Snow { mean: 0.25, deviation: 0.3, zoom: 2.25, threshold: 0.6, radius: 12, sigma: 6.0, kept: 0.85 },
    Snow { mean: 0.3, deviation: 0.3, zoom: 1.25, threshold: 0.65, radius: 14, sigma: 12.0, kept: 0.8 },
];

pub(super) fn snow(picture: &Picture, level: usize, noise: &mut Noise) -> Picture {
    let Snow { mean, deviation, zoom, threshold, radius, sigma, kept } =
        by_size(picture, LARGE_SNOW, SMALL_SNOW)[level];
    let mut field = picture.plane(|_| mean);
    add_zoomed(&mut field, &Plane::normal(picture, noise).map(|draw| deviation * draw), zoom);
    let flakes = field
        .map(|value| if value < threshold { 0.0 } else { value.min(1.0) })
        .filter(&streak(radius, sigma, noise.between(-135.0, -45.0)), Edge::Repeat)
        .map(|value| round(255.0 * value).into())
        .values;
    picture.map_pixels(|index, pixel| {
        let glare = 1.5 * luma(pixel) + 127.5;
        // The flakes are laid on twice, the second time upside down.
        let snow = flakes[index] + flakes[flakes.len() - 1 - index];
        pixel.map(|value| floor(kept * value + (1.0 - kept) * value.max(glare) + snow))
    })
}

/// Adds clouds to the picture, and scales the sum so that it is nowhere brighter than the picture was.
pub(super) fn fog(picture: &Picture, level: usize, noise: &mut Noise) -> Picture {
    let thickness = 255.0 * by_size(picture, [1.5, 2.0, 2.5, 2.5, 3.0], [0.2, 0.5, 0.75, 1.0, 1.5])[level];
    let decay = by_size(picture, [2.0, 2.0, 1.7, 1.5, 1.4], [3.0, 3.0, 2.5, 2.0, 1.75])[level];
    let fog = clouds(picture, decay, noise).values;
    let brightest = f32::from(picture.rgb.iter().copied().max().unwrap_or(0));
    let gain = brightest / (brightest + thickness);
    picture.map_pixels(|index, pixel| pixel.map(|value| floor((value + thickness * fog[index]) * gain)))
}

/// A corner of a diamond-square fractal from 0 to 1. Each finer scale is weaker by `decay` squared.
///
/// Each round halves the grid. It sets the middle of every square, and then the middle of every side, to the
/// mean of four neighbours plus some noise. The map wraps around at its edges.
pub(super) fn clouds(picture: &Picture, decay: f32, noise: &mut Noise) -> Plane {
    let side = picture.width.max(picture.height).next_power_of_two();
    let mut map = vec![0.0; side * side];
    let index = |x: usize, y: usize| (y & (side - 1)) * side + (x & (side - 1));
    let mut step = side / 2;
    let mut amplitude = 1.0;
    while step > 0 {
        // Since the map wraps, this offset is one step backwards.
        let back = side - step;
        let diagonal = [(back, back), (step, back), (back, step), (step, step)];
        let straight = [(back, 0), (step, 0), (0, back), (0, step)];
        for (left, top, neighbours) in [(step, step, diagonal), (step, 0, straight), (0, step, straight)] {
            for y in (top..side).step_by(2 * step) {
                for x in (left..side).step_by(2 * step) {
                    let sum: f32 = neighbours.iter().map(|(dx, dy)| map[index(x + dx, y + dy)]).sum();
                    map[index(x, y)] = sum / 4.0 + noise.between(-amplitude, amplitude);
                }
            }
        }
        step /= 2;
        amplitude /= decay * decay;
    }
    let (low, high) =
        map.iter().fold((0f32, 1e-9f32), |(low, high), &value| (low.min(value), high.max(value)));
    Plane::from_fn(picture.width, picture.height, |x, y| (map[index(x, y)] - low) / (high - low))
}
