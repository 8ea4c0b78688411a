//! Seven-segment digits, moved about and sprinkled with noise.

use super::Batch;
use crate::dice::TensorRng;

pub const SIDE: usize = 10;
pub const PIXELS: usize = SIDE * SIDE;
pub const CLASSES: usize = 10;

/// Each segment's first column and row, and its last, in a digit of 5 by 7 pixels.
const SEGMENTS: [[usize; 4]; 7] =
    [[0, 0, 4, 0], [4, 0, 4, 3], [4, 3, 4, 6], [0, 6, 4, 6], [0, 3, 0, 6], [0, 0, 0, 3], [0, 3, 4, 3]];
/// The segments of each digit, as bits.
const LIT: [u8; CLASSES] = [0x3f, 0x06, 0x5b, 0x4f, 0x66, 0x6d, 0x7d, 0x07, 0x7f, 0x6f];

/// How hard digits are to read.
#[derive(Clone, Copy)]
pub struct Style {
    /// The places that a digit may take, across and down: up to four.
    pub places: usize,
    /// The deviation of each pixel.
    pub noise: f64,
}

/// The pixels of `count` digits, and their labels.
pub fn draw(dice: &mut TensorRng, count: usize, Style { places, noise }: Style) -> (Vec<f32>, Vec<usize>) {
    let (mut pixels, mut labels) = (Vec::new(), Vec::new());
    for _ in 0..count {
        let (label, left, top) =
            (dice.below(CLASSES), 2 - places / 4 + dice.below(places), 1 - places / 4 + dice.below(places));
        let mut picture = [0.0; PIXELS];
        for (_, &[x0, y0, x1, y1]) in
            SEGMENTS.iter().enumerate().filter(|(bit, _)| LIT[label] >> bit & 1 == 1)
        {
            (y0..=y1).for_each(|y| picture[(top + y) * SIDE + left..][x0..=x1].fill(1.0));
        }
        pixels.extend(picture.map(|own| own - 0.2 + noise as f32 * dice.normal()));
        labels.push(label);
    }
    (pixels, labels)
}

/// From the stream of this name.
pub fn batch(dice: &TensorRng, name: &str, count: usize, style: Style) -> Batch {
    let (pixels, labels) = draw(&mut dice.named(name), count, style);
    Batch::labelled(pixels, &labels, CLASSES, &dice.device)
}
