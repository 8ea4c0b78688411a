//! Corruptions that move pixels.

use super::ImagePerturbation;
use super::corruption::{by_size, corruption, floor, is_small};
use super::plane::{Edge, Plane, bell};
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

pub(super) fn elastic(picture: &Picture, level: usize, noise: &mut Noise) -> Picture {
    let side = picture.width.min(picture.height) as f32;
    let (sheared, reach, sigma) = if is_small(picture) {
        let (reach, sigma, jolt) =
            [(0.0, 0.0, 0.08), (0.05, 0.2, 0.07), (0.08, 0.06, 0.06), (0.1, 0.04, 0.05), (0.1, 0.03, 0.03)]
                [level];
        (&shear(picture, jolt * side, noise), reach * side, sigma * side)
    } else {
        (picture, [12.5, 16.25, 21.25, 25.0, 30.0][level] * 0.005 * side, 0.01 * side)
    };
    let weights = bell(sigma, (3.0 * sigma + 0.5) as usize);
    let [across, down] = [(); 2].map(|()| {
        Plane::from_fn(picture.width, picture.height, |_, _| noise.between(-reach, reach)).separable(
            &weights,
            &weights,
            Edge::Reflect,
        )
    });
    Picture::from_fn(picture.width, picture.height, |x, y| {
        reflected(sheared, x as f32 + across.at(x, y), y as f32 + down.at(x, y), Edge::Reflect)
    })
}

/// The affine map that moves three corners of a central square by up to `jolt` pixels along each axis.
fn shear(picture: &Picture, jolt: f32, noise: &mut Noise) -> Picture {
    let half = picture.width.min(picture.height) as f32 / 3.0;
    let centre = [picture.width, picture.height].map(|side| (side / 2) as f32);
    let [corner, below, left] = [[half, -half], [half, half], [-half, -half]]
        .map(|offset| [0, 1].map(|axis| centre[axis] + offset[axis] + noise.between(-jolt, jolt)));
    let from_corner = |[x, y]: [f32; 2]| [x - corner[0], y - corner[1]];
    let cross = |a: [f32; 2], b: [f32; 2]| a[0] * b[1] - a[1] * b[0];
    let (below, left) = (from_corner(below), from_corner(left));
    let scale = 2.0 * half / cross(below, left);
    Picture::from_fn(picture.width, picture.height, |x, y| {
        let point = from_corner([x as f32, y as f32]);
        let (x, y) = (half - scale * cross(below, point), scale * cross(point, left) - half);
        reflected(picture, centre[0] + x, centre[1] + y, Edge::Mirror)
    })
}

fn reflected(picture: &Picture, x: f32, y: f32, edge: Edge) -> [u8; 3] {
    bilinear(x, y, |x, y| picture.at(edge.index(x, picture.width), edge.index(y, picture.height))).map(floor)
}

/// The colour between four pixels.
pub(super) fn bilinear(x: f32, y: f32, pixel: impl Fn(isize, isize) -> [u8; 3]) -> [f32; 3] {
    let [left, top] = [x, y].map(|place| place as i32 - i32::from(place < (place as i32) as f32));
    let mix = |a: [f32; 3], b: [f32; 3], share: f32| [0, 1, 2].map(|c| a[c] + (b[c] - a[c]) * share);
    let at = |x: i32, y: i32| pixel(x as isize, y as isize).map(f32::from);
    let row = |y: i32| mix(at(left, y), at(left + 1, y), x - left as f32);
    mix(row(top), row(top + 1), y - top as f32)
}
