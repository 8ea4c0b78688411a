//! Water or mud on the lens.

use super::ImagePerturbation;
use super::corruption::{by_size, extra, floor};
use super::edges::EMBOSS;
use super::plane::{Edge, Plane, round};
use crate::{Noise, Picture};

const WATER: [f32; 3] = [175.0, 238.0, 238.0];
const MUD: [f32; 3] = [63.0, 42.0, 20.0];

pub(super) static SPATTER: ImagePerturbation = ImagePerturbation {
    id: "spatter",
    label: "Spatter",
    help: "Splashes the lens with water or, at severities 4 and 5, with mud.",
    ..extra(spatter)
};

/// The first level at which the liquid is mud.
const FIRST_MUD_LEVEL: usize = 3;

/// One severity. The liquid's depth is blurred normal noise, and there is a drop wherever
/// that passes a threshold.
#[derive(Clone, Copy)]
struct Liquid {
    mean: f32,
    deviation: f32,
    blur: f32,
    threshold: f32,
    /// For water, the brightness of its brightest drop. For mud, the blur of its edges.
    amount: f32,
}

const LARGE: [Liquid; 5] = [
    Liquid { mean: 0.65, deviation: 0.3, blur: 4.0, threshold: 0.69, amount: 0.6 },
    Liquid { mean: 0.65, deviation: 0.3, blur: 3.0, threshold: 0.68, amount: 0.6 },
    Liquid { mean: 0.65, deviation: 0.3, blur: 2.0, threshold: 0.68, amount: 0.5 },
    Liquid { mean: 0.65, deviation: 0.3, blur: 1.0, threshold: 0.65, amount: 1.5 },
    Liquid { mean: 0.67, deviation: 0.4, blur: 1.0, threshold: 0.65, amount: 1.5 },
];

const SMALL: [Liquid; 5] = [
    Liquid { mean: 0.62, deviation: 0.1, blur: 0.7, threshold: 0.7, amount: 0.5 },
    Liquid { mean: 0.65, deviation: 0.1, blur: 0.8, threshold: 0.7, amount: 0.5 },
    Liquid { mean: 0.65, deviation: 0.3, blur: 1.0, threshold: 0.69, amount: 0.5 },
    Liquid { mean: 0.65, deviation: 0.1, blur: 0.7, threshold: 0.69, amount: 0.6 },
    Liquid { mean: 0.65, deviation: 0.1, blur: 0.5, threshold: 0.68, amount: 0.6 },
];

fn spatter(picture: &Picture, level: usize, noise: &mut Noise) -> Picture {
    let Liquid { mean, deviation, blur, threshold, amount } = by_size(picture, LARGE, SMALL)[level];
    let depths = Plane::normal(picture, noise).map(|draw| mean + deviation * draw).blur(blur);
    if level < FIRST_MUD_LEVEL {
        let drops = depths.map(|depth| if depth < threshold { 0.0 } else { floor(255.0 * depth).into() });
        let shine = shine(drops);
        let gain = amount / shine.max().max(1.0);
        picture.map_pixels(|index, pixel| {
            [0, 1, 2].map(|channel| floor(pixel[channel] + gain * shine.values[index] * WATER[channel]))
        })
    } else {
        let mud = depths.map(|depth| (depth > threshold).into()).blur(amount);
        let cover = mud.map(|cover| if cover < 0.8 { 0.0 } else { cover }).values;
        picture.map_pixels(|index, pixel| {
            [0, 1, 2].map(|channel| floor(pixel[channel] + cover[index] * (MUD[channel] - pixel[channel])))
        })
    }
}

/// The drops, lit as a relief that rises with the distance from their edges.
fn shine(drops: Plane) -> Plane {
    let soften = |plane: Plane| plane.separable(&[1.0; 3], &[1.0; 3], Edge::Mirror).map(|sum| sum / 9.0);
    let relief = soften(drops.canny().distances(20.0)).equalised();
    let lit = soften(relief.filter(EMBOSS, Edge::Mirror).map(|value| value.clamp(0.0, 255.0)));
    drops.zip(&lit, |depth, light| depth * f32::from(round(light)))
}
