//! Rays through an object’s distance field, in the object’s own coordinates.
//!
//! The field says how far a point is from the surface, so a ray can always advance that far without passing
//! through it. It does so until the distance is tiny, or until it has left the box around the object.

use super::maths::{V3, ease, grey, max, min};
use super::shapes::{Shape, Solid, glass};

/// The widest that a shadow’s soft edge gets.
const PENUMBRA: f32 = 0.35;

#[derive(Clone, Copy)]
pub struct Ray {
    pub origin: V3,
    /// Of length 1.
    pub direction: V3,
}

impl Ray {
    pub fn at(self, travelled: f32) -> V3 {
        self.origin + self.direction * travelled
    }

    /// How far it travels until it enters the box around a shape, and until it leaves. If it misses, it
    /// leaves first.
    fn span(self, shape: Shape, margin: f32) -> (f32, f32) {
        let half_size = shape.half_size() + grey(margin);
        let origin = self.origin - V3(0.0, shape.half_size().1, 0.0);
        let direction = self.direction;
        let axes = [
            (origin.0, direction.0, half_size.0),
            (origin.1, direction.1, half_size.1),
            (origin.2, direction.2, half_size.2),
        ];
        // It is inside the box where it is between the two faces of all three axes.
        axes.into_iter().fold((0.0, f32::MAX), |(enter, leave), (origin, direction, half_size)| {
            let travel_per_unit = 1.0 / if direction == 0.0 { 1e-9 } else { direction };
            let to_middle = -origin * travel_per_unit;
            let middle_to_face = half_size * travel_per_unit.abs();
            (max(enter, to_middle - middle_to_face), min(leave, to_middle + middle_to_face))
        })
    }

    /// How far it goes until it is within `tolerance` of the solid.
    pub fn hit(self, solid: Solid, tolerance: f32) -> Option<f32> {
        self.march(self.span(solid.shape, 0.0), tolerance, |point| solid.distance(point))
    }

    /// How far it goes until it meets the solid’s glass, if that happens within `limit`.
    pub fn hit_glass(self, solid: Solid, tolerance: f32, limit: f32) -> Option<f32> {
        let (enter, leave) = (solid.shape == Shape::Hourglass).then(|| self.span(solid.shape, 0.0))?;
        self.march((enter, min(leave, limit)), tolerance, glass)
    }

    fn march(
        self,
        (mut travelled, leave): (f32, f32),
        tolerance: f32,
        field: impl Fn(V3) -> f32,
    ) -> Option<f32> {
        while travelled < leave {
            let gap = field(self.at(travelled));
            travelled += gap;
            if gap < tolerance {
                return Some(travelled);
            }
        }
        None
    }

    /// The share of the light ahead that gets past the solid, tested at least `stride` apart. A ray that
    /// passes close by is partly shaded, over a width that grows by `softness` as it travels.
    pub fn light(self, solid: Solid, softness: f32, stride: f32) -> f32 {
        let (enter, leave) = self.span(solid.shape, PENUMBRA);
        let mut travelled = max(enter, 0.04);
        let mut share = 1.0;
        while travelled < leave && share > 0.05 {
            let gap = solid.distance(self.at(travelled));
            let width = min(softness * travelled, PENUMBRA);
            share = min(share, gap / width);
            travelled += max(gap, stride + 0.3 * width);
        }
        ease((share - 0.05) / 0.95)
    }
}
