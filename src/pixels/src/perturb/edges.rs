//! Edges, distances from them and histograms, as OpenCV computes them.

use super::plane::{Edge, Plane, Tap, round};

/// Lights a relief from one corner.
pub(super) const EMBOSS: &[Tap] =
    &[(-1, -1, -2.0), (0, -1, -1.0), (-1, 0, -1.0), (0, 0, 1.0), (1, 0, 1.0), (0, 1, 1.0), (1, 1, 2.0)];

/// A gradient must be steeper than this to be part of an edge.
const WEAK_EDGE: f32 = 50.0;
/// Every edge has a pixel whose gradient is steeper than this.
const STRONG_EDGE: f32 = 150.0;
/// The tangents of 22.5° and 67.5°, which part the diagonal gradients from the level and the upright ones.
const NEARLY_LEVEL: f32 = 0.41421;
const NEARLY_UPRIGHT: f32 = 2.41421;

impl Plane {
    /// Sobel's derivatives to the right and downward.
    pub fn sobel(&self) -> [Self; 2] {
        const DIFFERENCE: [f32; 3] = [-1.0, 0.0, 1.0];
        const SMOOTHING: [f32; 3] = [1.0, 2.0, 1.0];
        [
            self.separable(&DIFFERENCE, &SMOOTHING, Edge::Repeat),
            self.separable(&SMOOTHING, &DIFFERENCE, Edge::Repeat),
        ]
    }

    /// 1 on Canny's edges, and 0 elsewhere.
    pub fn canny(&self) -> Self {
        let [across, down] = self.sobel();
        let steepness = across.clone().zip(&down, |x, y| x.abs() + y.abs());
        let neighbour = |x: usize, y: usize, dx: isize, dy: isize| {
            let x = x.wrapping_add_signed(dx);
            let y = y.wrapping_add_signed(dy);
            (x < self.width && y < self.height).then_some((x, y))
        };

        // A pixel is on a ridge if it is steeper than its two neighbours along its gradient.
        let mut to_follow = Vec::new();
        let ridges = Self::from_fn(self.width, self.height, |x, y| {
            let here = steepness.at(x, y);
            if here <= WEAK_EDGE {
                return 0.0;
            }
            let [gradient_x, gradient_y] = [across.at(x, y), down.at(x, y)];
            let (dx, dy) = match gradient_y.abs() / gradient_x.abs() {
                ..NEARLY_LEVEL => (1, 0),
                NEARLY_UPRIGHT.. => (0, 1),
                _ => (if gradient_x * gradient_y < 0.0 { -1 } else { 1 }, 1),
            };
            let [before, after] = [-1, 1]
                .map(|sign| neighbour(x, y, sign * dx, sign * dy).map_or(0.0, |(x, y)| steepness.at(x, y)));
            let is_ridge = here > before && (here > after || here == after && dx * dy == 0);
            if is_ridge && here > STRONG_EDGE {
                to_follow.push((x, y));
            }
            is_ridge.into()
        });

        // The edges are the ridges that are connected to a strong pixel.
        let mut edges = ridges.clone().map(|_| 0.0);
        while let Some((x, y)) = to_follow.pop() {
            if edges.at(x, y) < ridges.at(x, y) {
                edges.values[y * self.width + x] = 1.0;
                to_follow.extend((0..9).filter_map(|index| neighbour(x, y, index % 3 - 1, index / 3 - 1)));
            }
        }
        edges
    }

    /// The chamfer distance to the nearest value that is not 0, up to `cap`. It is the shortest path of
    /// straight steps, diagonal steps and knight's moves.
    pub fn distances(&self, cap: f32) -> Self {
        const DIAGONAL: f32 = 1.4;
        const KNIGHT: f32 = 2.1969;
        let mut distances =
            self.clone().map(|value| if value == 0.0 { cap } else { 0.0 }).padded(2, 2, Edge::Repeat);
        let width = distances.width;
        // How far back in the values each earlier neighbour lies, and the length of the step from it.
        let steps = [
            (width, 1.0),
            (width - 1, DIAGONAL),
            (width + 1, DIAGONAL),
            (width - 2, KNIGHT),
            (width + 2, KNIGHT),
            (2 * width - 1, KNIGHT),
            (2 * width + 1, KNIGHT),
            (1, 1.0),
        ];
        let values = &mut distances.values;
        // One pass goes down the plane, and the other down the plane turned over.
        for _ in 0..2 {
            for y in 2..self.height + 2 {
                for (back, length) in steps {
                    for index in y * width + 2..(y + 1) * width - 2 {
                        let by_neighbour = values[index - back] + length;
                        values[index] =
                            if by_neighbour < values[index] { by_neighbour } else { values[index] };
                    }
                }
            }
            values.reverse();
        }
        Self::from_fn(self.width, self.height, |x, y| distances.at(x + 2, y + 2))
    }

    /// Histogram equalisation, which spreads the values, taken as bytes, evenly from 0 to 255.
    pub fn equalised(self) -> Self {
        let mut cumulative = [0u32; 256];
        self.values.iter().for_each(|&value| cumulative[usize::from(value as u8)] += 1);
        (1..256).for_each(|value| cumulative[value] += cumulative[value - 1]);
        let darkest = cumulative.into_iter().find(|&count| count > 0).unwrap_or(0);
        match cumulative[255] - darkest {
            0 => self,
            brighter => self.map(|value| {
                round((cumulative[usize::from(value as u8)] - darkest) as f32 * 255.0 / brighter as f32)
                    .into()
            }),
        }
    }
}
