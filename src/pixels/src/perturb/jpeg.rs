//! The steps of JPEG that lose something, with libjpeg's defaults. No file is made, so no codec's version
//! or choice of instructions can change the pixels.

use std::array::from_fn;
use std::f32::consts::{FRAC_1_SQRT_2, PI};

use super::ImagePerturbation;
use super::corruption::{by_size, corruption};
use super::plane::{Plane, luma, round};
use crate::{Noise, Picture};

type Block = [[f32; 8]; 8];

/// The quantisation tables of the standard's Annex K.
const LUMA: [[u8; 8]; 8] = [
    [16, 11, 10, 16, 24, 40, 51, 61],
    [12, 12, 14, 19, 26, 58, 60, 55],
    [14, 13, 16, 24, 40, 57, 69, 56],
    [14, 17, 22, 29, 51, 87, 80, 62],
    [18, 22, 37, 56, 68, 109, 103, 77],
    [24, 35, 55, 64, 81, 104, 113, 92],
    [49, 64, 78, 87, 103, 121, 120, 101],
    [72, 92, 95, 98, 112, 100, 103, 99],
];
const CHROMA: [[u8; 8]; 8] = [
    [17, 18, 24, 47, 99, 99, 99, 99],
    [18, 21, 26, 66, 99, 99, 99, 99],
    [24, 26, 56, 99, 99, 99, 99, 99],
    [47, 66, 99, 99, 99, 99, 99, 99],
    [99; 8],
    [99; 8],
    [99; 8],
    [99; 8],
];

pub(super) static JPEG: ImagePerturbation = ImagePerturbation {
    id: "jpeg-compression",
    label: "JPEG compression",
    help: "Compresses the picture as a JPEG of low quality.",
    ..corruption(jpeg)
};

fn jpeg(picture: &Picture, level: usize, _: &mut Noise) -> Picture {
    let quality = by_size(picture, [25, 18, 15, 10, 7], [80, 65, 58, 50, 40])[level];
    // This is libjpeg's rule for scaling the tables.
    let percent: u32 = if quality < 50 { 5000 / quality } else { 200 - 2 * quality };
    let [luma_steps, chroma_steps] = [LUMA, CHROMA].map(|table| {
        table.map(|row| row.map(|step| ((u32::from(step) * percent + 50) / 100).clamp(1, 255) as f32))
    });
    // The picture is compressed as luma and two chroma planes (YCbCr), of which the chroma
    // is at half the size.
    let grey = quantised(&picture.plane(|pixel| round(luma(pixel)).into()), &luma_steps);
    let [blue, red] = [(2, 1.772), (0, 1.402)].map(|(channel, span)| {
        let chroma = picture.plane(|pixel| round(128.0 + (pixel[channel] - luma(pixel)) / span).into());
        doubled(&quantised(&halved(&chroma), &chroma_steps), picture)
    });
    picture.map_pixels(|index, _| {
        let blue = blue.values[index] - 128.0;
        let red = red.values[index] - 128.0;
        [1.402 * red, -0.344136 * blue - 0.714136 * red, 1.772 * blue]
            .map(|tint| round(grey.values[index] + tint))
    })
}

fn clamped(plane: &Plane, x: usize, y: usize) -> f32 {
    plane.at(x.min(plane.width - 1), y.min(plane.height - 1))
}

/// The mean of each square of four values.
fn halved(plane: &Plane) -> Plane {
    Plane::from_fn(plane.width.div_ceil(2), plane.height.div_ceil(2), |x, y| {
        let sum: f32 = (0..4).map(|index| clamped(plane, 2 * x + index % 2, 2 * y + index / 2)).sum();
        // Halves are rounded down and up in turn.
        f32::from(((sum + (1 + x % 2) as f32) / 4.0) as u8)
    })
}

/// The plane at the picture's size. Along each axis, a value is three parts of its nearest source and one
/// part of the second nearest.
fn doubled(plane: &Plane, to: &Picture) -> Plane {
    let second_nearest = |index: usize| (index / 2 + 2 * (index % 2)).saturating_sub(1);
    Plane::from_fn(to.width, to.height, |x, y| {
        let column = |x: usize| 3.0 * clamped(plane, x, y / 2) + clamped(plane, x, second_nearest(y));
        f32::from(((3.0 * column(x / 2) + column(second_nearest(x)) + (8 - x % 2) as f32) / 16.0) as u8)
    })
}

/// Rounds the cosine transform of each block to multiples of `steps`.
fn quantised(plane: &Plane, steps: &Block) -> Plane {
    let cosine = |frequency: usize, x: usize| {
        if frequency == 0 { FRAC_1_SQRT_2 } else { libm::cosf(((2 * x + 1) * frequency) as f32 * PI / 16.0) }
    };
    let basis: Block = from_fn(|frequency| from_fn(|x| cosine(frequency, x) / 2.0));
    let transposed: Block = from_fn(|x| from_fn(|frequency| basis[frequency][x]));
    let mut result = plane.clone();
    for top in (0..plane.height).step_by(8) {
        for left in (0..plane.width).step_by(8) {
            let block = from_fn(|y| from_fn(|x| clamped(plane, left + x, top + y) - 128.0));
            let mut spectrum = product(&product(&basis, &block), &transposed);
            for (value, step) in spectrum.as_flattened_mut().iter_mut().zip(steps.as_flattened()) {
                // libjpeg first rounds to eighths.
                *value = (((value.abs() + 0.0625) / step + 0.5) as i32 as f32 * step).copysign(*value);
            }
            let block = product(&product(&transposed, &spectrum), &basis);
            for (row, values) in result.values.chunks_mut(plane.width).skip(top).zip(block) {
                row[left..].iter_mut().zip(values).for_each(|(old, new)| *old = round(new + 128.001).into());
            }
        }
    }
    result
}

fn product(a: &Block, b: &Block) -> Block {
    a.map(|row| (0..8).fold([0.0; 8], |sums, inner| from_fn(|x| sums[x] + row[inner] * b[inner][x])))
}
