//! Seeded draws, the same on every platform. Links depend on their order.

use brittle_pixels::Noise;
use burn::tensor::{Device, Tensor};

use crate::matrix;

/// One stream of random draws, and the device on which it makes tensors.
#[derive(Clone)]
pub struct TensorRng {
    noise: Noise,
    seed: u32,
    pub device: Device,
}

impl TensorRng {
    /// The seed's unnamed stream.
    pub fn new(seed: u32, device: &Device) -> Self {
        Self { noise: Noise::new(seed, "lab", ""), seed, device: device.clone() }
    }

    /// The seed's stream of this name, from its start, whatever has been drawn from this one.
    /// Giving each purpose a stream keeps a change to one from moving the draws of the others.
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

    /// True with this probability.
    pub fn chance(&mut self, probability: f64) -> bool {
        f64::from(self.between(0.0, 1.0)) < probability
    }

    /// −1 or 1.
    pub fn sign(&mut self) -> f32 {
        [-1.0, 1.0][self.below(2)]
    }

    /// A standard normal value, by the Box–Muller transform. libm makes it the same on every platform.
    pub fn normal(&mut self) -> f32 {
        let radius = libm::sqrtf(-2.0 * libm::logf(1.0 - self.between(0.0, 1.0)));
        radius * libm::cosf(self.between(0.0, std::f32::consts::TAU))
    }

    /// Normal values with a mean of zero and this standard deviation.
    pub fn normals(&mut self, count: usize, deviation: f32) -> Vec<f32> {
        (0..count).map(|_| deviation * self.normal()).collect()
    }

    /// `0..count` in a random order.
    pub fn order(&mut self, count: usize) -> Vec<usize> {
        let mut indices: Vec<_> = (0..count).collect();
        self.noise.shuffle(&mut indices);
        indices
    }

    /// A matrix of such [`normals`](Self::normals).
    pub fn matrix(&mut self, [rows, columns]: [usize; 2], deviation: f32) -> Tensor<2> {
        matrix(self.normals(rows * columns, deviation), columns, &self.device)
    }

    /// A layer's `[inputs, outputs]` weights, which keep the variance of what passes through.
    pub fn layer(&mut self, inputs: usize, outputs: usize) -> Tensor<2> {
        self.matrix([inputs, outputs], (inputs as f32).sqrt().recip())
    }

    /// `[1, width]`, filled with one value, such as a bias starts with. It draws nothing.
    pub fn row(&self, width: usize, value: f32) -> Tensor<2> {
        matrix(vec![value; width], width, &self.device)
    }
}
