//! The papers that several perturbations or repairs come from.

use brittle_base::paper::Paper;

/// The source of the Generalization Stress Test.
pub(crate) const STRESS_TEST: Paper = Paper {
    title: "Large Language Models Badly Generalize across Option Length, Problem Types, and Irrelevant Noun \
        Replacements",
    url: "https://arxiv.org/abs/2502.12459",
};

pub(crate) const MEDPROMPT: Paper = Paper {
    title: "Can Generalist Foundation Models Outcompete Special-Purpose Tuning?",
    url: "https://arxiv.org/abs/2311.16452",
};

pub(crate) const GSM_SYMBOLIC: Paper =
    Paper { title: "GSM-Symbolic", url: "https://arxiv.org/abs/2410.05229" };
