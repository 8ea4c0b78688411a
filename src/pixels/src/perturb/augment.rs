//! The ten copies of augmented validation, each of which changes every image by a random
//! member of one family.

use brittle_base::paper::Paper;

use super::edges::EMBOSS;
use super::plane::{Edge, Plane, luma, round};
use super::{
    ApplyToImage, ChangePixels, ImageFamily, ImagePerturbation, blur, colour, frost, grain, view, warp,
    weather,
};
use crate::{Noise, Picture};

pub(super) static AUGMENT: ImagePerturbation = ImagePerturbation {
    id: "augment",
    label: "Simplified augmented validation",
    help: "Gives each image a random change from one of ten families. Each family has two or three \
           members here, fewer than in the paper.",
    paper: Some(Paper {
        title: "Crafting Distribution Shifts for Validation and Training in Single Source Domain \
                Generalization",
        url: "https://arxiv.org/abs/2409.19774",
    }),
    setting: "family",
    levels: &[
        "arithmetic",
        "artistic",
        "blur",
        "colour",
        "contrast",
        "convolutional",
        "edges",
        "geometric",
        "segmentation",
        "weather",
    ],
    ..ImagePerturbation::new(ImageFamily::Validation, ApplyToImage::Pixels(augment))
};

/// The members of each family, in the order of the levels.
/// Each is given a severity's index, which only some use.
const MEMBERS: [&[ChangePixels]; 10] = [
    &[add_constant, invert, grain::impulse],
    &[cartoon, posterise],
    &[blur::gaussian, blur::defocus, blur::motion],
    &[colour::hue, colour::saturate, |picture, _, noise| colour::greyscale(picture, 4, noise)],
    &[colour::contrast, gamma, |picture, _, _| picture.map_planes(round, Plane::equalised)],
    &[sharpen, |picture, _, _| picture.map_planes(round, |plane| plane.filter(EMBOSS, Edge::Mirror))],
    &[outline, gradient_magnitude],
    &[view::rotation, view::scale, warp::elastic],
    &[voronoi, warp::pixelate],
    &[weather::fog, weather::snow, frost::frost],
];

fn augment(picture: &Picture, level: usize, noise: &mut Noise) -> Picture {
    let member = MEMBERS[level][noise.below(MEMBERS[level].len())];
    // The severity is 2, 3 or 4.
    member(picture, 1 + noise.below(3), noise)
}

fn add_constant(picture: &Picture, level: usize, noise: &mut Noise) -> Picture {
    let added = noise.sign() * 20.0 * (level + 1) as f32;
    picture.map_values(|value| round(value + added))
}

fn invert(picture: &Picture, _: usize, _: &mut Noise) -> Picture {
    picture.map_values(|value| round(255.0 - value))
}

fn gamma(picture: &Picture, level: usize, noise: &mut Noise) -> Picture {
    let power = libm::exp2f(noise.sign() * 0.4 * (level + 1) as f32);
    picture.map_values(|value| round(255.0 * libm::powf(value / 255.0, power)))
}

/// The picture without its finest detail.
fn smoothed(picture: &Picture) -> Picture {
    picture.map_planes(round, |plane| plane.blur(picture.width as f32 / 150.0))
}

/// 1 for each pixel that is on an edge, and 0 for the others.
fn edges(picture: &Picture) -> Vec<f32> {
    smoothed(picture).plane(luma).canny().values
}

fn posterise(picture: &Picture, level: usize, _: &mut Noise) -> Picture {
    let step = 255.0 / (6 - level) as f32;
    smoothed(picture).map_values(|value| round(f32::from(round(value / step)) * step))
}

fn cartoon(picture: &Picture, level: usize, noise: &mut Noise) -> Picture {
    let edges = edges(picture);
    posterise(picture, level, noise)
        .map_pixels(|index, pixel| pixel.map(|value| round(value * (1.0 - edges[index]))))
}

fn outline(picture: &Picture, _: usize, _: &mut Noise) -> Picture {
    let edges = edges(picture);
    picture.map_pixels(|index, _| [round(255.0 * edges[index]); 3])
}

fn gradient_magnitude(picture: &Picture, _: usize, _: &mut Noise) -> Picture {
    picture.map_planes(round, |plane| {
        let [across, down] = plane.sobel();
        across.zip(&down, |x, y| (x * x + y * y).sqrt() / 2.0)
    })
}

/// Unsharp masking, which adds back a multiple of what a blur takes away.
fn sharpen(picture: &Picture, level: usize, _: &mut Noise) -> Picture {
    picture.map_planes(round, |plane| {
        plane.blur(1.0).zip(&plane, |soft, value| value + 2.0 * level as f32 * (value - soft))
    })
}

/// Cells around one random point in each square of a grid, each in its point's colour.
fn voronoi(picture: &Picture, level: usize, noise: &mut Noise) -> Picture {
    let &Picture { width, height, .. } = picture;
    let cell = (width / (64 - 12 * level)).max(2);
    let columns = width.div_ceil(cell);
    let rows = height.div_ceil(cell);
    let mut random_within = |square: usize, side: usize| (square * cell + noise.below(cell)).min(side - 1);
    let points: Vec<_> = (0..columns * rows)
        .map(|index| (random_within(index % columns, width), random_within(index / columns, height)))
        .collect();
    // Only the points of a pixel's own square and of the eight around it are searched.
    let squares_near =
        |pixel: usize, count: usize| (pixel / cell).saturating_sub(1)..count.min(pixel / cell + 2);
    Picture::from_fn(width, height, |x, y| {
        let candidates =
            squares_near(y, rows).flat_map(|row| &points[row * columns..][squares_near(x, columns)]);
        let nearest = candidates.min_by_key(|(px, py)| px.abs_diff(x).pow(2) + py.abs_diff(y).pow(2));
        nearest.map_or(picture.at(x, y), |&(x, y)| picture.at(x, y))
    })
}
