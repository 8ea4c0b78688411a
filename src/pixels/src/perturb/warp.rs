//! Corruptions that move pixels.

use super::ImagePerturbation;
use super::corruption::{by_size, corruption, floor, is_small};
use super::plane::{Edge, Plane, gaussian_kernel};
use crate::{Filter, Noise, Picture};

pub(super) static ELASTIC: ImagePerturbation = ImagePerturbation {
    id: "elastic-transform",
    label: "Elastic transform",
    help: "Stretches and squeezes small regions, as rippling water does.",
    ..corruption(elastic)
};

pub(super) static PIXELATE: ImagePerturbation = ImagePerturbation {
    id: "pixelate",
    label: "Pixelation",
    help: "Shrinks the picture and enlarges it again in blocks.",
    ..corruption(pixelate)
};

pub(super) fn pixelate(picture: &Picture, level: usize, _: &mut Noise) -> Picture {
    let share = by_size(picture, [0.6, 0.5, 0.4, 0.3, 0.25], [0.95, 0.9, 0.85, 0.75, 0.65])[level];
    let [width, height] = [picture.width, picture.height].map(|side| ((side as f64 * share) as usize).max(1));
    picture.resize(width, height, Filter::Box).resize(picture.width, picture.height, Filter::Nearest)
}

/// Moves each pixel by uniform noise up to `reach`, smoothed by a Gaussian with the deviation `sigma`.
/// CIFAR-10-C first applies a random affine map. The tables are in shares of the shorter side.
pub(super) fn elastic(picture: &Picture, level: usize, noise: &mut Noise) -> Picture {
    let side = picture.width.min(picture.height) as f32;
    let (source, reach, sigma) = if is_small(picture) {
        let reach = [0.0, 0.05, 0.08, 0.1, 0.1][level];
        let sigma = [0.0, 0.2, 0.06, 0.04, 0.03][level];
        let corner_shift = [0.08, 0.07, 0.06, 0.05, 0.03][level];
        (&random_affine(picture, corner_shift * side, noise), reach * side, sigma * side)
    } else {
        (picture, [12.5, 16.25, 21.25, 25.0, 30.0][level] * 0.005 * side, 0.01 * side)
    };
    let weights = gaussian_kernel(sigma, (3.0 * sigma + 0.5) as usize);
    let mut displacements = || {
        let rough = Plane::from_fn(picture.width, picture.height, |_, _| noise.between(-reach, reach));
        rough.separable(&weights, &weights, Edge::Reflect)
    };
    let across = displacements();
    let down = displacements();
    Picture::from_fn(picture.width, picture.height, |x, y| {
        sample(source, x as f32 + across.at(x, y), y as f32 + down.at(x, y), Edge::Reflect)
    })
}

/// The affine map that moves three corners of a central square by up to `shift` pixels along each axis.
fn random_affine(picture: &Picture, shift: f32, noise: &mut Noise) -> Picture {
    let half_side = picture.width.min(picture.height) as f32 / 3.0;
    let centre = [picture.width, picture.height].map(|side| (side / 2) as f32);
    let [top_right, bottom_right, top_left] =
        [[half_side, -half_side], [half_side, half_side], [-half_side, -half_side]]
            .map(|offset| [0, 1].map(|axis| centre[axis] + offset[axis] + noise.between(-shift, shift)));
    let from_corner = |[x, y]: [f32; 2]| [x - top_right[0], y - top_right[1]];
    let cross = |a: [f32; 2], b: [f32; 2]| a[0] * b[1] - a[1] * b[0];
    let right_side = from_corner(bottom_right);
    let top_side = from_corner(top_left);
    let scale = 2.0 * half_side / cross(right_side, top_side);
    Picture::from_fn(picture.width, picture.height, |x, y| {
        // Cramer's rule gives how far the pixel is along each moved side. Its source is as far along the
        // unmoved ones.
        let point = from_corner([x as f32, y as f32]);
        let source_x = half_side - scale * cross(right_side, point);
        let source_y = scale * cross(point, top_side) - half_side;
        sample(picture, centre[0] + source_x, centre[1] + source_y, Edge::Mirror)
    })
}

/// The colour at a point that may lie between pixels, or outside the picture.
fn sample(picture: &Picture, x: f32, y: f32, edge: Edge) -> [u8; 3] {
    bilinear(x, y, |x, y| picture.at(edge.index(x, picture.width), edge.index(y, picture.height))).map(floor)
}

/// The colour between four pixels.
pub(super) fn bilinear(x: f32, y: f32, pixel: impl Fn(isize, isize) -> [u8; 3]) -> [f32; 3] {
    // A cast rounds towards zero, so a negative position needs one taken off to round down.
    let [left, top] = [x, y].map(|position| position as i32 - i32::from(position < (position as i32) as f32));
    let mix = |a: [f32; 3], b: [f32; 3], share: f32| {
        [0, 1, 2].map(|channel| a[channel] + (b[channel] - a[channel]) * share)
    };
    let colour = |x: i32, y: i32| pixel(x as isize, y as isize).map(f32::from);
    let row = |y: i32| mix(colour(left, y), colour(left + 1, y), x - left as f32);
    mix(row(top), row(top + 1), y - top as f32)
}
