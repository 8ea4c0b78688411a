//! Convolution and pooling. Square maps lie one after another, with a row of channels for each pixel.

use crate::linear::{activate, add_layer};
use crate::{Activation, Weights, threads};

/// How many patches are gathered at a time: few enough to stay in the cache, and enough to be worth
/// widening the weights for.
const PATCHES: usize = 198;

/// A square that slides over maps.
#[derive(Clone, Copy, Debug)]
pub struct Window {
    /// The side of a map, in pixels.
    pub side: usize,
    pub channels: usize,
    /// The side of the window, which fits the padded map.
    pub kernel: usize,
    pub stride: usize,
    /// How far the window may reach over each edge. It is less than `kernel`.
    pub padding: usize,
}

impl Window {
    /// The side of an output map.
    pub fn out_side(self) -> usize {
        (self.side + 2 * self.padding - self.kernel) / self.stride + 1
    }

    /// How many output pixels there are for `rows` input pixels, which are whole maps.
    pub fn out_rows(self, rows: usize) -> usize {
        rows / self.side.pow(2) * self.out_side().pow(2)
    }

    /// For each line of the window at output `row` that lies on the map: the first pixel's index within
    /// the window, and the values.
    fn lines(self, x: &[f32], row: usize) -> impl Iterator<Item = (usize, &[f32])> {
        let Self { side, channels, kernel, stride, padding } = self;
        let out_side = self.out_side();
        let image = row / (out_side * out_side);
        // The window's corner, on the padded map.
        let top = row / out_side % out_side * stride;
        let left = row % out_side * stride;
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
        weights: &dyn Weights,
        bias: &[f32],
        residual: Option<&[f32]>,
        rectified: bool,
    ) -> Vec<f32> {
        let [outputs, depth] = weights.shape();
        let rows = self.out_rows(x.len() / self.channels);
        let mut out = residual.map_or_else(|| vec![0.0; rows * outputs], <[f32]>::to_vec);
        let rows_per_thread = rows.div_ceil(threads::count());
        threads::for_each(out.chunks_mut(rows_per_thread * outputs).enumerate().collect(), |(part, out)| {
            let mut patches = Vec::new();
            for (first, out) in
                (part * rows_per_thread..).step_by(PATCHES).zip(out.chunks_mut(PATCHES * outputs))
            {
                let count = out.len() / outputs;
                // A patch is the window's values as one row, which turns the convolution into a product.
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
        let start = if largest { f32::MIN } else { 0.0 };
        let inverse_area = (self.kernel.pow(2) as f32).recip();
        let mut out = vec![start; self.out_rows(x.len() / self.channels) * self.channels];
        for (row, out) in out.chunks_mut(self.channels).enumerate() {
            for pixel in self.lines(x, row).flat_map(|(_, line)| line.chunks(self.channels)) {
                let pairs = out.iter_mut().zip(pixel);
                if largest {
                    pairs.for_each(|(best, &value)| *best = if *best < value { value } else { *best });
                } else {
                    pairs.for_each(|(mean, value)| *mean += value * inverse_area);
                }
            }
        }
        out
    }
}
