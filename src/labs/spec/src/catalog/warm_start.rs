//! The gap of a warm start, and shrink-and-perturb.

use super::parts::*;

pub static LAB: Lab = Lab {
    id: "warm-start",
    version: 2,
    corrections: &[EARLY_STOPPING_CORRECTION],
    label: "Warm starts",
    question: "When more data comes, should you keep the old weights?",
    help: "A network fits the first part of the data, and then the rest arrives. One copy starts \
        afresh, one goes on from its old weights, and one shrinks them and adds a little noise. All \
        three fit everything.",
    caveat: "Simplified: the label is the product of the signs of two inputs among many, and the network \
        has one hidden layer. The gap is larger here than the paper’s four points on CIFAR-10.",
    papers: &[paper!("1910.08475", "On Warm-Starting Neural Network Training")],
    arms: &[["fresh", "Fresh start"], ["warm", "Warm start"], ["shrunk", "Shrink and perturb"]],
    settings: &[
        Setting::new("first", "Share of the data at first", "0.5", Number(&[0.1, 0.25, 0.5, 0.75, 1.0])),
        Setting::new(
            "arrival",
            "Step at which the rest arrives",
            "400",
            Whole(&[50.0, 100.0, 200.0, 400.0, 800.0]),
        ),
        Setting::new(
            "shrink",
            "Share of the old weights kept",
            "0.2",
            Number(&[0.0, 0.1, 0.2, 0.4, 0.7, 1.0]),
        ),
        examples("500", &[100.0, 200.0, 300.0, 500.0, 1000.0]),
        Setting::new("inputs", "Inputs", "100", Whole(&[10.0, 30.0, 50.0, 100.0])),
        width("64"),
        rate("0.1"),
        Setting::new("start", "Scale of fresh weights", "0.1", Number(&[0.03, 0.1, 0.3, 1.0])),
    ],
    steps: 800,
    measure_every: 10,
    step_scale: Scale::Numbers,
    charts: &[accuracy_chart(
        "Until the rest of the data arrives, the three are one network. Training accuracy is on the data so \
         far.",
    )],
    ideas: &[
        Idea { label: "Shrink a little, or a lot", runs: &["shrink=0.7", "shrink=0.1"] },
        Idea { label: "With plenty of data", runs: &["examples=1000"] },
    ],
    claim: "All three fit 99% of the data, the warm start tests at least 3 points under the fresh one, \
        and shrink-and-perturb wins back at least half of that.",
    judge,
};

fn judge(history: &SeedHistory, _: &Settings) -> LabVerdict {
    let [test, train] = [TEST, TRAIN].map(|key| [0, 1, 2].map(|arm| history.last(arm, key)));
    let ([fits], [least_fit]) = quote_shares([train.into_iter().fold(1.0, f64::min)], |[fit]| [fit >= 0.99]);
    let ([has_gap, recovers], [fresh, warm, shrunk]) = quote_shares(test, |[fresh, warm, shrunk]| {
        [at_least(fresh - warm, 0.03), at_least(shrunk - warm, (fresh - warm) / 2.0)]
    });
    let statement = format!(
        "Test accuracy is {fresh} from a fresh start, {warm} from a warm one, and {shrunk} with \
         shrink-and-perturb. The lowest training accuracy is {least_fit}."
    );
    LabVerdict::of(&[fits, has_gap, recovers], statement).beside_chance(2)
}
