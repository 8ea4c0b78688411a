//! Layers that act on each token alone. Activations are `[tokens, width]`.

use brittle_cpu::{Activation, Finish, Matrix};
use burn::tensor::Tensor;

use crate::Result;
use crate::files::Files;
use crate::kernels::{Linear, rms_norm, upload};
use crate::taps::Tap;
use crate::weights::Weights;

pub(crate) struct RmsNorm {
    weight: Tensor<1>,
    epsilon: f32,
}

impl RmsNorm {
    pub async fn load(
        weights: &Weights<'_, impl Files>,
        name: &str,
        width: usize,
        epsilon: f32,
    ) -> Result<Self> {
        let values = weights.matrix(name, &[width]).await?.values();
        Ok(Self { weight: upload(values, [width], weights.device), epsilon })
    }

    pub fn forward(&self, x: &Tensor<2>) -> Tensor<2> {
        rms_norm(x, &self.weight, self.epsilon)
    }
}

/// `x + down(activation(gate(y)) · up(y))` with `y = norm(x)`, or the same without `up`.
pub(crate) struct FeedForward {
    norm: RmsNorm,
    /// `gate`, or the rows of `gate` and `up` in turn.
    widening: Linear,
    gated: bool,
    activation: Activation,
    down: Linear,
}

impl FeedForward {
    /// `names` are those of `gate`, `up` if there is one, and `down`.
    pub async fn load(
        weights: &Weights<'_, impl Files>,
        norm: RmsNorm,
        (gate, up, down): (String, Option<String>, String),
        [width, inner]: [usize; 2],
        activation: Activation,
    ) -> Result<Self> {
        let mut widening = weights.matrix(&gate, &[inner, width]).await?;
        if let Some(up) = &up {
            widening = Matrix::interleave(widening, weights.matrix(up, &[inner, width]).await?);
        }
        let down = Linear::new(weights.matrix(&down, &[width, inner]).await?, weights.device);
        Ok(Self {
            norm,
            widening: Linear::new(widening, weights.device),
            gated: up.is_some(),
            activation,
            down,
        })
    }

    pub fn forward(&self, x: &Tensor<2>) -> Tensor<2> {
        let finish =
            if self.gated { Finish::Gate(self.activation) } else { Finish::Activate(self.activation) };
        self.down.finished(&self.widening.finished(&self.norm.forward(x), finish), Finish::Add(x))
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
        embedded: Tensor<2>,
        tap: &mut Tap,
        run: impl Fn(&B, &Tensor<2>) -> Tensor<2>,
    ) -> Tensor<2> {
        let name = self.name;
        let mut x = tap(&format!("{name}.embedding"), embedded);
        for (index, block) in self.blocks.iter().enumerate() {
            x = tap(&format!("{name}.{index}"), run(block, &x));
        }
        tap(&format!("{name}.output"), self.norm.forward(&x))
    }
}
