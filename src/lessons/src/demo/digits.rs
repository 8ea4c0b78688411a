//! Digits that are drawn with a pen, each a little differently.

use brittle_pixels::Noise;

/// The pixels across a picture, and down.
pub const SIDE: usize = 18;
/// The pixels of a picture.
pub const PIXELS: usize = SIDE * SIDE;

/// Each digit as one line, through the points of a grid of 5 columns and 9 rows: a column and a row each.
const STROKES: [&str; 10] = [
    "20 31 43 45 37 28 17 05 03 11 20",
    "12 20 28",
    "01 10 30 41 43 08 48",
    "01 10 30 41 43 24 45 47 38 18 07",
    "38 30 05 45",
    "40 00 03 33 44 47 38 18 07",
    "30 11 04 07 18 38 47 45 34 14 05",
    "00 40 18",
    "24 03 01 10 30 41 43 24 05 07 18 38 47 45 24",
    "43 34 14 03 01 10 30 41 44 37 18",
];

/// A digit in the middle of its picture.
#[derive(Clone)]
pub struct Digit {
    /// The digit that it shows, from 0 to 9.
    pub label: usize,
    pixels: Vec<f32>,
}

impl Digit {
    /// Draws a digit with a size, a slant and a wobble of its own.
    pub fn draw(label: usize, noise: &mut Noise) -> Self {
        let width = noise.between(1.2, 1.7);
        let height = noise.between(1.3, 1.6);
        let slant = noise.between(-0.15, 0.15);
        let middle = (SIDE - 1) as f32 / 2.0;
        let to_pixel = |grid_point: &str| {
            let [column, row] = [0, 1].map(|index| f32::from(grid_point.as_bytes()[index] - b'0'));
            let y = (row - 4.0) * height;
            [(column - 2.0) * width + slant * y, y].map(|offset| middle + offset + noise.between(-0.35, 0.35))
        };
        let points: Vec<_> = STROKES[label].split(' ').map(to_pixel).collect();
        let mut digit = Self { label, pixels: vec![0.0; PIXELS] };
        for &[start, end] in points.array_windows() {
            digit.draw_segment(start, end);
        }
        digit
    }

    /// Inks each pixel by its distance from a straight line: fully within 0.3 pixels,
    /// and not at all beyond 1.3.
    fn draw_segment(&mut self, [x0, y0]: [f32; 2], [x1, y1]: [f32; 2]) {
        let near = |a: f32, b: f32| (a.min(b) - 1.0) as usize..SIDE.min((a.max(b) + 2.5) as usize);
        let [dx, dy] = [x1 - x0, y1 - y0];
        for y in near(y0, y1) {
            for x in near(x0, x1) {
                let [across, down] = [x as f32 - x0, y as f32 - y0];
                // How far along the segment its nearest point lies, from 0 to 1.
                let along = ((across * dx + down * dy) / (dx * dx + dy * dy)).clamp(0.0, 1.0);
                let distance = ((across - along * dx).powi(2) + (down - along * dy).powi(2)).sqrt();
                let ink = &mut self.pixels[y * SIDE + x];
                *ink = ink.max((1.3 - distance).min(1.0));
            }
        }
    }

    /// Its ink from 0 to 1, row by row, when it is this many pixels further right.
    pub fn moved(&self, shift: usize) -> Vec<f32> {
        let row = |row: &[f32; SIDE]| {
            std::array::from_fn::<_, SIDE, _>(|x| x.checked_sub(shift).map_or(0.0, |x| row[x]))
        };
        self.pixels.as_chunks().0.iter().flat_map(row).collect()
    }
}
