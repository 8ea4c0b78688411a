//! The textures and colours of an object.

use super::maths::{V3, above, cell, clouds, ease, grain, hash, hex, hypot, line, max, noise};

pub const IVORY: V3 = hex(0xf2ede0);

pub const COLOURS: [(&str, V3); 7] = [
    ("yellow", hex(0xf0be28)),
    ("blue", hex(0x2658c0)),
    ("red", hex(0xd42a20)),
    ("grey", hex(0x84878c)),
    ("brown", hex(0xa86432)),
    ("green", hex(0x1e9650)),
    ("purple", hex(0x8e40b8)),
];

/// A pattern that runs through the object, and a finish.
pub struct Texture {
    pub name: &'static str,
    /// The pattern’s colour, given the object’s colour, a point measured from the object’s middle,
    /// and the blur.
    pub paint: fn(V3, V3, f32) -> V3,
    /// The strength of highlights.
    pub gloss: f32,
    /// The share of light that is mirrored in the paint’s colour.
    pub mirror: f32,
}

pub const TEXTURES: [Texture; 7] = [
    Texture { name: "glaze", paint: |colour, _, _| colour, gloss: 1.0, mirror: 0.0 },
    Texture { name: "marble", paint: marble, gloss: 0.9, mirror: 0.0 },
    Texture { name: "spots", paint: spots, gloss: 0.35, mirror: 0.0 },
    Texture { name: "metal", paint: metal, gloss: 1.0, mirror: 0.8 },
    Texture { name: "wood", paint: wood, gloss: 0.25, mirror: 0.0 },
    Texture { name: "panels", paint: panels, gloss: 0.5, mirror: 0.0 },
    Texture { name: "stripes", paint: stripes, gloss: 0.5, mirror: 0.0 },
];

fn marble(colour: V3, V3(x, y, z): V3, blur: f32) -> V3 {
    let swirl = clouds(x + 0.6 * z + 7.0, y - 0.5 * z, 2.2, blur);
    let vein = cell(1.3 * y + 0.8 * x + 1.1 * swirl).1;
    (colour * (0.9 + 0.6 * swirl))
        .mix(IVORY, 0.3 * ease(1.0 - 3.5 * vein.abs()) + 0.7 * line(vein, 0.07, 0.04 + 2.5 * blur))
}

/// One ball of ivory in each cell of a skewed grid, a little off its middle.
fn spots(colour: V3, point: V3, blur: f32) -> V3 {
    let [(i, x), (j, y), (k, z)] =
        [point.0 + 0.4 * point.1, point.1 - 0.4 * point.0, point.2 + 0.3 * point.1].map(|x| cell(3.4 * x));
    let centre = V3(hash(i, j + 31 * k), hash(j, k + 31 * i), hash(k, i + 31 * j)) * 0.13;
    colour.mix(IVORY, above(0.34 - (V3(x, y, z) - centre).length(), 3.4 * blur))
}

fn metal(colour: V3, V3(x, y, z): V3, blur: f32) -> V3 {
    colour * (1.0 + 0.15 * grain(0.04 * (x + z), y, 50.0, blur))
}

/// Growth rings around a tilted axis that lies below the object.
fn wood(colour: V3, V3(x, y, z): V3, blur: f32) -> V3 {
    let ring = cell(7.0 * hypot(y + 0.25 * x + 1.6, z + 0.3 * x) + 0.8 * noise(1.6 * x, 3.0 * (y + z))).1;
    let dark = line(ring, 0.3, 0.2 + 6.0 * blur);
    colour * (1.15 - 0.7 * dark + 0.25 * grain(0.08 * x, y + z, 45.0, blur))
}

/// A football’s pentagons and hexagons, projected from the middle.
fn panels(colour: V3, point: V3, blur: f32) -> V3 {
    let V3(x, y, z) = (point + V3(0.0, 1e-6, 0.0)).unit();
    let [x, y, z] = [x, y, z].map(f32::abs);
    // The ray leaves a truncated icosahedron through the face with the highest score, which is the product
    // with that face’s normal, divided by its distance from the middle.
    // A seam is where the two highest are close.
    let mut pentagon = 0.0;
    let mut best_hexagon = 0.5774 * (x + y + z);
    let mut second_hexagon = 0.0;
    for (a, b, c) in [(x, y, z), (y, z, x), (z, x, y)] {
        pentagon = max(pentagon, 0.5122 * b + 0.8287 * c);
        for hexagon in [0.9342 * c + 0.3568 * a, 0.9342 * c - 0.3568 * a] {
            if hexagon > best_hexagon {
                second_hexagon = best_hexagon;
                best_hexagon = hexagon;
            } else {
                second_hexagon = max(second_hexagon, hexagon);
            }
        }
    }
    let seam = line(best_hexagon - max(second_hexagon, pentagon), 0.014, 0.006 + 0.7 * blur);
    IVORY.mix(colour, above(pentagon - best_hexagon, 0.7 * blur)).mix(colour * 0.25, 0.85 * seam)
}

fn stripes(colour: V3, point: V3, blur: f32) -> V3 {
    colour.mix(IVORY, above(0.2 - cell(3.2 * (point.1 + 0.3 * point.0)).1.abs(), 3.2 * blur))
}
