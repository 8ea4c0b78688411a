//! Every lab. Each has a file here, and a file of the same name in `brittle-labs-train` that trains it.

mod chomsky;
mod double_descent;
mod flatness;
mod grokking;
mod large_batch;
mod length;
mod linear_grokking;
mod ood_value;
mod parts;
mod quoting;
mod random_labels;
mod redshift;
mod simplicity_bias;
mod spurious_memorization;
mod warm_start;
mod weak_to_strong;
mod xor_overfitting;

use crate::lab::Lab;

/// Every lab, in the order in which the page lists them.
pub static REGISTRY: [&Lab; 15] = [
    &grokking::LAB,
    &linear_grokking::LAB,
    &xor_overfitting::LAB,
    &random_labels::LAB,
    &simplicity_bias::LAB,
    &spurious_memorization::LAB,
    &large_batch::LAB,
    &warm_start::LAB,
    &double_descent::LAB,
    &ood_value::LAB,
    &flatness::LAB,
    &redshift::LAB,
    &weak_to_strong::LAB,
    &length::LAB,
    &chomsky::LAB,
];

/// The lab with this id, in any letter case.
pub fn find(id: &str) -> Option<&'static Lab> {
    REGISTRY.into_iter().find(|lab| lab.id.eq_ignore_ascii_case(id))
}
