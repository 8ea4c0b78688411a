//! A network with one hidden layer. It does without burn, whose download would keep a visitor waiting.

use brittle_pixels::Noise;

use super::digits::PIXELS;

/// The units of its hidden layer.
pub const HIDDEN: usize = 48;
const CLASSES: usize = 10;

/// Two layers of weights with a ReLU between them, and no biases.
#[derive(Clone)]
pub struct Network {
    /// The weights from each pixel to the hidden units.
    first: Vec<[f32; HIDDEN]>,
    /// The weights from the hidden units to each class.
    second: [[f32; HIDDEN]; CLASSES],
}

fn add_scaled(to: &mut [f32; HIDDEN], factor: f32, from: &[f32; HIDDEN]) {
    for (to, from) in to.iter_mut().zip(from) {
        *to += factor * from;
    }
}

impl Network {
    pub fn new(noise: &mut Noise) -> Self {
        let mut row = |limit: f32| std::array::from_fn(|_| noise.between(-limit, limit));
        Self { first: (0..PIXELS).map(|_| row(0.1)).collect(), second: std::array::from_fn(|_| row(0.2)) }
    }

    /// The hidden units, and each class's probability.
    fn forward(&self, pixels: &[f32]) -> ([f32; HIDDEN], [f32; CLASSES]) {
        let mut sums = [0.0; HIDDEN];
        // Most pixels are blank, and leaving those out saves most of the work.
        for (row, &ink) in self.first.iter().zip(pixels) {
            if ink > 0.0 {
                add_scaled(&mut sums, ink, row);
            }
        }
        let hidden = sums.map(|sum| sum.max(0.0));
        let scores =
            self.second.each_ref().map(|row| row.iter().zip(&hidden).map(|(a, b)| a * b).sum::<f32>());
        let top = scores.into_iter().fold(f32::MIN, f32::max);
        let odds = scores.map(|score| libm::expf(score - top));
        let total: f32 = odds.iter().sum();
        (hidden, odds.map(|weight| weight / total))
    }

    pub fn answer(&self, pixels: &[f32]) -> usize {
        let (_, probabilities) = self.forward(pixels);
        (0..CLASSES)
            .max_by(|&a, &b| probabilities[a].total_cmp(&probabilities[b]))
            .expect("there are classes")
    }

    /// One step of gradient descent on this example's cross-entropy.
    pub fn learn(&mut self, pixels: &[f32], label: usize, rate: f32) {
        // The gradient by each class's score is its probability, less 1 for the right class.
        let (hidden, mut score_gradients) = self.forward(pixels);
        score_gradients[label] -= 1.0;
        let mut hidden_gradients = [0.0; HIDDEN];
        for (row, gradient) in self.second.iter_mut().zip(score_gradients) {
            add_scaled(&mut hidden_gradients, gradient, row);
            add_scaled(row, -rate * gradient, &hidden);
        }
        let sum_gradients =
            std::array::from_fn(|unit| if hidden[unit] > 0.0 { hidden_gradients[unit] } else { 0.0 });
        for (row, &ink) in self.first.iter_mut().zip(pixels) {
            if ink > 0.0 {
                add_scaled(row, -rate * ink, &sum_gradients);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::digits::Digit;
    use super::*;

    #[test]
    fn a_step_follows_the_finite_differences_of_the_loss() {
        let mut noise = Noise::new(1, "", "");
        let network = Network::new(&mut noise);
        let pixels = Digit::draw(8, &mut noise).moved(0);
        let mut stepped = network.clone();
        stepped.learn(&pixels, 8, 1.0);
        let inked = pixels.iter().position(|&ink| ink > 0.5).unwrap();
        type Row<'a> = &'a dyn Fn(&mut Network) -> &mut [f32; HIDDEN];
        let rows: [Row; 2] = [&|network| &mut network.first[inked], &|network| &mut network.second[3]];
        for row in rows {
            let gradients: Vec<_> =
                (0..HIDDEN).map(|unit| row(&mut network.clone())[unit] - row(&mut stepped)[unit]).collect();
            assert!(gradients.iter().any(|gradient| gradient.abs() > 0.02));
            for (unit, gradient) in gradients.into_iter().enumerate() {
                let [below, above] = [-1e-3, 1e-3].map(|step| {
                    let mut moved = network.clone();
                    row(&mut moved)[unit] += step;
                    -moved.forward(&pixels).1[8].ln()
                });
                assert!(((above - below) / 2e-3 - gradient).abs() < 1e-3, "unit {unit}");
            }
        }
    }
}
