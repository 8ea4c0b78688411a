//! A convolution over square maps.

use std::rc::Rc;

use brittle_base::model::Precision;
use brittle_cpu::{Matrix, Window};
use brittle_tensors::kernels::Linear;
use brittle_tensors::matrix;
use burn::tensor::activation::relu;
use burn::tensor::{Device, Tensor};

use crate::checkpoint::{Checkpoint, has_integers, layer_format, layer_weights};
use crate::files::ModelFiles;
use crate::tunable_norm::{BATCH_NORM_EPSILON, RunningStatistics, TunableNorm};
use crate::{Error, Result};

/// Square maps, one after another.
#[derive(Clone)]
pub(super) struct Maps {
    /// `[pixels, channels]`
    pub values: Tensor<2>,
    pub side: usize,
}

impl Maps {
    /// A window on these maps. If it moves by its whole size, as for a ViT's patches, it is not padded.
    /// Otherwise it is centred on each pixel that it visits.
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
    batch_norm: Option<Rc<TunableNorm>>,
}

impl Convolution {
    /// `weights` is in the order that [`Window::convolve`] takes.
    pub fn new(
        weights: &[f32],
        bias: Vec<f32>,
        [kernel, stride]: [usize; 2],
        precision: Precision,
        device: &Device,
    ) -> Self {
        let outputs = bias.len();
        let weights = layer_weights(rounded(weights, outputs, precision), has_integers(precision, device));
        Self {
            layer: Linear::new(weights, device).biased(bias, device),
            kernel,
            stride,
            outputs,
            batch_norm: None,
        }
    }

    /// Loads the layer called `name`. Any batch normalisation after it, called `norm_name`, is folded into
    /// its weights, unless the model is loaded for tuning. Weights are rounded only after that.
    pub async fn load(
        checkpoint: &Checkpoint<'_, impl ModelFiles>,
        name: &str,
        norm_name: Option<&str>,
        inputs: usize,
        stride: usize,
    ) -> Result<Self> {
        let Some(&[outputs @ (1..), _, kernel @ (1..), _]) = checkpoint.shape(&format!("{name}.weight"))
        else {
            return Err(Error::unsupported(format!("it has no convolution {name}")));
        };
        if kernel % 2 == 0 && kernel != stride {
            return Err(Error::unsupported(format!("{name} has a window of an even size")));
        }
        let published = checkpoint.unrounded();
        let mut bias = published.bias(name, outputs).await?;
        bias.resize(outputs, 0.0);
        let mut scales = vec![1.0; outputs];
        let mut batch_norm = None;
        let device = checkpoint.device;
        if let Some(norm_name) = norm_name {
            let read = async |part: &str| {
                Ok::<_, Error>(published.tensor(&format!("{norm_name}.{part}"), &[outputs]).await?.values())
            };
            let gain = read("weight").await?;
            let shift = read("bias").await?;
            let mean = read("running_mean").await?;
            let variance = read("running_var").await?;
            if let Some(norms) = checkpoint.tunable_norms {
                let running = RunningStatistics {
                    mean: matrix(mean, outputs, device),
                    variance: matrix(variance, outputs, device),
                };
                batch_norm = Some(norms.add([gain, shift].concat(), Some(running), device));
            } else {
                for channel in 0..outputs {
                    scales[channel] = gain[channel] / (variance[channel] + BATCH_NORM_EPSILON).sqrt();
                    bias[channel] = (bias[channel] - mean[channel]) * scales[channel] + shift[channel];
                }
            }
        }
        let folded = async || {
            let stored = published.matrix(name, &[outputs, inputs, kernel, kernel]).await?.values();
            // PyTorch stores a filter as `[inputs, pixels]`, and the kernel takes `[pixels, inputs]`.
            let pixels = kernel * kernel;
            let mut weights = Vec::with_capacity(stored.len());
            for (filter, scale) in stored.chunks(inputs * pixels).zip(scales) {
                for pixel in 0..pixels {
                    weights.extend(filter[pixel..].iter().step_by(pixels).map(|weight| weight * scale));
                }
            }
            Ok(rounded(&weights, outputs, checkpoint.precision))
        };
        let layer = checkpoint.layer(name, folded).await?.biased(bias, device);
        Ok(Self { layer, kernel, stride, outputs, batch_norm })
    }

    /// The convolution, plus any `residual`, and then ReLU if it is `rectified`.
    pub fn forward(&self, x: &Maps, residual: Option<&Maps>, rectified: bool) -> Maps {
        let window = x.window(self.kernel, self.stride);
        let residual = residual.map(|maps| &maps.values);
        let values = match &self.batch_norm {
            None => self.layer.convolved(&x.values, window, residual, rectified),
            Some(batch_norm) => {
                let values = batch_norm.batch_normalize(self.layer.convolved(&x.values, window, None, false));
                let values = residual.into_iter().cloned().fold(values, Tensor::add);
                if rectified { relu(values) } else { values }
            }
        };
        Maps { values, side: window.out_side() }
    }
}

/// A row for each of `outputs` filters, at this precision.
fn rounded(weights: &[f32], outputs: usize, precision: Precision) -> Matrix {
    let matrix = Matrix::from_values(weights, weights.len() / outputs);
    layer_format(precision).into_iter().fold(matrix, Matrix::convert)
}
