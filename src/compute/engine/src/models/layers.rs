//! Layers that act on each token alone. Activations are `[tokens, width]`.

use std::rc::Rc;

use brittle_base::format::quote;
use brittle_cpu::{Activation, Finish, Matrix, rowwise};
use burn::tensor::{Device, Tensor};

use super::dial::Dial;
use crate::files::ModelFiles;
use crate::kernels::{Linear, normalize, upload};
use crate::taps::Tap;
use crate::weights::Weights;
use crate::{Error, Result};

pub(crate) struct Norm {
    norm: rowwise::Norm,
    learned: Tensor<1>,
    /// Takes the place of `learned`.
    dial: Option<Rc<Dial>>,
}

impl Norm {
    pub fn new(norm: rowwise::Norm, learned: Vec<f32>, device: &Device) -> Self {
        let count = learned.len();
        Self { norm, learned: upload(learned, [count], device), dial: None }
    }

    pub async fn load(
        weights: &Weights<'_, impl ModelFiles>,
        name: &str,
        norm: rowwise::Norm,
    ) -> Result<Self> {
        let mut learned = weights.matrix(name, &[norm.width]).await?.values();
        if norm.centred {
            learned.extend(weights.tensor(&format!("{name}.bias"), &[norm.width]).await?.values());
        }
        let dial = weights.dials.map(|dials| Dial::enter(dials, learned.clone(), None, weights.device));
        Ok(Self { dial, ..Self::new(norm, learned, weights.device) })
    }

    pub fn forward(&self, x: &Tensor<2>) -> Tensor<2> {
        let set = self.dial.as_ref().map(|dial| dial.value.borrow());
        normalize(self.norm, x, set.as_deref().unwrap_or(&self.learned))
    }
}

/// Where a layer on a residual connection is normalised.
pub(crate) enum Residual {
    /// `x + layer(norm(x))`
    Before(Norm),
    /// `norm(x + layer(x))`, as in BERT.
    After(Norm),
}

impl Residual {
    /// The layer is `inner` and then `output`.
    pub fn around(
        &self,
        x: &Tensor<2>,
        output: &Linear,
        inner: impl FnOnce(&Tensor<2>) -> Tensor<2>,
    ) -> Tensor<2> {
        match self {
            Self::Before(norm) => output.finished(&inner(&norm.forward(x)), Finish::Add(x)),
            Self::After(norm) => norm.forward(&output.finished(&inner(x), Finish::Add(x))),
        }
    }
}

/// Layers that share their input, each with its count of outputs, as one. Biases are read if there are any.
pub(crate) async fn linear(
    weights: &Weights<'_, impl ModelFiles>,
    layers: &[(&str, usize)],
    inputs: usize,
) -> Result<Linear> {
    let (mut matrices, mut bias) = (Vec::new(), Vec::new());
    for &(name, outputs) in layers {
        matrices.push(weights.matrix(name, &[outputs, inputs]).await?);
        bias.extend(weights.bias(name, outputs).await?);
    }
    let matrix = Matrix::stack(matrices);
    if ![0, matrix.shape()[0]].contains(&bias.len()) {
        return Err(Error::unsupported(format!(
            "only some of the layers beside {} have a bias",
            layers[0].0
        )));
    }
    Ok(Linear::new(matrix, weights.device).biased(bias, weights.device))
}

/// The activation that a configuration names.
pub(crate) fn activation(name: &str) -> Result<Activation> {
    Ok(match name {
        "relu" => Activation::Relu,
        "silu" | "swish" => Activation::Silu,
        "gelu" => Activation::Gelu,
        "gelu_new" | "gelu_pytorch_tanh" => Activation::GeluTanh,
        _ => return Err(Error::unsupported(format!("its activation is {}", quote(name)))),
    })
}

/// `down(activation(gate(x)) · up(x))`, or the same without `up`, on a residual connection.
pub(crate) struct FeedForward {
    residual: Residual,
    /// `gate`, or the rows of `gate` and `up` in turn.
    widening: Linear,
    gated: bool,
    activation: Activation,
    down: Linear,
}

impl FeedForward {
    /// `names` are those of `gate`, `up` if there is one, and `down`. A gated network has no biases.
    pub async fn load(
        weights: &Weights<'_, impl ModelFiles>,
        residual: Residual,
        (gate, up, down): (String, Option<String>, String),
        [width, inner]: [usize; 2],
        activation: Activation,
    ) -> Result<Self> {
        let widening = match &up {
            Some(up) => {
                let gate = weights.matrix(&gate, &[inner, width]).await?;
                Linear::new(
                    Matrix::interleave(gate, weights.matrix(up, &[inner, width]).await?),
                    weights.device,
                )
            }
            None => linear(weights, &[(&gate, inner)], width).await?,
        };
        let down = linear(weights, &[(&down, width)], inner).await?;
        Ok(Self { residual, widening, gated: up.is_some(), activation, down })
    }

    pub fn forward(&self, x: &Tensor<2>) -> Tensor<2> {
        let finish =
            if self.gated { Finish::Gate(self.activation) } else { Finish::Activate(self.activation) };
        self.residual.around(x, &self.down, |x| self.widening.finished(x, finish))
    }
}

/// Blocks and any last normalisation, with the taps that [`Tap`] lists.
pub(crate) struct Stack<B> {
    pub name: &'static str,
    pub blocks: Vec<B>,
    pub norm: Option<Norm>,
}

impl<B> Stack<B> {
    pub fn forward(
        &self,
        embedded: Tensor<2>,
        tap: &mut Tap,
        mut run: impl FnMut(&B, &Tensor<2>) -> Tensor<2>,
    ) -> Tensor<2> {
        let name = self.name;
        let mut x = tap(&format!("{name}.embedding"), embedded);
        for (index, block) in self.blocks.iter().enumerate() {
            x = tap(&format!("{name}.{index}"), run(block, &x));
        }
        tap(&format!("{name}.output"), self.norm.as_ref().map_or_else(|| x.clone(), |norm| norm.forward(&x)))
    }
}
