//! A linear layer whose weights stay as they are stored, and are widened inside the kernel.
//!
//! Without autotuning, which fails in a browser, burn's own product on WebGPU is far too slow.

use std::rc::Rc;

use brittle_cpu::{Finish, Matrix, Window};
use burn::tensor::{Device, Tensor};

use super::backend::{Gpu, Handle, Shader, buffer, upload, values};
use super::{pixels, reference};

const SHADER: Shader = Shader { name: "linear", source: include_str!("linear.wgsl"), threads: 256 };
/// The side of the output tile that a workgroup computes, as in the shader.
const TILE: usize = 64;
/// The most bytes in one buffer of weights: a quarter of what WebGPU lets a phone bind.
const MAX_PIECE_BYTES: usize = 32 << 20;

/// `x · weightsᵀ`, plus a bias if it has one.
pub(crate) struct Linear {
    outputs: usize,
    /// The length of a row of weights.
    depth: usize,
    groups: usize,
    weights: Weights,
    /// One row.
    bias: Option<Tensor<2>>,
}

enum Weights {
    Cpu(Rc<Matrix>),
    Gpu {
        format: usize,
        row_words: usize,
        pieces: Vec<(usize, Handle)>,
    },
    /// For burn's own operations, which have gradients.
    Traced(Box<Tensor<2>>),
}

impl Linear {
    pub fn new(matrix: impl Into<Rc<Matrix>>, device: &Device) -> Self {
        Self::in_pieces(matrix.into(), 1, MAX_PIECE_BYTES, device)
    }

    /// A layer for each of `groups` blocks of the input's columns and the matrix's rows.
    pub fn grouped(matrix: Matrix, groups: usize, device: &Device) -> Self {
        Self::in_pieces(matrix.into(), groups, usize::MAX, device)
    }

    /// On a GPU, the rows are spread over buffers of at most `piece_bytes`, or else two rows each.
    pub fn in_pieces(matrix: Rc<Matrix>, groups: usize, piece_bytes: usize, device: &Device) -> Self {
        let ([outputs, depth], format) = (matrix.shape(), matrix.format());
        if device.is_autodiff() {
            let weights = Weights::Traced(upload(matrix.values(), [outputs, depth], device).into());
            return Self { outputs, depth, groups, weights, bias: Some(Tensor::zeros([1, outputs], device)) };
        }
        let Some(gpu) = Gpu::of(&Tensor::<1>::empty([1], device)) else {
            return Self { outputs, depth, groups, weights: Weights::Cpu(matrix), bias: None };
        };
        // The shader reads four values at a time.
        let row_bytes = format.row_bytes(depth.next_multiple_of(4));
        let piece = |rows: &[&[u8]]| {
            let mut bytes = vec![0; rows.len() * row_bytes];
            bytes.chunks_mut(row_bytes).zip(rows).for_each(|(to, row)| to[..row.len()].copy_from_slice(row));
            (rows.len(), gpu.upload(&bytes))
        };
        // An even count keeps each gate beside its partner.
        let rows_per_piece = 2 * (piece_bytes / row_bytes / 2).max(1);
        let pieces = matrix.rows().collect::<Vec<_>>().chunks(rows_per_piece).map(piece).collect();
        let weights = Weights::Gpu { format: format as usize, row_words: row_bytes / 4, pieces };
        Self { outputs, depth, groups, weights, bias: None }
    }

    /// The same with a bias for each output, or with none if `bias` is empty.
    pub fn biased(self, bias: Vec<f32>, device: &Device) -> Self {
        Self {
            bias: (!bias.is_empty()).then(|| upload(bias, [1, self.outputs], device)).or(self.bias),
            ..self
        }
    }

    pub fn forward(&self, x: &Tensor<2>) -> Tensor<2> {
        self.finished(x, Finish::Plain)
    }

    pub fn finished(&self, x: &Tensor<2>, finish: Finish<&Tensor<2>>) -> Tensor<2> {
        let (&Self { outputs, depth, groups, .. }, [rows, inputs]) = (self, x.dims());
        assert_eq!(inputs, groups * depth, "a layer's input has the wrong width");
        let shape = [rows, if let Finish::Gate(_) = finish { outputs / 2 } else { outputs }];
        match &self.weights {
            Weights::Cpu(matrix) => {
                let residual = if let Finish::Add(residual) = finish { Some(values(residual)) } else { None };
                let (finish, bias) =
                    (finish.map(|_| residual.as_deref().unwrap_or_default()), self.bias.as_ref().map(values));
                let out = brittle_cpu::linear(
                    &values(x),
                    matrix,
                    bias.as_deref().unwrap_or_default(),
                    groups,
                    finish,
                );
                upload(out, shape, &x.device())
            }
            Weights::Gpu { .. } => self.launch(x, shape, finish, &[0; 7]),
            Weights::Traced(weights) => reference::linear(
                x.clone(),
                Tensor::clone(weights),
                self.traced_bias(),
                groups,
                finish.map(Tensor::clone),
            ),
        }
    }

    /// The layer at each place of a window: see [`Window::convolve`].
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
            Weights::Cpu(matrix) => {
                let (residual, bias) = (residual.map(values), self.bias.as_ref().map(values));
                let out = window.convolve(
                    &values(x),
                    matrix,
                    bias.as_deref().unwrap_or_default(),
                    residual.as_deref(),
                    rectified,
                );
                upload(out, shape, &x.device())
            }
            Weights::Gpu { .. } => {
                let further = [&[rectified.into()], &pixels::settings(window)[..]].concat();
                self.launch(x, shape, residual.map_or(Finish::Plain, Finish::Add), &further)
            }
            Weights::Traced(weights) => reference::convolve(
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

    /// `further` is the shader's settings from `rectified` on.
    fn launch(
        &self,
        x: &Tensor<2>,
        [rows, width]: [usize; 2],
        finish: Finish<&Tensor<2>>,
        further: &[usize],
    ) -> Tensor<2> {
        let (&Weights::Gpu { format, row_words, ref pieces }, Some(gpu)) = (&self.weights, Gpu::of(x)) else {
            unreachable!("a kernel's operands share a device")
        };
        let (mode, activation, residual) = match finish {
            Finish::Plain => (0, 0, None),
            Finish::Add(residual) => (1, 0, Some(residual)),
            Finish::Activate(activation) => (2, activation as usize, None),
            Finish::Gate(activation) => (3, activation as usize, None),
        };
        let (out, bias, mut first) = (gpu.output([rows, width]), self.bias.as_ref(), 0);
        for (count, piece) in pieces {
            let columns = count / self.groups;
            let sizes = [rows, columns, self.depth, x.dims()[1], format, row_words];
            gpu.launch(
                SHADER,
                [columns.div_ceil(TILE), rows.div_ceil(TILE), self.groups],
                &[buffer(x), piece.clone(), gpu.or_spare(residual), gpu.or_spare(bias), buffer(&out)],
                &[&sizes, &[mode, activation, first, width, bias.is_some().into()][..], further].concat(),
            );
            first += count;
        }
        out
    }
}
