//! The matrix product. Without autotune, burn's own WebGPU kernel is far too slow to use.

use burn::tensor::{Shape, Tensor};
use burn_wgpu::{CubeDim, CubeTensor, KernelSource, SourceKernel, SourceTemplate, Wgpu, into_contiguous};
use cubecl::CubeCount;
use cubecl::prelude::KernelId;
use cubecl::server::KernelArguments;

/// The side of the output tile that a workgroup computes, as in the shader.
const TILE: usize = 64;

struct TiledProduct;

impl KernelSource for TiledProduct {
    fn source(&self) -> SourceTemplate {
        SourceTemplate::new(include_str!("matmul.wgsl"))
    }

    fn id(&self) -> KernelId {
        KernelId::new::<Self>()
    }

    fn lang(&self) -> &'static str {
        "wgsl"
    }
}

/// `a · bᵀ`: `[batch, m, k]` by `[batch, n, k]` gives `[batch, m, n]`.
///
/// That is how checkpoints store linear layers and how attention meets its keys.
pub(crate) fn matmul_transposed(a: Tensor<3>, b: Tensor<3>) -> Tensor<3> {
    let ([batch, m, k], [b_batch, n, b_k]) = (a.dims(), b.dims());
    assert_eq!([batch, k], [b_batch, b_k], "the operands of a matrix product do not match");
    let (Ok(left), Ok(right)) =
        (a.clone().try_into_primitive::<Wgpu>(), b.clone().try_into_primitive::<Wgpu>())
    else {
        return a.matmul(b.swap_dims(1, 2));
    };
    let (left, right) = (into_contiguous(left), into_contiguous(right));
    let client = left.client.clone();
    let output = client.empty(batch * m * n * size_of::<f32>());
    // The sizes are data, so that one compiled shader serves every shape.
    let sizes = client.create_from_slice([m, n, k, 0].map(|size| (size as u32).to_le_bytes()).as_flattened());
    let buffers = [left.handle, right.handle, output.clone(), sizes].map(|handle| handle.binding());
    client.launch(
        Box::new(SourceKernel::new(TiledProduct, CubeDim::new_2d(16, 16))),
        CubeCount::Static(n.div_ceil(TILE) as u32, m.div_ceil(TILE) as u32, batch as u32),
        KernelArguments::new().with_buffers(buffers.into()),
    );
    Tensor::from_primitive::<Wgpu>(CubeTensor::new_contiguous(
        client,
        left.device,
        Shape::new([batch, m, n]),
        output,
        left.dtype,
    ))
}
