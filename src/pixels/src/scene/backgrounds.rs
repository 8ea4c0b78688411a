//! The backgrounds: a ground, and an upright backdrop behind it.

use super::maths::{V3, above, cell, clouds, ease, grain, hash, hex, hypot, line, noise};

/// How far behind the centre the backdrop stands.
pub const DEPTH: f32 = 6.0;

/// The colour of a surface, given `x`, then `z` on the ground or `y` on the backdrop, and then the blur.
type Paint = fn(f32, f32, f32) -> V3;

pub struct Background {
    pub name: &'static str,
    pub ground: Paint,
    pub backdrop: Paint,
    /// About the ground’s mean colour, which it throws on the object.
    pub bounce: V3,
}

pub const BACKGROUNDS: [Background; 7] = [
    Background { name: "kitchen", ground: planks, backdrop: tiles, bounce: hex(0xc49c6c) },
    Background { name: "studio", ground: paper, backdrop: sweep, bounce: hex(0xd0ccc8) },
    Background { name: "forest", ground: litter, backdrop: trees, bounce: hex(0x605430) },
    Background { name: "gym", ground: mats, backdrop: bricks, bounce: hex(0x485868) },
    Background { name: "beach", ground: sand, backdrop: sea, bounce: hex(0xe0c898) },
    Background { name: "meadow", ground: grass, backdrop: hills, bounce: hex(0x689838) },
    Background { name: "snow", ground: drifts, backdrop: peaks, bounce: hex(0xe4ecf6) },
];

/// A pattern of staggered blocks of this size, as in a brick wall. It gives a random number from −1 to 1 for
/// the block at a point, and how much of the spot there is covered by a joint.
fn blocks(x: f32, y: f32, [width, height]: [f32; 2], blur: f32) -> (f32, f32) {
    let (row, up) = cell(y / height);
    let (column, along) = cell(x / width + 0.5 * row as f32);
    let open = |from_middle: f32, size: f32| 1.0 - line((0.5 - from_middle.abs()) * size, 0.03, blur);
    (hash(column, row), 1.0 - open(up, height) * open(along, width))
}

fn sky(x: f32, y: f32, blur: f32) -> V3 {
    hex(0xcfe4f2)
        .mix(hex(0x5c9ce0), ease(y / 3.4))
        .mix(hex(0xffffff), ease(1.9 * clouds(x, 2.6 * y, 0.55, blur) - 0.1))
}

fn planks(x: f32, z: f32, blur: f32) -> V3 {
    let (plank, joint) = blocks(z + 0.2 * x, x - 0.2 * z, [40.0, 0.95], blur);
    let fibre = clouds(x - 0.2 * z, 0.07 * z + 9.0 * plank, 9.0, blur);
    hex(0xcca474) * ((1.0 + 0.14 * plank + 0.26 * fibre) * (1.0 - 0.6 * joint))
}

fn tiles(x: f32, y: f32, blur: f32) -> V3 {
    let (tile, joint) = blocks(x, y + 0.25, [1.0, 0.5], blur);
    (hex(0xc8e0dc) * (1.0 + 0.08 * tile)).mix(hex(0x687878), joint)
}

fn paper(_: f32, z: f32, _: f32) -> V3 {
    hex(0xdcd8d4).mix(hex(0xb4b4ba), ease(z / DEPTH))
}

fn sweep(x: f32, y: f32, _: f32) -> V3 {
    hex(0xb4b4ba).mix(hex(0x747a8a), ease(y / 3.5) * (0.8 + 0.2 * noise(0.3 * x, 0.0)))
}

fn litter(x: f32, z: f32, blur: f32) -> V3 {
    let moss = ease(0.5 + 1.4 * clouds(x, z, 0.9, blur));
    let mut colour = hex(0x4a3824).mix(hex(0x547028), moss) * (1.0 + 0.6 * clouds(x, 0.6 * z, 11.0, blur));
    // Two layers of fallen leaves, each on a grid at its own angle, with at most one leaf in a cell.
    for (u, v) in [(0.8 * x + 0.6 * z, 0.8 * z - 0.6 * x), (0.5 * x - 0.87 * z, 0.5 * z + 0.87 * x)] {
        let (column, u) = cell(2.0 * u);
        let (row, v) = cell(3.0 * v);
        let size = hash(column, row);
        let tone = hash(row, column + 7);
        let leaf = above(0.3 * size + 0.12 - hypot(u + 0.1 * tone, v) - 0.4 * v.abs(), 3.0 * blur);
        colour = colour.mix(hex(0x7c4a24).mix(hex(0xb88c44), 0.5 + 0.5 * tone), leaf * ease(4.0 * size));
    }
    colour.mix(hex(0x34502c), ease((z - 1.5) / (DEPTH - 1.5)))
}

fn trees(x: f32, y: f32, blur: f32) -> V3 {
    let leaves = clouds(x, y, 1.5, blur);
    let mut colour = hex(0x34502c).mix(hex(0xb4d078), ease(0.2 * y + 0.7 * leaves));
    for (spacing, width, bark) in [(0.8, 0.12, hex(0x4c5c38)), (1.7, 0.36, hex(0x44362a))] {
        let (tree, across) = cell(x / spacing);
        let across = spacing * (across + 0.22 * hash(tree, 1)) + 0.04 * y * hash(tree, 2);
        colour = colour.mix(bark * (1.0 - across / width), line(across, width, blur));
    }
    colour.mix(hex(0x34502c) * (1.0 + leaves * ease(3.0 * y)), above(0.35 + 0.4 * leaves - y, 0.3))
}

fn mats(x: f32, z: f32, blur: f32) -> V3 {
    let (mat, joint) = blocks(x + 0.3 * z, z - 0.3 * x, [2.2, 2.2], blur);
    hex(0x4c6078) * ((1.0 + 0.12 * mat + 0.3 * grain(x, 0.6 * z, 36.0, blur)) * (1.0 - 0.7 * joint))
}

fn bricks(x: f32, y: f32, blur: f32) -> V3 {
    let (brick, joint) = blocks(x, y, [0.8, 0.3], blur);
    let wall =
        (hex(0xac6c54) * (1.0 + 0.25 * brick + 0.15 * grain(x, y, 6.0, blur))).mix(hex(0xe0d8cc), joint);
    hex(0x303238).mix(wall, above(y - 0.2, blur))
}

fn sand(x: f32, z: f32, blur: f32) -> V3 {
    let ripples = clouds(0.35 * x, z + 0.2 * x, 3.5, blur);
    let dry = hex(0xe8d0a0) * (1.0 + 0.18 * ripples + 0.12 * grain(x, 0.5 * z, 45.0, blur));
    let shore = z - 4.6 + 0.5 * noise(0.8 * x, 0.5);
    let water = hex(0xffffff).mix(hex(0x50c0c4), ease(1.3 * shore + 0.6 * ripples));
    (dry * (1.0 - 0.25 * ease(shore + 1.0))).mix(water, above(shore, 2.0 * blur))
}

fn sea(x: f32, y: f32, blur: f32) -> V3 {
    let water = hex(0x50c0c4).mix(hex(0x2874ac), ease(y / 0.7)) * (1.0 + 0.2 * grain(0.15 * x, y, 9.0, blur));
    water.mix(sky(x, y - 0.4, blur), above(y - 0.8, blur))
}

fn grass(x: f32, z: f32, blur: f32) -> V3 {
    let blades = grain(x + 0.04 * z, 0.22 * z, 34.0, blur) + grain(x - 0.05 * z, 0.3 * z, 19.0, blur);
    let green = hex(0x548c2c).mix(hex(0x8cb040), 0.5 + 0.6 * clouds(x, z, 1.1, blur)) * (1.0 + 0.36 * blades);
    let (column, u) = cell(2.2 * x);
    let (row, v) = cell(1.3 * z);
    let daisy = line(hypot(u + 0.3 * hash(column, row), v + 0.3 * hash(row, column)), 0.15, 2.2 * blur);
    green.mix(hex(0xfffce0), daisy * ease(4.0 * hash(column + 9, row))).mix(hex(0x88ac50), ease(z / DEPTH))
}

fn hills(x: f32, y: f32, blur: f32) -> V3 {
    let bumps = clouds(x, y, 2.2, blur);
    sky(x, y, blur)
        .mix(hex(0x88aca4), above(1.0 + 0.4 * noise(0.45 * x, 3.0) - y, blur))
        .mix(hex(0x447040) * (1.0 + 0.6 * bumps), above(0.45 + 0.3 * noise(x, 8.0) + 0.2 * bumps - y, blur))
        .mix(hex(0x88ac50), above(0.16 + 0.08 * noise(0.5 * x, 5.0) - y, blur))
}

fn drifts(x: f32, z: f32, blur: f32) -> V3 {
    let hollow = ease(0.4 + 0.9 * clouds(0.6 * x, z, 1.1, blur)) * ease((DEPTH - z) / 2.0);
    hex(0xf0f4fa).mix(hex(0xc4d4ec), hollow) * (1.0 + 0.05 * grain(x, 0.5 * z, 40.0, blur))
}

fn peaks(x: f32, y: f32, blur: f32) -> V3 {
    let crags = clouds(x + 0.4 * y, 0.7 * y, 2.0, blur);
    let ridge = 1.9 - 2.0 * cell(0.36 * x).1.abs() + 0.35 * noise(0.7 * x, 2.0) + 0.15 * crags;
    let rock = hex(0x8494b4).mix(hex(0xf4f6fc), ease(y - 0.5 + 1.3 * crags));
    let (fir, across) = cell(2.6 * x);
    sky(x, y + 1.0, blur)
        .mix(rock, above(ridge - y, blur))
        .mix(hex(0x385858), above(0.55 + 0.3 * hash(fir, 0) - 1.2 * across.abs() - y, 2.0 * blur))
        .mix(hex(0xf0f4fa), above(0.14 - y, blur))
}
