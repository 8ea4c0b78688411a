//! One channel in floating point, and linear filters on it.

use crate::{Noise, Picture};

/// A grid of numbers, in rows from the top. A picture's channels run from 0 to 255.
#[derive(Clone)]
pub(super) struct Plane {
    pub width: usize,
    pub height: usize,
    pub values: Vec<f32>,
}

/// What a filter sees beyond the edge of a plane. Each example continues the row `abc` to the right.
#[derive(Clone, Copy)]
pub(super) enum Edge {
    /// `ccc`
    Repeat,
    /// `bab`
    Mirror,
    /// `cba`
    Reflect,
    /// `abc`
    Wrap,
}

/// An offset to the right, one downward, and the weight of the value there.
pub(super) type Tap = (isize, isize, f32);

impl Edge {
    /// The index that stands for a `position`, which may be outside a side of this `length`.
    pub fn index(self, position: isize, length: usize) -> usize {
        let length = length as isize;
        // Within each period, the index counts up and then down again from `turn`.
        let zigzag =
            |period: isize, turn: isize| position.rem_euclid(period).min(turn - position.rem_euclid(period));
        let index = match self {
            _ if (0..length).contains(&position) => position,
            Self::Repeat => position.clamp(0, length - 1),
            Self::Mirror => zigzag((2 * length - 2).max(1), 2 * length - 2),
            Self::Reflect => zigzag(2 * length, 2 * length - 1),
            Self::Wrap => position.rem_euclid(length),
        };
        index as usize
    }
}

impl Plane {
    pub fn from_fn(width: usize, height: usize, mut value: impl FnMut(usize, usize) -> f32) -> Self {
        let mut values = Vec::with_capacity(width * height);
        (0..height).for_each(|y| values.extend((0..width).map(|x| value(x, y))));
        Self { width, height, values }
    }

    /// Standard normal noise of the picture's size.
    pub fn normal(&Picture { width, height, .. }: &Picture, noise: &mut Noise) -> Self {
        Self { width, height, values: noise.normals(width * height) }
    }

    pub fn at(&self, x: usize, y: usize) -> f32 {
        self.values[y * self.width + x]
    }

    pub fn row(&self, y: usize) -> &[f32] {
        &self.values[y * self.width..][..self.width]
    }

    pub fn map(mut self, change: impl Fn(f32) -> f32) -> Self {
        self.values.iter_mut().for_each(|value| *value = change(*value));
        self
    }

    pub fn zip(mut self, other: &Self, join: impl Fn(f32, f32) -> f32) -> Self {
        self.values.iter_mut().zip(&other.values).for_each(|(value, &other)| *value = join(*value, other));
        self
    }

    pub fn mean(&self) -> f32 {
        (self.values.iter().map(|&value| f64::from(value)).sum::<f64>() / self.values.len() as f64) as f32
    }

    pub fn max(&self) -> f32 {
        self.values.iter().copied().fold(f32::MIN, f32::max)
    }

    /// The plane, shifted and scaled to a mean of 0 and this standard deviation.
    pub fn with_deviation(self, deviation: f32) -> Self {
        let mean = self.mean();
        let spread = self.clone().map(|value| (value - mean) * (value - mean)).mean().sqrt();
        let gain = deviation / spread.max(1e-12);
        self.map(|value| (value - mean) * gain)
    }

    /// The plane with `across` more columns on each side, and `down` more rows.
    pub fn padded(&self, across: usize, down: usize, edge: Edge) -> Self {
        let width = self.width + 2 * across;
        let height = self.height + 2 * down;
        let columns = |from: isize| (from..from + across as isize).map(|x| edge.index(x, self.width));
        let [left, right]: [Vec<_>; 2] =
            [-(across as isize), self.width as isize].map(|from| columns(from).collect());
        let mut values = Vec::with_capacity(width * height);
        for y in 0..height {
            let row = self.row(edge.index(y as isize - down as isize, self.height));
            values.extend(left.iter().map(|&x| row[x]));
            values.extend_from_slice(row);
            values.extend(right.iter().map(|&x| row[x]));
        }
        Self { width, height, values }
    }

    /// Each value becomes the weighted sum of those around it.
    pub fn filter(&self, taps: &[Tap], edge: Edge) -> Self {
        let across = taps.iter().map(|(dx, ..)| dx.abs()).max().unwrap_or(0);
        let down = taps.iter().map(|(_, dy, _)| dy.abs()).max().unwrap_or(0);
        let padded = self.padded(across as usize, down as usize, edge);
        let mut values = vec![0.0; self.values.len()];
        for (y, sums) in values.chunks_mut(self.width).enumerate() {
            let length = sums.len();
            // Each pass takes four taps, to load and store the sums less often. A missing tap has no weight.
            for four in taps.chunks(4) {
                let [(row_a, weight_a), (row_b, weight_b), (row_c, weight_c), (row_d, weight_d)] =
                    [0, 1, 2, 3].map(|index| {
                        let (dx, dy, weight) = four.get(index).copied().unwrap_or_default();
                        (&padded.row(y + (down + dy) as usize)[(across + dx) as usize..][..length], weight)
                    });
                for ((((sum, a), b), c), d) in sums.iter_mut().zip(row_a).zip(row_b).zip(row_c).zip(row_d) {
                    *sum += (a * weight_a + b * weight_b) + (c * weight_c + d * weight_d);
                }
            }
        }
        Self { values, ..*self }
    }

    /// Filters the rows and then the columns, with weights centred on each value.
    pub fn separable(&self, across: &[f32], down: &[f32], edge: Edge) -> Self {
        let first = |weights: &[f32]| -(weights.len() as isize / 2);
        let across: Vec<Tap> = (first(across)..).zip(across).map(|(dx, &weight)| (dx, 0, weight)).collect();
        let down: Vec<Tap> = (first(down)..).zip(down).map(|(dy, &weight)| (0, dy, weight)).collect();
        self.filter(&across, edge).filter(&down, edge)
    }

    /// scikit-image's Gaussian blur.
    pub fn blur(&self, sigma: f32) -> Self {
        let weights = gaussian_kernel(sigma, (4.0 * sigma + 0.5) as usize);
        self.separable(&weights, &weights, Edge::Repeat)
    }
}

/// Gaussian weights from `-radius` to `radius`, which add up to 1.
pub(super) fn gaussian_kernel(sigma: f32, radius: usize) -> Vec<f32> {
    let height = |index: usize| match index.abs_diff(radius) as f32 {
        0.0 => 1.0,
        // Subnormal numbers are slow.
        x if x > 8.0 * sigma => 0.0,
        x => libm::expf(-x * x / (2.0 * sigma * sigma)),
    };
    let total: f32 = (0..=2 * radius).map(height).sum();
    (0..=2 * radius).map(|index| height(index) / total).collect()
}

/// The nearest byte.
pub(super) fn round(value: f32) -> u8 {
    (value + 0.5) as u8
}

/// The grey that looks as bright as a colour.
pub(super) fn luma([red, green, blue]: [f32; 3]) -> f32 {
    0.299 * red + 0.587 * green + 0.114 * blue
}

impl Picture {
    /// A plane with one number for each pixel, made from its colour.
    pub(super) fn plane(&self, value: impl Fn([f32; 3]) -> f32) -> Plane {
        let values = self.rgb.as_chunks().0.iter().map(|pixel| value(pixel.map(f32::from))).collect();
        Plane { width: self.width, height: self.height, values }
    }

    /// Changes each channel by itself; `byte` rounds the result.
    pub(super) fn map_planes(&self, byte: impl Fn(f32) -> u8, change: impl Fn(Plane) -> Plane) -> Self {
        let [red, green, blue] = [0, 1, 2].map(|channel| change(self.plane(|pixel| pixel[channel])).values);
        self.map_pixels(|index, _| [byte(red[index]), byte(green[index]), byte(blue[index])])
    }

    /// Changes each pixel, given its index and its colour.
    pub(super) fn map_pixels(&self, change: impl Fn(usize, [f32; 3]) -> [u8; 3]) -> Self {
        let pixels = self.rgb.as_chunks().0.iter().enumerate();
        let pixels: Vec<_> = pixels.map(|(index, pixel)| change(index, pixel.map(f32::from))).collect();
        Self { rgb: pixels.into_flattened(), ..*self }
    }

    /// Changes each byte through a table.
    pub(super) fn map_values(&self, change: impl Fn(f32) -> u8) -> Self {
        let table: [u8; 256] = std::array::from_fn(|value| change(value as f32));
        Self { rgb: self.rgb.iter().map(|&value| table[usize::from(value)]).collect(), ..*self }
    }
}
