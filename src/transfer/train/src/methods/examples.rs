//! Encoded rows, and the batches that the MLP draws from them.

use brittle_tensors::{TensorRng, matrix};
use burn::tensor::activation::log_softmax;
use burn::tensor::{Device, Tensor};

/// A batch is from at most this many domains, so that a step costs the same however many there are.
const BATCH_DOMAINS: usize = 4;
/// The most pairs of rows in a batch: in all, and from any one domain. IRM needs the rows in pairs.
const BATCH_PAIRS: usize = 64;
const DOMAIN_PAIRS: usize = 32;

/// The rows that a model is trained on.
pub struct Examples {
    /// `[rows, width]`, row by row. The last column is the constant one.
    pub x: Vec<f32>,
    pub width: usize,
    /// Each is below `classes`.
    pub labels: Vec<usize>,
    pub classes: usize,
    /// The indices of each domain's rows.
    pub domains: Vec<Vec<usize>>,
}

impl Examples {
    /// `[rows, width]`
    pub fn inputs_of(&self, rows: &[usize], device: &Device) -> Tensor<2> {
        let values: Vec<_> = rows.iter().map(|row| &self.x[row * self.width..][..self.width]).collect();
        matrix(values.concat(), self.width, device)
    }

    /// Draws rows with replacement, equally many from each of a few domains.
    pub fn draw_batch(&self, rng: &mut TensorRng) -> DomainBatch {
        let count = self.domains.len();
        let mut domains = if count > BATCH_DOMAINS { rng.order(count) } else { (0..count).collect() };
        domains.truncate(BATCH_DOMAINS);
        let rows_per_domain = 2 * (BATCH_PAIRS / domains.len()).min(DOMAIN_PAIRS);
        let mut rows = Vec::new();
        for &domain in &domains {
            let domain_rows = &self.domains[domain];
            rows.extend((0..rows_per_domain).map(|_| domain_rows[rng.below(domain_rows.len())]));
        }
        let one_hot = |&row: &usize| (0..self.classes).map(move |class| f32::from(self.labels[row] == class));
        DomainBatch {
            x: self.inputs_of(&rows, &rng.device),
            y: matrix(rows.iter().flat_map(one_hot).collect(), self.classes, &rng.device),
            domains,
        }
    }
}

/// The same even number of rows from each of a few domains, one domain after another.
pub struct DomainBatch {
    /// `[rows, width]`
    pub x: Tensor<2>,
    /// `[rows, classes]`: each row's share in each class.
    pub y: Tensor<2>,
    /// The indices of its domains among those of the examples.
    pub domains: Vec<usize>,
}

impl DomainBatch {
    /// From `[rows, columns]` to `[domains, rows of each, columns]`.
    pub fn by_domain(&self, values: Tensor<2>) -> Tensor<3> {
        let [rows, columns] = values.dims();
        values.reshape([self.domains.len(), rows / self.domains.len(), columns])
    }

    /// `[domains, 1]`: each domain's mean cross-entropy, for `[rows, classes]` scores.
    pub fn losses(&self, scores: Tensor<2>) -> Tensor<2> {
        let log_likelihoods = self.by_domain(log_softmax(scores, 1) * self.y.clone()).sum_dim(2);
        -log_likelihoods.mean_dim(1).reshape([self.domains.len(), 1])
    }
}
