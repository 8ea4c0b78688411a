//! The gap of large batches, closed by rate scaling, Ghost BN and equal updates.

use super::parts::*;

pub static LAB: Lab = Lab {
    id: "large-batch",
    version: 2,
    corrections: &[EARLY_STOPPING_CORRECTION],
    label: "Large batches",
    question: "Do large batches generalize worse, or only take fewer steps?",
    help: "Five copies of a network learn noisy digits. One takes batches of 32, and the others large \
        ones, each with one more repair. In a step here, each sees one large batch’s worth of \
        examples, except the last, which takes as many updates as the first. Watch the training \
        accuracy too: a network that is behind there has simply not finished learning.",
    caveat: "Simplified: generated digits, one hidden layer, and a reference batch of 32. In testing, \
        batch normalisation takes its statistics from the whole set that is tested.",
    papers: &[paper!(
        "1705.08741",
        "Train longer, generalize better: closing the generalization gap in large batch training of neural \
         networks"
    )],
    arms: &[
        ["small", "Batch of 32"],
        ["large", "Large batch"],
        ["scaled", "+ rate scaled"],
        ["ghost", "+ Ghost BN"],
        ["equal", "+ equal updates"],
    ],
    settings: &[
        Setting::new(
            "batch",
            "Large batch",
            "512",
            Choice(&[["64", "64"], ["128", "128"], ["256", "256"], ["512", "512"], ["1024", "1024"]]),
        ),
        pixel_noise("0.3"),
        width("64"),
        rate("0.03"),
    ],
    steps: 80,
    measure_every: 2,
    step_scale: Scale::Numbers,
    charts: &[accuracy_chart(
        "The rate is scaled by the square root of the ratio of the batches. Ghost BN normalises each 32 \
         examples apart.",
    )],
    ideas: &[
        Idea { label: "A milder batch", runs: &["batch=128 steps=320"] },
        Idea { label: "Train them all five times as long", runs: &["steps=400"] },
    ],
    claim: "The large batch tests at least 5 points under the small one, and the repairs together close at \
        least three quarters of that gap.",
    judge,
};

fn judge(history: &SeedHistory, _: &Settings) -> LabVerdict {
    let [test, train] = [TEST, TRAIN].map(|key| [0, 1, 2, 3, 4].map(|arm| history.last(arm, key)));
    let (clauses @ [has_gap, _], [small, large, scaled, ghost, equal]) =
        quote_shares(test, |[small, large, .., equal]| {
            [at_least(small - large, 0.05), at_least(small - large, 4.0 * (small - equal))]
        });
    let [small_fit, large_fit, scaled_fit, ghost_fit, equal_fit] = train.map(exact_percent);
    let mut statement = format!(
        "Small batches score {small_fit} in training and {small} on the test, and large ones {large_fit} and \
         {large}: {scaled_fit} and {scaled} with the rate scaled, {ghost_fit} and {ghost} with Ghost BN too, \
         and {equal_fit} and {equal} with equal updates."
    );
    // In `train` and `test`, the small batch comes first and the plain large batch second.
    if has_gap {
        statement += if train[1] - test[1] <= train[0] - test[0] {
            " The large batch is underfitting: it falls at least as far behind in training as on the test, \
             so it does not generalize worse."
        } else if train[0] - train[1] >= 0.01 {
            " Part of the large batch’s gap is underfitting, since it is behind in training too."
        } else {
            " The large batch fits its training set as well, so its gap is one of generalization."
        };
    }
    LabVerdict::of(&clauses, statement).beside_chance(10)
}
