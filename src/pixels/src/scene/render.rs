//! From rays to pixels: one ray for each pixel, and more at the object’s edges.

use super::maths::{V3, max, min};
use super::stage::{Sample, Stage};
use crate::Picture;

/// Where a pixel at an edge is sampled again, in pixels to the right of its middle and below it.
const RESAMPLES: [[f32; 2]; 4] = [[-0.3, -0.3], [0.3, 0.3], [0.36, -0.22], [-0.36, 0.22]];
/// The distance in colour between neighbours that makes an edge.
const EDGE_CONTRAST: f32 = 0.14;
/// A picture with a shorter side than this is smoothed less.
const MIN_LARGE_SIDE: usize = 64;

pub fn render(stage: &Stage, size: usize) -> Picture {
    let sample = |x: usize, y: usize, [right, down]: [f32; 2]| {
        let coordinate =
            |index: usize, offset: f32| (2.0 * (index as f32 + offset) + 1.0) / size as f32 - 1.0;
        let Sample { colour: V3(red, green, blue), is_object } =
            stage.sample(coordinate(x, right), -coordinate(y, down));
        Sample { colour: V3(tone_map(red), tone_map(green), tone_map(blue)), is_object }
    };
    // Edges are much of a small picture, and those are drawn by the thousand,
    // so only their outline is smoothed.
    let is_small = size < MIN_LARGE_SIDE;
    let resamples = &RESAMPLES[..if is_small { 2 } else { 4 }];
    let is_edge = |here: Sample, neighbour: Sample| {
        let may_be_smoothed = if is_small {
            here.is_object != neighbour.is_object
        } else {
            here.is_object || neighbour.is_object
        };
        let difference = neighbour.colour - here.colour;
        may_be_smoothed && difference.dot(difference) > EDGE_CONTRAST * EDGE_CONTRAST
    };
    let centres: Vec<_> =
        (0..size * size).map(|index| sample(index % size, index / size, [0.0, 0.0])).collect();
    Picture::from_fn(size, size, |x, y| {
        let here = centres[y * size + x];
        let mut colour = here.colour;
        let neighbours = [(x.wrapping_sub(1), y), (x + 1, y), (x, y.wrapping_sub(1)), (x, y + 1)];
        if neighbours.into_iter().any(|(x, y)| x < size && y < size && is_edge(here, centres[y * size + x])) {
            let sum = resamples.iter().fold(colour, |sum, &offset| sum + sample(x, y, offset).colour);
            colour = sum * (1.0 / (1 + resamples.len()) as f32);
        }
        [colour.0, colour.1, colour.2].map(|level| (255.0 * level + 0.5) as u8)
    })
}

/// Linear light as a level from 0 to 1, with a gamma of 2. Light from 0.6 to 1.4 is bent down to end at 1,
/// which keeps detail in highlights.
fn tone_map(light: f32) -> f32 {
    let light = min(max(light, 0.0), 1.4);
    let excess = max(light - 0.6, 0.0);
    (light - 0.625 * excess * excess).sqrt()
}
