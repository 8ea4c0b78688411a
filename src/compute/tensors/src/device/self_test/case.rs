//! One known answer.

use burn::tensor::{Device, Tensor};

use crate::{Error, Result, read, upload};

/// How far a value may be off: this much, plus this share of the expected value.
const TOLERANCE: f32 = 1e-3;

/// One use of a kernel, with its result and the reference's, both flattened.
pub(super) struct Case {
    /// The kernel's name in an error.
    what: &'static str,
    got: Tensor<1>,
    expected: Tensor<1>,
}

pub(super) fn case<const D: usize>(what: &'static str, got: Tensor<D>, expected: Tensor<D>) -> Case {
    assert_eq!(got.dims(), expected.dims(), "{what}");
    let count = got.dims().iter().product::<usize>();
    Case { what, got: got.reshape([count]), expected: expected.reshape([count]) }
}

pub(super) async fn check(cases: Vec<Case>) -> Result<()> {
    for Case { what, got, expected } in cases {
        let [got, expected] = [read(got).await?, read(expected).await?];
        let is_wrong = |&(got, expected): &(&f32, &f32)| {
            got.is_nan() || (got - expected).abs() > TOLERANCE * (1.0 + expected.abs())
        };
        if let Some((got, expected)) = got.iter().zip(&expected).find(is_wrong) {
            return Err(Error::SelfTest(format!("{what} gave {got} for {expected}")));
        }
    }
    Ok(())
}

/// Irregular values between −1 and 1.
pub(super) fn pattern(count: usize, seed: usize) -> Vec<f32> {
    (0..count).map(|i| ((i % 251) * (i % 241 + seed) % 199) as f32 / 99.5 - 0.99).collect()
}

/// The same values on the device under test and on the CPU.
pub(super) fn operand<const D: usize>(shape: [usize; D], seed: usize, device: &Device) -> [Tensor<D>; 2] {
    [device, &Device::flex()].map(|device| upload(pattern(shape.iter().product(), seed), shape, device))
}
