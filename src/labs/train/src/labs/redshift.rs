//! Random networks of two inputs, and the mean frequency of what they compute.

use brittle_labs_spec::setting::Settings;
use burn::tensor::Tensor;
use burn::tensor::activation::relu;

use super::Trial;
use crate::dice::{TensorRng, matrix};
use crate::nets::standardize;
use crate::pictures;
use crate::readout::Readout;

const SIDE: usize = 64;
const WIDTH: usize = 32;
const SCALES: [f64; 5] = [0.5, 1.0, 2.0, 4.0, 8.0];
/// One for each arm.
const UNITS: [fn(Tensor<2>) -> Tensor<2>; 4] =
    [relu, Tensor::tanh, Tensor::sin, |x| (x.square() * -0.5).exp()];

struct Redshift {
    dice: TensorRng,
    /// `[points, 2]`, from −1 to 1.
    plane: Tensor<2>,
    waves: [Tensor<2>; 2],
    /// For each frequency, its rounded radius as a share of the largest; and a one unless it is the constant.
    radii: [Tensor<2>; 2],
    /// For each arm, the sum of the complexities at each scale, and the last function at each.
    arms: Vec<(Tensor<1>, Vec<Tensor<2>>)>,
    draws: f32,
}

pub fn start(settings: &Settings, dice: &TensorRng) -> impl Trial + use<> {
    let (device, place) = (&dice.device, |at: usize| 2.0 * at as f32 / (SIDE - 1) as f32 - 1.0);
    let plane =
        matrix((0..SIDE * SIDE).flat_map(|at| [place(at % SIDE), place(at / SIDE)]).collect(), 2, device);
    let radius = |at: usize| {
        [at % SIDE, at / SIDE].map(|own| own.min(SIDE - own).pow(2) as f32).iter().sum::<f32>().sqrt().round()
    };
    let largest = radius((SIDE + 1) * SIDE / 2);
    let radii = (0..SIDE * SIDE).map(|at| [radius(at) / largest, f32::from(at > 0)]);
    let radii = [0, 1].map(|part| matrix(radii.clone().map(|own| own[part]).collect(), SIDE, device));
    let arms = vec![(Tensor::zeros([SCALES.len()], device), Vec::new()); UNITS.len()];
    let mut trial = Redshift {
        dice: dice.named("weights"),
        plane,
        waves: pictures::waves(SIDE, device),
        radii,
        arms,
        draws: 0.0,
    };
    trial.step(0, settings);
    trial
}

impl Redshift {
    fn complexity(&self, function: &Tensor<2>) -> Tensor<1> {
        let [cos, sin] = &self.waves;
        let both =
            |left: &Tensor<2>, right: &Tensor<2>| left.clone().matmul(function.clone()).matmul(right.clone());
        let sizes =
            ((both(cos, cos) - both(sin, sin)).square() + (both(cos, sin) + both(sin, cos)).square()).sqrt();
        let [weighted, total] = self.radii.clone().map(|own| (own * sizes.clone()).sum());
        weighted / (total + 1e-20)
    }
}

impl Trial for Redshift {
    fn step(&mut self, _: u32, settings: &Settings) {
        let dice = &mut self.dice;
        let layer = |index: usize| {
            [dice.layer(if index == 0 { 2 } else { WIDTH }, WIDTH), dice.matrix([1, WIDTH], 0.5)]
        };
        let layers: Vec<_> = (0..settings.whole("depth")).map(layer).collect();
        let head = dice.layer(WIDTH, 1);
        for (arm, unit) in UNITS.into_iter().enumerate() {
            let function = |scale: f64| {
                let layer = |x: Tensor<2>, [weights, bias]: &[Tensor<2>; 2]| {
                    let sum = x.clone().matmul(weights.clone() * scale) + bias.clone() * scale;
                    match settings.get("extra") {
                        "norm" => unit(standardize(sum, 1)),
                        "residual" if x.dims() == sum.dims() => x + unit(sum),
                        _ => unit(sum),
                    }
                };
                let outputs = layers.iter().fold(self.plane.clone(), layer).matmul(head.clone());
                (outputs.clone() - outputs.mean_dim(0)).reshape([SIDE, SIDE])
            };
            let functions = Vec::from(SCALES.map(function));
            let complexities = Tensor::cat(functions.iter().map(|own| self.complexity(own)).collect(), 0);
            self.arms[arm] = (self.arms[arm].0.clone() + complexities, functions);
        }
        self.draws += 1.0;
    }

    fn measure(&self, settings: &Settings, with_pictures: bool) -> Vec<Readout> {
        let place =
            |scale: f64| SCALES.iter().position(|&own| own == scale).expect("it is one of the scales");
        let measure = |(sums, functions): &(Tensor<1>, Vec<Tensor<2>>)| {
            let (mut readout, means) = (Readout::default(), sums.clone() / self.draws);
            readout.value("usual", means.clone().narrow(0, place(1.0), 1));
            readout.value("largest", means.clone().narrow(0, place(8.0), 1));
            readout.profile("complexity", SCALES.into(), means);
            if with_pictures {
                let function = functions[place(settings.number("shown"))].clone();
                pictures::grid(
                    &mut readout,
                    "The output of the latest random network over its two inputs.",
                    function,
                );
            }
            readout
        };
        self.arms.iter().map(measure).collect()
    }
}
