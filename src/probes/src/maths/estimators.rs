//! Scores that follow accuracy without seeing a label.

use super::linear::{Vectors, inner};
use super::statistics::{argmax, order};

/// The most items that one of GdScore's gradients is over.
const MAX_BATCH: usize = 128;
/// The `p` of the norm that GdScore takes of a gradient.
const NORM_POWER: f32 = 0.3;
/// With less confidence than this, an item's pseudo-label is a random guess.
const MIN_CONFIDENCE: f64 = 0.5;
/// A smaller probability could become subnormal in single precision, which is very slow.
const NEGLIGIBLE: f64 = 1e-25;

/// The threshold of Average Thresholded Confidence (ATC; arXiv:2201.04234), from labelled items: as many of
/// their `scores` are below it as the model made `errors`.
pub fn atc_threshold(scores: &[f64], errors: usize) -> f64 {
    order(scores).get(errors).map_or(f64::INFINITY, |&index| scores[index])
}

/// ATC's estimate of accuracy, which is the share of the scores that reach the threshold.
pub fn atc(scores: &[f64], threshold: f64) -> f64 {
    scores.iter().filter(|&&score| score >= threshold).count() as f64 / scores.len() as f64
}

/// GdScore (arXiv:2401.08909): the norm of the cross-entropy's gradient with respect to the output layer's
/// weights, with the model's own answers as labels. An item that it is unsure of gets its class of `guesses`.
///
/// That gradient is the mean over the items of `(probabilities − label) · featuresᵀ`. The score is the mean
/// over batches of about equal size, since a small batch would score higher.
pub fn gdscore(probabilities: &[Vec<f64>], features: &Vectors, guesses: &[usize]) -> f64 {
    let items = probabilities.len();
    let classes = probabilities.iter().map(Vec::len).max().unwrap_or(1);
    let mut residuals = Vectors::zeros(items, classes);
    for (item, shares) in probabilities.iter().enumerate() {
        for (class, &share) in shares.iter().enumerate().filter(|&(_, &share)| share > NEGLIGIBLE) {
            residuals[(item, class)] = share;
        }
        let answer = argmax(shares);
        let label = if shares[answer] >= MIN_CONFIDENCE { answer } else { guesses[item] };
        residuals[(item, label)] -= 1.0;
    }
    let batches = items.div_ceil(MAX_BATCH);
    let batch_score = |batch: usize| {
        let first = batch * items / batches;
        let count = (batch + 1) * items / batches - first;
        // [classes, features]
        let gradient =
            inner(&residuals.rows(first, count).into(), &features.columns(first, count).transpose());
        let powers =
            gradient.as_slice().iter().map(|&value| f64::from((value as f32).abs().powf(NORM_POWER)));
        powers.sum::<f64>().powf(1.0 / f64::from(NORM_POWER)) / count as f64
    };
    (0..batches).map(batch_score).sum::<f64>() / batches as f64
}
