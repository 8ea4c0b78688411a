//! Convolution and pooling. Square maps lie one after another, with a row of channels for each pixel.

use crate::linear::{activate, add_layer};
use crate::{Activation, Matrix, threads};

/// How many patches are gathered at a time: few enough to stay in the cache, and enough to be worth
/// widening the weights for.
const PATCHES: usize = 198;

/// A square that slides over maps.
#[derive(Clone, Copy, Debug)]
pub struct Window {
    /// The side of a map.
    pub side: usize,
    /// The values of a pixel.
    pub channels: usize,
    /// The side of the square, which fits the padded map.
    pub kernel: usize,
    /// How far it moves.
    pub stride: usize,
    /// How far it may reach over each edge; less than `kernel`.
    pub padding: usize,
}

impl Window {
    /// The side of the maps that it makes.
    pub fn out_side(self) -> usize {
        (self.side + 2 * self.padding - self.kernel) / self.stride + 1
    }

    /// The pixels that it makes of this many.
    pub fn out_rows(self, rows: usize) -> usize {
        rows / self.side.pow(2) * self.out_side().pow(2)
    }

    /// For each line of the window at output `row` that lies on the map: the first pixel's place within
    /// the window, and the values.
    fn lines(self, x: &[f32], row: usize) -> impl Iterator<Item = (usize, &[f32])> {
        let (Self { side, channels, kernel, stride, padding }, out) = (self, self.out_side());
        let (image, top, left) = (row / (out * out), row / out % out * stride, row % out * stride);
        let on_map = |start: usize| start.max(padding)..(start + kernel).min(side + padding);
        let columns = on_map(left);
        on_map(top).map(move |y| {
            let first = (image * side + y - padding) * side + columns.start - padding;
            ((y - top) * kernel + columns.start - left, &x[first * channels..][..columns.len() * channels])
        })
    }

    /// A convolution, plus any `residual`, and then perhaps ReLU. A row of `weights` goes by the window's
    /// line, then its column, then the channel.
    pub fn convolve(
        self,
        x: &[f32],
        weights: &Matrix,
        bias: &[f32],
        residual: Option<&[f32]>,
        rectified: bool,
    ) -> Vec<f32> {
        let ([outputs, depth], rows) = (weights.shape(), self.out_rows(x.len() / self.channels));
        let mut out = residual.map_or_else(|| vec![0.0; rows * outputs], <[f32]>::to_vec);
        let share = rows.div_ceil(threads::count());
        threads::for_each(out.chunks_mut(share * outputs).enumerate().collect(), |(part, out)| {
            let mut patches = Vec::new();
            for (first, out) in (part * share..).step_by(PATCHES).zip(out.chunks_mut(PATCHES * outputs)) {
                let count = out.len() / outputs;
                let inputs = if (self.kernel, self.stride) == (1, 1) {
                    &x[first * depth..][..count * depth]
                } else {
                    patches.clear();
                    patches.resize(count * depth, 0.0);
                    for (row, patch) in (first..).zip(patches.chunks_mut(depth)) {
                        for (at, line) in self.lines(x, row) {
                            patch[at * self.channels..][..line.len()].copy_from_slice(line);
                        }
                    }
                    &patches
                };
                add_layer(inputs, weights, bias, 1, out);
                if rectified {
                    activate(Activation::Relu, out);
                }
            }
        });
        out
    }

    /// The largest value of each channel in each window, or else the mean.
    pub fn pool(self, x: &[f32], largest: bool) -> Vec<f32> {
        let (start, share) = (if largest { f32::MIN } else { 0.0 }, (self.kernel.pow(2) as f32).recip());
        let mut out = vec![start; self.out_rows(x.len() / self.channels) * self.channels];
        for (row, out) in out.chunks_mut(self.channels).enumerate() {
            for pixel in self.lines(x, row).flat_map(|(_, line)| line.chunks(self.channels)) {
                let pairs = out.iter_mut().zip(pixel);
                match largest {
                    true => {
                        pairs.for_each(|(best, &value)| *best = if *best < value { value } else { *best })
                    }
                    false => pairs.for_each(|(mean, value)| *mean += value * share),
                }
            }
        }
        out
    }
}
