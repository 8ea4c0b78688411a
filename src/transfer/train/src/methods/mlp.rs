//! The forward pass of the MLP, which has one hidden layer.

use brittle_tensors::TensorRng;
use brittle_tensors::training::Weights;
use burn::tensor::Tensor;
use burn::tensor::activation::relu;

use super::examples::Examples;
use super::pseudo_domains::Clusters;

const HIDDEN: usize = 64;

/// The MLP apart from its weights, which are the hidden layer, the output layer, and the latter's bias.
#[derive(Clone)]
pub struct Mlp {
    /// With pseudo-domains, the output layer also reads where a row's cluster lies among the hidden features.
    pub clusters: Option<Clusters>,
}

/// What the MLP makes of some rows.
pub struct MlpPass {
    /// `[rows, width]`, which the output layer reads.
    pub features: Tensor<2>,
    /// `[rows, classes]`
    pub scores: Tensor<2>,
}

impl Mlp {
    pub fn initial_weights(&self, examples: &Examples, rng: &mut TensorRng) -> Weights {
        let features = if self.clusters.is_some() { 2 * HIDDEN } else { HIDDEN };
        vec![
            rng.layer(examples.width, HIDDEN),
            rng.layer(features, examples.classes),
            rng.row(examples.classes, 0.0),
        ]
    }

    pub fn pass(&self, weights: &[Tensor<2>], x: &Tensor<2>) -> MlpPass {
        let mut features = hidden_features(weights, x);
        if let Some(clusters) = &self.clusters {
            features = Tensor::cat(vec![features, clusters.mapped_centres_of(x)], 1);
        }
        MlpPass { scores: features.clone().matmul(weights[1].clone()) + weights[2].clone(), features }
    }

    /// Brings any clusters up to date with the hidden layer.
    pub fn remap_clusters(&mut self, weights: &[Tensor<2>]) {
        if let Some(clusters) = &mut self.clusters {
            clusters.remap(|x| hidden_features(weights, x));
        }
    }
}

fn hidden_features(weights: &[Tensor<2>], x: &Tensor<2>) -> Tensor<2> {
    relu(x.clone().matmul(weights[0].clone()))
}
