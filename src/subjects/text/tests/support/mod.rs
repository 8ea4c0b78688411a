//! Builders of items and experiments, which both test programs use.

use std::sync::LazyLock;

use brittle_base::data::form::Form;
use brittle_text::TextExperiment;
use brittle_text::data::Builtin;
use brittle_text::item::Item;
use brittle_text::perturb::TextSpec;
use brittle_text::plan::TextPlan;
use proptest::test_runner::{Config, RngSeed};

/// The built-in questions, parsed once.
pub static QUESTIONS: LazyLock<Vec<Item>> = LazyLock::new(|| Builtin::QUESTIONS.items());

/// Property tests are seeded, so that a failure repeats.
pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// A multiple-choice item whose id is its question.
pub fn item(question: &str, options: &[&str], gold: usize) -> Item {
    Item {
        id: question.into(),
        question: question.into(),
        options: options.iter().map(|&option| option.into()).collect(),
        gold,
        ..Item::default()
    }
}

/// An item of any form, whose first option is right.
pub fn formed(form: Form, question: &str, options: &[&str]) -> Item {
    Item { form, ..item(question, options, 0) }
}

/// The default experiment with these perturbations, each written as on the command line.
pub fn experiment(perturbations: &[&str]) -> TextExperiment {
    // The default hashes the built-in questions, which is too slow to do for each of many experiments.
    static DEFAULT: LazyLock<TextExperiment> = LazyLock::new(TextExperiment::default);
    let perturbations = perturbations.iter().map(|text| TextSpec::parse(text, &[]).unwrap()).collect();
    TextExperiment { perturbations, ..DEFAULT.clone() }.versioned()
}

/// The plan of [`experiment`].
pub fn plan(perturbations: &[&str]) -> TextPlan {
    TextPlan::new(experiment(perturbations)).unwrap()
}
