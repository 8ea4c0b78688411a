//! Layers that act on each token alone. Activations are `[batch, tokens, width]`.

use burn::tensor::Tensor;

use crate::Result;
use crate::files::Files;
use crate::kernels::matmul_transposed;
use crate::taps::Tap;
use crate::weights::Weights;

/// `x · Wᵀ`, without a bias.
pub(crate) struct Linear {
    /// `[1, outputs, inputs]`
    pub weight: Tensor<3>,
}

impl Linear {
    pub async fn load(
        weights: &Weights<'_, impl Files>,
        name: &str,
        inputs: usize,
        outputs: usize,
    ) -> Result<Self> {
        let weight = weights.tensor(&format!("{name}.weight"), [outputs, inputs]).await?;
        Ok(Self { weight: weight.reshape([1, outputs, inputs]) })
    }

    pub fn forward(&self, x: Tensor<3>) -> Tensor<3> {
        let [batch, tokens, inputs] = x.dims();
        let outputs = self.weight.dims()[1];
        matmul_transposed(x.reshape([1, batch * tokens, inputs]), self.weight.clone())
            .reshape([batch, tokens, outputs])
    }
}

/// `x / √(mean(x²) + ε) · weight`
pub(crate) struct RmsNorm {
    /// `[1, 1, width]`
    pub weight: Tensor<3>,
    pub epsilon: f32,
}

impl RmsNorm {
    pub async fn load(
        weights: &Weights<'_, impl Files>,
        name: &str,
        width: usize,
        epsilon: f32,
    ) -> Result<Self> {
        let weight = weights.tensor(&format!("{name}.weight"), [width]).await?;
        Ok(Self { weight: weight.reshape([1, 1, width]), epsilon })
    }

    pub fn forward(&self, x: Tensor<3>) -> Tensor<3> {
        let root_mean_square = ((x.clone() * x.clone()).mean_dim(2) + self.epsilon).sqrt();
        x / root_mean_square * self.weight.clone()
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Activation {
    Relu,
    Silu,
    /// GELU's tanh approximation, which transformers calls `gelu_new`.
    GeluTanh,
}

impl Activation {
    pub fn apply(self, x: Tensor<3>) -> Tensor<3> {
        // Both smooth ones are x · σ(z), since (1 + tanh(u)) / 2 = σ(2u).
        const TWICE_ROOT_2_OVER_PI: f32 = 1.595_769;
        let minus_z = match self {
            Self::Relu => return x.clamp_min(0.0),
            Self::Silu => -x.clone(),
            Self::GeluTanh => {
                (x.clone() * x.clone() * (-0.044_715 * TWICE_ROOT_2_OVER_PI) - TWICE_ROOT_2_OVER_PI)
                    * x.clone()
            }
        };
        // WGSL leaves an overflowing `exp` undefined, and T5's activations are large.
        x / (minus_z.clamp_max(60.0).exp() + 1.0)
    }
}

/// `down(activation(gate(x)) · up(x))`, or without `up` a plain two-layer network.
pub(crate) struct FeedForward {
    pub gate: Linear,
    pub up: Option<Linear>,
    pub down: Linear,
    pub activation: Activation,
}

impl FeedForward {
    pub fn forward(&self, x: Tensor<3>) -> Tensor<3> {
        let gate = self.activation.apply(self.gate.forward(x.clone()));
        self.down.forward(match &self.up {
            Some(up) => gate * up.forward(x),
            None => gate,
        })
    }
}

/// A layer on a residual connection, normalised before it: `x + layer(norm(x))`.
pub(crate) struct Residual<L> {
    pub norm: RmsNorm,
    pub layer: L,
}

impl<L> Residual<L> {
    pub fn forward(&self, x: Tensor<3>, run: impl FnOnce(&L, Tensor<3>) -> Tensor<3>) -> Tensor<3> {
        run(&self.layer, self.norm.forward(x.clone())) + x
    }
}

/// Blocks and a last normalisation, with the taps that [`Tap`] lists.
pub(crate) struct Stack<B> {
    pub name: &'static str,
    pub blocks: Vec<B>,
    pub norm: RmsNorm,
}

impl<B> Stack<B> {
    pub fn forward(
        &self,
        embedded: Tensor<3>,
        tap: &mut Tap,
        run: impl Fn(&B, Tensor<3>) -> Tensor<3>,
    ) -> Tensor<3> {
        let name = self.name;
        let mut x = tap(&format!("{name}.embedding"), embedded);
        for (index, block) in self.blocks.iter().enumerate() {
            x = tap(&format!("{name}.{index}"), run(block, x));
        }
        tap(&format!("{name}.output"), self.norm.forward(x))
    }
}
