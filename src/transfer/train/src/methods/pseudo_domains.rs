//! Clusters of the inputs, each mapped into the network's hidden features by kernel ridge regression.

use brittle_labs_train::dice::{TensorRng, matrix};
use brittle_probes::maths::statistics::argmax;
use burn::tensor::Tensor;
use nalgebra::DMatrix;

use super::{Examples, read};

const PER_CLASS: usize = 5;
/// The clusters are of at most this many rows.
const SAMPLE: usize = 2000;
const ROUNDS: usize = 10;

#[derive(Clone)]
pub struct Clusters {
    sample: Tensor<2>,
    centres: Tensor<2>,
    /// From the sample's features to the regression's value at each centre.
    smoother: Tensor<2>,
    mapped: Option<Tensor<2>>,
}

/// `[rows, clusters]`, with a one for the nearest.
fn members(x: &Tensor<2>, centres: &Tensor<2>) -> Tensor<2> {
    let (count, across) = (centres.dims()[0], centres.clone().transpose());
    let nearness = read(x.clone().matmul(across.clone()) - across.square().sum_dim(0) / 2.0);
    let nearest =
        nearness.chunks(count).map(|row| argmax(&Vec::from_iter(row.iter().map(|&own| f64::from(own)))));
    matrix(
        nearest.flat_map(|own| (0..count).map(move |at| f32::from(at == own))).collect(),
        count,
        &x.device(),
    )
}

/// `[clusters, rows]`, which takes each cluster's mean.
fn averager(x: &Tensor<2>, centres: &Tensor<2>) -> Tensor<2> {
    let members = members(x, centres).transpose();
    members.clone() / members.sum_dim(1).clamp_min(1.0)
}

impl Clusters {
    /// By k-means, from rows at random.
    pub fn find(Examples { x, width, labels, classes, .. }: &Examples, dice: &mut TensorRng) -> Self {
        let rows = Vec::from_iter(
            dice.order(labels.len()).into_iter().take(SAMPLE).map(|row| &x[row * width..][..*width]),
        );
        let (sample, count) =
            (matrix(rows.concat(), *width, &dice.device), rows.len().min(PER_CLASS * classes));
        let first = sample.clone().narrow(0, 0, count);
        let centres =
            (0..ROUNDS).fold(first, |centres, _| averager(&sample, &centres).matmul(sample.clone()));

        let points = DMatrix::from_iterator(*width, count, read(centres.clone()).into_iter().map(f64::from));
        let distances =
            DMatrix::from_fn(count, count, |a, b| (points.column(a) - points.column(b)).norm_squared());
        let mut apart = Vec::from_iter(distances.iter().copied().filter(|&own| own > 0.0));
        apart.sort_by(f64::total_cmp);
        let median = apart.get(apart.len() / 2).unwrap_or(&1.0);
        let kernel = distances.map(|own| (-own / (2.0 * median)).exp());
        let fitted = (&kernel + DMatrix::identity(count, count))
            .cholesky()
            .expect("the ridge makes it definite")
            .solve(&kernel);
        let fitted = matrix(fitted.iter().map(|&own| own as f32).collect(), count, &dice.device);
        Self { smoother: fitted.matmul(averager(&sample, &centres)), sample, centres, mapped: None }
    }

    /// Follows the network's `hidden` layer as it is now.
    pub fn map(&mut self, hidden: impl FnOnce(Tensor<2>) -> Tensor<2>) {
        self.mapped = Some(self.smoother.clone().matmul(hidden(self.sample.clone())));
    }

    /// For each row, its mapped centre.
    pub fn of(&self, x: &Tensor<2>) -> Tensor<2> {
        members(x, &self.centres).matmul(self.mapped.clone().expect("training maps them first"))
    }
}
