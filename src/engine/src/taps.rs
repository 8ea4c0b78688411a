//! Named points in a forward pass, where activations can be read or replaced.

use burn::tensor::Tensor;

/// Called with a tap's name and the residual stream there, `[batch, tokens, width]`, padded on
/// the right. The pass goes on with what it returns.
///
/// A stack of layers (`encoder` or `decoder`) has the taps `STACK.embedding`, `STACK.0` and so on
/// after each layer, and `STACK.output` after its last normalisation.
pub type Tap<'a> = dyn FnMut(&str, Tensor<3>) -> Tensor<3> + 'a;
