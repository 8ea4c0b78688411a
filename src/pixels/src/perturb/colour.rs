//! Changes of colour and tone.

use super::corruption::{by_size, corruption, extra, floor};
use super::plane::{luma, round};
use super::{ApplyToImage, ImageFamily, ImagePerturbation};
use crate::{Noise, Picture};

const HUE_DEGREES: [f32; 5] = [20.0, 45.0, 90.0, 135.0, 180.0];
const STOPS: [f32; 5] = [0.5, 1.0, 2.0, 3.0, 4.0];
const GREY_PERCENT: [f32; 5] = [20.0, 40.0, 60.0, 80.0, 100.0];

pub(super) static BRIGHTNESS: ImagePerturbation = ImagePerturbation {
    id: "brightness",
    label: "Brightness",
    help: "Makes every pixel brighter by the same amount.",
    ..corruption(brightness)
};

pub(super) static CONTRAST: ImagePerturbation = ImagePerturbation {
    id: "contrast",
    label: "Contrast",
    help: "Fades the picture towards its mean colour.",
    ..corruption(contrast)
};

pub(super) static SATURATE: ImagePerturbation = ImagePerturbation {
    id: "saturate",
    label: "Saturation",
    help: "Dulls the colours at severities 1 and 2, and makes them garish from 3 on.",
    ..extra(saturate)
};

pub(super) static HUE: ImagePerturbation = ImagePerturbation {
    id: "hue",
    label: "Hue",
    help: "Turns every colour around the colour wheel, one way or the other.",
    describe: |level| format!("{}°", HUE_DEGREES[level]),
    ..ImagePerturbation::new(ImageFamily::View, ApplyToImage::Pixels(hue))
};

pub(super) static EXPOSURE: ImagePerturbation = ImagePerturbation {
    id: "exposure",
    label: "Exposure",
    help: "Lets in too much light or too little. Each stop doubles or halves it.",
    describe: |level| format!("±{} {}", STOPS[level], if STOPS[level] == 1.0 { "stop" } else { "stops" }),
    ..ImagePerturbation::new(ImageFamily::View, ApplyToImage::Pixels(exposure))
};

pub(super) static GREYSCALE: ImagePerturbation = ImagePerturbation {
    id: "greyscale",
    label: "Greyscale",
    help: "Drains the colour and keeps the brightness.",
    describe: |level| format!("{}% grey", GREY_PERCENT[level]),
    ..ImagePerturbation::new(ImageFamily::View, ApplyToImage::Pixels(greyscale))
};

/// The least channel and the greatest, which is the V of HSV.
fn extremes([red, green, blue]: [f32; 3]) -> (f32, f32) {
    (red.min(green).min(blue), red.max(green).max(blue))
}

/// Adds to the V of HSV, which scales all three channels alike.
fn brightness(picture: &Picture, level: usize, _: &mut Noise) -> Picture {
    let added = 255.0 * by_size(picture, [0.1, 0.2, 0.3, 0.4, 0.5], [0.05, 0.1, 0.15, 0.2, 0.3])[level];
    picture.map_pixels(|_, pixel| match extremes(pixel).1 {
        0.0 => [floor(added); 3],
        high => pixel.map(|value| floor(value * ((high + added).min(255.0) / high))),
    })
}

pub(super) fn contrast(picture: &Picture, level: usize, _: &mut Noise) -> Picture {
    let kept = by_size(picture, [0.4, 0.3, 0.2, 0.1, 0.05], [0.75, 0.5, 0.4, 0.3, 0.15])[level];
    picture.map_planes(floor, |plane| {
        let mean = plane.mean();
        plane.map(|value| mean + kept * (value - mean))
    })
}

/// Multiplies the S of HSV by `gain` and adds to it. The chroma is S times V.
pub(super) fn saturate(picture: &Picture, level: usize, _: &mut Noise) -> Picture {
    let (gain, added) = by_size(
        picture,
        [(0.3, 0.0), (0.1, 0.0), (2.0, 0.0), (5.0, 0.1), (20.0, 0.2)],
        [(0.3, 0.0), (0.1, 0.0), (1.5, 0.0), (2.0, 0.1), (2.5, 0.2)],
    )[level];
    picture.map_pixels(|_, pixel| {
        let (low, high) = extremes(pixel);
        let chroma = ((high - low) * gain + high * added).min(high);
        // How far each channel is below the greatest, as a share of the chroma. Grey has the hue of red.
        let drops =
            if low == high { [0.0, 1.0, 1.0] } else { pixel.map(|value| (high - value) / (high - low)) };
        drops.map(|drop| floor(high - chroma * drop))
    })
}

pub(super) fn hue(picture: &Picture, level: usize, noise: &mut Noise) -> Picture {
    // Hues are in sixths of the wheel. Two whole turns are added, so that none is negative.
    let turn = 12.0 + noise.sign() * HUE_DEGREES[level] / 60.0;
    picture.map_pixels(|_, pixel @ [red, green, blue]| {
        let (low, high) = extremes(pixel);
        let (primary_hue, difference) = match high {
            _ if high == red => (0.0, green - blue),
            _ if high == green => (2.0, blue - red),
            _ => (4.0, red - green),
        };
        let hue = primary_hue + difference / (high - low).max(1.0) + turn;
        // From HSV back to RGB: each channel is V − chroma · clamp(min(k, 4 − k)), with k = (hue + offset)
        // mod 6.
        [5.0, 3.0, 1.0].map(|offset| {
            let sector = hue + offset - 6.0 * f32::from(((hue + offset) / 6.0) as u8);
            round(high - (high - low) * sector.min(4.0 - sector).clamp(0.0, 1.0))
        })
    })
}

fn exposure(picture: &Picture, level: usize, noise: &mut Noise) -> Picture {
    // Light is the stored value to the power of 2.2.
    let gain = libm::exp2f(noise.sign() * STOPS[level] / 2.2);
    picture.map_values(|value| round(gain * value))
}

pub(super) fn greyscale(picture: &Picture, level: usize, _: &mut Noise) -> Picture {
    let kept = 1.0 - GREY_PERCENT[level] / 100.0;
    picture.map_pixels(|_, pixel| pixel.map(|value| round(luma(pixel) + kept * (value - luma(pixel)))))
}
