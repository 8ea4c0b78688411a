//! The worst case. These are only declared here, as the search needs the model's gradient.

use brittle_base::paper::Paper;

use super::{ApplyToImage, Attack, ImageFamily, ImagePerturbation};

/// For each severity, the most that a channel may change, of 255. The papers call it ε.
const REACH: &[u8] = &[1, 2, 4, 8, 16];

pub(super) static FGSM: ImagePerturbation = ImagePerturbation {
    id: "fgsm",
    label: "One-step FGSM attack",
    help: "Moves every channel of every pixel a little, in the direction that hurts the model most.",
    paper: Some(Paper {
        title: "Explaining and Harnessing Adversarial Examples",
        url: "https://arxiv.org/abs/1412.6572",
    }),
    ..attack(1)
};

pub(super) static PGD: ImagePerturbation = ImagePerturbation {
    id: "pgd",
    label: "Ten-step PGD attack",
    help: "Searches in ten steps for the small change that hurts the model most.",
    paper: Some(Paper {
        title: "Towards Deep Learning Models Resistant to Adversarial Attacks",
        url: "https://arxiv.org/abs/1706.06083",
    }),
    ..attack(10)
};

const fn attack(steps: usize) -> ImagePerturbation {
    ImagePerturbation {
        describe: |level| format!("up to {}/255", REACH[level]),
        ..ImagePerturbation::new(ImageFamily::Attack, ApplyToImage::Attack(Attack { reach: REACH, steps }))
    }
}
