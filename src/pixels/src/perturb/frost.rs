//! Frost, drawn from ice needles where the reference crops one of five photos.

use std::f32::consts::TAU;

use super::ImagePerturbation;
use super::corruption::{by_size, corruption, floor, is_small};
use super::plane::Plane;
use super::weather::clouds;
use crate::{Noise, Picture};

pub(super) static FROST: ImagePerturbation = ImagePerturbation {
    id: "frost",
    label: "Procedural frost",
    help: "Lays ice crystals over the picture. They are drawn, with the colours and contrast of \
           ImageNet-C’s photos of frost.",
    ..corruption(frost)
};

/// One kind of frost, after one photo. Its colour and contrast are measured from crops of 224 pixels.
struct Pane {
    colour: [f32; 3],
    /// The standard deviation below 8 cycles a crop, from 8 to 32, and above.
    contrast: [f32; 3],
    /// The longest needle, in pixels.
    needle: f32,
    /// The longest side branch, as a share of its needle.
    branch: f32,
}

const PANES: [Pane; 5] = [
    Pane { colour: [80.0, 150.0, 165.0], contrast: [12.8, 5.5, 8.7], needle: 24.0, branch: 0.0 },
    Pane { colour: [197.0, 202.0, 211.0], contrast: [13.0, 11.0, 10.5], needle: 70.0, branch: 0.0 },
    Pane { colour: [198.0, 203.0, 212.0], contrast: [13.0, 10.9, 10.4], needle: 70.0, branch: 0.0 },
    Pane { colour: [143.0, 158.0, 171.0], contrast: [13.8, 13.7, 17.7], needle: 16.0, branch: 0.4 },
    Pane { colour: [101.0, 112.0, 124.0], contrast: [20.5, 19.3, 19.9], needle: 50.0, branch: 0.25 },
];

pub(super) fn frost(picture: &Picture, level: usize, noise: &mut Noise) -> Picture {
    // The weights of the picture and of the frost in their sum.
    let (kept, added) = by_size(
        picture,
        [(1.0, 0.4), (0.8, 0.6), (0.7, 0.7), (0.65, 0.7), (0.6, 0.75)],
        [(1.0, 0.2), (1.0, 0.3), (0.9, 0.4), (0.85, 0.4), (0.75, 0.45)],
    )[level];
    let pane = &PANES[noise.below(PANES.len())];
    let [coarse, middle, fine] = pane.contrast;
    // CIFAR-10-C shrinks the photos to a fifth, so their middle scale becomes the finest.
    let (scale, middle, fine) = if is_small(picture) { (0.2, 0.0, middle) } else { (1.0, middle, fine) };
    let crystals = crystals(picture, pane, scale, noise);
    let soft = crystals.blur(1.0);
    let softer = crystals.blur(4.0);
    // A band of frequencies is the difference of two blurs, scaled to the photo's contrast in that band.
    let band =
        |sharp: Plane, blurred: &Plane, deviation| sharp.zip(blurred, |a, b| a - b).with_deviation(deviation);
    let fine_band = band(crystals, &soft, fine);
    let middle_band = band(soft, &softer, middle);
    let detail =
        fine_band.zip(&middle_band, |a, b| a + b).with_deviation((middle * middle + fine * fine).sqrt());
    let coarse_band = clouds(picture, 1.25, noise).blur(3.0 * scale).with_deviation(coarse);
    let ice = detail.zip(&coarse_band, |a, b| a + b);
    picture.map_pixels(|index, pixel| {
        [0, 1, 2].map(|channel| {
            let frost = (pane.colour[channel] + ice.values[index]).clamp(0.0, 255.0);
            floor(kept * pixel[channel] + added * frost)
        })
    })
}

/// Fans of needles on a rough ground.
fn crystals(picture: &Picture, pane: &Pane, scale: f32, noise: &mut Noise) -> Plane {
    let mut plane = Plane::normal(picture, noise).map(|draw| 0.1 * draw);
    let longest = pane.needle * scale;
    let [width, height] = [picture.width, picture.height].map(|side| side as f32 + longest);
    let spacing = if pane.branch > 0.0 { 30.0 } else { 8.0 };
    for _ in 0..(width * height / (spacing * longest)) as usize + 1 {
        let root = [width, height].map(|side| noise.between(0.0, side) - longest / 2.0);
        let heading = noise.between(0.0, TAU);
        for _ in 0..3 {
            let angle = heading + noise.between(-0.5, 0.5);
            let length = longest * noise.between(0.3, 1.0);
            // Some needles are the shadows of others.
            let light = noise.between(0.3, 1.0) * if noise.below(4) == 0 { -1.0 } else { 1.0 };
            let (sin, cos) = libm::sincosf(angle);
            draw_needle(&mut plane, root, [cos, sin], length, light);
            // Every four pixels, a branch leaves to each side.
            // Its angle has a cosine of 0.6 and a sine of ±0.8.
            for along in (0..length as u16).step_by(4).filter(|_| pane.branch > 0.0).map(f32::from) {
                for turn in [-0.8, 0.8] {
                    let fork = [root[0] + along * cos, root[1] + along * sin];
                    let direction = [0.6 * cos - turn * sin, 0.6 * sin + turn * cos];
                    draw_needle(&mut plane, fork, direction, pane.branch * (length - along), 0.8 * light);
                }
            }
        }
    }
    plane
}

/// Adds a line, sharing each of its points among the four pixels around it.
fn draw_needle(plane: &mut Plane, from: [f32; 2], direction: [f32; 2], length: f32, light: f32) {
    for step in 0..=length as u16 {
        let [x, y] = [0, 1].map(|axis| from[axis] + f32::from(step) * direction[axis]);
        let [left, top] = [x as usize, y as usize];
        if x >= 0.0 && y >= 0.0 && left + 1 < plane.width && top + 1 < plane.height {
            let right = x - left as f32;
            let down = y - top as f32;
            for (row, share) in [(top, 1.0 - down), (top + 1, down)] {
                plane.values[row * plane.width + left] += light * share * (1.0 - right);
                plane.values[row * plane.width + left + 1] += light * share * right;
            }
        }
    }
}
