//! The corruptions against what the Python package `imagecorruptions` makes of the same picture.

use brittle_pixels::Picture;
use brittle_pixels::perturb::SEVERITIES;

use crate::{errors, file, fixture, perturbed};

#[test]
fn deterministic_corruptions_give_the_pixels_of_the_package() {
    let clean = fixture("clean");
    // The package rounds down, so its own rounding errors take 1 from whole flat areas.
    for (id, mean_limit, limit) in [
        ("defocus-blur", 0.6, 2),
        ("zoom-blur", 0.6, 1),
        ("brightness", 0.6, 1),
        ("contrast", 0.1, 1),
        ("pixelate", 0.0, 0),
        // A coefficient near a tie may round the other way, which moves a pixel by up to a quarter of 255.
        ("jpeg-compression", 0.3, 64),
        ("gaussian-blur", 0.6, 1),
        ("saturate", 0.6, 1),
    ] {
        let errors = errors(id, SEVERITIES.iter().map(|level| perturbed(&clean, id, level, 0)));
        assert!(
            errors.iter().all(|&(mean, greatest)| mean <= mean_limit && greatest <= limit),
            "{id}: {errors:?}"
        );
    }
}

/// The mean of each channel, the mean change, and the mean steps to the right and downward.
fn summary(clean: &Picture, changed: &Picture) -> [f64; 6] {
    fn mean(values: impl Iterator<Item = u8>) -> f64 {
        let (sum, count) =
            values.fold((0.0, 0.0), |(sum, count), value| (sum + f64::from(value), count + 1.0));
        sum / count
    }
    fn gaps<'a>(a: &'a [u8], b: &'a [u8]) -> impl Iterator<Item = u8> {
        a.iter().zip(b).map(|(a, b)| a.abs_diff(*b))
    }
    let rgb = &changed.rgb;
    let row = 3 * changed.width;
    let [red, green, blue] = [0, 1, 2].map(|channel| mean(rgb[channel..].iter().copied().step_by(3)));
    let across = mean(rgb.chunks(row).flat_map(|row| gaps(row, &row[3..])));
    [red, green, blue, mean(gaps(rgb, &clean.rgb)), across, mean(gaps(rgb, &rgb[row..]))]
}

#[test]
fn random_corruptions_have_the_statistics_of_the_package() {
    const DRAWS: u32 = 100;
    let clean = fixture("clean");
    let cases: Vec<(String, u8, [f64; 6], [f64; 6])> =
        serde_json::from_slice(&file("summaries.json")).unwrap();
    assert_eq!(cases.len(), 11 * 5);
    let mut failures = Vec::new();
    for (id, severity, means, deviations) in cases {
        let draw = |seed| summary(&clean, &perturbed(&clean, &id, &severity.to_string(), seed));
        let draws: Vec<_> = (0..DRAWS).map(draw).collect();
        for (index, (expected, deviation)) in means.into_iter().zip(deviations).enumerate() {
            let actual = draws.iter().map(|draw| draw[index]).sum::<f64>() / f64::from(DRAWS);
            // Four standard errors of the difference, and what rounding down may add.
            let slack = if index < 4 { 0.5 } else { 0.05 };
            if (actual - expected).abs() > 4.0 * deviation * (2.0 / f64::from(DRAWS)).sqrt() + slack {
                failures.push(format!("{id} {severity}, statistic {index}: {actual:.2}, not {expected}"));
            }
        }
    }
    assert!(failures.is_empty(), "{failures:#?}");
}

#[test]
fn pictures_up_to_64_pixels_get_the_constants_of_cifar() {
    for (size, brighter) in [(64, 176), (65, 227)] {
        let grey = Picture::from_fn(size, size, |_, _| [100; 3]);
        assert_eq!(perturbed(&grey, "brightness", "5", 0).at(0, 0), [brighter; 3]);
    }
}
