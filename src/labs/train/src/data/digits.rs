//! Seven-segment digits, moved about and sprinkled with noise.

use brittle_tensors::TensorRng;

use super::Batch;

pub const SIDE: usize = 10;
pub const PIXELS: usize = SIDE * SIDE;
pub const CLASSES: usize = 10;

/// Each segment's first column and row, and its last, in a digit of 5 by 7 pixels.
const SEGMENTS: [[usize; 4]; 7] =
    [[0, 0, 4, 0], [4, 0, 4, 3], [4, 3, 4, 6], [0, 6, 4, 6], [0, 3, 0, 6], [0, 0, 0, 3], [0, 3, 4, 3]];
/// The segments that each digit lights, as bits.
const LIT: [u8; CLASSES] = [0x3f, 0x06, 0x5b, 0x4f, 0x66, 0x6d, 0x7d, 0x07, 0x7f, 0x6f];
/// Taken from every pixel, so that their mean is near zero.
const TYPICAL_BRIGHTNESS: f32 = 0.2;

/// How hard digits are to read.
#[derive(Clone, Copy)]
pub struct Difficulty {
    /// How many positions a digit may take, both across and down: up to four.
    pub positions: usize,
    /// The standard deviation of the noise on each pixel.
    pub noise: f64,
}

/// The pixels of `count` digits, and their labels.
pub fn draw(
    rng: &mut TensorRng,
    count: usize,
    Difficulty { positions, noise }: Difficulty,
) -> (Vec<f32>, Vec<usize>) {
    let mut pixels = Vec::new();
    let mut labels = Vec::new();
    for _ in 0..count {
        let label = rng.below(CLASSES);
        // With four positions, the first moves back a pixel so that the last still fits.
        let left = 2 - positions / 4 + rng.below(positions);
        let top = 1 - positions / 4 + rng.below(positions);
        let mut picture = [0.0; PIXELS];
        for (bit, [x0, y0, x1, y1]) in SEGMENTS.into_iter().enumerate() {
            if LIT[label] >> bit & 1 == 1 {
                (y0..=y1).for_each(|y| picture[(top + y) * SIDE + left..][x0..=x1].fill(1.0));
            }
        }
        pixels.extend(picture.map(|pixel| pixel - TYPICAL_BRIGHTNESS + noise as f32 * rng.normal()));
        labels.push(label);
    }
    (pixels, labels)
}

/// Labelled digits, from the stream of this name.
pub fn batch(rng: &TensorRng, name: &str, count: usize, difficulty: Difficulty) -> Batch {
    let (pixels, labels) = draw(&mut rng.named(name), count, difficulty);
    Batch::labelled(pixels, &labels, CLASSES, &rng.device)
}
