//! From burn's tensors to what a kernel works on, and back.

use std::ops::Deref;

use burn::tensor::{Device, Tensor, TensorData};
use burn_flex::{Flex, FlexTensor};

pub(super) use super::gpu::{Gpu, Handle, buffer};

/// Puts row-major values on a device.
pub(crate) fn upload<const D: usize>(values: Vec<f32>, shape: [usize; D], device: &Device) -> Tensor<D> {
    Tensor::from_data(TensorData::new(values, shape), device)
}

/// The values of a tensor that is on the CPU, without a copy.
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

/// A compute shader. It binds its buffers as `read_write`, because burn may cut several tensors from
/// one buffer and a dispatch may not bind that in two modes, and then a uniform of 32-bit settings.
/// Sizes are settings, so that a shader is compiled once.
#[derive(Clone, Copy)]
#[cfg_attr(not(feature = "gpu"), expect(dead_code, reason = "no shader is launched"))]
pub(super) struct Shader {
    pub name: &'static str,
    pub source: &'static str,
    pub threads: u32,
}
