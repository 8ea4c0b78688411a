//! Metrics that are not right or wrong: their intervals and their test, against SciPy and in simulation.

use brittle_base::draw::Draws;
use brittle_eval::metric::{Aggregate, Metric, Score};
use brittle_eval::tally::PairedScores;
use serde::Deserialize;

static ERROR_RATE: Metric = Metric {
    id: "error_rate",
    label: "Error rate",
    aggregate: Aggregate::Ratio,
    is_share: true,
    higher_is_better: false,
};

/// Each item is its value before, its value after, and its weight.
fn tally(items: impl IntoIterator<Item = [f64; 3]>) -> PairedScores {
    let mut scores = PairedScores::new(&ERROR_RATE);
    for [before, after, weight] in items {
        scores.add(Score { value: before, weight }, Score { value: after, weight });
    }
    scores
}

#[test]
fn the_interval_and_the_test_match_scipy() {
    #[derive(Deserialize)]
    struct Case {
        before: Vec<f64>,
        after: Vec<f64>,
        weights: Vec<f64>,
        delta: f64,
        interval: [f64; 2],
        p: f64,
    }
    for case in serde_json::from_str::<Vec<Case>>(include_str!("../fixtures/bootstrap.json")).unwrap() {
        let items =
            (0..case.before.len()).map(|item| [case.before[item], case.after[item], case.weights[item]]);
        let change = tally(items).change().unwrap();
        assert!((change.delta - case.delta).abs() < 1e-12);
        // Both tolerances are about four standard errors of 9,999 resamples.
        let width = case.interval[1] - case.interval[0];
        for (ours, theirs) in change.interval.into_iter().zip(case.interval) {
            assert!((ours - theirs).abs() < 0.03 * width, "{ours} is not {theirs}");
        }
        assert!((change.p - case.p).abs() < 0.04 * case.p.sqrt(), "{} is not {}", change.p, case.p);
    }
}

#[test]
fn without_an_effect_a_change_is_seldom_clear() {
    let mut draws = Draws::new(0, "no effect", "");
    let mut is_clear = || {
        let mut item = || [draws.below(6) as f64, draws.below(6) as f64, 5.0 + draws.below(20) as f64];
        tally((0..15).map(|_| item())).change().unwrap().is_clear()
    };
    let claimed = (0..100).filter(|_| is_clear()).count();
    assert!(claimed <= 10, "{claimed} of 100");
}

#[test]
fn a_few_items_that_all_get_worse_are_no_proof_and_one_has_no_interval() {
    let three = tally([[0.0, 4.0, 5.0], [1.0, 5.0, 6.0], [0.0, 3.0, 4.0]]).change().unwrap();
    // Two of the eight ways to swap three pairs give as large a difference.
    assert!((three.p - 0.25).abs() < 0.02 && (three.lost, three.gained) == (3, 0));
    assert_eq!(tally([[0.0, 4.0, 5.0]]).after().unwrap().interval, None);
    assert!(tally([]).change().is_none() && tally([[1.0, 2.0, 0.0]]).after().is_none());
}
