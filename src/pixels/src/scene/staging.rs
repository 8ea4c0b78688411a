//! Where the object stands, and how it is lit.

use super::maths::{V3, grey};

/// Each position’s name, with its x and z. The camera stays where it is, so the background does too.
pub const POSITIONS: [(&str, [f32; 2]); 5] = [
    ("centre", [0.0, 0.0]),
    ("left", [-0.9, 1.0]),
    ("right", [0.9, 1.0]),
    ("far", [0.0, 4.2]),
    ("near", [0.0, -1.3]),
];

pub struct Lighting {
    pub name: &'static str,
    /// The way to the sun, which is on the other side in half of the scenes.
    pub towards: V3,
    /// The light from the sun.
    pub sun: V3,
    /// The light from all of the sky.
    pub sky: V3,
    /// The light on the backdrop.
    pub distant: V3,
    /// How fast a shadow’s edge widens.
    pub softness: f32,
    /// The density of fog.
    pub fog: f32,
}

const DAYLIGHT: Lighting = Lighting {
    name: "daylight",
    towards: V3(0.6, 0.8, -0.55),
    sun: V3(0.95, 0.88, 0.76),
    sky: V3(0.4, 0.44, 0.52),
    distant: grey(1.0),
    softness: 0.12,
    fog: 0.0,
};

pub const LIGHTINGS: [Lighting; 6] = [
    DAYLIGHT,
    Lighting {
        name: "overcast",
        towards: V3(0.3, 1.0, -0.5),
        sun: grey(0.36),
        sky: V3(0.66, 0.68, 0.72),
        distant: grey(0.88),
        softness: 0.5,
        ..DAYLIGHT
    },
    Lighting {
        name: "sunset",
        towards: V3(1.0, 0.36, -0.3),
        sun: V3(1.9, 0.85, 0.3),
        sky: V3(0.24, 0.17, 0.25),
        distant: V3(0.95, 0.48, 0.3),
        ..DAYLIGHT
    },
    Lighting {
        name: "night",
        towards: V3(0.7, 0.7, -0.2),
        sun: V3(0.13, 0.19, 0.34),
        sky: V3(0.025, 0.035, 0.08),
        distant: V3(0.03, 0.05, 0.12),
        ..DAYLIGHT
    },
    Lighting {
        name: "backlit",
        towards: V3(0.35, 0.5, 1.0),
        sun: V3(2.0, 1.8, 1.45),
        sky: V3(0.12, 0.12, 0.15),
        distant: V3(1.6, 1.5, 1.3),
        ..DAYLIGHT
    },
    Lighting { name: "fog", sun: grey(0.2), sky: grey(0.6), softness: 0.5, fog: 0.105, ..DAYLIGHT },
];
