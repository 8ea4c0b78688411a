//! A trained MLP. Under one seed, every method starts from the same weights and draws the same rows.

use brittle_tensors::TensorRng;
use brittle_tensors::training::{Trainer, UpdateRule, Weights};
use burn::tensor::Tensor;

use super::examples::Examples;
use super::method::NetworkMethod;
use super::mlp::{Mlp, MlpPass};
use super::objectives::{DomainLoss, DomainObjective};
use super::pseudo_domains::Clusters;

const STEPS: usize = 300;
const FINE_TUNING_STEPS: usize = 30;
const RULE: UpdateRule = UpdateRule::adam_w(0.002, 0.1);

/// The MLP with its weights.
#[derive(Clone)]
pub struct Network {
    mlp: Mlp,
    pub weights: Weights,
}

impl Network {
    pub fn fit(examples: &Examples, method: NetworkMethod, rng: &TensorRng) -> Self {
        let has_clusters = method == NetworkMethod::PseudoDomains;
        let mlp =
            Mlp { clusters: has_clusters.then(|| Clusters::find(examples, &mut rng.named("clusters"))) };
        let weights = mlp.initial_weights(examples, &mut rng.named("weights"));
        let loss = match method {
            NetworkMethod::Plain | NetworkMethod::PseudoDomains => DomainLoss::Mean,
            NetworkMethod::GroupDro => {
                DomainLoss::GroupDro { log_weights: vec![0.0; examples.domains.len()] }
            }
            NetworkMethod::Coral => DomainLoss::Coral,
            NetworkMethod::Irm => DomainLoss::Irm { warm_up_steps: STEPS / 3 },
            NetworkMethod::Mixup => DomainLoss::Mixup(rng.named("mixup")),
            NetworkMethod::DspReg => DomainLoss::DspReg,
        };
        Self { mlp, weights }.train(examples, loss, STEPS, rng)
    }

    /// A copy, after a few plain steps on other rows.
    pub fn fine_tuned(&self, examples: &Examples, rng: &TensorRng) -> Self {
        self.clone().train(examples, DomainLoss::Mean, FINE_TUNING_STEPS, rng)
    }

    fn train(self, examples: &Examples, loss: DomainLoss, steps: usize, rng: &TensorRng) -> Self {
        let mut objective =
            DomainObjective { mlp: self.mlp, examples, loss, batch_rng: rng.named("batches") };
        let mut trainer = Trainer::new(self.weights, RULE);
        for _ in 0..steps {
            trainer.step(&mut objective);
        }
        Self { mlp: objective.mlp, weights: trainer.into_weights() }
    }

    pub fn pass(&self, x: &Tensor<2>) -> MlpPass {
        self.mlp.pass(&self.weights, x)
    }
}
