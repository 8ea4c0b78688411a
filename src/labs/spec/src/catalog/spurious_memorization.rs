//! A shortcut with memorized exceptions, and memorization-aware training.

use super::parts::*;

pub static LAB: Lab = Lab {
    id: "spurious-memorization",
    version: 2,
    corrections: &[EARLY_STOPPING_CORRECTION],
    label: "Shortcuts and memory",
    question: "Why keep a shortcut that is sometimes wrong?",
    help: "A loud feature gives the label nine times in ten, and a quiet one always does. With enough \
        noise features, the model takes the loud one and memorizes the exceptions. \
        Memorization-aware training first finds those by their held-out errors, and makes them \
        count.",
    caveat: "Smaller than the paper’s 1,000 points, with as many noise features for each. The twin models \
        that find the exceptions train before step 0.",
    papers: &[paper!("2412.07684", "The Pitfalls of Memorization: When Memorization Hurts Generalization")],
    arms: &[["plain", "Plain training"], ["aware", "Memorization-aware"]],
    settings: &[
        Setting::new("features", "Noise features", "540", Whole(&[0.0, 50.0, 200.0, 540.0, 1000.0])),
        Setting::new("noise", "Their spread", "0.5", Number(&[0.25, 0.5, 1.0, 1.5, 2.0])),
        Setting::new("exceptions", "Share of exceptions", "0.1", Number(&[0.02, 0.05, 0.1, 0.2, 0.5])),
        examples("300", &[100.0, 300.0, 600.0]),
        rate("0.01"),
    ],
    steps: 1000,
    measure_every: 15,
    step_scale: Scale::Powers,
    charts: &[
        LabChart {
            title: "Accuracy where the shortcut is wrong",
            x_axis: None,
            y_axis: ACCURACY_AXIS,
            lines: &[["test_exceptions", "New exceptions"], ["train_exceptions", "Training exceptions"]],
            note: "Right on those it has seen and wrong on new ones is memorization.",
        },
        accuracy_chart("In the test set, the shortcut is right half of the time."),
    ],
    ideas: &[Idea { label: "With and without noise to memorize by", runs: &["", "features=0"] }],
    claim: "Plain training fits 95% of its exceptions and gets under half of new ones; \
        memorization-aware training gets at least 80% of those.",
    judge,
};

fn judge(history: &SeedHistory, _: &Settings) -> LabVerdict {
    let figures = [(0, "train_exceptions"), (0, "test_exceptions"), (1, "test_exceptions")]
        .map(|(arm, key)| history.last(arm, key));
    let (clauses, [seen, plain, aware]) =
        quote_shares(figures, |[seen, plain, aware]| [seen >= 0.95, plain < 0.5, aware >= 0.8]);
    let [plain_overall, aware_overall] = [0, 1].map(|arm| percent(history.last(arm, TEST)));
    let statement = format!(
        "Plain training is right on {seen} of the exceptions that it saw, and on {plain} of new ones. \
         Memorization-aware training gets {aware} of those. On the whole test set they score {plain_overall} \
         and {aware_overall}."
    );
    LabVerdict::of(&clauses, statement).beside_chance(2)
}
