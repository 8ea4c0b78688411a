//! The five factors beside the shape, and which of their values are common for each class.

use super::Scene;
use super::backgrounds::BACKGROUNDS;
use super::looks::{COLOURS, TEXTURES};
use super::staging::{LIGHTINGS, POSITIONS};
use crate::Noise;

/// The values that are common for one class.
struct Common {
    texture: &'static str,
    colour: &'static str,
    backgrounds: [&'static str; 2],
}

/// One for each class. No two share a texture or a colour.
const COMMON: [Common; 6] = [
    Common { texture: "glaze", colour: "yellow", backgrounds: ["kitchen", "studio"] },
    Common { texture: "marble", colour: "blue", backgrounds: ["studio", "kitchen"] },
    Common { texture: "spots", colour: "red", backgrounds: ["forest", "meadow"] },
    Common { texture: "metal", colour: "grey", backgrounds: ["gym", "studio"] },
    Common { texture: "wood", colour: "brown", backgrounds: ["beach", "kitchen"] },
    Common { texture: "panels", colour: "green", backgrounds: ["meadow", "beach"] },
];

#[derive(Clone, Copy, PartialEq)]
pub enum Factor {
    Texture,
    Colour,
    Background,
    Position,
    Lighting,
}

impl Factor {
    pub const ALL: [Self; 5] =
        [Self::Texture, Self::Colour, Self::Background, Self::Position, Self::Lighting];
    pub const NAMES: [&str; 5] = ["texture", "colour", "background", "position", "lighting"];

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }

    /// The names of its values.
    pub fn values(self) -> Vec<&'static str> {
        match self {
            Self::Texture => TEXTURES.map(|texture| texture.name).into(),
            Self::Colour => COLOURS.map(|(name, _)| name).into(),
            Self::Background => BACKGROUNDS.map(|background| background.name).into(),
            Self::Position => POSITIONS.map(|(name, _)| name).into(),
            Self::Lighting => LIGHTINGS.map(|lighting| lighting.name).into(),
        }
    }

    /// Its field in a scene.
    pub fn field(self, scene: &mut Scene) -> &mut usize {
        match self {
            Self::Texture => &mut scene.texture,
            Self::Colour => &mut scene.colour,
            Self::Background => &mut scene.background,
            Self::Position => &mut scene.position,
            Self::Lighting => &mut scene.lighting,
        }
    }

    pub fn is_common(self, shape: usize, value: usize) -> bool {
        let Common { texture, colour, backgrounds } = COMMON[shape];
        let name = self.values()[value];
        match self {
            Self::Texture => name == texture,
            Self::Colour => name == colour,
            Self::Background => backgrounds.contains(&name),
            Self::Position => name == "centre",
            Self::Lighting => ["daylight", "overcast"].contains(&name),
        }
    }

    /// One of the values that are `allowed`, each as likely as the next.
    pub fn pick(self, noise: &mut Noise, allowed: impl Fn(usize) -> bool) -> usize {
        let values: Vec<_> = (0..self.values().len()).filter(|&value| allowed(value)).collect();
        values[noise.below(values.len())]
    }
}
