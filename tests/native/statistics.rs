//! Intervals and tests, against SciPy and statsmodels.

use brittle_base::draw::Draws;
use brittle_base::format::p_value;
use brittle_base::stats::{Paired, holm, is_above, is_clear, p_above, wilson};
use proptest::prelude::*;
use serde_json::Value;

use crate::support::seeded;

fn expected(key: &str) -> Value {
    serde_json::from_str::<Value>(include_str!("../fixtures/stats.json")).unwrap()[key].take()
}

fn assert_close(got: &[f64], expected: &Value) {
    let expected: Vec<f64> = serde_json::from_value(expected.clone()).unwrap();
    assert!(
        got.len() == expected.len() && got.iter().zip(&expected).all(|(a, b)| (a - b).abs() < 1e-6),
        "{got:?} is not {expected:?}"
    );
}

#[test]
fn wilson_matches_scipy() {
    for case in expected("wilson").as_array().unwrap() {
        assert_close(
            &wilson(case["k"].as_f64().unwrap(), case["n"].as_u64().unwrap() as usize),
            &case["interval"],
        );
    }
}

#[test]
fn mcnemar_and_tango_match_their_references() {
    for case in expected("paired").as_array().unwrap() {
        let [n, gained, lost] = ["n", "gained", "lost"].map(|key| case[key].as_u64().unwrap() as usize);
        let pairs = Paired { n, kept: 0, gained, lost };
        assert!((pairs.p() / case["p"].as_f64().unwrap() - 1.0).abs() < 1e-6, "{case}: {}", pairs.p());
        assert_close(&pairs.interval(), &case["interval"]);
        assert_close(&pairs.joint_interval(12), &case["one_of_12"]);
    }
}

#[test]
fn holm_matches_statsmodels() {
    let case = expected("holm");
    assert_close(&holm(&serde_json::from_value::<Vec<f64>>(case["p"].clone()).unwrap()), &case["adjusted"]);
}

#[test]
fn the_test_against_a_null_doubles_the_binomial_tail() {
    // Of 1,024 sequences of ten coins, 11 have nine heads or more and 56 have eight or more.
    assert!((p_above(9, 10, 0.5) - 22.0 / 1024.0).abs() < 1e-9 && is_above(9, 10, 0.5));
    assert!((p_above(8, 10, 0.5) - 112.0 / 1024.0).abs() < 1e-9 && !is_above(8, 10, 0.5));
    assert!((p_above(40, 40, 0.9) - 2.0 * 0.9_f64.powi(40)).abs() < 1e-9);
    assert_eq!([p_above(0, 0, 0.5), p_above(2, 10, 0.5), p_above(10, 10, 1.0)], [1.0; 3]);
}

#[test]
fn a_printed_p_is_on_its_verdicts_side_of_the_line() {
    assert_eq!([0.0496, 0.0504].map(p_value), ["0.049", "0.050"]);
}

#[test]
fn the_size_that_would_settle_a_change_shows_it_about_four_times_in_five() {
    let mut draws = Draws::new(0, "power", "");
    for (gained, lost, conditions) in [(0, 25, 15), (20, 8, 4), (15, 5, 1)] {
        let needed = Paired { n: 100, kept: 0, gained, lost }.items_to_settle(conditions).unwrap();
        let mut is_shown = || {
            let mut pairs = Paired::default();
            for roll in (0..needed).map(|_| draws.below(100)) {
                pairs.add(roll >= gained, !(gained..gained + lost).contains(&roll));
            }
            is_clear(pairs.p() * conditions as f64)
        };
        let shown = (0..200).filter(|_| is_shown()).count();
        // A size is never below the 100 items that were seen, which suffice for the first change.
        assert!(shown >= 150 && (shown <= 185 || needed == 110), "{shown} of 200 runs of {needed}");
    }
}

#[test]
fn the_paired_interval_covers_a_planted_difference() {
    let mut draws = Draws::new(0, "coverage", "");
    let mut covers = || {
        let mut pairs = Paired::default();
        // 15% of items are gained and 5% lost.
        (0..60).map(|_| draws.below(100)).for_each(|roll| pairs.add(roll >= 15, !(15..20).contains(&roll)));
        let [low, high] = pairs.interval();
        (low..=high).contains(&0.1)
    };
    let covered = (0..2000).filter(|_| covers()).count();
    assert!((1860..=1950).contains(&covered), "{covered} of 2000");
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn swapping_before_and_after_mirrors_the_result(
        gained in 0..300_usize,
        lost in 0..300_usize,
        same in 1..300_usize,
    ) {
        let forward = Paired { n: gained + lost + same, kept: 0, gained, lost };
        let backward = Paired { gained: lost, lost: gained, ..forward };
        let ([low, high], [back_low, back_high]) = (forward.interval(), backward.interval());
        prop_assert!(-1.0 <= low && low < forward.delta() && forward.delta() < high && high <= 1.0);
        prop_assert!((low + back_high).abs() < 1e-9 && (high + back_low).abs() < 1e-9);
        prop_assert!(forward.p() == backward.p() && (0.0..=1.0).contains(&forward.p()));
    }
}
