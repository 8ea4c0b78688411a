//! A scene set up for drawing: the camera, the object’s pose, and the colour along each ray.

use libm::sincosf;

use super::Scene;
use super::backgrounds::{BACKGROUNDS, Background, DEPTH};
use super::looks::{COLOURS, IVORY, TEXTURES, Texture};
use super::march::Ray;
use super::maths::{V3, ease, grey, hex, hypot, max, min, noise, square};
use super::shapes::{Part, Shape, Solid, glass, gradient_direction};
use super::staging::{LIGHTINGS, Lighting, POSITIONS};
use crate::Noise;

/// The distance from the camera to what it is aimed at.
const CAMERA_DISTANCE: f32 = 5.0;
/// The tangent of half the angle of view.
const HALF_VIEW: f32 = 0.27;
const FOG: V3 = hex(0xd4d8dc);

/// What one ray sees.
#[derive(Clone, Copy)]
pub struct Sample {
    pub colour: V3,
    pub is_object: bool,
}

/// What a polished surface shows at one point.
struct Reflection {
    /// The light of the sky or the ground that it mirrors.
    mirrored: V3,
    /// The strength of the sun’s highlight.
    glint: f32,
    /// From 0 where it faces the camera to 1 where it is seen edge-on, and mirrors most.
    rim: f32,
}

pub struct Stage {
    solid: Solid,
    texture: &'static Texture,
    colour: V3,
    background: &'static Background,
    lighting: &'static Lighting,
    eye: V3,
    /// The sine and cosine of how far the camera looks down.
    pitch: (f32, f32),
    /// A pixel’s width at a distance of 1.
    pixel: f32,
    /// Where the object stands.
    foot: V3,
    /// The sine and cosine of the turn from the world’s axes to the object’s.
    turn: (f32, f32),
    /// The object’s units in one of the world’s.
    shrink: f32,
    /// The way to the sun, in the object’s axes.
    sun: V3,
    /// How far the texture is turned.
    twist: (f32, f32),
    /// How far the background is moved sideways.
    slide: f32,
}

impl Stage {
    pub fn new(scene: &Scene, size: usize) -> Self {
        // Every scene takes the same numbers in the same order, so that no factor moves another.
        let mut jitter = Noise::new(scene.jitter, "", "stage");
        let mut jitter_up_to = |reach: f32| jitter.between(-reach, reach);
        let lighting = &LIGHTINGS[scene.lighting];
        let (_, [x, z]) = POSITIONS[scene.position];
        let pitch = sincosf(0.29 + jitter_up_to(0.07));
        let (sin, cos) = sincosf(jitter_up_to(0.6));
        let turn = (sin, cos * jitter_up_to(1.0).signum());
        let towards = lighting.towards * V3(jitter_up_to(1.0).signum(), 1.0, 1.0);
        Self {
            solid: Solid { shape: Shape::ALL[scene.shape], build: jitter_up_to(1.0) },
            texture: &TEXTURES[scene.texture],
            colour: COLOURS[scene.colour].1 * (1.0 + jitter_up_to(0.12)),
            background: &BACKGROUNDS[scene.background],
            lighting,
            eye: V3(0.0, 0.94 + CAMERA_DISTANCE * pitch.0, -CAMERA_DISTANCE * pitch.1),
            pitch,
            pixel: 2.0 * HALF_VIEW / size as f32,
            foot: V3(x + jitter_up_to(0.1), 0.0, z + jitter_up_to(0.15)),
            turn,
            shrink: 1.03 + jitter_up_to(0.05),
            sun: towards.unit().turned(sincosf(jitter_up_to(0.3))).turned(turn),
            twist: sincosf(jitter_up_to(3.0)),
            slide: jitter_up_to(100.0),
        }
    }

    /// What is seen at a point of the picture, whose coordinates run from −1 to 1 rightwards and upwards.
    pub fn sample(&self, x: f32, y: f32) -> Sample {
        let (sin, cos) = self.pitch;
        let direction = V3(HALF_VIEW * x, HALF_VIEW * y * cos - sin, HALF_VIEW * y * sin + cos).unit();
        let ray = Ray { origin: self.local(self.eye), direction: direction.turned(self.turn) };
        let tolerance = min(0.25 * CAMERA_DISTANCE * self.pixel, 0.018);
        let hit = ray.hit(self.solid, tolerance).filter(|&travelled| ray.at(travelled).1 > 0.0);
        let (mut colour, distance) = match hit {
            Some(travelled) => (self.object(ray, travelled), travelled / self.shrink),
            None => self.surroundings(Ray { origin: self.eye, direction }),
        };
        let pane = ray.hit_glass(self.solid, tolerance, distance * self.shrink);
        if let Some(travelled) = pane {
            let normal = gradient_direction(ray.at(travelled), glass);
            let Reflection { mirrored, glint, rim } = self.reflection(ray.direction, normal);
            colour =
                (colour * V3(0.86, 0.92, 0.94)).mix(mirrored, 0.1 + 0.8 * rim) + self.lighting.sun * glint;
        }
        let clear = 1.0 / (1.0 + square(self.lighting.fog * distance) * (1.0 + 0.2 * distance));
        Sample { colour: FOG.mix(colour, clear), is_object: hit.or(pane).is_some() }
    }

    /// A point of the world in the object’s coordinates.
    fn local(&self, point: V3) -> V3 {
        (point - self.foot).turned(self.turn) * self.shrink
    }

    /// The share of the sun that reaches a point in the object’s coordinates.
    fn sunlight(&self, origin: V3) -> f32 {
        Ray { origin, direction: self.sun }.light(self.solid, self.lighting.softness, 0.03 + 8.0 * self.pixel)
    }

    /// The colour of the ground or the backdrop along a ray in the world’s coordinates,
    /// and how far away it is.
    fn surroundings(&self, ray: Ray) -> (V3, f32) {
        let Lighting { sun, sky, distant, .. } = *self.lighting;
        // The lens blurs what is behind the centre.
        let blur = |distance: f32| distance * self.pixel + 0.008 * max(distance - CAMERA_DISTANCE - 1.0, 0.0);
        let distance = (DEPTH - ray.origin.2) / ray.direction.2;
        let V3(x, y, _) = ray.at(distance);
        if y > 0.0 {
            return ((self.background.backdrop)(x + self.slide, y, blur(distance)) * distant, distance);
        }
        let distance = -ray.origin.1 / ray.direction.1;
        let point = ray.at(distance);
        let local = self.local(point);
        // Close to the object, the ground sees less of the sky.
        let mut unoccluded = 1.0;
        let nearness = ease(2.0 - hypot(local.0, local.2));
        if nearness > 0.0 {
            let gap = self.solid.distance(local + V3(0.0, 0.12, 0.0));
            unoccluded -= 0.8 * nearness * square(1.0 - ease(0.15 + gap));
        }
        let light = sky * unoccluded + sun * (self.sun.1 * self.sunlight(local) * (0.5 + 0.5 * unoccluded));
        let paint = (self.background.ground)(point.0 + self.slide, point.2, 1.1 * blur(distance));
        (paint * light.mix(distant, ease((point.2 - DEPTH) / 2.5 + 1.0)), distance)
    }

    /// The colour of the object where a ray has hit it.
    fn object(&self, ray: Ray, travelled: f32) -> V3 {
        let Lighting { sun, sky, .. } = *self.lighting;
        let point = ray.at(travelled);
        let normal = self.solid.normal(point);
        let Texture { paint, gloss, mirror, .. } = *self.texture;
        let inside = (point - V3(0.0, self.solid.shape.half_size().1, 0.0)).turned(self.twist);
        let paint = paint(self.colour, inside, travelled * self.pixel);
        let (paint, gloss, mirror) = match self.solid.part(point) {
            Part::Body => (paint, gloss, mirror),
            Part::Pale => (paint.mix(IVORY, 0.88), gloss, 0.0),
            Part::Steel => (grey(0.7), 1.0, 0.85),
            Part::Coffee => (hex(0x40220f), 0.4, 0.0),
        };
        let facing = normal.dot(self.sun);
        let lit = if facing > 0.0 { self.sunlight(point + normal * 0.02) } else { 0.0 };
        // Less of the sky reaches a hollow, where the field grows slowly along the normal,
        // and the object’s foot.
        let unoccluded = (0.45 + 0.55 * min(self.solid.distance(point + normal * 0.25) / 0.25, 1.0))
            * (0.6 + 0.4 * ease(2.0 * point.1));
        let ambient = self.bounce().mix(sky * 1.15, 0.55 + 0.45 * normal.1) * unoccluded;
        let Reflection { mirrored, glint, rim } = self.reflection(ray.direction, normal);
        let matt = paint * (ambient + sun * (facing * lit));
        // Bands of light and dark, as in any room, are what makes a surface look like metal.
        let bands = if mirror > 0.0 {
            1.5 + 1.4 * noise(3.5 * normal.0 + 2.0 * normal.2 + point.0, 2.5 * normal.1 + 0.6 * point.1)
        } else {
            0.0
        };
        matt.mix(paint * mirrored * (bands * unoccluded), mirror)
            .mix(mirrored, gloss * unoccluded * (0.025 + 0.3 * rim))
            + sun * (gloss * glint * lit)
    }

    /// The light that comes back from the ground.
    fn bounce(&self) -> V3 {
        self.background.bounce * (self.lighting.sky + self.lighting.sun * self.sun.1) * 0.75
    }

    fn reflection(&self, direction: V3, normal: V3) -> Reflection {
        let facing = -direction.dot(normal);
        let reflected = direction + normal * (2.0 * facing);
        let sunward = max(reflected.dot(self.sun), 0.0);
        let glow = square(square(sunward));
        let sky = self.lighting.sky * (1.7 - 0.6 * reflected.1) + self.lighting.sun * (1.2 * glow);
        // The cosine between the reflected ray and the sun, seen from above. It makes the glint’s second
        // term, the streak that a window leaves on an upright surface.
        let bearing = (reflected.0 * self.sun.0 + reflected.2 * self.sun.2)
            / (hypot(reflected.0, reflected.2) * hypot(self.sun.0, self.sun.2) + 1e-6);
        let glint = 1.1 * ease(40.0 * sunward - 38.8)
            + 0.3 * ease(40.0 * bearing - 38.8) * ease(1.0 - 3.0 * normal.1.abs());
        let edge_on = 1.0 - max(facing, 0.0);
        Reflection {
            mirrored: self.bounce().mix(sky, ease(4.0 * reflected.1 + 1.2)),
            glint,
            rim: square(edge_on) * edge_on,
        }
    }
}
