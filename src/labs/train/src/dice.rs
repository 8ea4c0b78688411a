//! Seeded draws, the same on every platform. Links depend on their order.

use brittle_pixels::Noise;
use burn::tensor::{Device, Tensor, TensorData};

/// One stream of draws, and the device that they go to.
#[derive(Clone)]
pub struct TensorRng {
    noise: Noise,
    seed: u32,
    /// Where its tensors are made.
    pub device: Device,
}

impl TensorRng {
    /// A seed’s first stream.
    pub fn new(seed: u32, device: &Device) -> Self {
        Self { noise: Noise::new(seed, "lab", ""), seed, device: device.clone() }
    }

    /// The seed's stream of this name, from its start, whatever has been drawn from this one.
    pub fn named(&self, name: &str) -> Self {
        Self { noise: Noise::new(self.seed, "lab", name), ..self.clone() }
    }

    /// A number in `0..bound`.
    pub fn below(&mut self, bound: usize) -> usize {
        self.noise.below(bound)
    }

    /// A number from `low` up to `high`.
    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        self.noise.between(low, high)
    }

    pub(crate) fn chance(&mut self, probability: f64) -> bool {
        f64::from(self.between(0.0, 1.0)) < probability
    }

    pub(crate) fn sign(&mut self) -> f32 {
        [-1.0, 1.0][self.below(2)]
    }

    /// Standard normal, by Box and Muller.
    pub fn normal(&mut self) -> f32 {
        let radius = libm::sqrtf(-2.0 * libm::logf(1.0 - self.between(0.0, 1.0)));
        radius * libm::cosf(self.between(0.0, std::f32::consts::TAU))
    }

    pub(crate) fn normals(&mut self, count: usize, deviation: f32) -> Vec<f32> {
        (0..count).map(|_| deviation * self.normal()).collect()
    }

    /// `0..count` in a random order.
    pub fn order(&mut self, count: usize) -> Vec<usize> {
        let mut all: Vec<_> = (0..count).collect();
        self.noise.shuffle(&mut all);
        all
    }

    pub(crate) fn matrix(&mut self, [rows, columns]: [usize; 2], deviation: f32) -> Tensor<2> {
        matrix(self.normals(rows * columns, deviation), columns, &self.device)
    }

    /// A layer's `[inputs, outputs]` weights, which keep the variance of what passes through.
    pub fn layer(&mut self, inputs: usize, outputs: usize) -> Tensor<2> {
        self.matrix([inputs, outputs], (inputs as f32).sqrt().recip())
    }

    /// A row of one value, such as a bias.
    pub fn row(&self, width: usize, value: f32) -> Tensor<2> {
        matrix(vec![value; width], width, &self.device)
    }
}

/// From its values, row by row.
pub fn matrix(values: Vec<f32>, columns: usize, device: &Device) -> Tensor<2> {
    let shape = [values.len() / columns, columns];
    Tensor::from_data(TensorData::new(values, shape), device)
}
