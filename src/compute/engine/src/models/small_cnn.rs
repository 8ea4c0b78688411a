//! A network of three convolutions, small enough to train on the spot. Links depend on this recipe.

use brittle_cpu::{Finish, Matrix};
use brittle_pixels::{Filter, Framing, Noise, Picture};
use burn::module::Param;
use burn::tensor::activation::log_softmax;
use burn::tensor::{Device, Tensor};
use burn_optim::{AdamConfig, GradientsParams};

use super::Seeing;
use super::convolution::{Convolution, Maps};
use crate::kernels::{Levels, Linear, reference, upload};
use crate::taps::Tap;
use crate::{Error, Result};

const SIDE: usize = 32;
pub(crate) const FRAMING: Framing =
    Framing { size: SIDE, short_side: Some(SIDE), rounds_margin: false, filter: Filter::Bilinear };
pub(crate) const LEVELS: Levels = Levels { scale: [1.0 / 64.0; 3], offset: [-2.0; 3] };
/// The channels before and after each convolution.
const WIDTHS: [usize; 4] = [3, 16, 32, 32];
/// Each one's window, and its stride.
const WINDOW: [usize; 2] = [3, 2];
/// What the last layer reads: four by four pixels.
const FEATURES: usize = 16 * WIDTHS[3];
const STEPS: usize = 300;
const BATCH: usize = 24;
/// Adam's rate at the start. It falls in a straight line to zero.
const RATE: f64 = 0.006;

/// The weights and then the bias of each layer.
pub(crate) struct Learned(Vec<Vec<f32>>);

/// Trains on the CPU, whatever device the result is for: at this size a GPU is no faster.
pub(crate) async fn train(
    examples: &[(Picture, usize)],
    classes: usize,
    seed: u32,
    mut on_progress: impl FnMut(f64),
) -> Result<Learned> {
    let (device, mut noise) = (Device::flex().autodiff(), Noise::new(seed, "", "small-cnn"));
    let shapes =
        WIDTHS.windows(2).map(|pair| [pair[1], WINDOW[0].pow(2) * pair[0]]).chain([[classes, FEATURES]]);
    let mut layer = |shape @ [outputs, depth]: [usize; 2]| {
        let reach = (3.0 / depth as f32).sqrt();
        let weights =
            upload((0..outputs * depth).map(|_| noise.between(-reach, reach)).collect(), shape, &device);
        [weights, Tensor::zeros([1, outputs], &device)].map(Param::from_tensor)
    };
    let mut layers: Vec<[Param<Tensor<2>>; 2]> = shapes.map(&mut layer).collect();
    let (mut optimizer, mut deck) = (AdamConfig::new().init(), Vec::new());
    for step in 0..STEPS {
        while deck.len() < BATCH {
            let mut more: Vec<_> = examples.iter().collect();
            noise.shuffle(&mut more);
            deck.extend(more);
        }
        let (mut pixels, mut wanted) = (Vec::new(), vec![0.0; BATCH * classes]);
        for (row, (picture, label)) in deck.drain(..BATCH).enumerate() {
            pixels.extend(&picture.rgb);
            wanted[row * classes + label] = -1.0 / BATCH as f32;
        }
        let mut x = Maps { values: LEVELS.of::<u8>(&pixels, &device), side: SIDE };
        let mut learned = layers.iter().map(|layer| layer.each_ref().map(Param::val));
        for layer in learned.by_ref().take(WIDTHS.len() - 1) {
            let window = x.window(WINDOW[0], WINDOW[1]);
            x = Maps {
                values: reference::convolve(x.values, window, layer, None, true),
                side: window.out_side(),
            };
        }
        let [weights, bias] = learned.next().expect("there is a last layer");
        let logits = reference::linear(x.values.reshape([BATCH, FEATURES]), weights, bias, 1, Finish::Plain);
        let loss = (log_softmax(logits, 1) * upload(wanted, [BATCH, classes], &device)).sum();
        let gradients = GradientsParams::from_grads(loss.backward(), &layers);
        layers = optimizer.step(RATE * (1.0 - step as f64 / STEPS as f64), layers, gradients);
        on_progress((step + 1) as f64 / STEPS as f64);
    }
    let mut learned = Vec::new();
    for part in layers.iter().flatten() {
        let data = part.val().into_data_async().await.map_err(|error| Error::Device(error.to_string()))?;
        learned.push(data.try_into_vec().map_err(|error| Error::Device(error.to_string()))?);
    }
    Ok(Learned(learned))
}

struct SmallCnn {
    convolutions: Vec<Convolution>,
    head: Linear,
}

impl Learned {
    pub fn network(&self, device: &Device) -> Box<dyn Seeing> {
        let ([weights, bias], others) = self.0.as_chunks().0.split_last().expect("there is a last layer");
        Box::new(SmallCnn {
            convolutions: others
                .iter()
                .map(|[weights, bias]| Convolution::new(weights, bias.clone(), WINDOW, device))
                .collect(),
            head: Linear::new(Matrix::from_values(weights, FEATURES), device).biased(bias.clone(), device),
        })
    }
}

impl Seeing for SmallCnn {
    fn logits(&self, pixels: Tensor<2>, side: usize, tap: &mut Tap) -> Tensor<2> {
        let (pictures, mut x) = (pixels.dims()[0] / (side * side), Maps { values: pixels, side });
        for (index, layer) in self.convolutions.iter().enumerate() {
            x = layer.forward(&x, None, true);
            x.values = tap(&format!("stage.{index}"), x.values);
        }
        self.head.forward(&tap(brittle_eval::probe::FEATURES, x.values.reshape([pictures, FEATURES])))
    }

    fn last_map(&self) -> String {
        format!("stage.{}", self.convolutions.len() - 1)
    }

    fn widest(&self, side: usize) -> usize {
        side * side * WIDTHS[1] / 4
    }
}
