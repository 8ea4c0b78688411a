//! What is kept of one forward pass. Saved runs and reports hold these, so their form is permanent.

use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::{Deserialize, Serialize};

/// The part with an image's score for each answer. A text's are in its answer.
pub const SCORES: &str = "scores";
/// The part with what the output layer reads. The parts of any tapped layers stand before it.
pub const FEATURES: &str = "features";
/// The part with the angle between the features and the output layer's null space, in degrees.
pub const NULL_ANGLE: &str = "null-angle";
/// The part with their angle to each answer's row of that layer.
pub const ROW_ANGLES: &str = "row-angles";
/// The part with their angle to the null space of the layer without each answer's row.
pub const OTHERS_ANGLES: &str = "others-angles";
/// The part with how far the answer's probability falls without each word of the prompt.
pub const WORDS: &str = "words";
/// The id of the repair TENT. It also names the part with the index of a text's answer after that repair.
pub const TENT: &str = "tent";

/// Only this many of a run's first items are read.
pub const MAX_ITEMS: usize = 2000;
/// And only as many as fit in this many bytes.
const MAX_BYTES: usize = 150_000_000;

/// Named vectors, as `NAME:BASE64` with spaces between. The bytes are an `f32` and then `i16` multiples
/// of it, all little-endian: half the size of `f32`, and unlike `f16` wide enough for T5.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Reading(Arc<str>);

impl Reading {
    /// The values must be finite.
    pub fn new(parts: &[(String, Vec<f32>)]) -> Self {
        let pack = |(name, values): &(String, Vec<f32>)| {
            let largest = values.iter().fold(1e-30, |most: f32, value| most.max(value.abs()));
            let unit = largest / f32::from(i16::MAX);
            let multiples = values.iter().flat_map(|value| ((value / unit).round() as i16).to_le_bytes());
            format!(
                "{name}:{}",
                STANDARD.encode(Vec::from_iter(unit.to_le_bytes().into_iter().chain(multiples)))
            )
        };
        Self(Vec::from_iter(parts.iter().map(pack)).join(" ").into())
    }

    /// The same with one more part.
    pub fn with(&self, name: &str, values: Vec<f32>) -> Self {
        Self(format!("{} {}", self.0, Self::new(&[(name.into(), values)]).0).trim_start().into())
    }

    /// Its parts, unless it is damaged. None is empty, and every value is finite.
    pub fn parts(&self) -> Option<Vec<(&str, Vec<f32>)>> {
        let unpack = |text: &str| {
            let bytes = STANDARD.decode(text).ok()?;
            let (unit, multiples) = bytes.split_first_chunk()?;
            let unit = Some(f32::from_le_bytes(*unit)).filter(|unit| unit.abs() < 1e8)?;
            let (pairs @ [_, ..], []) = multiples.as_chunks() else { return None };
            Some(pairs.iter().map(|&pair| unit * f32::from(i16::from_le_bytes(pair))).collect())
        };
        let part = |part| str::split_once(part, ':').and_then(|(name, text)| Some((name, unpack(text)?)));
        self.0.split_terminator(' ').map(part).collect()
    }

    /// The readings of the item with this index in a run, or none if a run of such items is full by then.
    pub fn within_budget(readings: Vec<Self>, index: usize) -> Vec<Self> {
        let bytes: usize = readings.iter().map(|reading| reading.0.len()).sum();
        if index < MAX_ITEMS && (1..=MAX_BYTES / (index + 1)).contains(&bytes) {
            readings
        } else {
            Vec::new()
        }
    }
}
