//! What each kernel must give, in burn's own operations, under the kernel's name and with its arguments.
//!
//! The known-answer test runs these on the CPU, and training runs them because they have gradients. On a
//! GPU, their products are those of `traced`.

use brittle_cpu::rowwise::Norm;
use brittle_cpu::{Activation, Attention, DistanceBias, Finish, Span, Window};
use burn::tensor::activation::{gelu, log_softmax, relu, silu, softmax};
use burn::tensor::module::{conv2d, max_pool2d};
use burn::tensor::ops::{ConvOptions, MaxPoolOptions};
use burn::tensor::{Int, Tensor, TensorData};

use super::traced;
use crate::upload;

/// `a · b`, with a gradient along both. On a GPU it is many times as fast as burn's own.
pub fn product(a: Tensor<2>, b: Tensor<2>) -> Tensor<2> {
    traced::product(&a, &b.clone().transpose()).unwrap_or_else(|| a.matmul(b))
}

/// `x` is `[rows, groups · depth]`, `weights` is `[outputs, depth]`, and `bias` is `[1, outputs]`.
pub fn linear(
    x: Tensor<2>,
    weights: Tensor<2>,
    bias: Tensor<2>,
    groups: usize,
    finish: Finish<Tensor<2>>,
) -> Tensor<2> {
    let blocks = x.chunk(groups, 1).into_iter().zip(weights.chunk(groups, 0));
    let out = Tensor::cat(blocks.map(|(x, weights)| product(x, weights.transpose())).collect(), 1) + bias;
    let [rows, outputs] = out.dims();
    match finish {
        Finish::Plain => out,
        Finish::Add(residual) => out + residual,
        Finish::Activate(activation) => activate(activation, out),
        Finish::Gate(activation) => {
            let pairs = out.reshape([rows * outputs / 2, 2]);
            let gated = activate(activation, pairs.clone().narrow(1, 0, 1)) * pairs.narrow(1, 1, 1);
            gated.reshape([rows, outputs / 2])
        }
    }
}

/// Rows of `side` × `side` pixels as burn's `[images, channels, lines, columns]`.
fn planes(x: Tensor<2>, side: usize, channels: usize) -> Tensor<4> {
    let images = x.dims().iter().product::<usize>() / (side * side * channels);
    x.reshape([images, side, side, channels]).permute([0, 3, 1, 2])
}

/// The reverse of [`planes`].
fn pixels(planes: Tensor<4>) -> Tensor<2> {
    let [images, channels, lines, columns] = planes.dims();
    planes.permute([0, 2, 3, 1]).reshape([images * lines * columns, channels])
}

/// `weights` is `[outputs, kernel² · channels]`, and `bias` is `[1, outputs]`.
pub fn convolve(
    x: Tensor<2>,
    window @ Window { side, channels, kernel, stride, padding }: Window,
    [weights, bias]: [Tensor<2>; 2],
    residual: Option<Tensor<2>>,
    rectified: bool,
) -> Tensor<2> {
    let options = ConvOptions::new([stride; 2], [padding; 2], [1; 2], 1);
    let out = traced::convolve(&x, window, &weights).unwrap_or_else(|| {
        pixels(conv2d(planes(x, side, channels), planes(weights, kernel, channels), None, options))
    });
    let out = residual.into_iter().fold(out + bias, Tensor::add);
    if rectified { relu(out) } else { out }
}

/// The mean is only ever taken over a whole map.
pub fn pool(
    x: Tensor<2>,
    Window { side, channels, kernel, stride, padding }: Window,
    largest: bool,
) -> Tensor<2> {
    if !largest {
        let images = x.dims()[0] / (side * side);
        return x.reshape([images, side * side, channels]).mean_dim(1).reshape([images, channels]);
    }
    let options = MaxPoolOptions::new([kernel; 2]).with_stride([stride; 2]).with_padding([padding; 2]);
    pixels(max_pool2d(planes(x, side, channels), options))
}

fn activate(activation: Activation, x: Tensor<2>) -> Tensor<2> {
    match activation {
        Activation::Relu => relu(x),
        Activation::Silu => silu(x),
        Activation::Gelu => gelu(x),
        Activation::Tanh => x.tanh(),
        Activation::GeluTanh => {
            let inner =
                (x.clone() + x.clone().powi_scalar(3) * 0.044_715) * std::f32::consts::FRAC_2_PI.sqrt();
            x * (inner.tanh() + 1.0) * 0.5
        }
    }
}

pub fn attend(
    attention: Attention,
    queries: Tensor<2>,
    source: Tensor<2>,
    spans: &[Span],
    bias: Option<DistanceBias<&[f32]>>,
) -> Tensor<2> {
    let Attention { heads, key_heads, width, keys_at, values_at, scale, causal } = attention;
    let one_head = |span: &Span, head: usize| {
        let query_count = span.queries.len();
        let key_count = span.keys.len();
        // [queries, width]
        let head_queries =
            queries.clone().narrow(0, span.queries.start, query_count).narrow(1, head * width, width);
        // [keys, width], of the keys or the values.
        let from_source = |first_column: usize| {
            let key_head = head * key_heads / heads;
            select_rows(&source.clone().narrow(1, first_column + key_head * width, width), &span.keys)
        };
        let mask_or_bias = |index: usize| {
            // How far the key is after the query. The queries are the last positions of the sequence.
            let after = (index % key_count + query_count) as isize - (index / key_count + key_count) as isize;
            let by_distance = |DistanceBias { table, reach }: DistanceBias<&[f32]>| {
                let reach = reach as isize;
                table[(head as isize * (2 * reach + 1) + reach + after.clamp(-reach, reach)) as usize]
            };
            if causal && after > 0 { f32::NEG_INFINITY } else { bias.map_or(0.0, by_distance) }
        };
        let additions = (0..query_count * key_count).map(mask_or_bias).collect();
        let additions = upload(additions, [query_count, key_count], &source.device());
        let scores = product(head_queries, from_source(keys_at).transpose()) * scale + additions;
        product(softmax(scores, 1), from_source(values_at))
    };
    let all_heads = |span| Tensor::cat((0..heads).map(|head| one_head(span, head)).collect(), 1);
    Tensor::cat(spans.iter().map(all_heads).collect(), 0)
}

/// `learned` has a row of gains, and for a centred normalisation a row of biases under it.
pub fn normalize(Norm { width, epsilon, centred }: Norm, x: Tensor<2>, learned: Tensor<2>) -> Tensor<2> {
    let mut parts = x.split(width, 1);
    for (part, learned) in parts.iter_mut().zip(learned.split(width, 1)) {
        let x = if centred { part.clone() - part.clone().mean_dim(1) } else { part.clone() };
        let scaled =
            x.clone() / ((x.clone() * x).mean_dim(1) + epsilon).sqrt() * learned.clone().narrow(0, 0, 1);
        *part = if centred { scaled + learned.narrow(0, 1, 1) } else { scaled };
    }
    Tensor::cat(parts, 1)
}

pub fn argmax(x: Tensor<2>) -> Tensor<1> {
    let rows = x.dims()[0];
    x.argmax(1).float().reshape([rows])
}

pub fn means(x: Tensor<2>, ranges: &[[u32; 2]], squared: bool) -> Tensor<2> {
    let x = if squared { x.clone() * x } else { x };
    let mean =
        |&[start, end]: &[u32; 2]| x.clone().narrow(0, start as usize, (end - start) as usize).mean_dim(0);
    Tensor::cat(ranges.iter().map(mean).collect(), 0)
}

pub fn rotate(x: Tensor<2>, rotations: Tensor<2>, heads: usize) -> Tensor<2> {
    let half = rotations.dims()[1] / 2;
    let cos = rotations.clone().narrow(1, 0, half);
    let sin = rotations.narrow(1, half, half);
    let mut halves = x.split(half, 1);
    for [a, b] in halves.as_chunks_mut().0.iter_mut().take(heads) {
        (*a, *b) = (
            a.clone() * cos.clone() - b.clone() * sin.clone(),
            b.clone() * cos.clone() + a.clone() * sin.clone(),
        );
    }
    Tensor::cat(halves, 1)
}

pub fn select_rows(x: &Tensor<2>, rows: &[u32]) -> Tensor<2> {
    let indices = TensorData::new(rows.iter().map(|&row| row as i32).collect(), [rows.len()]);
    x.clone().select(0, Tensor::<1, Int>::from_data(indices, &x.device()))
}

pub fn pick_log_softmax(logits: Tensor<2>, scale: f32, cells: &[[u32; 2]]) -> Tensor<1> {
    let [rows, width] = logits.dims();
    let flat: Vec<u32> = cells.iter().map(|[row, column]| row * width as u32 + column).collect();
    select_rows(&log_softmax(logits * scale, 1).reshape([rows * width, 1]), &flat).reshape([cells.len()])
}
