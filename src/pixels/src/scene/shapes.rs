//! The objects as signed distance fields. Each stands on y = 0 and is about 2 across.
//!
//! A field is negative inside its solid. So `min` of two fields is their union, `max` is their intersection,
//! and `max(a, -b)` cuts `b` out of `a`. Most objects are round, and `radial` is the
//! distance from their axis.

use super::maths::{V3, hypot, max, min, square};

/// What a point of an object is made of.
#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    /// It has the scene’s texture and colour.
    Body,
    /// It has a pale wash of them.
    Pale,
    Steel,
    Coffee,
}

/// In the order of [`CLASSES`](super::CLASSES).
#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    Mug,
    Vase,
    Mushroom,
    Dumbbell,
    Hourglass,
    Ball,
}

/// A shape in particular proportions.
#[derive(Clone, Copy)]
pub struct Solid {
    pub shape: Shape,
    /// From −1 for slender to 1 for stout.
    pub build: f32,
}

impl Shape {
    pub const ALL: [Self; 6] =
        [Self::Mug, Self::Vase, Self::Mushroom, Self::Dumbbell, Self::Hourglass, Self::Ball];

    /// Half the sides of a box on the ground that holds it in any build.
    pub fn half_size(self) -> V3 {
        match self {
            Self::Mug => V3(1.1, 0.86, 0.76),
            Self::Vase => V3(0.72, 1.05, 0.72),
            Self::Mushroom => V3(1.06, 1.0, 1.0),
            Self::Dumbbell => V3(1.2, 0.64, 0.64),
            Self::Hourglass => V3(0.74, 1.02, 0.74),
            Self::Ball => V3(0.96, 0.96, 0.96),
        }
    }
}

impl Solid {
    /// About how far `point` is from the surface, and less than zero inside it.
    #[inline(always)]
    pub fn distance(self, point: V3) -> f32 {
        let [body, other] = self.pieces(point);
        min(body, other)
    }

    /// The part at a point of the surface.
    pub fn part(self, point: V3) -> Part {
        let [body, other] = self.pieces(point);
        match self.shape {
            Shape::Mug if other < body => Part::Coffee,
            Shape::Mug if hypot(point.0 + 0.28, point.2) < 0.65 + 0.04 * self.build && point.1 > 1.0 => {
                Part::Pale
            }
            Shape::Mushroom if other < body => Part::Pale,
            Shape::Dumbbell if other < body => Part::Steel,
            _ => Part::Body,
        }
    }

    pub fn normal(self, point: V3) -> V3 {
        gradient_direction(point, |point| self.distance(point))
    }

    /// The distances to the body and to the rest.
    #[inline(always)]
    fn pieces(self, point: V3) -> [f32; 2] {
        match self.shape {
            Shape::Mug => mug(point, self.build),
            Shape::Vase => [vase(point, self.build), f32::MAX],
            Shape::Mushroom => mushroom(point, self.build),
            Shape::Dumbbell => dumbbell(point, self.build),
            Shape::Hourglass => [hourglass(point, self.build), f32::MAX],
            Shape::Ball => [(point - V3(0.0, 0.95, 0.0)).length() - 0.95, f32::MAX],
        }
    }
}

/// The direction in which a field rises fastest, from its values at the corners of a tiny tetrahedron.
pub fn gradient_direction(point: V3, field: impl Fn(V3) -> f32) -> V3 {
    let corners = [V3(1.0, -1.0, -1.0), V3(-1.0, 1.0, -1.0), V3(-1.0, -1.0, 1.0), V3(1.0, 1.0, 1.0)];
    corners
        .iter()
        .fold(V3(0.0, 1e-9, 0.0), |sum, &corner| sum + corner * field(point + corner * 0.003))
        .unit()
}

/// The intersection of two solids, with the edge between them rounded by `radius`.
fn rounded_intersection(a: f32, b: f32, radius: f32) -> f32 {
    let [a, b] = [a + radius, b + radius];
    hypot(max(a, 0.0), max(b, 0.0)) + min(max(a, b), 0.0) - radius
}

/// The union of two solids, with a fillet of about `width`.
fn smooth_union(a: f32, b: f32, width: f32) -> f32 {
    min(a, b) - square(max(width - (a - b).abs(), 0.0)) * (0.25 / width)
}

/// The distances to the cup with its handle, and to the coffee.
fn mug(V3(x, y, z): V3, build: f32) -> [f32; 2] {
    // The cup stands off the middle, to leave room for the handle.
    let x = x + 0.28;
    let radius = 0.66 + 0.04 * build;
    let height = 1.56 - 0.1 * build;
    let outside_wall = hypot(x, z) - radius;
    let wall = hypot(outside_wall, max(y - height, 0.0)) - 0.045;
    let ring = hypot(x - radius - 0.2, max((y - 0.54 * height).abs() - 0.1, 0.0)) - 0.38;
    let handle = max(hypot(ring, max(z.abs() - 0.05, 0.0)) - 0.075, -outside_wall);
    [
        smooth_union(max(wall, outside_wall - 0.045 + square(max(0.25 - y, 0.0))), handle, 0.05),
        max(outside_wall, (y - height + 0.42).abs() - 0.3),
    ]
}

fn vase(V3(x, y, z): V3, build: f32) -> f32 {
    let radial = hypot(x, z);
    let shoulder = 0.92 - 0.14 * build;
    let belly = hypot(radial, (y - shoulder) * if y < shoulder { 0.62 } else { 1.0 }) - 0.6 - 0.07 * build;
    let flare = radial - 0.21 - 0.03 * build - 0.9 * square(max(y - 1.6, 0.0));
    let outside = smooth_union(belly, max(0.8 * flare, 1.0 - y), 0.22);
    let hollow = max(0.8 * flare + 0.04, 1.3 - y);
    let lip = hypot(radial - 0.36 - 0.03 * build, y - 2.03) - 0.045;
    let foot = rounded_intersection(radial - 0.42, y - 0.09, 0.04);
    min(max(max(outside, -hollow), y - 2.03), min(lip, foot))
}

/// The distances to the cap and to the stem.
#[inline(always)]
fn mushroom(V3(x, y, z): V3, build: f32) -> [f32; 2] {
    // The stem bends, and the cap tips with it.
    let x = x + 0.08 - 0.06 * y * y;
    let radial = hypot(x, z);
    let y = y + 0.1 * x;
    let dome = hypot(radial, (y - 1.1) * (1.3 + 0.15 * build)) - 0.98;
    let cap = rounded_intersection(0.72 * dome, 1.24 - 0.12 * radial - y, 0.05);
    let stem = max(radial - 0.19 - 0.03 * build - 0.06 * square(1.2 - y), y - 1.4);
    let ring = hypot(radial - 0.22 - 0.03 * build, y - 0.78) - 0.04;
    [cap, smooth_union(smooth_union(stem, ring, 0.08), hypot(radial, y - 0.1) - 0.33, 0.12)]
}

/// The distances to the two hexagonal heads and to the bar, whose axis is x.
#[inline(always)]
fn dumbbell(V3(x, y, z): V3, build: f32) -> [f32; 2] {
    let [along, up, side] = [x, y - 0.54, z].map(f32::abs);
    let radial = hypot(up, side);
    let hexagon = max(up, 0.5 * up + 0.866 * side);
    let from_head_middle = (along - 0.82).abs();
    let half_thickness = 0.31 + 0.04 * build;
    let bevel = 0.7 * (radial + from_head_middle - half_thickness - 0.47);
    let grip = rounded_intersection(radial - 0.135 + 0.1 * square(min(along, 0.5)), along - 0.8, 0.01);
    let collar = rounded_intersection(radial - 0.2, (along - 0.52).abs() - 0.1, 0.03);
    [
        max(rounded_intersection(hexagon - 0.54, from_head_middle - half_thickness, 0.04), bevel),
        min(grip, collar),
    ]
}

/// The frame and the sand, which is all of an hourglass that casts a shadow.
fn hourglass(point @ V3(x, y, z): V3, build: f32) -> f32 {
    let radial = hypot(x, z);
    let from_waist = (y - 1.0).abs();
    let plates = rounded_intersection(radial - 0.72, (from_waist - 0.925).abs() - 0.075, 0.05);
    let posts =
        max(hypot(x.abs() - 0.61, z) - 0.045 - 0.035 * square(min(from_waist, 1.0)), from_waist - 0.9);
    let heap = 0.85 * (y - 0.62 + 0.06 * build + 0.55 * radial);
    let upper_sand = max(y - 1.5 - 0.06 * build, 1.0 - y);
    let sand = max(glass(point) + 0.025, min(min(heap, upper_sand), max(radial - 0.014, y - 1.1)));
    min(min(plates, posts), sand)
}

/// The distance to an hourglass’s two bulbs.
pub fn glass(V3(x, y, z): V3) -> f32 {
    let radial = hypot(x, z);
    let from_waist = (y - 1.0).abs();
    // A cone from the waist that runs into a sphere at a tangent.
    let along = 0.766 * (from_waist - 0.62) + 0.643 * radial;
    let across = 0.766 * radial - 0.643 * (from_waist - 0.62);
    max(if along < 0.0 { across } else { hypot(radial, from_waist - 0.62) } - 0.45, from_waist - 0.87)
}
