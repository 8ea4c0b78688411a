//! What the ImageNet-C-style corruptions share.
//!
//! Their constants are those of Hendrycks and Dietterich's ImageNet-C and CIFAR-10-C. In the comments on
//! corruptions, *the reference* is the code that makes those sets.

use brittle_base::paper::Paper;

use super::{ApplyToImage, ChangePixels, ImageFamily, ImagePerturbation};
use crate::Picture;

/// The longest side of a picture that gets the constants of CIFAR-10-C.
const MAX_SMALL_SIDE: usize = 64;

/// The declaration of one of the 15 corruptions, without its id, label and help.
pub(super) const fn corruption(apply: ChangePixels) -> ImagePerturbation {
    let paper = Paper {
        title: "Benchmarking Neural Network Robustness to Common Corruptions and Perturbations",
        url: "https://arxiv.org/abs/1903.12261",
    };
    ImagePerturbation {
        paper: Some(paper),
        ..ImagePerturbation::new(ImageFamily::Corruption, ApplyToImage::Pixels(apply))
    }
}

/// The declaration of one of the four corruptions that are no part of the mean error.
pub(super) const fn extra(apply: ChangePixels) -> ImagePerturbation {
    ImagePerturbation { family: ImageFamily::ExtraCorruption, ..corruption(apply) }
}

/// Whether the picture gets the constants of CIFAR-10-C.
pub(super) fn is_small(picture: &Picture) -> bool {
    picture.width.max(picture.height) <= MAX_SMALL_SIDE
}

/// The constants of each severity for the picture's size.
pub(super) fn by_size<T>(picture: &Picture, large: [T; 5], small: [T; 5]) -> [T; 5] {
    if is_small(picture) { small } else { large }
}

/// Rounds down, as the reference does, but forgives a rounding error just below a whole number.
pub(super) fn floor(value: f32) -> u8 {
    (value + 0.001) as u8
}

/// AlexNet's error on ImageNet under a corruption, from 0 to 1, as a mean over the severities. Corruption
/// error is relative to it.
pub fn alexnet_error(id: &str) -> Option<f64> {
    Some(match id {
        "gaussian-noise" => 0.886,
        "shot-noise" => 0.894,
        "impulse-noise" => 0.923,
        "defocus-blur" => 0.820,
        "glass-blur" => 0.826,
        "motion-blur" => 0.786,
        "zoom-blur" => 0.798,
        "snow" => 0.867,
        "frost" => 0.827,
        "fog" => 0.819,
        "brightness" => 0.565,
        "contrast" => 0.853,
        "elastic-transform" => 0.646,
        "pixelate" => 0.718,
        "jpeg-compression" => 0.607,
        "speckle-noise" => 0.845,
        "gaussian-blur" => 0.787,
        "spatter" => 0.718,
        "saturate" => 0.658,
        _ => return None,
    })
}
