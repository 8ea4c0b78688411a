//! The five blurs. Every length is in pixels.

use super::ImagePerturbation;
use super::corruption::{by_size, corruption, extra, floor};
use super::plane::{Edge, Plane, Tap, gaussian_kernel};
use crate::{Noise, Picture};

pub(super) static DEFOCUS: ImagePerturbation = ImagePerturbation {
    id: "defocus-blur",
    label: "Defocus blur",
    help: "Spreads each point into a disk, as a lens out of focus does.",
    ..corruption(defocus)
};

pub(super) static GLASS: ImagePerturbation = ImagePerturbation {
    id: "glass-blur",
    label: "Glass blur",
    help: "Blurs and jumbles nearby pixels, as frosted glass does.",
    ..corruption(glass)
};

pub(super) static MOTION: ImagePerturbation = ImagePerturbation {
    id: "motion-blur",
    label: "Motion blur",
    help: "Smears the picture along a line, as when the camera moves.",
    ..corruption(motion)
};

pub(super) static ZOOM: ImagePerturbation = ImagePerturbation {
    id: "zoom-blur",
    label: "Zoom blur",
    help: "Smears the picture outward, as when the camera rushes at its subject.",
    ..corruption(zoom)
};

pub(super) static GAUSSIAN: ImagePerturbation = ImagePerturbation {
    id: "gaussian-blur",
    label: "Gaussian blur",
    help: "Softens the whole picture evenly.",
    ..extra(gaussian)
};

pub(super) fn gaussian(picture: &Picture, level: usize, _: &mut Noise) -> Picture {
    let sigma = by_size(picture, [1.0, 2.0, 3.0, 4.0, 6.0], [0.4, 0.6, 0.7, 0.8, 1.0])[level];
    picture.map_planes(floor, |plane| plane.blur(sigma))
}

pub(super) fn defocus(picture: &Picture, level: usize, _: &mut Noise) -> Picture {
    // A disk of this radius, whose edge is softened by a Gaussian with this deviation.
    let (radius, sigma): (f32, f32) = by_size(
        picture,
        [(3.0, 0.1), (4.0, 0.5), (6.0, 0.5), (8.0, 0.5), (10.0, 0.5)],
        [(0.3, 0.4), (0.4, 0.5), (0.5, 0.6), (1.0, 0.2), (1.5, 0.1)],
    )[level];
    let softening = gaussian_kernel(sigma, if radius > 8.0 { 2 } else { 1 });
    // The reference softens the disk inside a grid. A disk that touches the grid's edge
    // brightens the picture by 1%.
    let grid = (radius as usize).max(8);
    let is_inside = |x: usize, y: usize| (x * x + y * y) as f32 <= radius * radius;
    let disk = Plane::from_fn(2 * grid + 1, 2 * grid + 1, |x, y| {
        is_inside(x.abs_diff(grid), y.abs_diff(grid)).into()
    });
    let gain = disk.separable(&softening, &softening, Edge::Mirror).mean() / disk.mean();
    let reach = radius as usize;
    let half_chord = |y: usize| (1..=reach).filter(|&x| is_inside(x, y.abs_diff(reach))).count();
    let half_widths: Vec<usize> = (0..=2 * reach).map(half_chord).collect();
    let weight = gain / half_widths.iter().map(|half_width| 2 * half_width + 1).sum::<usize>() as f32;
    picture.map_planes(floor, |plane| {
        chord_sums(&plane, &half_widths).map(|sum| sum * weight).separable(
            &softening,
            &softening,
            Edge::Mirror,
        )
    })
}

/// The sum around each value over a shape whose rows reach `half_widths` to each side. Each row of the shape
/// is the difference of two running sums, so the cost grows with the shape's height and not with its area.
fn chord_sums(plane: &Plane, half_widths: &[usize]) -> Plane {
    let reach = half_widths.len() / 2;
    let mut running = plane.padded(reach + 1, reach, Edge::Mirror);
    for row in running.values.chunks_mut(running.width) {
        let mut sum = 0.0;
        for value in row {
            sum += *value;
            *value = sum;
        }
    }
    let mut values = vec![0.0; plane.values.len()];
    for (y, sums) in values.chunks_mut(plane.width).enumerate() {
        for (dy, half_width) in half_widths.iter().enumerate() {
            let row = running.row(y + dy);
            for ((sum, end), start) in
                sums.iter_mut().zip(&row[reach + 1 + half_width..]).zip(&row[reach - half_width..])
            {
                *sum += end - start;
            }
        }
    }
    Plane { values, ..*plane }
}

/// Blurs, replaces each pixel in turn by a random one within `reach`, does so for some `passes`,
/// and blurs again.
fn glass(picture: &Picture, level: usize, noise: &mut Noise) -> Picture {
    let (sigma, reach, passes) = by_size(
        picture,
        [(0.7, 1, 2), (0.9, 2, 1), (1.0, 2, 3), (1.1, 3, 2), (1.5, 4, 2)],
        [(0.05, 1, 1), (0.25, 1, 1), (0.4, 1, 1), (0.25, 1, 2), (0.4, 1, 2)],
    )[level];
    let mut jumbled = picture.map_planes(floor, |plane| plane.blur(sigma));
    let pixels = jumbled.rgb.as_chunks_mut::<3>().0;
    let width = picture.width;
    let inner = |side: usize| (reach + 1..(side + 1).saturating_sub(reach)).rev();
    for y in (0..passes).flat_map(|_| inner(picture.height)) {
        for x in inner(width) {
            let bits = noise.bits();
            // Each half of the bits gives an offset below twice the reach.
            let [dx, dy] =
                [bits >> 32, bits & 0xffff_ffff].map(|half| ((half * 2 * reach as u64) >> 32) as usize);
            // The reference means to swap the two, but copies.
            pixels[y * width + x] = pixels[(y + dy - reach) * width + x + dx - reach];
        }
    }
    jumbled.map_planes(floor, |plane| plane.blur(sigma))
}

pub(super) fn motion(picture: &Picture, level: usize, noise: &mut Noise) -> Picture {
    let (radius, sigma) = by_size(
        picture,
        [(10, 3.0), (15, 5.0), (15, 8.0), (15, 12.0), (20, 15.0)],
        [(6, 1.0), (6, 1.5), (6, 2.0), (8, 2.0), (9, 2.5)],
    )[level];
    let taps = streak(radius, sigma, noise.between(-45.0, 45.0));
    picture.map_planes(floor, |plane| plane.filter(&taps, Edge::Repeat))
}

/// The taps of a line at this angle, whose weights fall away to one side as half of a Gaussian.
pub(super) fn streak(radius: usize, sigma: f32, degrees: f32) -> Vec<Tap> {
    let (sin, cos) = libm::sincosf(degrees.to_radians());
    let weights = &gaussian_kernel(sigma, 2 * radius)[2 * radius..];
    let total: f32 = weights.iter().sum();
    let offset = |step: usize, per_step: f32| libm::ceilf(step as f32 * per_step - 0.5) as isize;
    let tap = |(step, weight): (usize, &f32)| (offset(step, cos), offset(step, sin), weight / total);
    weights.iter().enumerate().map(tap).collect()
}

/// The mean of the picture and of `count` copies, each enlarged by one `step` more, starting from none.
fn zoom(picture: &Picture, level: usize, _: &mut Noise) -> Picture {
    let (count, step): (u8, f64) = by_size(
        picture,
        [(12, 0.01), (16, 0.01), (11, 0.02), (13, 0.02), (11, 0.03)],
        [7, 12, 16, 21, 26].map(|count| (count, 0.01)),
    )[level];
    picture.map_planes(floor, |plane| {
        // The step is rounded as in NumPy's `arange`, which decides some crops' sizes.
        let factors = (1..count).map(|index| 1.0 + f64::from(index) * ((1.0 + step) - 1.0));
        let mut sum = plane.clone().map(|value| 2.0 * value);
        factors.for_each(|factor| add_zoomed(&mut sum, &plane, factor));
        sum.map(|sum| sum / f32::from(count + 1))
    })
}

/// Adds the centre of `plane`, enlarged as by SciPy's `zoom`.
pub(super) fn add_zoomed(sum: &mut Plane, plane: &Plane, factor: f64) {
    // For each new pixel along a side: the old pixels before and after it, and how far it is from the first.
    let sources = |side: usize| {
        let crop = libm::ceil(side as f64 / factor);
        let step = (crop - 1.0) / (libm::rint(crop * factor) - 1.0).max(1.0);
        (0..side).map(move |index| {
            let position = ((side - crop as usize) / 2) as f64 + index as f64 * step;
            let before = (position as usize).min(side - 1);
            (before, (side - 1).min(before + 1), (position - before as f64) as f32)
        })
    };
    let columns: Vec<_> = sources(plane.width).collect();
    let mut row = Vec::new();
    for (sums, (above, below, fraction)) in sum.values.chunks_mut(plane.width).zip(sources(plane.height)) {
        row.clear();
        row.extend(plane.row(above).iter().zip(plane.row(below)).map(|(a, b)| a + (b - a) * fraction));
        for (sum, &(left, right, fraction)) in sums.iter_mut().zip(&columns) {
            *sum += row[left] + (row[right] - row[left]) * fraction;
        }
    }
}
