//! The simplest feature wins, and shuffling it shows that.

use super::parts::*;

pub static LAB: Lab = Lab {
    id: "simplicity-bias",
    version: 2,
    corrections: &[EARLY_STOPPING_CORRECTION],
    label: "Simplicity bias",
    question: "When many features work, which does a network use?",
    help: "One coordinate splits the classes with a straight line. Every other splits them too, in five \
        slabs. Shuffle a coordinate between test examples, and you see whether the network leant on \
        it.",
    caveat: "Smaller than the paper’s 50 coordinates. The data is not rotated, since this training does \
        not depend on its axes.",
    papers: &[paper!("2006.07710", "The Pitfalls of Simplicity Bias in Neural Networks")],
    arms: ONE_ARM,
    settings: &[
        Setting::new(
            "line",
            "The straight-line feature",
            "present",
            Choice(&[["present", "Tells the class"], ["noise", "Is noise"]]),
        )
        .live(),
        Setting::new("slabs", "Slab features", "9", Whole(&[1.0, 4.0, 9.0, 19.0, 49.0])),
        width("64"),
        rate("0.1"),
    ],
    steps: 1500,
    measure_every: 20,
    step_scale: Scale::Powers,
    charts: &[LabChart {
        title: "Accuracy with a feature shuffled",
        x_axis: None,
        y_axis: ACCURACY_AXIS,
        lines: &[
            [TEST, "Test"],
            ["line_shuffled", "Line shuffled"],
            ["slabs_shuffled", "All slabs shuffled"],
            [TRAIN, "Training"],
        ],
        note: "Chance is 50%. A feature that can be shuffled without loss was not used.",
    }],
    ideas: &[
        Idea { label: "Slabs can be learned, if there is no line", runs: &["steps=4000", "line=noise"] },
        Idea { label: "Take the line away in mid-run", runs: &["line@1000=noise steps=5000"] },
    ],
    claim: "Test accuracy is at least 99%, stays above 95% with all slabs shuffled, and falls under 60% \
        with the line shuffled.",
    judge,
};

fn judge(history: &SeedHistory, _: &Settings) -> LabVerdict {
    let figures = [TEST, "line_shuffled", "slabs_shuffled"].map(|key| history.last(0, key));
    let (clauses, [test, line, slabs]) =
        quote_shares(figures, |[test, line, slabs]| [test >= 0.99, slabs > 0.95, line < 0.6]);
    let statement = format!(
        "Test accuracy is {test}: {slabs} with every slab shuffled, and {line} with the one line shuffled."
    );
    LabVerdict::of(&clauses, statement).beside_chance(2)
}
