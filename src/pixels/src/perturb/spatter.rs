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

fn spatter(picture: &Picture, level: usize, noise: &mut Noise) -> Picture {
    let (mean, deviation, sigma, threshold, amount) = by_size(
        picture,
        [
            (0.65, 0.3, 4.0, 0.69, 0.6),
            (0.65, 0.3, 3.0, 0.68, 0.6),
            (0.65, 0.3, 2.0, 0.68, 0.5),
            (0.65, 0.3, 1.0, 0.65, 1.5),
            (0.67, 0.4, 1.0, 0.65, 1.5),
        ],
        [
            (0.62, 0.1, 0.7, 0.7, 0.5),
            (0.65, 0.1, 0.8, 0.7, 0.5),
            (0.65, 0.3, 1.0, 0.69, 0.5),
            (0.65, 0.1, 0.7, 0.69, 0.6),
            (0.65, 0.1, 0.5, 0.68, 0.6),
        ],
    )[level];
    let liquid = Plane::normal(picture, noise).map(|draw| mean + deviation * draw).blur(sigma);
    if level < 3 {
        let shine =
            shine(liquid.map(|depth| if depth < threshold { 0.0 } else { floor(255.0 * depth).into() }));
        let gain = amount / shine.max().max(1.0);
        picture
            .map_pixels(|at, pixel| [0, 1, 2].map(|c| floor(pixel[c] + gain * shine.values[at] * WATER[c])))
    } else {
        let mud = liquid.map(|depth| (depth > threshold).into()).blur(amount);
        let mud = mud.map(|cover| if cover < 0.8 { 0.0 } else { cover }).values;
        picture.map_pixels(|at, pixel| [0, 1, 2].map(|c| floor(pixel[c] + mud[at] * (MUD[c] - pixel[c]))))
    }
}

/// The drops, lit as a relief that rises with the distance from their edges.
fn shine(drops: Plane) -> Plane {
    let soften = |plane: Plane| plane.separable(&[1.0; 3], &[1.0; 3], Edge::Mirror).map(|sum| sum / 9.0);
    let relief = soften(drops.canny().distances(20.0)).equalised();
    let lit = soften(relief.filter(EMBOSS, Edge::Mirror).map(|value| value.clamp(0.0, 255.0)));
    drops.zip(&lit, |depth, light| depth * f32::from(round(light)))
}
