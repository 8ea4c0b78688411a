//! The architectures, one file each, and the layers that they share.

mod attention;
mod layers;
mod llama;
mod t5;
mod vocabulary;

use brittle_core::format::quote;
use brittle_core::model::{CONFIG, Precision};
use burn::tensor::{Device, Tensor};
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::files::{Files, read_json};
use crate::taps::Tap;
use crate::tokenizer::Tokens;
use crate::weights::Weights;
use crate::{Error, Result};

/// No model reads more tokens than this, whatever it was trained for: attention's time grows with
/// the square of the length.
const MAX_CONTEXT: usize = 2048;

/// What a network can read.
pub(crate) struct Limits {
    /// Whether prompt and continuation are one sequence. If not, each has a context of its own.
    pub one_sequence: bool,
    /// The most tokens in a sequence.
    pub context: usize,
    /// Token ids are below this.
    pub vocabulary: usize,
    /// The most values that a token has at any point of a pass.
    pub widest: usize,
}

/// A language model's weights and forward pass.
pub(crate) trait Network {
    fn limits(&self) -> Limits;

    /// The log-probability of every token of every continuation of `batch`, in order and in parts.
    fn log_probabilities(&self, batch: &[Tokens], tap: &mut Tap) -> Vec<Tensor<1>>;
}

pub(crate) async fn load(
    files: &impl Files,
    precision: Precision,
    device: &Device,
) -> Result<Box<dyn Network>> {
    let config: Value = read_json(files, CONFIG).await?;
    let weights = Weights::open(files, precision, device);
    Ok(match config["model_type"].as_str().unwrap_or_default() {
        "t5" => Box::new(t5::T5::load(parse(&config)?, &weights.await?).await?),
        "llama" => Box::new(llama::Llama::load(parse(&config)?, &weights.await?).await?),
        other => return Err(Error::Unsupported(format!("its model_type is {}", quote(other)))),
    })
}

fn parse<T: DeserializeOwned>(config: &Value) -> Result<T> {
    T::deserialize(config).map_err(|error| Error::file(CONFIG, error))
}
