//! How well confidence matches accuracy, over bins of equal width (arXiv:1706.04599).

use super::significance::distribution_of_sum;

/// The number of bins.
pub const BINS: usize = 10;

/// The answers whose confidence is in one tenth of its range.
#[derive(Clone, Copy, Debug, Default)]
pub struct Bin {
    pub answers: usize,
    /// How many of the answers are right.
    pub right: usize,
    pub confidence_sum: f64,
}

/// Each bin includes its upper end.
fn bin_of(confidence: f64) -> usize {
    ((confidence * BINS as f64).ceil() as usize).clamp(1, BINS) - 1
}

/// The bins of a reliability diagram.
pub fn reliability(confidences: &[f64], is_right: &[bool]) -> [Bin; BINS] {
    let mut bins = [Bin::default(); BINS];
    for (&confidence, &is_right) in confidences.iter().zip(is_right) {
        let bin = &mut bins[bin_of(confidence)];
        bin.answers += 1;
        bin.right += usize::from(is_right);
        bin.confidence_sum += confidence;
    }
    bins
}

/// The expected calibration error (ECE): the gap between each bin's accuracy and its mean confidence,
/// weighted by its share of the answers. The bins must not all be empty.
pub fn calibration_error(bins: &[Bin]) -> f64 {
    let gaps: f64 = bins.iter().map(|bin| (bin.right as f64 - bin.confidence_sum).abs()).sum();
    gaps / bins.iter().map(|bin| bin.answers).sum::<usize>() as f64
}

/// The mean [`calibration_error`] of a calibrated model that gives answers with these confidences. It is
/// above zero, because each bin's count of right answers varies by luck.
pub fn calibration_error_by_chance(confidences: &[f64]) -> f64 {
    let mean_gap = |bin: usize| {
        let members = confidences.iter().copied().filter(|&confidence| bin_of(confidence) == bin);
        let expected: f64 = members.clone().sum();
        let chances = distribution_of_sum(members.map(|confidence| (1, confidence)));
        chances
            .iter()
            .enumerate()
            .map(|(right, chance)| chance * (right as f64 - expected).abs())
            .sum::<f64>()
    };
    (0..BINS).map(mean_gap).sum::<f64>() / confidences.len() as f64
}
