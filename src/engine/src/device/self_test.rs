//! The known-answer test that a device takes before it scores anything.

use burn::tensor::{Device, Tensor};

use super::Compute;
use crate::kernels::matmul_transposed;
use crate::models::attention::{Rotary, attend};
use crate::models::layers::{Activation, RmsNorm};
use crate::models::vocabulary::pick_log_probabilities;
use crate::weights::upload;
use crate::{Error, Result};

/// `[batch, m, n, k]`: below, at and across the edges of the kernel's tiles.
const PRODUCT_SHAPES: [[usize; 4]; 4] = [[1, 1, 1, 1], [1, 64, 64, 16], [2, 65, 67, 19], [3, 5, 130, 33]];

pub(super) async fn run(compute: &Compute) -> Result<()> {
    for [batch, m, n, k] in PRODUCT_SHAPES {
        let (a, b) = (pattern(batch * m * k, 7), pattern(batch * n * k, 5));
        let dot = |index: usize| {
            let (row, column) = (index / n, index / (m * n) * n + index % n);
            (0..k).map(|i| a[row * k + i] * b[column * k + i]).sum()
        };
        let expected: Vec<f32> = (0..batch * m * n).map(dot).collect();
        let device = compute.device();
        let product = matmul_transposed(upload(a, [batch, m, k], device), upload(b, [batch, n, k], device));
        compare("a matrix product", &compute.read(product).await?, &expected)?;
    }
    if compute.info().gpu {
        let expected = compute.read(layers(&Device::flex())).await?;
        compare("a transformer layer", &compute.read(layers(compute.device())).await?, &expected)?;
    }
    Ok(())
}

/// Eighths from −1.375 to 1.375, whose products and sums are exact in f32.
fn pattern(count: usize, stride: usize) -> Vec<f32> {
    (0..count).map(|i| ((i * stride + 3) % 23) as f32 / 8.0 - 1.375).collect()
}

/// Every kind of operation that the models use, in one chain.
fn layers(device: &Device) -> Tensor<1> {
    let (rows, heads, tokens, width) = (2, 2, 5, 8);
    let norm = RmsNorm { weight: upload(pattern(width, 3), [1, 1, width], device), epsilon: 1e-6 };
    let x = norm.forward(upload(
        pattern(rows * heads * tokens * width, 7),
        [rows * heads, tokens, width],
        device,
    ));
    let x =
        Activation::GeluTanh.apply(x.clone()) + Activation::Silu.apply(x.clone()) * Activation::Relu.apply(x);
    let x = x.reshape([rows, heads, tokens, width]);
    let rotary =
        Rotary::new((0..rows * tokens).map(|slot| slot % tokens), [rows, tokens, width], 100.0, device);
    let bias = upload(pattern(rows * tokens * tokens, 5), [rows, 1, tokens, tokens], device);
    let mixed = attend(rotary.apply(x.clone()), x.clone().narrow(1, 0, 1), x.narrow(1, 1, 1), &bias);
    let every_third = (0..rows * heads * tokens * width).step_by(3);
    pick_log_probabilities(mixed.reshape([rows * heads * tokens, width]), every_third)
}

fn compare(what: &str, got: &[f32], expected: &[f32]) -> Result<()> {
    match got.iter().zip(expected).find(|(got, expected)| (*got - *expected).abs() > 2e-3) {
        Some((got, expected)) => Err(Error::SelfTest(format!("{what} gave {got} for {expected}"))),
        None => Ok(()),
    }
}
