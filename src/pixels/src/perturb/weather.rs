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

pub(super) fn snow(picture: &Picture, level: usize, noise: &mut Noise) -> Picture {
    let (mean, deviation, zoom, threshold, radius, sigma, kept) = by_size(
        picture,
        [
            (0.1, 0.3, 3.0, 0.5, 10, 4.0, 0.8),
            (0.2, 0.3, 2.0, 0.5, 12, 4.0, 0.7),
            (0.55, 0.3, 4.0, 0.9, 12, 8.0, 0.7),
            (0.55, 0.3, 4.5, 0.85, 12, 8.0, 0.65),
            (0.55, 0.3, 2.5, 0.85, 12, 12.0, 0.55),
        ],
        [
            (0.1, 0.2, 1.0, 0.6, 8, 3.0, 0.95),
            (0.1, 0.2, 1.0, 0.5, 10, 4.0, 0.9),
            (0.15, 0.3, 1.75, 0.55, 10, 4.0, 0.9),
            (0.25, 0.3, 2.25, 0.6, 12, 6.0, 0.85),
            (0.3, 0.3, 1.25, 0.65, 14, 12.0, 0.8),
        ],
    )[level];
    let mut field = picture.plane(|_| mean);
    add_zoomed(&mut field, &Plane::normal(picture, noise).map(|draw| deviation * draw), zoom);
    let flakes = field
        .map(|value| if value < threshold { 0.0 } else { value.min(1.0) })
        .filter(&streak(radius, sigma, noise.between(-135.0, -45.0)), Edge::Repeat)
        .map(|value| round(255.0 * value).into())
        .values;
    picture.map_pixels(|at, pixel| {
        let (glare, snow) = (1.5 * luma(pixel) + 127.5, flakes[at] + flakes[flakes.len() - 1 - at]);
        pixel.map(|value| floor(kept * value + (1.0 - kept) * value.max(glare) + snow))
    })
}

pub(super) fn fog(picture: &Picture, level: usize, noise: &mut Noise) -> Picture {
    let (thickness, decay) = by_size(
        picture,
        [(1.5, 2.0), (2.0, 2.0), (2.5, 1.7), (2.5, 1.5), (3.0, 1.4)],
        [(0.2, 3.0), (0.5, 3.0), (0.75, 2.5), (1.0, 2.0), (1.5, 1.75)],
    )[level];
    let (fog, thickness) = (clouds(picture, decay, noise).values, 255.0 * thickness);
    let brightest = f32::from(picture.rgb.iter().copied().max().unwrap_or(0));
    let gain = brightest / (brightest + thickness);
    picture.map_pixels(|at, pixel| pixel.map(|value| floor((value + thickness * fog[at]) * gain)))
}

/// A corner of a diamond-square fractal from 0 to 1. Each finer scale is weaker by `decay` squared.
pub(super) fn clouds(picture: &Picture, decay: f32, noise: &mut Noise) -> Plane {
    let side = picture.width.max(picture.height).next_power_of_two();
    let mut map = vec![0.0; side * side];
    let index = |x: usize, y: usize| (y & (side - 1)) * side + (x & (side - 1));
    let (mut half, mut reach) = (side / 2, 1.0);
    while half > 0 {
        let back = side - half;
        let corners = [(back, back), (half, back), (back, half), (half, half)];
        let sides = [(back, 0), (half, 0), (0, back), (0, half)];
        for (left, top, around) in [(half, half, corners), (half, 0, sides), (0, half, sides)] {
            for y in (top..side).step_by(2 * half) {
                for x in (left..side).step_by(2 * half) {
                    let sum: f32 = around.iter().map(|(dx, dy)| map[index(x + dx, y + dy)]).sum();
                    map[index(x, y)] = sum / 4.0 + noise.between(-reach, reach);
                }
            }
        }
        (half, reach) = (half / 2, reach / (decay * decay));
    }
    let (low, high) =
        map.iter().fold((0f32, 1e-9f32), |(low, high), &value| (low.min(value), high.max(value)));
    Plane::from_fn(picture.width, picture.height, |x, y| (map[index(x, y)] - low) / (high - low))
}
