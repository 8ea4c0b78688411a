//! A linear layer whose weights stay as they are stored, and are widened inside the kernel.
//!
//! Without autotuning, which fails in a browser, burn's own product on WebGPU is far too slow.

use std::rc::Rc;

use brittle_cpu::{Finish, Format, IntegerMatrix, Matrix, Weights, Window};
use burn::tensor::{Device, Tensor};

use super::flex::values;
use super::gpu::{Gpu, Handle, buffer};
use super::shader::Shader;
use super::{pixels, reference};
use crate::upload;

const SHADER: Shader = Shader { name: "linear", source: include_str!("linear.wgsl"), threads: 256 };
/// The side of the output tile that a workgroup computes, as in the shader.
const TILE: usize = 64;
/// The most bytes in one buffer of weights: a quarter of what WebGPU lets a phone bind.
const MAX_PIECE_BYTES: usize = 32 << 20;

/// `x · weightsᵀ`, plus a bias if it has one.
pub struct Linear {
    outputs: usize,
    /// The length of a row of weights, which is the number of inputs of one group.
    depth: usize,
    groups: usize,
    weights: Storage,
    /// `[1, outputs]`
    bias: Option<Tensor<2>>,
}

/// A layer's `[outputs, depth]` weights, in the form that its device works with.
enum Storage {
    Cpu(Rc<dyn Weights>),
    Gpu(GpuMatrix),
    /// As `f32`, for burn's own operations, which have gradients.
    Traced(Box<Tensor<2>>),
}

/// A matrix in its stored format, spread over buffers that are each small enough to bind.
struct GpuMatrix {
    format: Format,
    /// The 32-bit words of a row, with its padding.
    row_words: usize,
    pieces: Vec<Piece>,
}

/// Consecutive rows of a [`GpuMatrix`].
struct Piece {
    rows: usize,
    buffer: Handle,
}

impl GpuMatrix {
    fn upload(matrix: &Matrix, piece_bytes: usize, gpu: &Gpu) -> Self {
        let format = matrix.format();
        let [_, depth] = matrix.shape();
        // The shader reads four values at a time.
        let row_bytes = format.row_bytes(depth.next_multiple_of(4));
        let piece = |rows: &[&[u8]]| {
            let mut bytes = vec![0; rows.len() * row_bytes];
            for (padded, row) in bytes.chunks_mut(row_bytes).zip(rows) {
                padded[..row.len()].copy_from_slice(row);
            }
            Piece { rows: rows.len(), buffer: gpu.upload(&bytes) }
        };
        // An even count keeps each gate beside its partner.
        let rows_per_piece = 2 * (piece_bytes / row_bytes / 2).max(1);
        let rows: Vec<_> = matrix.rows().collect();
        Self { format, row_words: row_bytes / 4, pieces: rows.chunks(rows_per_piece).map(piece).collect() }
    }
}

/// What makes the shader's product a convolution.
struct Sliding {
    window: Window,
    /// Whether ReLU follows the residual.
    rectified: bool,
}

impl Linear {
    pub fn new(matrix: impl Into<Rc<Matrix>>, device: &Device) -> Self {
        Self::in_pieces(matrix.into(), 1, MAX_PIECE_BYTES, device)
    }

    /// A layer for each of `groups` blocks of the input's columns and the matrix's rows.
    pub fn grouped(matrix: Matrix, groups: usize, device: &Device) -> Self {
        Self::in_pieces(matrix.into(), groups, usize::MAX, device)
    }

    /// Whether a device can multiply in integers, as only the CPU can, and without gradients.
    pub fn has_integers(device: &Device) -> bool {
        !device.is_autodiff() && Gpu::of_device(device).is_none()
    }

    /// A layer of 8-bit weights. It rounds its inputs and multiplies in integers if the device
    /// [can](Self::has_integers), and is otherwise like any other layer.
    pub fn integer(matrix: Matrix, device: &Device) -> Self {
        if !Self::has_integers(device) {
            return Self::new(matrix, device);
        }
        let [outputs, depth] = matrix.shape();
        let weights = Storage::Cpu(Rc::new(IntegerMatrix::new(&matrix)));
        Self { outputs, depth, groups: 1, weights, bias: None }
    }

    /// On a GPU, the rows are spread over buffers of at most `piece_bytes`, or else two rows each.
    pub(crate) fn in_pieces(matrix: Rc<Matrix>, groups: usize, piece_bytes: usize, device: &Device) -> Self {
        let [outputs, depth] = matrix.shape();
        if device.is_autodiff() {
            let weights = Storage::Traced(upload(matrix.values(), [outputs, depth], device).into());
            return Self { outputs, depth, groups, weights, bias: Some(Tensor::zeros([1, outputs], device)) };
        }
        let weights = match Gpu::of_device(device) {
            Some(gpu) => Storage::Gpu(GpuMatrix::upload(&matrix, piece_bytes, &gpu)),
            None => Storage::Cpu(matrix),
        };
        Self { outputs, depth, groups, weights, bias: None }
    }

    /// Gives the layer a bias for each output. An empty `bias` changes nothing.
    pub fn biased(mut self, bias: Vec<f32>, device: &Device) -> Self {
        if !bias.is_empty() {
            self.bias = Some(upload(bias, [1, self.outputs], device));
        }
        self
    }

    /// From `[rows, groups · depth]` to `[rows, outputs]`.
    pub fn forward(&self, x: &Tensor<2>) -> Tensor<2> {
        self.finished(x, Finish::Plain)
    }

    /// The layer and then `finish`, in one pass over the outputs.
    pub fn finished(&self, x: &Tensor<2>, finish: Finish<&Tensor<2>>) -> Tensor<2> {
        let Self { outputs, depth, groups, .. } = *self;
        let [rows, inputs] = x.dims();
        assert_eq!(inputs, groups * depth, "a layer's input has the wrong width");
        let shape = [rows, if let Finish::Gate(_) = finish { outputs / 2 } else { outputs }];
        match &self.weights {
            Storage::Cpu(matrix) => {
                let residual = if let Finish::Add(residual) = finish { Some(values(residual)) } else { None };
                let finish = finish.map(|_| residual.as_deref().unwrap_or_default());
                let bias = self.bias.as_ref().map(values);
                let bias = bias.as_deref().unwrap_or_default();
                upload(brittle_cpu::linear(&values(x), &**matrix, bias, groups, finish), shape, &x.device())
            }
            Storage::Gpu(matrix) => self.launch(matrix, x, shape, finish, None),
            Storage::Traced(weights) => reference::linear(
                x.clone(),
                Tensor::clone(weights),
                self.traced_bias(),
                groups,
                finish.map(Tensor::clone),
            ),
        }
    }

    /// The layer at each position of a window, from `[pixels, channels]` to `[output pixels, outputs]`.
    /// See [`Window::convolve`].
    pub fn convolved(
        &self,
        x: &Tensor<2>,
        window: Window,
        residual: Option<&Tensor<2>>,
        rectified: bool,
    ) -> Tensor<2> {
        assert_eq!(window.kernel.pow(2) * x.dims()[1], self.depth, "a layer's input has the wrong channels");
        let shape = [window.out_rows(x.dims()[0]), self.outputs];
        match &self.weights {
            Storage::Cpu(matrix) => {
                let residual = residual.map(values);
                let bias = self.bias.as_ref().map(values);
                let bias = bias.as_deref().unwrap_or_default();
                let out = window.convolve(&values(x), &**matrix, bias, residual.as_deref(), rectified);
                upload(out, shape, &x.device())
            }
            Storage::Gpu(matrix) => {
                let finish = residual.map_or(Finish::Plain, Finish::Add);
                self.launch(matrix, x, shape, finish, Some(Sliding { window, rectified }))
            }
            Storage::Traced(weights) => reference::convolve(
                x.clone(),
                window,
                [Tensor::clone(weights), self.traced_bias()],
                residual.cloned(),
                rectified,
            ),
        }
    }

    fn traced_bias(&self) -> Tensor<2> {
        self.bias.clone().expect("traced weights have a bias")
    }

    /// Runs the shader once for each piece of `matrix`. Each run fills some columns of the output.
    fn launch(
        &self,
        matrix: &GpuMatrix,
        x: &Tensor<2>,
        [rows, out_width]: [usize; 2],
        finish: Finish<&Tensor<2>>,
        sliding: Option<Sliding>,
    ) -> Tensor<2> {
        let Some(gpu) = Gpu::of(x) else { unreachable!("a kernel's operands share a device") };
        // These codes are the shader's constants.
        let (finish_code, activation_code, residual) = match finish {
            Finish::Plain => (0, 0, None),
            Finish::Add(residual) => (1, 0, Some(residual)),
            Finish::Activate(activation) => (2, activation as usize, None),
            Finish::Gate(activation) => (3, activation as usize, None),
        };
        let (rectified, window) = match sliding {
            Some(Sliding { window, rectified }) => (rectified, pixels::window_settings(window)),
            None => (false, [0; 6]),
        };
        let bias = self.bias.as_ref();
        let out = gpu.output([rows, out_width]);
        let mut first_column = 0;
        for piece in &matrix.pieces {
            let columns = piece.rows / self.groups;
            let grid = [columns.div_ceil(TILE), rows.div_ceil(TILE), self.groups];
            let buffers = [
                buffer(x),
                piece.buffer.clone(),
                gpu.buffer_or_spare(residual),
                gpu.buffer_or_spare(bias),
                buffer(&out),
            ];
            let mut settings =
                vec![rows, columns, self.depth, x.dims()[1], matrix.format as usize, matrix.row_words];
            settings.extend([finish_code, activation_code, first_column, out_width]);
            settings.extend([bias.is_some(), rectified].map(usize::from));
            settings.extend(window);
            gpu.launch(SHADER, grid, &buffers, &settings);
            first_column += piece.rows;
        }
        out
    }
}
