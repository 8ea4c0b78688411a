//! Reasons not to take a finding at face value.

use brittle_base::format::{count, percent, quote};
use brittle_base::stats::{is_above, is_clear};
use brittle_eval::summary::{ConditionSummary, Warning};

use super::prose::MIN_IMAGES;
use crate::ImageRun;
use crate::guard::Guard;
use crate::plan::SMALL_CNN;
use crate::run::ImageResults;

/// Sets that were cut from ImageNet's training photos, as their names are written without punctuation.
const FROM_IMAGENET: [&str; 3] = ["imagenette", "imagewoof", "tinyimagenet"];

pub(super) fn all(run: &ImageRun, baseline: &ConditionSummary) -> Vec<Warning> {
    let found = [
        ("training-photos", training_photos(run)),
        ("at-chance", at_chance(run, baseline)),
        ("majority", no_better_than_commonest(run, baseline)),
        ("too-few", too_few(run, baseline)),
    ];
    let guarded = run.details.guards.iter().map(|guard| ("left-out", Some(left_out(run, guard))));
    found
        .into_iter()
        .chain(guarded)
        .filter_map(|(id, message)| Some(Warning { id: id.into(), message: message? }))
        .collect()
}

fn training_photos(run: &ImageRun) -> Option<String> {
    let name = run.experiment.data.name.to_lowercase().replace(['-', '_', ' '], "");
    (run.experiment.model.id != SMALL_CNN && FROM_IMAGENET.iter().any(|set| name.contains(set))).then(|| {
        "Most of these photos are from ImageNet’s training set. A model that was trained on ImageNet has seen them, so it scores higher here than it would on new photos.".into()
    })
}

/// The unchanged accuracy, if it rests on enough images and is not clearly above `null`.
fn not_above(run: &ImageRun, baseline: &ConditionSummary, null: f64) -> Option<String> {
    let accuracy = baseline.accuracy.filter(|_| baseline.n >= MIN_IMAGES)?;
    (!is_above(run.pairs(0).kept, baseline.n, null)).then(|| percent(accuracy))
}

fn at_chance(run: &ImageRun, baseline: &ConditionSummary) -> Option<String> {
    let chance = baseline.chance?;
    let (accuracy, chance) = (not_above(run, baseline, chance)?, percent(chance));
    Some(format!(
        "Unchanged, the model’s {accuracy} is not clearly above chance ({chance}) on these images, so it may have little accuracy to lose."
    ))
}

/// Images that are all of one class say nothing of this.
pub(super) fn no_better_than_commonest(run: &ImageRun, baseline: &ConditionSummary) -> Option<String> {
    let ((_, class), majority) = (run.commonest_class()?, run.majority()?);
    let accuracy =
        not_above(run, baseline, majority).filter(|_| Some(majority) > baseline.chance && majority < 1.0)?;
    Some(format!(
        "Its {accuracy} is not clearly better than always giving the commonest class, {}, which scores {}.",
        quote(&run.details.answers[class]),
        percent(majority)
    ))
}

fn too_few(run: &ImageRun, baseline: &ConditionSummary) -> Option<String> {
    // Even if every image flipped one way, McNemar's p would be twice a half to the power of their number.
    let conditions =
        (1..=run.perturbed_conditions().len()).filter(|&place| run.under(place).next().is_some()).count();
    let is_hopeless = !is_clear(2.0 * 0.5_f64.powi(baseline.n.min(100) as i32) * conditions as f64);
    (is_hopeless && run.is_complete() && baseline.accuracy.is_some()).then(|| {
        let (images, conditions) = (count(baseline.n, "image"), count(conditions, "condition"));
        format!("With {images} and {conditions}, no change can be told from luck. Use more images.")
    })
}

pub(super) fn left_out(run: &ImageRun, Guard { property, classes, places }: &Guard) -> String {
    const SHOWN: usize = 4;
    let conditions = run.perturbed_conditions();
    let mut changes = Vec::from_iter(places.iter().map(|place| conditions[place - 1].perturbation.label));
    changes.dedup();
    let labels = Vec::from_iter(classes.iter().take(SHOWN).map(|&class| quote(&run.details.answers[class])))
        .join(", ");
    let more =
        if classes.len() > SHOWN { format!(" and {} more", classes.len() - SHOWN) } else { String::new() };
    format!(
        "The labels tell images apart by {property}, so where a change alters that ({}), the images of {labels}{more} are left out.",
        changes.join(", ")
    )
}
