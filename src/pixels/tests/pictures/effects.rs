//! The perturbations that are not corruptions do what their levels say.

use std::f64::consts::{SQRT_2, TAU};

use brittle_pixels::Picture;
use brittle_pixels::perturb::{BAND_DEVIATIONS, BANDS, ImagePerturbation, SEVERITIES, band_centre};

use crate::{busy, error, errors, fixture, perturbed};

fn pixels_of_colour(picture: &Picture, colour: [u8; 3]) -> Vec<(usize, usize)> {
    let pixels = (0..picture.height).flat_map(|y| (0..picture.width).map(move |x| (x, y)));
    pixels.filter(|&(x, y)| picture.at(x, y) == colour).collect()
}

#[test]
fn the_filters_equal_masks_on_the_fft() {
    let rough = fixture("rough");
    let picture = Picture::from_fn(30, rough.height, |x, y| rough.at(x, y));
    let passes = [("0.1", "0.9"), ("0.4", "0.6"), ("0.9", "0.1")].map(|(low, high)| {
        [perturbed(&picture, "low-pass", low, 0), perturbed(&picture, "high-pass", high, 0)]
    });
    let errors = errors("passes", passes.concat());
    assert!(errors.iter().all(|&(mean, greatest)| mean < 0.01 && greatest <= 1), "{errors:?}");
}

#[test]
fn band_noise_has_its_deviation_and_stays_in_its_band() {
    assert_eq!([0, 3, 6].map(|band| band_centre(band, 224)), [1.75, 14.0, 112.0]);
    let size = 32;
    let flat = Picture::from_fn(size, size, |_, _| [200, 10, 10]);
    assert_eq!(pixels_of_colour(&perturbed(&flat, "band-noise", "none", 0), [114; 3]).len(), size * size);
    let cases = (0..BANDS).flat_map(|band| BAND_DEVIATIONS.map(|deviation| (band, deviation)));
    let levels = ImagePerturbation::find("band-noise").unwrap().levels;
    assert_eq!(levels.len(), 1 + cases.clone().count());
    for ((band, deviation), level) in cases.zip(&levels[1..]) {
        assert_eq!(*level, format!("{}-{deviation}", band + 1));
        let noisy = perturbed(&flat, "band-noise", level, 0);
        // The power of one coefficient of the Fourier transform. Over a band, they sum to its variance.
        let power = |(kx, ky): (i32, i32)| {
            let (real, imaginary) = (0..size * size).fold((0.0, 0.0), |sum, index| {
                let angle =
                    TAU * f64::from(kx * (index % size) as i32 + ky * (index / size) as i32) / size as f64;
                let value = f64::from(noisy.rgb[3 * index]) / 255.0 / (size * size) as f64;
                (sum.0 + value * angle.cos(), sum.1 + value * angle.sin())
            });
            real * real + imaginary * imaginary
        };
        let centre = band_centre(band, size);
        let ring = (-15..=16).flat_map(|kx| (-15..=16).map(move |ky: i32| (kx, ky))).filter(|&(kx, ky)| {
            (centre / SQRT_2..centre * SQRT_2).contains(&f64::from(ky.abs().max(i32::abs(kx))))
        });
        let measured = ring.map(power).sum::<f64>().sqrt();
        assert!((measured / deviation - 1.0).abs() < 0.02, "{level}: {measured}");
    }
}

#[test]
fn patch_shuffle_keeps_every_pixel_and_moves_every_patch() {
    let picture = Picture::from_fn(48, 48, |x, y| [x as u8, y as u8, 0]);
    for level in SEVERITIES {
        let mut shuffled = perturbed(&picture, "patch-shuffle", level, 0).rgb.as_chunks::<3>().0.to_vec();
        assert!(shuffled.iter().zip(picture.rgb.as_chunks::<3>().0).all(|(new, old)| new != old));
        shuffled.sort_by_key(|&[x, y, _]| (y, x));
        assert_eq!(shuffled.into_flattened(), picture.rgb);
    }
}

#[test]
fn the_view_changes_by_the_stated_amount() {
    let picture = busy(40, 40);
    let turns = [|x, y| (39 - y, x), |x, y| (y, 39 - x)].map(|from: fn(usize, usize) -> (usize, usize)| {
        Picture::from_fn(40, 40, |x, y| picture.at(from(x, y).0, from(x, y).1))
    });
    assert!(turns.contains(&perturbed(&picture, "rotation", "5", 0)));

    let red = [255, 0, 0];
    let navy = [0, 0, 90];
    let square = |half| {
        Picture::from_fn(100, 100, |x, y| if x.abs_diff(50).max(y.abs_diff(50)) <= half { red } else { navy })
    };
    let shifted = perturbed(&square(0), "shift", "3", 0);
    let (x, y) = pixels_of_colour(&shifted, red)[0];
    assert!(((x as f64 - 50.0).hypot(y as f64 - 50.0) - 20.0).abs() < 1.0);
    assert_eq!(pixels_of_colour(&shifted, navy).len(), 9999);
    let covered = 10_000 - pixels_of_colour(&perturbed(&square(25), "scale", "4", 0), navy).len();
    assert!((20 * 20..=23 * 23).contains(&covered), "{covered}");
    assert_eq!(pixels_of_colour(&perturbed(&square(0), "occlusion", "3", 0), [128; 3]).len(), 45 * 45);
}

#[test]
fn the_colour_changes_by_the_stated_amount() {
    let orange = Picture::from_fn(8, 8, |_, _| [200, 100, 40]);
    let colour = |id, level, seed| perturbed(&orange, id, level, seed).at(0, 0);
    assert_eq!(colour("hue", "5", 0), [40, 140, 200]);
    assert_eq!(colour("greyscale", "5", 0), [123; 3]);
    let exposures: std::collections::BTreeSet<_> =
        (0..20).map(|seed| colour("exposure", "2", seed)).collect();
    assert_eq!(exposures, [[146, 73, 29], [255, 137, 55]].into());
    let picture = busy(16, 16);
    assert_eq!(error(&perturbed(&perturbed(&picture, "hue", "5", 0), "hue", "5", 1), &picture).1, 0);
}
