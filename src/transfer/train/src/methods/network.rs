//! The MLP. Under one seed, every method starts it alike and deals it the same rows.

use brittle_labs_train::descent::{Optimiser, Rule, Weights};
use brittle_labs_train::dice::{TensorRng, matrix};
use burn::tensor::Tensor;
use burn::tensor::activation::relu;

use super::Examples;
use super::objectives::Objective;
use super::pseudo_domains::Clusters;

const HIDDEN: usize = 64;
pub const STEPS: usize = 300;
/// A batch is from at most this many domains, so that a step costs the same however many there are.
const BATCH_DOMAINS: usize = 4;
const TUNING_STEPS: usize = 30;
const RULE: Rule = Rule::AdamW { rate: 0.002, decay: 0.1 };
/// Pseudo-domains are mapped anew this often.
const REFRESH: usize = 50;

#[derive(Clone)]
pub struct Network {
    /// The hidden layer, the output layer, and the latter's bias.
    pub weights: Weights,
    clusters: Option<Clusters>,
}

pub struct Pass {
    /// What the output layer reads.
    pub features: Tensor<2>,
    pub scores: Tensor<2>,
}

/// As many rows of each of a few domains, one domain after another. That number is even.
pub struct Batch {
    pub x: Tensor<2>,
    /// Each row's share in each class.
    pub y: Tensor<2>,
    /// Their places among those of the examples.
    pub domains: Vec<usize>,
}

impl Batch {
    fn deal(Examples { x, width, labels, classes, domains }: &Examples, dice: &mut TensorRng) -> Self {
        let mut chosen = match domains.len() > BATCH_DOMAINS {
            true => dice.order(domains.len()),
            false => Vec::from_iter(0..domains.len()),
        };
        chosen.truncate(BATCH_DOMAINS);
        let each = 2 * (64 / chosen.len()).min(32);
        let rows = Vec::from_iter(
            chosen
                .iter()
                .flat_map(|&domain| vec![&domains[domain]; each])
                .map(|rows| rows[dice.below(rows.len())]),
        );
        let y = rows.iter().flat_map(|&row| (0..*classes).map(move |class| f32::from(labels[row] == class)));
        Self {
            x: matrix(
                Vec::from_iter(rows.iter().map(|row| &x[row * width..][..*width])).concat(),
                *width,
                &dice.device,
            ),
            y: matrix(y.collect(), *classes, &dice.device),
            domains: chosen,
        }
    }

    /// `[domains, rows of each, columns]`
    pub fn by_domain(&self, own: Tensor<2>) -> Tensor<3> {
        let [rows, columns] = own.dims();
        own.reshape([self.domains.len(), rows / self.domains.len(), columns])
    }
}

impl Network {
    pub fn fit(examples: &Examples, method: &str, dice: &TensorRng) -> Self {
        let clusters =
            (method == "pseudo-domains").then(|| Clusters::find(examples, &mut dice.named("clusters")));
        let (mut start, classes) = (dice.named("weights"), examples.classes);
        let reads = if clusters.is_some() { 2 * HIDDEN } else { HIDDEN };
        let weights =
            vec![start.layer(examples.width, HIDDEN), start.layer(reads, classes), start.row(classes, 0.0)];
        Self { weights, clusters }.train(
            examples,
            Objective::new(method, examples.domains.len(), dice),
            STEPS,
            dice,
        )
    }

    /// After a few plain steps on other rows.
    pub fn tuned(&self, examples: &Examples, dice: &TensorRng) -> Self {
        self.clone().train(examples, Objective::Plain, TUNING_STEPS, dice)
    }

    fn train(
        mut self,
        examples: &Examples,
        mut objective: Objective,
        steps: usize,
        dice: &TensorRng,
    ) -> Self {
        let (mut optimiser, mut dice) = (Optimiser::default(), dice.named("batches"));
        for step in 0..steps {
            if let Some(clusters) = self.clusters.as_mut().filter(|_| step % REFRESH == 0) {
                clusters.map(|x| relu(x.matmul(self.weights[0].clone())));
            }
            let gradient = objective.gradient(&self, Batch::deal(examples, &mut dice), step);
            optimiser.step(&mut self.weights, gradient, RULE);
        }
        self
    }

    pub fn pass(&self, weights: &[Tensor<2>], x: &Tensor<2>) -> Pass {
        let mut features = relu(x.clone().matmul(weights[0].clone()));
        if let Some(clusters) = &self.clusters {
            features = Tensor::cat(vec![features, clusters.of(x)], 1);
        }
        Pass { scores: features.clone().matmul(weights[1].clone()) + weights[2].clone(), features }
    }
}
