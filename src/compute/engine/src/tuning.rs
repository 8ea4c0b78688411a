//! One step on the normalisation layers of a network, from their trained values.

use std::rc::Rc;

use brittle_image::judge::probabilities;
use burn::tensor::Tensor;

use crate::Result;
use crate::device::Compute;
use crate::kernels::upload;
use crate::models::dial::Dial;

const ADAM_EPSILON: f32 = 1e-8;

/// The rate and the weight decay are those of each authors' code.
pub(crate) struct Recipe {
    /// How much of a batch normalisation's statistics comes from the batch at hand.
    pub batch_share: f32,
    rate: f32,
    decay: f32,
}

pub(crate) const TENT: Recipe = Recipe { batch_share: 1.0, rate: 0.001, decay: 0.0 };
pub(crate) const TPT: Recipe = Recipe { batch_share: 0.0, rate: 0.005, decay: 0.01 };

/// A copy of a network in burn's own operations, with its dials.
pub(crate) struct Tunable<N: ?Sized> {
    pub network: Box<N>,
    pub dials: Vec<Rc<Dial>>,
}

impl<N: ?Sized> Tunable<N> {
    /// Every dial's gains and shifts, in turn.
    pub fn trained(&self) -> Vec<f32> {
        self.dials.iter().flat_map(|dial| &dial.trained).copied().collect()
    }

    pub fn set(&self, mut values: &[f32], batch_share: f32, needs_gradient: bool) {
        for dial in &self.dials {
            let own = values.split_off(..dial.trained.len()).expect("there is a value for each");
            let tensor = upload(own.into(), [own.len()], &dial.value.borrow().device());
            dial.value.replace(if needs_gradient { tensor.require_grad() } else { tensor });
            dial.batch_share.set(batch_share);
        }
    }

    /// Takes Adam's first step on a loss. `passes` makes each batch's logits when asked, and `slopes` gives the
    /// loss's slopes along each of their rows in turn.
    pub async fn tune(
        &self,
        compute: &Compute,
        Recipe { batch_share, rate, decay }: Recipe,
        passes: impl Iterator<Item = Tensor<2>>,
        mut slopes: impl FnMut(&[f32]) -> Vec<f32>,
    ) -> Result<()> {
        let trained = self.trained();
        let mut gradient = vec![0.0; trained.len()];
        self.set(&trained, batch_share, true);
        for logits in passes {
            let (rows, shape) = (compute.read(logits.clone().inner()).await?, logits.dims());
            let weights =
                upload(rows.chunks(shape[1]).flat_map(&mut slopes).collect(), shape, &logits.device());
            let gradients = (logits * weights).sum().backward();
            let own = self
                .dials
                .iter()
                .map(|dial| dial.value.borrow().grad(&gradients).expect("the logits depend on it"));
            let own = compute.read(Tensor::cat(own.collect(), 0)).await?;
            gradient.iter_mut().zip(own).for_each(|(sum, own)| *sum += own);
        }
        let step = |(value, slope): (&f32, f32)| {
            value * (1.0 - rate * decay) - rate * slope / (slope.abs() + ADAM_EPSILON)
        };
        self.set(&Vec::from_iter(trained.iter().zip(gradient).map(step)), batch_share, false);
        Ok(())
    }
}

/// The slope of the entropy of `mean` along one member's scores, if it is the mean of `count`.
pub(crate) fn entropy_slopes(scores: &[f32], mean: &[f32], count: usize) -> Vec<f32> {
    let (own, logarithms) = (probabilities(scores), mean.iter().map(|p| p.max(f32::MIN_POSITIVE).ln()));
    let expected: f32 = own.iter().zip(logarithms.clone()).map(|(p, logarithm)| p * logarithm).sum();
    own.iter().zip(logarithms).map(|(p, logarithm)| p * (expected - logarithm) / count as f32).collect()
}
