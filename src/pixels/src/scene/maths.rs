//! Vectors, soft edges and value noise, from IEEE’s basic operations alone.
//!
//! Throughout the scenes, `blur` is the width of what one ray stands for, in the units of the pattern. Edges
//! are softened over that width and finer detail fades out, so that nothing is jagged at any size.

use std::ops::{Add, Mul, Sub};

/// A point, a direction or a colour in linear light. To the camera, x is right, y is up and z is away.
#[derive(Clone, Copy)]
pub struct V3(pub f32, pub f32, pub f32);

impl Add for V3 {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0, self.1 + other.1, self.2 + other.2)
    }
}

impl Sub for V3 {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self(self.0 - other.0, self.1 - other.1, self.2 - other.2)
    }
}

impl Mul for V3 {
    type Output = Self;
    fn mul(self, other: Self) -> Self {
        Self(self.0 * other.0, self.1 * other.1, self.2 * other.2)
    }
}

impl Mul<f32> for V3 {
    type Output = Self;
    fn mul(self, factor: f32) -> Self {
        self * grey(factor)
    }
}

impl V3 {
    pub fn dot(self, other: Self) -> f32 {
        self.0 * other.0 + self.1 * other.1 + self.2 * other.2
    }

    pub fn length(self) -> f32 {
        self.dot(self).sqrt()
    }

    pub fn unit(self) -> Self {
        self * (1.0 / self.length())
    }

    pub fn mix(self, other: Self, share: f32) -> Self {
        self + (other - self) * share
    }

    /// Turned about the vertical by the angle with this sine and cosine.
    pub fn turned(self, (sin, cos): (f32, f32)) -> Self {
        Self(cos * self.0 + sin * self.2, self.1, cos * self.2 - sin * self.0)
    }
}

pub const fn grey(level: f32) -> V3 {
    V3(level, level, level)
}

/// A colour as CSS writes it. Gamma is 2 throughout.
pub const fn hex(code: u32) -> V3 {
    let [_, red, green, blue] = code.to_be_bytes();
    V3(square(red as f32 / 255.0), square(green as f32 / 255.0), square(blue as f32 / 255.0))
}

pub const fn square(x: f32) -> f32 {
    x * x
}

pub fn hypot(x: f32, y: f32) -> f32 {
    (x * x + y * y).sqrt()
}

/// Unlike `f32::min`, it is one instruction, and says which of two zeros it gives.
pub fn min(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

pub fn max(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

/// Rises smoothly from 0 at 0 to 1 at 1.
pub fn ease(x: f32) -> f32 {
    let x = min(max(x, 0.0), 1.0);
    x * x * (3.0 - 2.0 * x)
}

/// How much of a spot as wide as `blur` is above zero, if its middle is at `x`.
pub fn above(x: f32, blur: f32) -> f32 {
    ease(0.5 + 0.7 * x / blur)
}

/// How much of such a spot a line covers, whose middle is `x` away.
pub fn line(x: f32, width: f32, blur: f32) -> f32 {
    above(x + 0.5 * width, blur) - above(x - 0.5 * width, blur)
}

/// The nearest whole number, and how far past it `x` is.
pub fn cell(x: f32) -> (i32, f32) {
    // A sum this large has no bits for a fraction, so adding it rounds `x`,
    // and its low bits are the whole number.
    const SHIFT: f32 = (3 << 22) as f32;
    let shifted = x + SHIFT;
    (shifted.to_bits().wrapping_sub(SHIFT.to_bits()) as i32, x - (shifted - SHIFT))
}

/// A number from −1 to 1 for each cell of a grid.
pub fn hash(x: i32, y: i32) -> f32 {
    let bits = (x as u32).wrapping_mul(0x9e37_79b1) ^ (y as u32).wrapping_mul(0x85eb_ca77);
    (bits ^ (bits >> 15)).wrapping_mul(0x2c1b_3c6d) as i32 as f32 / (1u32 << 31) as f32
}

/// Smooth noise from −1 to 1, with features of size 1.
pub fn noise(x: f32, y: f32) -> f32 {
    let (column, across) = cell(x);
    let (row, down) = cell(y);
    let across = ease(across + 0.5);
    let down = ease(down + 0.5);
    let along = |row| hash(column, row) * (1.0 - across) + hash(column + 1, row) * across;
    along(row) * (1.0 - down) + along(row + 1) * down
}

/// Noise of this frequency, which fades out before it is too fine for `blur`.
pub fn grain(x: f32, y: f32, frequency: f32, blur: f32) -> f32 {
    let strength = min(1.5 - 1.5 * frequency * blur, 1.0);
    if strength > 0.0 { strength * noise(x * frequency, y * frequency) } else { 0.0 }
}

/// Three octaves of [`grain`], each at an angle that hides the grid.
pub fn clouds(x: f32, y: f32, frequency: f32, blur: f32) -> f32 {
    0.6 * grain(x, y, frequency, blur)
        + 0.3 * grain(0.8 * x + 0.6 * y, 0.8 * y - 0.6 * x, 2.3 * frequency, blur)
        + 0.15 * grain(0.6 * x - 0.8 * y, 0.6 * y + 0.8 * x, 5.1 * frequency, blur)
}
