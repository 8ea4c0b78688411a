//! Builders that several test programs use.

use brittle_text::TextExperiment;
use brittle_text::experiment::Prompt;
use brittle_text::item::Item;
use brittle_text::perturb::TextSpec;

pub fn item(question: &str, options: &[&str], gold: usize) -> Item {
    Item {
        id: question.into(),
        question: question.into(),
        options: options.iter().map(|&option| option.into()).collect(),
        gold,
        ..Item::default()
    }
}

pub fn experiment(perturbations: &[&str], repairs: &[&str], shots: u32) -> TextExperiment {
    TextExperiment {
        perturbations: perturbations.iter().map(|text| TextSpec::parse(text, &[]).unwrap()).collect(),
        repairs: repairs.iter().map(|&id| id.into()).collect(),
        prompt: Prompt { shots, ..Prompt::default() },
        ..TextExperiment::default()
    }
    .versioned()
}
