//! Clusters of the inputs, each mapped into the network's hidden features by kernel ridge regression.

use brittle_probes::maths::statistics::argmax;
use brittle_tensors::{TensorRng, matrix};
use burn::tensor::Tensor;
use nalgebra::DMatrix;

use super::examples::Examples;
use super::read;

const CLUSTERS_PER_CLASS: usize = 5;
/// The most rows that are clustered.
const SAMPLE_SIZE: usize = 2000;
const K_MEANS_ROUNDS: usize = 10;

/// The pseudo-domains of a training set.
#[derive(Clone)]
pub struct Clusters {
    /// `[sampled rows, inputs]`
    sample: Tensor<2>,
    /// `[clusters, inputs]`
    centres: Tensor<2>,
    /// `[clusters, sampled rows]`: takes the sample's hidden features to the fitted value at each centre.
    smoother: Tensor<2>,
    /// `[clusters, hidden features]`: those values.
    mapped_centres: Option<Tensor<2>>,
}

/// `[rows, clusters]`, with a one for each row's nearest centre.
fn memberships(x: &Tensor<2>, centres: &Tensor<2>) -> Tensor<2> {
    let [count, _] = centres.dims();
    let columns = centres.clone().transpose();
    // The nearest centre c has the largest x·c − ‖c‖²/2.
    let nearness = read(x.clone().matmul(columns.clone()) - columns.square().sum_dim(0) / 2.0);
    let one_hot = |row: &[f32]| {
        let nearest = argmax(&row.iter().copied().map(f64::from).collect::<Vec<_>>());
        (0..count).map(move |cluster| f32::from(cluster == nearest))
    };
    matrix(nearness.chunks(count).flat_map(one_hot).collect(), count, &x.device())
}

/// `[clusters, rows]`: multiplying by this takes each cluster's mean.
fn averager(x: &Tensor<2>, centres: &Tensor<2>) -> Tensor<2> {
    let members = memberships(x, centres).transpose();
    members.clone() / members.sum_dim(1).clamp_min(1.0)
}

/// `[clusters, clusters]`: (K + I)⁻¹K, which takes a value at each centre to the regression's fit there. K is
/// a Gaussian kernel whose width is the median distance between centres.
fn ridge_fit(centres: &Tensor<2>) -> Tensor<2> {
    let [count, width] = centres.dims();
    let points = DMatrix::from_iterator(width, count, read(centres.clone()).into_iter().map(f64::from));
    let squared_distances =
        DMatrix::from_fn(count, count, |a, b| (points.column(a) - points.column(b)).norm_squared());
    let mut positive: Vec<_> = squared_distances.iter().copied().filter(|&distance| distance > 0.0).collect();
    positive.sort_by(f64::total_cmp);
    let median = positive.get(positive.len() / 2).unwrap_or(&1.0);
    let kernel = squared_distances.map(|distance| (-distance / (2.0 * median)).exp());
    let with_ridge = &kernel + DMatrix::identity(count, count);
    let fit = with_ridge.cholesky().expect("the ridge makes it definite").solve(&kernel);
    matrix(fit.iter().map(|&value| value as f32).collect(), count, &centres.device())
}

impl Clusters {
    /// Runs k-means, starting from random rows.
    pub fn find(examples: &Examples, rng: &mut TensorRng) -> Self {
        let mut rows = rng.order(examples.labels.len());
        rows.truncate(SAMPLE_SIZE);
        let sample = examples.inputs_of(&rows, &rng.device);
        let mut centres = sample.clone().narrow(0, 0, rows.len().min(CLUSTERS_PER_CLASS * examples.classes));
        for _ in 0..K_MEANS_ROUNDS {
            centres = averager(&sample, &centres).matmul(sample.clone());
        }
        let smoother = ridge_fit(&centres).matmul(averager(&sample, &centres));
        Self { sample, centres, smoother, mapped_centres: None }
    }

    /// Maps the centres through the network's `hidden` layer as it is at this step.
    pub fn remap(&mut self, hidden: impl FnOnce(&Tensor<2>) -> Tensor<2>) {
        self.mapped_centres = Some(self.smoother.clone().matmul(hidden(&self.sample)));
    }

    /// `[rows, hidden features]`
    pub fn mapped_centres_of(&self, x: &Tensor<2>) -> Tensor<2> {
        memberships(x, &self.centres).matmul(self.mapped_centres.clone().expect("training maps them first"))
    }
}
