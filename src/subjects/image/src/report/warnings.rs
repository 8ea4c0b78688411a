//! Reasons not to take a finding at face value.

use brittle_base::format::{count, percent, quote};
use brittle_base::stats::{is_above, is_clear};
use brittle_eval::summary::{ConditionSummary, Warning};

use super::MIN_IMAGES;
use crate::ImageRun;
use crate::guard::Guard;
use crate::run::ImageResults;
use crate::small_cnn::SMALL_CNN;

/// Sets that were cut from ImageNet's training photos, as their names are written without punctuation.
const FROM_IMAGENET: [&str; 3] = ["imagenette", "imagewoof", "tinyimagenet"];

pub(super) fn warnings(run: &ImageRun, baseline: &ConditionSummary) -> Vec<Warning> {
    let candidates = [
        ("training-photos", training_photos(run)),
        ("at-chance", at_chance(run, baseline)),
        ("majority", no_better_than_commonest(run, baseline)),
        ("too-few", too_few(run, baseline)),
    ];
    let guarded = run.details.guards.iter().map(|guard| ("left-out", Some(left_out(run, guard))));
    candidates
        .into_iter()
        .chain(guarded)
        .filter_map(|(id, message)| Some(Warning { id: id.into(), message: message? }))
        .collect()
}

fn training_photos(run: &ImageRun) -> Option<String> {
    let name = run.experiment.data.name.to_lowercase().replace(['-', '_', ' '], "");
    (run.experiment.model.id != SMALL_CNN && FROM_IMAGENET.iter().any(|set| name.contains(set))).then(|| {
        "Most of these photos are from ImageNet’s training set. A model that was trained on ImageNet has \
         seen them, so it scores higher here than it would on new photos."
            .into()
    })
}

/// The unchanged accuracy, if it rests on enough images and is not clearly above `threshold`.
fn accuracy_if_not_above(run: &ImageRun, baseline: &ConditionSummary, threshold: f64) -> Option<String> {
    let accuracy = baseline.accuracy.filter(|_| baseline.n >= MIN_IMAGES)?;
    (!is_above(run.pairs(0).kept, baseline.n, threshold)).then(|| percent(accuracy))
}

fn at_chance(run: &ImageRun, baseline: &ConditionSummary) -> Option<String> {
    let chance = baseline.chance?;
    let accuracy = accuracy_if_not_above(run, baseline, chance)?;
    let chance = percent(chance);
    Some(format!(
        "Unchanged, the model’s {accuracy} is not clearly above chance ({chance}) on these images, so it \
         may have little accuracy to lose."
    ))
}

pub(super) fn no_better_than_commonest(run: &ImageRun, baseline: &ConditionSummary) -> Option<String> {
    let (_, class) = run.commonest_class()?;
    // Balanced classes are covered by the warning about chance, and no model can beat a majority of 100%.
    let majority = run.majority().filter(|&majority| Some(majority) > baseline.chance && majority < 1.0)?;
    let accuracy = accuracy_if_not_above(run, baseline, majority)?;
    Some(format!(
        "Its {accuracy} is not clearly better than always giving the commonest class, {}, which scores {}.",
        quote(&run.details.answers[class]),
        percent(majority)
    ))
}

fn too_few(run: &ImageRun, baseline: &ConditionSummary) -> Option<String> {
    let has_images = |&condition: &usize| run.under(condition).next().is_some();
    let conditions = (1..=run.perturbed_conditions().len()).filter(has_images).count();
    // Even if every image flipped one way, McNemar's p would be twice a half to the power of their number.
    let smallest_p = 2.0 * 0.5_f64.powi(baseline.n.min(100) as i32);
    let is_hopeless = !is_clear(smallest_p * conditions as f64);
    (is_hopeless && run.is_complete() && baseline.accuracy.is_some()).then(|| {
        let images = count(baseline.n, "image");
        let conditions = count(conditions, "condition");
        format!("With {images} and {conditions}, no change can be told from luck. Use more images.")
    })
}

/// Says which images a guard leaves out, and under which changes.
pub(super) fn left_out(run: &ImageRun, Guard { property, classes, conditions }: &Guard) -> String {
    const SHOWN_LABELS: usize = 4;
    let perturbed = run.perturbed_conditions();
    let mut changes: Vec<_> =
        conditions.iter().map(|index| perturbed[index - 1].perturbation.label).collect();
    changes.dedup();
    let labels: Vec<_> =
        classes.iter().take(SHOWN_LABELS).map(|&class| quote(&run.details.answers[class])).collect();
    let more = match classes.len() - labels.len() {
        0 => String::new(),
        unnamed => format!(" and {unnamed} more"),
    };
    format!(
        "The labels tell images apart by {property}, so where a change alters that ({}), the images of \
         {}{more} are left out.",
        changes.join(", "),
        labels.join(", ")
    )
}
