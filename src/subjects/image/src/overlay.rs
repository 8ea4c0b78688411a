//! Shows where a model looked.

use brittle_pixels::{Filter, Picture};

/// The colour that the hottest regions are tinted with.
const GLOW: [f32; 3] = [255.0, 190.0, 40.0];

/// The picture, dark where a square map of values from 0 to 1 is low and glowing where it is high. That
/// is a difference of brightness, which needs no colour vision.
pub fn overlay(picture: &Picture, map: &[f32]) -> Picture {
    let side = map.len().isqrt();
    let heat = Picture::from_fn(side, side, |x, y| [(255.0 * map[y * side + x]) as u8; 3]);
    let heat = heat.resize(picture.width, picture.height, Filter::Bicubic);
    Picture::from_fn(picture.width, picture.height, |x, y| {
        let heat = f32::from(heat.at(x, y)[0]) / 255.0;
        let pixel = picture.at(x, y).map(f32::from);
        let light = 0.22 + 0.78 * heat;
        let tint = 0.45 * heat * heat;
        [0, 1, 2].map(|channel| (pixel[channel] * light * (1.0 - tint) + GLOW[channel] * tint) as u8)
    })
}
