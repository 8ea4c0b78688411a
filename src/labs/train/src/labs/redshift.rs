//! Random networks of two inputs, and the mean frequency of what they compute.

use brittle_labs_spec::setting::Settings;
use brittle_tensors::{TensorRng, matrix};
use burn::tensor::Tensor;
use burn::tensor::activation::relu;

use super::Trial;
use crate::nets::standardize;
use crate::pictures;
use crate::readout::Readout;

/// A function is sampled on a square of this many points a side.
const SIDE: usize = 64;
const WIDTH: usize = 32;
/// The factors by which each network's weights are multiplied.
const SCALES: [f64; 5] = [0.5, 1.0, 2.0, 4.0, 8.0];

type Activation = fn(Tensor<2>) -> Tensor<2>;

/// One for each arm. The last is a Gaussian.
const ACTIVATIONS: [Activation; 4] = [relu, Tensor::tanh, Tensor::sin, |x| (x.square() * -0.5).exp()];

struct Redshift {
    rng: TensorRng,
    /// `[points, 2]`, from −1 to 1.
    plane: Tensor<2>,
    fourier_basis: [Tensor<2>; 2],
    /// `[SIDE, SIDE]`: each frequency's rounded radius, as a share of the largest.
    radii: Tensor<2>,
    /// `[SIDE, SIDE]`: a one for each frequency but the constant.
    is_wave: Tensor<2>,
    arms: Vec<Arm>,
    networks_drawn: f32,
}

/// What the networks with one activation have computed.
#[derive(Clone)]
struct Arm {
    /// For each scale, the sum of the complexities so far.
    complexity_sums: Tensor<1>,
    /// For each scale, the latest network's `[SIDE, SIDE]` outputs.
    latest_functions: Vec<Tensor<2>>,
}

pub fn start(settings: &Settings, rng: &TensorRng) -> impl Trial + use<> {
    let device = &rng.device;
    let cells = 0..SIDE * SIDE;
    let coordinate = |index: usize| 2.0 * index as f32 / (SIDE - 1) as f32 - 1.0;
    let points = cells.clone().flat_map(|cell| [coordinate(cell % SIDE), coordinate(cell / SIDE)]);
    // The upper half of a discrete Fourier transform holds the negative frequencies.
    let squared_frequency = |index: usize| index.min(SIDE - index).pow(2) as f32;
    let radius =
        |cell: usize| (squared_frequency(cell % SIDE) + squared_frequency(cell / SIDE)).sqrt().round();
    let largest_radius = radius((SIDE + 1) * SIDE / 2);
    let arm = Arm { complexity_sums: Tensor::zeros([SCALES.len()], device), latest_functions: Vec::new() };
    let mut trial = Redshift {
        rng: rng.named("weights"),
        plane: matrix(points.collect(), 2, device),
        fourier_basis: pictures::fourier_basis(SIDE, device),
        radii: matrix(cells.clone().map(|cell| radius(cell) / largest_radius).collect(), SIDE, device),
        is_wave: matrix(cells.map(|cell| f32::from(cell > 0)).collect(), SIDE, device),
        arms: vec![arm; ACTIVATIONS.len()],
        networks_drawn: 0.0,
    };
    // The first frame needs something to show.
    trial.step(0, settings);
    trial
}

/// The weights of a random network, before they are scaled.
struct RandomNetwork {
    /// Each hidden layer's weights and bias.
    layers: Vec<[Tensor<2>; 2]>,
    head: Tensor<2>,
}

impl RandomNetwork {
    fn draw(rng: &mut TensorRng, depth: usize) -> Self {
        let layer = |index: usize| {
            [rng.layer(if index == 0 { 2 } else { WIDTH }, WIDTH), rng.matrix([1, WIDTH], 0.5)]
        };
        let layers = (0..depth).map(layer).collect();
        Self { layers, head: rng.layer(WIDTH, 1) }
    }

    /// `[SIDE, SIDE]`: its outputs on `plane`, less their mean. `extra` is the setting of that name.
    fn function(&self, plane: &Tensor<2>, activation: Activation, scale: f64, extra: &str) -> Tensor<2> {
        let mut x = plane.clone();
        for [weights, bias] in &self.layers {
            let sum = x.clone().matmul(weights.clone() * scale) + bias.clone() * scale;
            x = match extra {
                "norm" => activation(standardize(sum, 1)),
                "residual" if x.dims() == sum.dims() => x + activation(sum),
                _ => activation(sum),
            };
        }
        let outputs = x.matmul(self.head.clone());
        (outputs.clone() - outputs.mean_dim(0)).reshape([SIDE, SIDE])
    }
}

impl Redshift {
    /// The mean radius of a function's frequencies, weighted by their amplitudes.
    fn complexity(&self, function: &Tensor<2>) -> Tensor<1> {
        let [cos, sin] = &self.fourier_basis;
        let transform =
            |left: &Tensor<2>, right: &Tensor<2>| left.clone().matmul(function.clone()).matmul(right.clone());
        let real = transform(cos, cos) - transform(sin, sin);
        let imaginary = transform(cos, sin) + transform(sin, cos);
        let amplitudes = (real.square() + imaginary.square()).sqrt();
        let weighted = (self.radii.clone() * amplitudes.clone()).sum();
        let total = (self.is_wave.clone() * amplitudes).sum();
        weighted / (total + 1e-20)
    }
}

fn scale_index(scale: f64) -> usize {
    SCALES.iter().position(|&listed| listed == scale).expect("it is one of the scales")
}

impl Trial for Redshift {
    /// Nothing is trained: each step draws one more network.
    fn step(&mut self, _: u32, settings: &Settings) {
        let network = RandomNetwork::draw(&mut self.rng, settings.whole("depth"));
        for (index, activation) in ACTIVATIONS.into_iter().enumerate() {
            let functions =
                SCALES.map(|scale| network.function(&self.plane, activation, scale, settings.get("extra")));
            let complexities = functions.iter().map(|function| self.complexity(function)).collect();
            let arm = &mut self.arms[index];
            arm.complexity_sums = arm.complexity_sums.clone() + Tensor::cat(complexities, 0);
            arm.latest_functions = functions.into();
        }
        self.networks_drawn += 1.0;
    }

    fn measure(&self, settings: &Settings, with_pictures: bool) -> Vec<Readout> {
        let measure = |arm: &Arm| {
            let mut readout = Readout::default();
            let means = arm.complexity_sums.clone() / self.networks_drawn;
            readout.value("usual", means.clone().narrow(0, scale_index(1.0), 1));
            readout.value("largest", means.clone().narrow(0, scale_index(8.0), 1));
            readout.profile("complexity", SCALES.into(), means);
            if with_pictures {
                let function = arm.latest_functions[scale_index(settings.number("shown"))].clone();
                let caption = "The output of the latest random network over its two inputs.";
                pictures::grid(&mut readout, caption, function);
            }
            readout
        };
        self.arms.iter().map(measure).collect()
    }
}
