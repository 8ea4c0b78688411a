//! The same jump in a linear model, over its closed form.

use super::parts::*;

pub static LAB: Lab = Lab {
    id: "linear-grokking",
    version: 2,
    corrections: &[EARLY_STOPPING_CORRECTION],
    label: "Linear grokking",
    question: "Does the jump need anything to be understood?",
    help: "A linear student copies a linear teacher, and an answer counts as right if its squared error \
        is under 0.001. Both losses fall smoothly. Only the threshold makes the jump, and a formula \
        says when it comes.",
    caveat: "Smaller than the paper’s 1,000 inputs. The formula uses the eigenvalues of this very \
        training set, where the paper takes their limit.",
    papers: &[paper!(
        "2310.16441",
        "Grokking in Linear Estimators: A Solvable Model that Groks without Understanding"
    )],
    arms: ONE_ARM,
    settings: &[
        Setting::new("inputs", "Inputs", "80", Whole(&[10.0, 50.0, 70.0, 80.0, 90.0, 150.0])),
        examples("100", &[50.0, 100.0, 200.0, 400.0]),
        rate("0.1"),
    ],
    steps: 3000,
    measure_every: 30,
    step_scale: Scale::Powers,
    charts: &[
        LabChart {
            title: "Accuracy",
            x_axis: None,
            y_axis: ACCURACY_AXIS,
            lines: &[
                [TEST, "Test"],
                [TRAIN, "Training"],
                ["test_accuracy_theory", "Test, by formula"],
                ["train_accuracy_theory", "Training, by formula"],
            ],
            note: "The formula is erf √(0.001 / 2L), for the loss L.",
        },
        LabChart {
            title: "Squared error",
            x_axis: None,
            y_axis: ("Mean squared error", Scale::Powers),
            lines: &[
                ["test_error", "Test error"],
                ["train_error", "Training error"],
                ["test_error_theory", "Test error, by formula"],
                ["train_error_theory", "Training error, by formula"],
            ],
            note: "No jump here. The test error is exact: the squared distance to the teacher.",
        },
    ],
    ideas: &[
        Idea { label: "Few inputs, and more inputs than examples", runs: &["inputs=10", "inputs=150"] },
        Idea { label: "Too high a learning rate", runs: &["rate=1"] },
    ],
    claim: "Test accuracy reaches 95% at least twice as late as training accuracy.",
    judge,
};

fn judge(history: &SeedHistory, _: &Settings) -> LabVerdict {
    judge_delay(history, 2.0)
}
