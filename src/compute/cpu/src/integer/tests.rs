use proptest::collection::vec;
use proptest::prelude::*;

use super::*;
use crate::format::GROUP;
use crate::testing::{seeded, values};
use crate::threads::MIN_WEIGHTS_TO_SHARE;
use crate::{Format, Matrix, widened};

fn layer(x: &[f32], weights: &Matrix) -> Vec<f32> {
    let [outputs, depth] = weights.shape();
    let mut out = vec![0.0; x.len() / depth * outputs];
    add_product(&RoundedRows::of(x, depth), &Weights::from(weights.clone()).to_integers(), &mut out);
    out
}

fn int8(values: &[f32], depth: usize) -> Matrix {
    Matrix::from_values(values, depth).convert(Format::Int8)
}

/// The values that a row's rounded groups stand for.
fn rounded(row: &[f32]) -> Vec<f64> {
    let group_values = |&[group, ..]: &[RoundedGroup; TILE_ROWS]| {
        let level_at =
            move |index: usize| group.levels[index / 16 * 4 + index % 4].to_le_bytes()[index / 4 % 4];
        let levels = (0..GROUP).map(level_at);
        levels.map(move |level| f64::from(i32::from(level) - group.zero_level) * f64::from(group.step))
    };
    RoundedRows::of(row, row.len()).tiles().iter().flat_map(group_values).take(row.len()).collect()
}

#[test]
fn whole_numbers_that_span_the_levels_give_the_exact_product() {
    let (mut x, mut weights) = ([3.0; 32], [-2.0; 32]);
    x[..2].copy_from_slice(&[-27.0, 100.0]);
    weights[..2].copy_from_slice(&[127.0, 5.0]);
    assert_eq!(layer(&x, &int8(&weights, 32)), [-27.0 * 127.0 + 100.0 * 5.0 - 30.0 * 6.0]);
}

#[test]
fn the_largest_sums_do_not_saturate() {
    for sign in [1.0, -1.0] {
        assert_eq!(layer(&[127.0; 64], &int8(&[sign * 127.0; 64], 64)), [sign * 64.0 * 127.0 * 127.0]);
        let int4 = Matrix::from_values(&[sign * 8.0; 64], 64).convert(Format::Int4);
        assert_eq!(layer(&[127.0; 64], &int4), [sign * 64.0 * 127.0 * 8.0]);
    }
}

#[test]
fn zeros_stay_zero_and_a_value_that_is_no_number_spoils_its_own_row_alone() {
    let weights = int8(&values(40, 0), 40);
    for fault in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY] {
        let mut x = [0.0; 80];
        x[37] = fault;
        let out = layer(&x, &weights);
        assert!(out[0].is_nan() && out[1] == 0.0, "{out:?}");
    }
}

#[test]
fn threads_that_share_the_panels_give_what_those_that_share_the_rows_do() {
    let [outputs, depth] = [MIN_WEIGHTS_TO_SHARE / GROUP / 2 + 3, 2 * GROUP];
    let (x, weights) = (values(40 * depth, 5), int8(&values(outputs * depth, 6), depth));
    assert_eq!(layer(&x[..3 * depth], &weights), layer(&x, &weights)[..3 * outputs]);
    let in_floats = |x: &[f32]| {
        let mut out = vec![0.0; x.len() / depth * outputs];
        widened::add_product(x, &weights.clone().into(), 1, &mut out);
        out
    };
    assert_eq!(in_floats(&x[..depth]), in_floats(&x)[..outputs]);
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn an_input_moves_by_at_most_half_a_step_of_its_group(row in vec(-50.0..90.0_f32, 1..100)) {
        for (group, rounded) in row.chunks(32).zip(rounded(&row).chunks(32)) {
            let range = group.iter().copied().fold(0.0, f32::max) - group.iter().copied().fold(0.0, f32::min);
            let bound = 0.501 * f64::from(range) / 127.0;
            prop_assert!(group.iter().zip(rounded).all(|(&a, b)| (f64::from(a) - b).abs() <= bound));
        }
    }

    #[test]
    fn an_output_is_the_dot_product_of_what_was_rounded_whatever_rows_are_beside_it(
        rows in 1..20_usize,
        outputs in prop_oneof![1..40_usize, 125..150_usize],
        depth in 1..100_usize,
        format in prop_oneof![Just(Format::Int8), Just(Format::Int4)],
    ) {
        let x = values(rows * depth, 1);
        let weights = Matrix::from_values(&values(outputs * depth, 2), depth).convert(format);
        let widened = weights.values();
        let out = layer(&x, &weights);
        for (row, out) in x.chunks(depth).zip(out.chunks(outputs)) {
            let inputs = rounded(row);
            for (&got, weights) in out.iter().zip(widened.chunks(depth)) {
                let pairs = inputs.iter().zip(weights);
                let expected: f64 = pairs.map(|(input, &weight)| input * f64::from(weight)).sum();
                prop_assert!((f64::from(got) - expected).abs() < 1e-5, "{got}, not {expected}");
            }
        }
        let last_alone = layer(&x[x.len() - depth..], &weights);
        prop_assert!(out.ends_with(&last_alone));
    }

    #[test]
    fn every_set_of_instructions_gives_the_same_bits(rows in 1..10_usize, depth in 1..200_usize) {
        let weights = Weights::from(int8(&values(PANEL * depth, 3), depth)).to_integers();
        let mut panels = PanelReader::new(&weights);
        let inputs = RoundedRows::of(&values(rows * depth, 4), depth);
        let out = &mut vec![[0.0; PANEL]; rows];
        let mut product = PanelProduct { inputs: inputs.tiles(), panel: panels.read(0), out };
        let results = simd::run_with_each_set(&mut product, |product| product.out.to_vec());
        prop_assert!(results.iter().all(|result| *result == results[0]));
    }
}
