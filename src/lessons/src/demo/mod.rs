//! The home page's demo: a tiny network learns digits, and is then shown them a little to the right.

mod digits;
mod network;

use brittle_pixels::Noise;

pub use self::digits::{Digit, SIDE};
pub use self::network::HIDDEN;
use self::network::Network;

/// The most pixels that a digit is moved.
pub const MAX_SHIFT: usize = 4;
/// How many digits it learns from. Each is new.
pub const EXAMPLES: usize = 6000;
/// How many digits it is tested on.
pub const TESTS: usize = 200;
/// How many digits it learns from between two frames of the page.
const ROUND_EXAMPLES: usize = 500;
const LEARNING_RATE: f32 = 0.02;

/// A network in training.
#[derive(Clone)]
pub struct Demo {
    network: Network,
    noise: Noise,
    /// Whether the digits that it learns from are moved too, at random.
    pub sees_shifts: bool,
    /// How many digits it has learnt from.
    pub seen: usize,
    /// The digits that it is tested on, and never learns from. The first ten are 0 to 9.
    pub tests: Vec<Digit>,
}

impl Demo {
    /// A network that has learnt nothing yet.
    pub fn new(seed: u32, sees_shifts: bool) -> Self {
        let [mut noise, mut held_out] = ["training", "tests"].map(|name| Noise::new(seed, "demo", name));
        let tests = (0..TESTS).map(|index| Digit::draw(index % 10, &mut held_out)).collect();
        Self { network: Network::new(&mut noise), noise, sees_shifts, seen: 0, tests }
    }

    /// Whether it has had all of its examples.
    pub fn is_trained(&self) -> bool {
        self.seen >= EXAMPLES
    }

    /// Learns from a few more, which takes less than a frame.
    pub fn train(&mut self) {
        for _ in 0..ROUND_EXAMPLES {
            let digit = Digit::draw(self.noise.below(10), &mut self.noise);
            // The shift is drawn either way, so that both networks learn from the same digits.
            let shift = self.noise.below(MAX_SHIFT + 1) * usize::from(self.sees_shifts);
            self.network.learn(&digit.moved(shift), digit.label, LEARNING_RATE);
        }
        self.seen += ROUND_EXAMPLES;
    }

    /// What it takes a digit for, when that is moved.
    pub fn answer(&self, digit: &Digit, shift: usize) -> usize {
        self.network.answer(&digit.moved(shift))
    }

    /// How many of its tests it gets right, when they are moved.
    pub fn right(&self, shift: usize) -> usize {
        self.tests.iter().filter(|digit| self.answer(digit, shift) == digit.label).count()
    }
}
