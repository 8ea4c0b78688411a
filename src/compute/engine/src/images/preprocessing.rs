//! How a model's files say that it takes a picture.

use brittle_base::model::{CONFIG, PREPROCESSOR};
use brittle_pixels::{Filter, Framing};
use serde::Deserialize;
use serde_json::Value;

use crate::files::{ModelFiles, read_json};
use crate::kernels::Levels;
use crate::{Error, Result};

const SIDES: std::ops::RangeInclusive<usize> = 8..=1024;

/// timm's `pretrained_cfg`.
#[derive(Deserialize)]
struct Timm {
    input_size: [usize; 3],
    interpolation: String,
    crop_pct: f64,
    crop_mode: Option<String>,
    mean: [f32; 3],
    std: [f32; 3],
}

/// transformers' processors for ConvNeXt, which its ResNets use, and for ViT.
#[derive(Deserialize)]
struct Processor {
    image_processor_type: Option<String>,
    /// The older name of the field above.
    feature_extractor_type: Option<String>,
    size: Value,
    crop_pct: Option<f64>,
    resample: Option<u8>,
    do_resize: Option<bool>,
    do_rescale: Option<bool>,
    rescale_factor: Option<f64>,
    do_normalize: Option<bool>,
    do_center_crop: Option<bool>,
    image_mean: Option<[f32; 3]>,
    image_std: Option<[f32; 3]>,
}

pub(super) async fn read(config: &Value, files: &impl ModelFiles) -> Result<(Framing, Levels)> {
    let found = match config["model_type"].as_str() {
        None => {
            timm(Timm::deserialize(&config["pretrained_cfg"]).map_err(|error| Error::file(CONFIG, error))?)
        }
        Some(kind) => processor(read_json(files, PREPROCESSOR).await?, kind == "resnet"),
    };
    let is_sound = |(Framing { size, short_side, .. }, _): &(Framing, Levels)| {
        SIDES.contains(size) && short_side.is_none_or(|side| (*size..=2 * size).contains(&side))
    };
    found
        .filter(is_sound)
        .ok_or_else(|| Error::unsupported("it resizes or crops its images in an unusual way"))
}

fn timm(
    Timm { input_size, interpolation, crop_pct, crop_mode, mean, std }: Timm,
) -> Option<(Framing, Levels)> {
    let filters =
        [("nearest", Filter::Nearest), ("bilinear", Filter::Bilinear), ("bicubic", Filter::Bicubic)];
    let (size, (_, filter)) = (input_size[1], filters.into_iter().find(|(name, _)| *name == interpolation)?);
    let framing =
        Framing { size, short_side: Some((size as f64 / crop_pct) as usize), rounds_margin: true, filter };
    let is_usual = input_size == [3, size, size] && crop_mode.is_none_or(|mode| mode == "center");
    is_usual.then(|| (framing, Levels::standardizing(mean, std)))
}

fn processor(given: Processor, is_resnet: bool) -> Option<(Framing, Levels)> {
    let class = given.image_processor_type.as_ref().or(given.feature_extractor_type.as_ref());
    let class = class.map_or(if is_resnet { "ConvNext" } else { "ViT" }, |name| {
        name.trim_end_matches("Fast").trim_end_matches("ImageProcessor").trim_end_matches("FeatureExtractor")
    });
    let (is_convnext, default_filter) = match (class, given.do_center_crop) {
        (_, Some(true)) => return None,
        ("ConvNext", _) => (true, 2),
        ("ViT", _) => (false, 2),
        // Without their crop, these do as ViT's does.
        ("DeiT" | "Beit", Some(false)) => (false, 3),
        _ => return None,
    };
    let square = given.size["height"].as_u64().filter(|_| given.size["height"] == given.size["width"]);
    let short_edge = given.size["shortest_edge"].as_u64().filter(|_| is_convnext);
    let size = given.size.as_u64().or(short_edge).or(square)? as usize;
    // From 384 pixels on, ConvNeXt's processor does not crop.
    let is_cropped = is_convnext && square.is_none() && size < 384;
    let short_side = is_cropped.then(|| (size as f64 / given.crop_pct.unwrap_or(0.875)) as usize);
    let filters =
        [Some(Filter::Nearest), None, Some(Filter::Bilinear), Some(Filter::Bicubic), Some(Filter::Box)];
    let filter = (*filters.get(usize::from(given.resample.unwrap_or(default_filter)))?)?;

    let (mean, deviation) = match given.do_normalize {
        Some(false) => ([0.0; 3], [1.0; 3]),
        _ => (given.image_mean.unwrap_or([0.5; 3]), given.image_std.unwrap_or([0.5; 3])),
    };
    // What the brightest level becomes before it is standardised.
    let white = match given.do_rescale {
        Some(false) => 255.0,
        _ => given.rescale_factor.map_or(1.0, |factor| (255.0 * factor) as f32),
    };
    let levels = Levels::standardizing(mean.map(|level| level / white), deviation.map(|level| level / white));
    (given.do_resize != Some(false))
        .then_some((Framing { size, short_side, rounds_margin: false, filter }, levels))
}
