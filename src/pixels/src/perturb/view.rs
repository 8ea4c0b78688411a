//! Changes of where the subject is, and of how much of it shows.

use std::f32::consts::TAU;

use super::plane::round;
use super::warp::bilinear;
use super::{ApplyToImage, ImageFamily, ImagePerturbation};
use crate::{Filter, Noise, Picture};

const DEGREES: [f32; 5] = [5.0, 15.0, 30.0, 45.0, 90.0];
const SHIFT_PERCENT: [f32; 5] = [5.0, 10.0, 20.0, 30.0, 40.0];
const SCALE_PERCENT: [usize; 5] = [85, 70, 55, 40, 25];
const HIDDEN_PERCENT: [f32; 5] = [5.0, 10.0, 20.0, 35.0, 50.0];

pub(super) static ROTATION: ImagePerturbation = ImagePerturbation {
    id: "rotation",
    label: "Rotation",
    help: "Turns the picture about its centre, one way or the other.",
    describe: |level| format!("{}°", DEGREES[level]),
    ..ImagePerturbation::new(ImageFamily::View, ApplyToImage::Pixels(rotation))
};

pub(super) static SHIFT: ImagePerturbation = ImagePerturbation {
    id: "shift",
    label: "Shift",
    help: "Slides the picture in a random direction.",
    describe: |level| format!("{}% of the side", SHIFT_PERCENT[level]),
    ..ImagePerturbation::new(ImageFamily::View, ApplyToImage::Pixels(shift))
};

pub(super) static SCALE: ImagePerturbation = ImagePerturbation {
    id: "scale",
    label: "Scale",
    help: "Shrinks the picture, as if its subject were further away.",
    describe: |level| format!("{}% of the size", SCALE_PERCENT[level]),
    ..ImagePerturbation::new(ImageFamily::View, ApplyToImage::Pixels(scale))
};

pub(super) static OCCLUSION: ImagePerturbation = ImagePerturbation {
    id: "occlusion",
    label: "Occlusion",
    help: "Hides a random part of the picture behind a grey square.",
    describe: |level| format!("{}% hidden", HIDDEN_PERCENT[level]),
    ..ImagePerturbation::new(ImageFamily::View, ApplyToImage::Pixels(occlusion))
};

/// The picture's pixels, surrounded by the mean colour of its border, so that a plain background goes on.
fn surrounded(picture: &Picture) -> impl Fn(isize, isize) -> [u8; 3] {
    let &Picture { width, height, .. } = picture;
    let border = (0..width)
        .flat_map(|x| [(x, 0), (x, height - 1)])
        .chain((0..height).flat_map(|y| [(0, y), (width - 1, y)]));
    let total =
        |channel: usize| border.clone().map(|(x, y)| f32::from(picture.at(x, y)[channel])).sum::<f32>();
    let fill = [0, 1, 2].map(|channel| round(total(channel) / (2 * (width + height)) as f32));
    move |x, y| match (usize::try_from(x), usize::try_from(y)) {
        (Ok(x), Ok(y)) if x < width && y < height => picture.at(x, y),
        _ => fill,
    }
}

pub(super) fn rotation(picture: &Picture, level: usize, noise: &mut Noise) -> Picture {
    let (sin, cos) = libm::sincosf(noise.sign() * DEGREES[level].to_radians());
    let [centre_x, centre_y] = [picture.width, picture.height].map(|side| (side - 1) as f32 / 2.0);
    let pixel = surrounded(picture);
    Picture::from_fn(picture.width, picture.height, |x, y| {
        let x = x as f32 - centre_x;
        let y = y as f32 - centre_y;
        bilinear(centre_x + x * cos - y * sin, centre_y + x * sin + y * cos, &pixel).map(round)
    })
}

fn shift(picture: &Picture, level: usize, noise: &mut Noise) -> Picture {
    let (sin, cos) = libm::sincosf(noise.between(0.0, TAU));
    let distance = (picture.width.min(picture.height) as f32 * SHIFT_PERCENT[level] / 100.0).max(1.0);
    // It moves by whole pixels, so that nothing is blurred.
    let [dx, dy] = [cos, sin].map(|share| libm::roundf(share * distance) as isize);
    let pixel = surrounded(picture);
    Picture::from_fn(picture.width, picture.height, |x, y| pixel(x as isize - dx, y as isize - dy))
}

pub(super) fn scale(picture: &Picture, level: usize, _: &mut Noise) -> Picture {
    let [width, height] =
        [picture.width, picture.height].map(|side| (side * SCALE_PERCENT[level]).div_ceil(100));
    let small = picture.resize(width, height, Filter::Bilinear);
    let [left, top] = [picture.width - width, picture.height - height].map(|margin| margin as isize / 2);
    let pixel = surrounded(&small);
    Picture::from_fn(picture.width, picture.height, |x, y| pixel(x as isize - left, y as isize - top))
}

fn occlusion(picture: &Picture, level: usize, noise: &mut Noise) -> Picture {
    let [columns, rows] = [picture.width, picture.height].map(|side| {
        let length = (side as f32 * (HIDDEN_PERCENT[level] / 100.0).sqrt() + 0.5) as usize;
        let start = noise.between(0.0, (side - length + 1) as f32) as usize;
        start..start + length
    });
    Picture::from_fn(picture.width, picture.height, |x, y| {
        if columns.contains(&x) && rows.contains(&y) { [128; 3] } else { picture.at(x, y) }
    })
}
