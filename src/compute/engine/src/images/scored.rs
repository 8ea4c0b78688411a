//! What goes into the scoring of every image, and what comes out of it.

use brittle_eval::probe::ChosenMethods;
use brittle_image::answer_rule::AnswerRule;
use brittle_image::result::PhotoResult;
use brittle_image::spec::ImageCondition;

/// What is done to every image of a run.
pub(super) struct RunSettings {
    /// The first is `None`, which is the baseline.
    pub conditions: Vec<Option<ImageCondition>>,
    pub seed: u32,
    pub rule: AnswerRule,
    pub methods: ChosenMethods,
}

/// An image's result, with the scores that it was made from.
pub struct ScoredImage {
    /// What a report keeps.
    pub result: PhotoResult,
    /// For each trial, the logit of each possible answer.
    pub logits: Vec<Vec<f32>>,
}
