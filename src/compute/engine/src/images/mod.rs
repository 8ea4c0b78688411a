//! Image classifiers, and the run loop for images.

mod gradient;
mod group;
mod preprocessing;
mod run;
mod styles;
mod subject;
mod tuning;
mod views;

use std::cell::OnceCell;

use brittle_base::model::CONFIG;
use brittle_eval::probe::FEATURES;
use brittle_image::album::{Content, Photo, Stored};
use brittle_image::plan::TrainingSet;
use brittle_pixels::{Framing, Picture};
use burn::tensor::{Device, Tensor};
use serde_json::Value;

pub use self::run::{ImageEvaluation, ScoredImage};
use self::tuning::Tunable;
use crate::device::Compute;
use crate::files::{ModelFiles, read_json};
use crate::kernels::Levels;
use crate::models::dial::Dials;
use crate::models::small_cnn::{self, Learned};
use crate::models::{Seeing, load_seeing};
use crate::taps::Tap;
use crate::{Error, Result};

/// The engine's only way to the user's images.
#[allow(async_fn_in_trait, reason = "as for `Files`")]
pub trait PhotoSource {
    /// The bytes of the image with this id, or what follows "skipped, because".
    async fn read(&self, id: &str, stored: Stored) -> Result<Vec<u8>, String>;
}

/// An image classifier with its preprocessing, on a device.
pub struct Classifier<F> {
    source: Source<F>,
    network: Box<dyn Seeing>,
    /// A second copy, in burn's own operations, which is made when a gradient is first needed.
    traced: OnceCell<Box<dyn Seeing>>,
    /// A third, whose normalisation layers can be set, which is made when a repair first needs it.
    tunable: OnceCell<Tunable>,
    framing: Framing,
    levels: Levels,
    compute: Compute,
}

enum Source<F> {
    Files(F, Value),
    Trained(Learned),
}

impl<F: ModelFiles> Source<F> {
    async fn network(&self, side: usize, device: &Device, dials: Option<&Dials>) -> Result<Box<dyn Seeing>> {
        match self {
            Self::Files(files, config) => load_seeing(config, files, side, device, dials).await,
            Self::Trained(learned) => Ok(learned.network(device)),
        }
    }
}

/// What a model with this framing sees of an image, or what follows "skipped, because".
async fn picture(photo: &Photo, photos: &impl PhotoSource, framing: Framing) -> Result<Picture, String> {
    let bytes = match photo.content {
        Content::Stored(stored) => photos.read(&photo.id, stored).await?,
        Content::Scene(_) => Vec::new(),
    };
    photo.picture(&bytes, framing).map_err(|why| why.to_string())
}

impl<F: ModelFiles> Classifier<F> {
    /// Loads a ResNet or a ViT from unmodified Hub files.
    pub async fn load(files: F, compute: &Compute) -> Result<Self> {
        let config = read_json(&files, CONFIG).await?;
        let (framing, levels) = preprocessing::read(&config, &files).await?;
        Self::new(Source::Files(files, config), framing, levels, compute).await
    }

    /// Trains the small CNN on those of the images that can be read. `on_progress` gets the share done.
    pub async fn train(
        training: &TrainingSet,
        photos: &impl PhotoSource,
        compute: &Compute,
        mut on_progress: impl FnMut(f64),
    ) -> Result<Self> {
        const READING: f64 = 0.25;
        let mut examples = Vec::new();
        for (index, photo) in training.photos.iter().enumerate() {
            examples.extend(picture(photo, photos, small_cnn::FRAMING).await.ok().zip(photo.label));
            on_progress(READING * index as f64 / training.photos.len() as f64);
        }
        if examples.is_empty() {
            return Err(Error::NothingToLearn);
        }
        let on_step = |share| on_progress(READING + (1.0 - READING) * share);
        let learned = small_cnn::train(&examples, training.classes, training.seed, on_step).await?;
        Self::new(Source::Trained(learned), small_cnn::FRAMING, small_cnn::LEVELS, compute).await
    }

    async fn new(source: Source<F>, framing: Framing, levels: Levels, compute: &Compute) -> Result<Self> {
        let network = compute.guard(source.network(framing.size, compute.device(), None)).await?;
        Ok(Self {
            source,
            network,
            traced: OnceCell::new(),
            tunable: OnceCell::new(),
            framing,
            levels,
            compute: compute.clone(),
        })
    }

    /// How it makes a square of a picture.
    pub fn framing(&self) -> Framing {
        self.framing
    }

    /// The logits for each picture, which must have its [`framing`](Self::framing)'s size.
    pub async fn logits(&self, pictures: &[Picture]) -> Result<Vec<Vec<f32>>> {
        self.logits_tapped(pictures, &mut |_, activations| activations).await
    }

    /// The same, passing the activations of each batch through `tap`.
    pub async fn logits_tapped(&self, pictures: &[Picture], tap: &mut Tap<'_>) -> Result<Vec<Vec<f32>>> {
        let all = async {
            let batches: Vec<_> =
                pictures.chunks(self.batch()).map(|batch| self.launch(batch, tap)).collect();
            self.read_rows(batches).await
        };
        self.compute.guard(all).await
    }

    /// For each picture, what the output layer reads.
    pub async fn features(&self, pictures: &[Picture]) -> Result<Vec<Vec<f32>>> {
        let mut batches = Vec::new();
        let keep = &mut |name: &str, x: Tensor<2>| {
            batches.extend((name == FEATURES).then(|| x.clone()));
            x
        };
        self.logits_tapped(pictures, keep).await?;
        self.compute.guard(self.read_rows(batches)).await
    }

    fn batch(&self) -> usize {
        self.compute.batch_pictures(self.network.widest(self.framing.size))
    }

    /// Sets the device to work on one batch.
    fn launch(&self, batch: &[Picture], tap: &mut Tap) -> Tensor<2> {
        let side = self.framing.size;
        assert!(batch.iter().all(|own| [own.width, own.height] == [side; 2]), "a picture is not framed");
        let pixels = self
            .levels
            .of_pictures(&Vec::from_iter(batch.iter().map(|own| &own.rgb[..])), self.compute.device());
        self.network.logits(pixels, side, tap)
    }

    async fn read_rows(&self, batches: Vec<Tensor<2>>) -> Result<Vec<Vec<f32>>> {
        let classes = batches.first().map_or(1, |logits| logits.dims()[1]);
        Ok(self.compute.read_all(batches).await?.chunks(classes).map(<[f32]>::to_vec).collect())
    }
}
