//! A set of images as an index: where each one's bytes are, and never the pixels themselves.

use brittle_base::data::mapping::Mapping;
use brittle_base::data::{DataRef, Source, Tags};
use brittle_pixels::scene::{CLASSES, Scene};
use brittle_pixels::{DecodeError, Framing, MAX_BYTES, Noise, Picture, decode};
use miniz_oxide::inflate::decompress_to_vec_with_limit;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

/// The most images in a set.
pub const MAX_PHOTOS: usize = 100_000;
/// The id of the built-in scenes.
pub const SCENES: &str = "scenes";
/// What they are.
pub const SCENES_HELP: &str = "600 generated scenes of six objects, in which shape, texture, colour, background, position and lighting are separate factors.";
const SCENE_COUNT: usize = 600;

/// A set of images.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Album {
    /// The labels as the data writes them; none if it has no labels.
    pub classes: Vec<String>,
    /// Each has a label if there are classes.
    pub photos: Vec<Photo>,
    /// What is listed or lies among the images, but cannot be used.
    pub skipped: Vec<Skipped>,
}

/// One image of a set.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Photo {
    /// Its path as the data gives it, or else its number. Unique, since it seeds every random choice.
    pub id: String,
    /// Its index among the album's classes.
    pub label: Option<usize>,
    /// In a cue-conflict image, the class of its texture. The label is then that of its shape.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rival: Option<usize>,
    /// What results can be sliced by.
    #[serde(default, skip_serializing_if = "Tags::is_empty")]
    pub tags: Tags,
    /// Where its pixels come from.
    pub content: Content,
}

/// Where an image's pixels come from.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Content {
    /// They are drawn.
    Scene(Scene),
    /// They are read.
    Stored(Stored),
}

/// A stretch of one of the files that an album was read from.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stored {
    /// The file's index. One past the last stands for what the reader unpacked.
    pub file: usize,
    /// Where the stretch starts.
    pub start: u64,
    /// Its length.
    pub length: u64,
    /// The CRC-32 of the image's bytes once inflated, which is what a zip archive lists.
    pub checksum: u32,
    /// What the bytes are.
    pub encoding: Encoding,
}

/// How an image is stored.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Encoding {
    /// As an image file.
    File,
    /// As an image file, deflated.
    Deflated,
    /// As bare bytes, in one grey plane or in three for red, green and blue, of this width and height.
    Planes([usize; 2]),
}

/// An image that is left out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Skipped {
    /// Its id.
    pub item: String,
    /// What follows "skipped, because".
    pub reason: String,
}

impl Album {
    /// The built-in scenes, each in settings that are common for its class.
    pub fn scenes() -> Self {
        let photo = |index: usize| Photo::of_scene(format!("scene-{:03}", index + 1), index, Scene::common);
        let classes = CLASSES.map(|(name, _)| name.into()).into();
        Self { classes, photos: (0..SCENE_COUNT).map(photo).collect(), skipped: Vec::new() }
    }

    /// Pins the album by its ids, labels and checksums, so that a folder and its zip archive are the same.
    pub fn pin(&self, source: Source, name: &str, mapping: Mapping) -> DataRef {
        let mut hasher = Sha256::new();
        for Photo { id, label, rival, content, .. } in &self.photos {
            let classes = [label, rival].map(|class| class.map(|class| &self.classes[class]));
            let line = match content {
                Content::Scene(scene) => serde_json::to_vec(&(id, classes, scene)),
                Content::Stored(stored) => serde_json::to_vec(&(id, classes, stored.checksum)),
            };
            hasher.update(line.expect("a photo is plain data"));
        }
        let (name, sha256) = (name.replace(char::is_control, " "), hex::encode(hasher.finalize()));
        DataRef { source, name, sha256, mapping }
    }
}

impl Photo {
    /// The scene that `make` gives for the shape whose turn it is at `index`.
    pub fn of_scene(id: String, index: usize, make: fn(usize, &mut Noise) -> Scene) -> Self {
        let scene = make(index % CLASSES.len(), &mut Noise::new(0, &id, SCENES));
        let tags = scene.factors().into_iter().map(|(factor, value)| (factor.into(), value.into())).collect();
        Self { id, label: Some(scene.shape), rival: None, tags, content: Content::Scene(scene) }
    }

    /// What a model with this framing sees of it. `bytes` is its stretch, if it is stored.
    pub fn picture(&self, bytes: &[u8], framing: Framing) -> Result<Picture, DecodeError> {
        let whole = match self.content {
            Content::Scene(scene) => return Ok(scene.draw(framing.size)),
            Content::Stored(Stored { encoding: Encoding::File, .. }) => decode(bytes)?,
            Content::Stored(Stored { encoding: Encoding::Deflated, .. }) => decode(
                &decompress_to_vec_with_limit(bytes, MAX_BYTES as usize).map_err(|_| DecodeError::Damaged)?,
            )?,
            Content::Stored(Stored { encoding: Encoding::Planes([width, height]), .. }) => {
                let area = width * height;
                if area == 0 || ![area, 3 * area].contains(&bytes.len()) {
                    return Err(DecodeError::Damaged);
                }
                Picture::from_fn(width, height, |x, y| {
                    [0, 1, 2].map(|plane| bytes[(plane * area + y * width + x) % bytes.len()])
                })
            }
        };
        Ok(whole.framed(framing))
    }
}
