//! The worst case. These are only declared here, as the search needs the model's gradient.

use brittle_base::paper::Paper;

use super::{Apply, Attack, Family, Perturbation};

const REACH: &[u8] = &[1, 2, 4, 8, 16];

pub(super) static FGSM: Perturbation = Perturbation {
    id: "fgsm",
    label: "One-step FGSM attack",
    help: "Moves every channel of every pixel a little, in the direction that hurts the model most.",
    paper: Some(Paper {
        title: "Explaining and Harnessing Adversarial Examples",
        url: "https://arxiv.org/abs/1412.6572",
    }),
    ..attack(1)
};

pub(super) static PGD: Perturbation = Perturbation {
    id: "pgd",
    label: "Ten-step PGD attack",
    help: "Searches in ten steps for the small change that hurts the model most.",
    paper: Some(Paper {
        title: "Towards Deep Learning Models Resistant to Adversarial Attacks",
        url: "https://arxiv.org/abs/1706.06083",
    }),
    ..attack(10)
};

const fn attack(steps: usize) -> Perturbation {
    Perturbation {
        describe: |level| format!("up to {}/255", REACH[level]),
        ..Perturbation::new(Family::Attack, Apply::Attack(Attack { reach: REACH, steps }))
    }
}
