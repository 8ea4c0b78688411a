//! The steps that only pictures take, apart from the convolution.

use brittle_cpu::Window;
use burn::tensor::{Device, Tensor};

use super::backend::{Gpu, Shader, buffer, upload, values};
use super::reference;

const POOL: Shader = Shader { name: "pool", source: include_str!("pool.wgsl"), threads: 256 };
const LEVELS: Shader = Shader { name: "levels", source: include_str!("levels.wgsl"), threads: 256 };

/// A window as the shaders' settings have it.
pub(super) fn settings(window: Window) -> [usize; 6] {
    [window.side, window.channels, window.kernel, window.stride, window.padding, window.out_side()]
}

/// See [`Window::pool`].
pub(crate) fn pool(x: &Tensor<2>, window: Window, largest: bool) -> Tensor<2> {
    let [rows, channels] = x.dims();
    let shape = [window.out_rows(rows), channels];
    if x.is_autodiff() {
        return reference::pool(x.clone(), window, largest);
    }
    let Some(gpu) = Gpu::of(x) else { return upload(window.pool(&values(x), largest), shape, &x.device()) };
    let out = gpu.output(shape);
    let grid = [(window.out_side().pow(2) * channels).div_ceil(256), rows / window.side.pow(2), 1];
    gpu.launch(POOL, grid, &[buffer(x), buffer(&out)], &[&settings(window)[..], &[largest.into()]].concat());
    out
}

/// How a model takes a channel's level, from 0 to 255: times `scale`, plus `offset`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Levels {
    pub scale: [f32; 3],
    pub offset: [f32; 3],
}

impl Levels {
    /// For a mean and a deviation on a scale of 0 to 1.
    pub fn standardizing(mean: [f32; 3], deviation: [f32; 3]) -> Self {
        Self {
            scale: deviation.map(|own| 1.0 / (255.0 * own)),
            offset: [0, 1, 2].map(|own| -mean[own] / deviation[own]),
        }
    }

    /// `[pixels, 3]`, from levels that need not be whole.
    pub fn of<T: Copy + Into<f32>>(self, rgb: &[T], device: &Device) -> Tensor<2> {
        let pixel =
            |levels: &[T; 3]| [0, 1, 2].map(|own| levels[own].into() * self.scale[own] + self.offset[own]);
        let pixels: Vec<[f32; 3]> = rgb.as_chunks().0.iter().map(pixel).collect();
        upload(pixels.into_flattened(), [rgb.len() / 3, 3], device)
    }

    /// The same for pictures of one size. A GPU is sent the bytes, which are a quarter as large.
    pub fn of_pictures(self, pictures: &[&[u8]], device: &Device) -> Tensor<2> {
        let (mut bytes, count) = (pictures.concat(), pictures[0].len());
        let Some(gpu) = Gpu::of(&Tensor::<1>::empty([1], device)) else { return self.of(&bytes, device) };
        let out = gpu.output([bytes.len() / 3, 3]);
        bytes.resize(bytes.len().next_multiple_of(4), 0);
        let [scale, offset] =
            [self.scale, self.offset].map(|three| three.map(|value| value.to_bits() as usize));
        let grid = [count.div_ceil(256), pictures.len(), 1];
        gpu.launch(
            LEVELS,
            grid,
            &[gpu.upload(&bytes), buffer(&out)],
            &[&scale[..], &[count], &offset].concat(),
        );
        out
    }
}
