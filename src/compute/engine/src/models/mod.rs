//! The architectures, one file each, and the layers that they share.

mod attention;
mod bert;
mod convolution;
mod decoder;
pub(crate) mod dial;
mod gpt2;
mod layers;
mod llama;
mod resnet;
pub(crate) mod small_cnn;
mod t5;
mod vit;
mod vocabulary;

use brittle_base::model::{Architecture, CONFIG, Mismatch, Precision};
use burn::tensor::{Device, Tensor};
use serde::de::DeserializeOwned;
use serde_json::Value;

use self::attention::Heads;
pub(crate) use self::bert::{Classifier, Encoder};
use self::vocabulary::Vocabulary;
use crate::files::ModelFiles;
use crate::kernels::Cache;
use crate::packing::Tree;
use crate::taps::Tap;
use crate::tokenizer::Tokens;
use crate::weights::Weights;
use crate::{Error, Result};

/// No model reads more tokens than this, whatever it was trained for: attention's time grows with
/// the square of the length.
const MAX_CONTEXT: usize = 2048;

/// What a network can read, and what that takes.
#[derive(Clone, Copy)]
pub(crate) struct Limits {
    /// Whether prompt and continuation are one sequence. If not, each has a context of its own.
    pub one_sequence: bool,
    /// The most tokens in a sequence.
    pub context: usize,
    /// Token ids are below this.
    pub vocabulary: usize,
    /// The most values that a token has at any point of a pass.
    pub widest: usize,
    /// The layers that keep a cache while the model writes.
    pub caches: usize,
    /// The values that each keeps of a token.
    pub kept: usize,
}

impl Limits {
    fn new(
        one_sequence: bool,
        context: usize,
        vocabulary: usize,
        heads: Heads,
        inner: usize,
        caches: usize,
    ) -> Self {
        let widest = inner.max(heads.projected_width());
        Self { one_sequence, context, vocabulary, widest, caches, kept: heads.kept_width() }
    }
}

/// A language model's weights and forward pass.
pub(crate) trait Network {
    fn limits(&self) -> Limits;

    /// The log-probability of every token of every continuation of `batch`, in order and in parts.
    fn log_probabilities(&self, batch: &[Tokens], tap: &mut Tap) -> Vec<Tensor<1>>;

    /// For each prompt of `batch`, the rows that stand for it at this tap of that pass.
    fn rows_of(&self, batch: &[Tokens], tap: &str) -> Vec<[u32; 2]>;

    /// Its embedding and its output layer.
    fn vocabulary(&self) -> &Vocabulary;

    /// Gets ready to write after each of `prompts`.
    fn writer(&self, prompts: &[&[u32]]) -> Writer<'_>;
}

/// A network in the act of writing.
pub(crate) struct Writer<'a> {
    /// The token that each text starts from, if not from its prompt.
    pub start: Option<u32>,
    pub next: Box<Next<'a>>,
}

/// Reads new rows into the caches. Given the index of the prompt of each text that goes on, it returns
/// what the output layer reads for those rows.
pub(crate) type Next<'a> = dyn Fn(&Tree, &[usize], &mut [Cache]) -> Tensor<2> + 'a;

/// An image classifier's weights and forward pass.
pub(crate) trait Seeing {
    /// `[pictures, classes]`, from `[pixels, 3]` of square pictures with this side.
    fn logits(&self, pixels: Tensor<2>, side: usize, tap: &mut Tap) -> Tensor<2>;

    /// The last tap whose rows end in a square map that the logits depend on.
    fn last_map(&self) -> String;

    /// The most values that a picture of this side has at any point of a pass.
    fn widest(&self, side: usize) -> usize;
}

/// With `dials`, its normalisation layers stay apart, and can be set through those.
pub(crate) async fn load_seeing(
    config: &Value,
    files: &impl ModelFiles,
    side: usize,
    device: &Device,
    dials: Option<&dial::Dials>,
) -> Result<Box<dyn Seeing>> {
    let Architecture::Image { classes } = Architecture::of(config)? else {
        return Err(Error::unsupported("it does not classify images"));
    };
    let weights = &mut Weights::open(files, Precision::Exact, device).await?;
    weights.dials = dials;
    let classes = brittle_image::classes::names(&classes).len();
    Ok(match config["model_type"].as_str() {
        Some("vit") => Box::new(vit::Vit::load(parse(config)?, side, classes, weights).await?),
        _ => Box::new(resnet::ResNet::load(parse(config)?, classes, weights).await?),
    })
}

pub(crate) enum Loaded {
    Language(Box<dyn Network>),
    Classifier(Box<Classifier>),
}

/// `dials` are as for [`load_seeing`].
pub(crate) async fn load(
    config: &Value,
    files: &impl ModelFiles,
    precision: Precision,
    device: &Device,
    dials: Option<&dial::Dials>,
) -> Result<Loaded> {
    let architecture = Architecture::of(config)?;
    let weights = &mut Weights::open(files, precision, device).await?;
    weights.dials = dials;
    Ok(match architecture {
        Architecture::T5 => Loaded::Language(Box::new(t5::T5::load(parse(config)?, weights).await?)),
        Architecture::Llama => Loaded::Language(Box::new(llama::load(parse(config)?, weights).await?)),
        Architecture::Gpt2 => Loaded::Language(Box::new(gpt2::load(parse(config)?, weights).await?)),
        Architecture::Image { .. } => return Err(Mismatch::Images.into()),
        Architecture::Bert { classes } => {
            Loaded::Classifier(Box::new(Classifier::load(parse(config)?, classes, weights).await?))
        }
    })
}

fn parse<T: DeserializeOwned>(config: &Value) -> Result<T> {
    T::deserialize(config).map_err(|error| Error::file(CONFIG, error))
}
