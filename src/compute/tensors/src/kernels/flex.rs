//! The values behind a tensor of burn's CPU backend, which is called Flex.

use std::ops::Deref;

use burn::tensor::Tensor;
use burn_flex::{Flex, FlexTensor};

/// The values of a tensor that is on the CPU, row by row. They are copied only if they are not contiguous.
pub(super) fn values<const D: usize>(tensor: &Tensor<D>) -> impl Deref<Target = [f32]> + use<D> {
    struct Values(FlexTensor);
    impl Deref for Values {
        type Target = [f32];
        fn deref(&self) -> &[f32] {
            self.0.as_slice().expect("the tensor is contiguous")
        }
    }
    let tensor = tensor.clone().try_into_primitive::<Flex>().expect("a kernel's operands share a device");
    Values(if tensor.is_contiguous() { tensor } else { tensor.to_contiguous() })
}
