//! From burn's tensors to what a kernel works on, and back.

use std::ops::Deref;

use burn::tensor::{DType, Device, Shape, Tensor, TensorData};
use burn_flex::{Flex, FlexTensor};
use burn_wgpu::{CubeDim, CubeTensor, KernelSource, SourceKernel, SourceTemplate, Wgpu, into_contiguous};
use cubecl::CubeCount;
use cubecl::prelude::KernelId;
use cubecl::server::{Handle, KernelArguments, MetadataBindingInfo};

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

/// The buffer of a tensor that is on the GPU.
pub(super) fn buffer<const D: usize>(tensor: &Tensor<D>) -> Handle {
    let tensor = tensor.clone().try_into_primitive::<Wgpu>().expect("a kernel's operands share a device");
    into_contiguous(tensor).handle
}

/// A compute shader. It binds its buffers as `read_write`, because burn may cut several tensors from
/// one buffer and a dispatch may not bind that in two modes, and then a uniform of 32-bit settings.
/// Sizes are settings, so that a shader is compiled once.
#[derive(Clone, Copy)]
pub(super) struct Shader {
    pub name: &'static str,
    pub source: &'static str,
    pub threads: u32,
}

impl KernelSource for Shader {
    fn source(&self) -> SourceTemplate {
        SourceTemplate::new(self.source)
    }

    fn id(&self) -> KernelId {
        KernelId::new::<Self>().info(self.name)
    }

    fn lang(&self) -> &'static str {
        "wgsl"
    }
}

/// The GPU that a tensor is on.
pub(super) struct Gpu(CubeTensor);

impl Gpu {
    pub fn of<const D: usize>(tensor: &Tensor<D>) -> Option<Self> {
        tensor.clone().try_into_primitive::<Wgpu>().ok().map(Self)
    }

    pub fn upload(&self, bytes: &[u8]) -> Handle {
        self.0.client.create_from_slice(bytes)
    }

    /// The buffer of an optional operand. A dispatch may not bind the same memory twice, so an absent
    /// one gets a little of its own.
    pub fn or_spare(&self, tensor: Option<&Tensor<2>>) -> Handle {
        tensor.map_or_else(|| self.0.client.empty(size_of::<f32>()), buffer)
    }

    /// A tensor for a kernel to fill.
    pub fn output<const D: usize>(&self, shape: [usize; D]) -> Tensor<D> {
        let Self(CubeTensor { client, device, .. }) = self;
        let handle = client.empty(shape.iter().product::<usize>() * size_of::<f32>());
        let tensor =
            CubeTensor::new_contiguous(client.clone(), device.clone(), Shape::new(shape), handle, DType::F32);
        Tensor::from_primitive::<Wgpu>(tensor)
    }

    /// Runs a grid of workgroups. A setting that is a float is given as its bits.
    pub fn launch(&self, shader: Shader, grid: [usize; 3], buffers: &[Handle], settings: &[usize]) {
        let mut words: Vec<u32> = settings.iter().map(|&setting| setting as u32).collect();
        words.resize(words.len().next_multiple_of(4), 0);
        let pairs = words.as_chunks().0.iter().map(|&[low, high]| u64::from(high) << 32 | u64::from(low));
        let [x, y, z] = grid.map(|count| count as u32);
        self.0.client.launch(
            Box::new(SourceKernel::new(shader, CubeDim::new_1d(shader.threads))),
            CubeCount::Static(x, y, z),
            KernelArguments::new()
                .with_buffers(buffers.iter().map(|handle| handle.clone().binding()).collect())
                .with_info(MetadataBindingInfo::custom(pairs.collect())),
        );
    }
}
