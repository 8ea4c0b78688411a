//! The architectures, one file each, and the layers that they share.
//!
//! A new family implements a trait of `network.rs`, and gets an arm in one of the two functions here.

mod attention;
mod bert;
mod convolution;
mod decoder;
mod gpt2;
mod layers;
mod llama;
mod network;
mod resnet;
pub(crate) mod small_cnn;
mod t5;
mod vit;
mod vocabulary;

use brittle_base::model::{Architecture, CONFIG, Mismatch, Precision};
use burn::tensor::Device;
use serde::de::DeserializeOwned;
use serde_json::Value;

pub(crate) use self::bert::{BertClassifier, Encoder};
pub(crate) use self::network::{ImageNetwork, LanguageNetwork, Limits, Writer};
use crate::checkpoint::Checkpoint;
use crate::files::ModelFiles;
use crate::tunable_norm::TunableNorms;
use crate::{Error, Result};

/// Either kind of network that reads text.
pub(crate) enum TextNetwork {
    Language(Box<dyn LanguageNetwork>),
    Classifier(Box<BertClassifier>),
}

impl TextNetwork {
    pub fn limits(&self) -> Limits {
        match self {
            Self::Language(network) => network.limits(),
            Self::Classifier(classifier) => classifier.encoder.limits,
        }
    }
}

/// With `tunable_norms`, its normalisation layers are added to those, through which they can be set.
pub(crate) async fn load_text_network(
    config: &Value,
    files: &impl ModelFiles,
    precision: Precision,
    device: &Device,
    tunable_norms: Option<&TunableNorms>,
) -> Result<TextNetwork> {
    let architecture = Architecture::of(config)?;
    let checkpoint = &Checkpoint::open(files, precision, device, tunable_norms).await?;
    let network: Box<dyn LanguageNetwork> = match architecture {
        Architecture::T5 => Box::new(t5::T5::load(parse(config)?, checkpoint).await?),
        Architecture::Llama => Box::new(llama::load(parse(config)?, checkpoint).await?),
        Architecture::Gpt2 => Box::new(gpt2::load(parse(config)?, checkpoint).await?),
        Architecture::Bert { classes } => {
            let classifier = BertClassifier::load(parse(config)?, classes, checkpoint).await?;
            return Ok(TextNetwork::Classifier(Box::new(classifier)));
        }
        Architecture::Image { .. } => return Err(Mismatch::Images.into()),
    };
    Ok(TextNetwork::Language(network))
}

/// The network takes pictures with this `side`. `tunable_norms` are as for [`load_text_network`].
pub(crate) async fn load_image_network(
    config: &Value,
    files: &impl ModelFiles,
    side: usize,
    precision: Precision,
    device: &Device,
    tunable_norms: Option<&TunableNorms>,
) -> Result<Box<dyn ImageNetwork>> {
    let Architecture::Image { classes } = Architecture::of(config)? else {
        return Err(Error::unsupported("it does not classify images"));
    };
    let checkpoint = &Checkpoint::open(files, precision, device, tunable_norms).await?;
    let classes = brittle_image::classes::names(&classes).len();
    Ok(match config["model_type"].as_str() {
        Some("vit") => Box::new(vit::Vit::load(parse(config)?, side, classes, checkpoint).await?),
        _ => Box::new(resnet::ResNet::load(parse(config)?, classes, checkpoint).await?),
    })
}

fn parse<T: DeserializeOwned>(config: &Value) -> Result<T> {
    T::deserialize(config).map_err(|error| Error::file(CONFIG, error))
}
