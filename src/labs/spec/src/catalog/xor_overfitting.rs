//! Noisy labels fitted at once, and generalization later.

use super::parts::*;

pub static LAB: Lab = Lab {
    id: "xor-overfitting",
    version: 2,
    corrections: &[EARLY_STOPPING_CORRECTION],
    label: "Benign overfitting",
    question: "Can a network fit wrong labels and still be right?",
    help: "Four clusters form an XOR, hidden among 40,000 dimensions, and some labels are flipped. One \
        step fits every label, flipped or not, and is little better than a coin on new points. Later \
        steps keep that fit and find the XOR too.",
    caveat: "The four clusters have equally many points, where the paper draws them by lot: by lot, \
        about one seed in four does not find the whole XOR. The points are drawn in the subspace that \
        they span, which leaves their distribution as it is. The other dimensions only add noise to \
        test points, and 64 stand in for them. The first weights and the step are both a million times \
        the paper’s, which changes only the units.",
    papers: &[paper!("2310.02541", "Benign Overfitting and Grokking in ReLU Networks for XOR Cluster Data")],
    arms: ONE_ARM,
    settings: &[
        examples("200", &[50.0, 100.0, 200.0, 400.0]),
        Setting::new("flipped", "Share of labels flipped", "0.05", Number(&[0.0, 0.05, 0.1, 0.2, 0.4])),
        Setting::new("signal", "Distance of the clusters", "2.5", Number(&[1.0, 1.5, 2.0, 2.5, 3.0, 4.0])),
        Setting::new("width", "Hidden units", "1000", Whole(&[32.0, 128.0, 500.0, 1000.0])),
        Setting::new("step", "Step, against the paper’s", "1", Number(&[0.01, 0.1, 1.0, 10.0])).live(),
    ],
    steps: 40,
    measure_every: 2,
    step_scale: Scale::Numbers,
    charts: &[accuracy_chart(
        "Training accuracy counts the flipped labels as they were given. Test labels are clean.",
    )],
    ideas: &[
        Idea { label: "Wide and narrow", runs: &["", "width=32"] },
        Idea { label: "Clusters too close to find", runs: &["signal=1"] },
    ],
    claim: "After one step, training accuracy is at least 99% and test accuracy under 70%. Later, test \
        accuracy is at least 90% with the fit intact.",
    judge,
};

fn judge(history: &SeedHistory, _: &Settings) -> LabVerdict {
    let first = |key| history.series(0, key).find(|&(step, _)| step == 1).map_or(0.0, |(_, value)| value);
    let figures = [first(TRAIN), first(TEST), history.last(0, TRAIN), history.last(0, TEST)];
    let (clauses, [train, test, train_now, test_now]) =
        quote_shares(figures, |[train, test, train_now, test_now]| {
            [train >= 0.99, test < 0.7, train_now >= 0.99, test_now >= 0.9]
        });
    let statement = format!(
        "After one step, training accuracy was {train} and test accuracy {test}. They are now {train_now} \
         and {test_now}."
    );
    LabVerdict::of(&clauses, statement).beside_chance(2)
}
