//! What the run loops ask of an architecture.

use brittle_tensors::kernels::KeyValueCache;
use burn::tensor::Tensor;

use super::vocabulary::Vocabulary;
use crate::packing::TokenTree;
use crate::taps::Tap;
use crate::tokenizer::Tokens;

/// No model reads more tokens than this, whatever it was trained for: attention's time grows with
/// the square of the length.
pub(super) const MAX_CONTEXT: usize = 2048;

/// What a network for text can read, and how much memory that takes.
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
    /// How many layers keep a cache while the model writes.
    pub cached_layers: usize,
    /// How many values each of those keeps of a token.
    pub cached_width: usize,
}

/// A language model's weights and forward pass.
pub(crate) trait LanguageNetwork {
    fn limits(&self) -> Limits;

    /// The log-probability of every token of every continuation of `batch`, in order and in parts.
    fn log_probabilities(&self, batch: &[Tokens], tap: &mut Tap) -> Vec<Tensor<1>>;

    /// For each prompt of `batch`, the `[start, end]` of the rows that stand for it at this tap of that pass.
    fn rows_of(&self, batch: &[Tokens], tap: &str) -> Vec<[u32; 2]>;

    /// Its embedding and its output layer.
    fn vocabulary(&self) -> &Vocabulary;

    /// Gets ready to write after each of `prompts`.
    fn writer(&self, prompts: &[&[u32]]) -> Writer<'_>;
}

/// A network that is ready to write after some prompts.
pub(crate) struct Writer<'a> {
    /// The token that each text starts from, if an encoder has read its prompt. Without one, a text
    /// continues its prompt.
    pub start_token: Option<u32>,
    pub read_rows: Box<ReadRows<'a>>,
}

/// Reads a tree's new rows into the caches, and gives the `[rows, width]` that the output layer reads. The
/// second argument has the index of each unfinished text's prompt.
pub(crate) type ReadRows<'a> = dyn Fn(&TokenTree, &[usize], &mut [KeyValueCache]) -> Tensor<2> + 'a;

/// An image classifier's weights and forward pass.
pub(crate) trait ImageNetwork {
    /// `[pictures, classes]`, from `[pixels, 3]` of square pictures with this side.
    fn logits(&self, pixels: Tensor<2>, side: usize, tap: &mut Tap) -> Tensor<2>;

    /// The last tap whose rows end in a square map that the logits depend on. Grad-CAM looks there.
    fn last_map(&self) -> String;

    /// The most values that a picture of this side has at any point of a pass.
    fn widest(&self, side: usize) -> usize;
}
