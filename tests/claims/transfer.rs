//! Over a hundred data sets, a verdict claims an effect that was planted, and seldom one that was not.

use crate::transfer_studies::{claims_of_method, claims_of_shift};

const SETS: u32 = 100;
/// A test at the 5% level is wrong in about five sets. The seeds are fixed, so the counts do not vary.
const MAX_FALSE_CLAIMS: u32 = 7;
const MIN_TRUE_CLAIMS: u32 = 95;
const METHODS: &str = "logistic, mlp, irm, mixup, pseudo-domains";

#[test]
fn without_any_shift_neither_concept_shift_nor_optimism_is_often_claimed() {
    let claims = claims_of_shift(SETS, 0, 0);
    println!("With no shift: {claims:?}");
    assert!(claims.concept_shift <= MAX_FALSE_CLAIMS && claims.optimism <= MAX_FALSE_CLAIMS);
}

#[test]
fn covariate_shift_is_seldom_taken_for_concept_shift() {
    let claims = claims_of_shift(SETS, 100, 0);
    println!("With covariate shift: {claims:?}");
    assert!(claims.concept_shift <= MAX_FALSE_CLAIMS);
}

#[test]
fn planted_concept_shift_and_its_optimism_are_nearly_always_found() {
    let claims = claims_of_shift(SETS, 0, 300);
    println!("With concept shift: {claims:?}");
    assert!(claims.concept_shift >= MIN_TRUE_CLAIMS && claims.optimism >= MIN_TRUE_CLAIMS);
}

#[test]
fn a_best_method_is_seldom_claimed_for_coin_flips() {
    let claims = claims_of_method(SETS, METHODS, false);
    println!("A best method for coin flips: {claims}");
    assert!(claims <= MAX_FALSE_CLAIMS);
}

#[test]
fn a_planted_best_method_is_nearly_always_found() {
    let claims = claims_of_method(SETS, METHODS, true);
    println!("A planted best method: {claims}");
    assert!(claims >= MIN_TRUE_CLAIMS);
}
