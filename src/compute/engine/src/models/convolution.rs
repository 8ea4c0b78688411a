//! A convolution over square maps.

use std::rc::Rc;

use brittle_cpu::{Matrix, Window};
use burn::tensor::activation::relu;
use burn::tensor::{Device, Tensor};

use super::dial::{BATCH_NORM_EPSILON, Dial};
use crate::files::ModelFiles;
use crate::kernels::Linear;
use crate::weights::Weights;
use crate::{Error, Result};

/// Square maps, one after another.
#[derive(Clone)]
pub(super) struct Maps {
    /// `[pixels, channels]`
    pub values: Tensor<2>,
    pub side: usize,
}

impl Maps {
    /// A window on them. One that moves by less than its size is centred on each pixel.
    pub fn window(&self, kernel: usize, stride: usize) -> Window {
        let padding = if stride == kernel { 0 } else { (kernel - 1) / 2 };
        Window { side: self.side, channels: self.values.dims()[1], kernel, stride, padding }
    }
}

pub(super) struct Convolution {
    layer: Linear,
    kernel: usize,
    stride: usize,
    pub outputs: usize,
    /// The batch normalisation after it, unless that is folded in.
    dial: Option<Rc<Dial>>,
}

impl Convolution {
    /// `weights` is in the order that [`Window::convolve`] takes.
    pub fn new(weights: &[f32], bias: Vec<f32>, [kernel, stride]: [usize; 2], device: &Device) -> Self {
        let outputs = bias.len();
        let layer =
            Linear::new(Matrix::from_values(weights, weights.len() / outputs), device).biased(bias, device);
        Self { layer, kernel, stride, outputs, dial: None }
    }

    /// The layer called `name`, with the batch normalisation after it, if it has one, folded in.
    pub async fn load(
        weights: &Weights<'_, impl ModelFiles>,
        name: &str,
        norm: Option<&str>,
        [inputs, stride]: [usize; 2],
    ) -> Result<Self> {
        let Some(&[outputs @ (1..), _, kernel @ (1..), _]) = weights.shape(&format!("{name}.weight")) else {
            return Err(Error::unsupported(format!("it has no convolution {name}")));
        };
        if kernel % 2 == 0 && kernel != stride {
            return Err(Error::unsupported(format!("{name} has a window of an even size")));
        }
        let stored = weights.matrix(name, &[outputs, inputs, kernel, kernel]).await?.values();
        let (mut scale, mut bias) = (vec![1.0; outputs], weights.bias(name, outputs).await?);
        bias.resize(outputs, 0.0);
        let mut dial = None;
        if let Some(norm) = norm {
            let part = async |part: &str| {
                Ok::<_, Error>(weights.tensor(&format!("{norm}.{part}"), &[outputs]).await?.values())
            };
            let (gain, shift) = (part("weight").await?, part("bias").await?);
            let (mean, variance) = (part("running_mean").await?, part("running_var").await?);
            if let Some(dials) = weights.dials {
                dial =
                    Some(Dial::enter(dials, [gain, shift].concat(), Some([mean, variance]), weights.device));
            } else {
                for own in 0..outputs {
                    scale[own] = gain[own] / (variance[own] + BATCH_NORM_EPSILON).sqrt();
                    bias[own] = (bias[own] - mean[own]) * scale[own] + shift[own];
                }
            }
        }
        let (places, mut ordered) = (kernel * kernel, Vec::with_capacity(stored.len()));
        for (filter, scale) in stored.chunks(inputs * places).zip(scale) {
            (0..places).for_each(|place| {
                ordered.extend(filter[place..].iter().step_by(places).map(|weight| weight * scale))
            });
        }
        Ok(Self { dial, ..Self::new(&ordered, bias, [kernel, stride], weights.device) })
    }

    pub fn forward(&self, x: &Maps, residual: Option<&Maps>, rectified: bool) -> Maps {
        let window = x.window(self.kernel, self.stride);
        let residual = residual.map(|maps| &maps.values);
        let values = match &self.dial {
            None => self.layer.convolved(&x.values, window, residual, rectified),
            Some(dial) => {
                let values = dial.normalize(self.layer.convolved(&x.values, window, None, false));
                let values = residual.into_iter().cloned().fold(values, Tensor::add);
                if rectified { relu(values) } else { values }
            }
        };
        Maps { values, side: window.out_side() }
    }
}
