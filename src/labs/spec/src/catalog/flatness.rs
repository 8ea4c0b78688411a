//! SGD, SAM and gradient regularization: flat does not always mean general.

use super::parts::*;

pub static LAB: Lab = Lab {
    id: "flatness",
    version: 2,
    corrections: &[EARLY_STOPPING_CORRECTION],
    label: "Flat minima",
    question: "Does a flatter minimum generalize better?",
    help: "With fewer examples than inputs, many weights fit perfectly. SAM and gradient regularization \
        find flatter ones than SGD does, and here flat means sparse. That helps if the truth uses a \
        few inputs, and hurts if it uses them all.",
    caveat: "Simplified: a regression whose weights are u² − v², recalled from the first paper. The \
        second shows that flat need not be general with ReLU networks; the dense teacher is \
        Brittle’s own, smaller example of that.",
    papers: &[
        paper!(
            "2210.02720",
            "Understanding Gradient Regularization in Deep Learning: Efficient Finite-Difference Computation \
             and Implicit Bias"
        ),
        paper!(
            "2307.11007",
            "Sharpness Minimization Algorithms Do Not Only Minimize Sharpness To Achieve Better \
             Generalization"
        ),
    ],
    arms: &[
        ["sparse-sgd", "Sparse truth, SGD"],
        ["sparse-sam", "Sparse truth, SAM"],
        ["sparse-penalty", "Sparse truth, regularized"],
        ["dense-sgd", "Dense truth, SGD"],
        ["dense-sam", "Dense truth, SAM"],
        ["dense-penalty", "Dense truth, regularized"],
    ],
    settings: &[
        Setting::new("radius", "SAM’s radius", "0.3", Number(&[0.0, 0.01, 0.03, 0.1, 0.3, 1.0])).live(),
        Setting::new(
            "penalty",
            "Gradient penalty γ",
            "1",
            Number(&[0.0, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 1.0]),
        )
        .live(),
        Setting::new("difference", "Finite difference ε", "0.1", Number(&[0.001, 0.01, 0.03, 0.1, 0.3]))
            .live(),
        Setting::new("start", "First value of u and v", "0.2", Number(&[0.03, 0.1, 0.2, 0.3, 0.5])),
        Setting::new("batch", "Batch", "5", Whole(&[1.0, 5.0, 10.0, 25.0, 50.0])),
        rate("0.003"),
    ],
    steps: 4000,
    measure_every: 50,
    step_scale: Scale::Powers,
    charts: &[
        LabChart {
            title: "Test error",
            x_axis: None,
            y_axis: ("Mean squared error", Scale::Numbers),
            lines: &[["test_error", "Test error"], ["train_error", "Training error"]],
            note: "Answering zero gives about 1.",
        },
        LabChart {
            title: "Flatness",
            x_axis: None,
            y_axis: ("Trace of the Hessian at a perfect fit", Scale::Powers),
            lines: &[["curvature", "Curvature"]],
            note: "Exact, and lower is flatter.",
        },
    ],
    ideas: &[
        Idea { label: "A small and a large finite difference", runs: &["difference=0.001", ""] },
        Idea { label: "Turn SAM on late", runs: &["radius=0 radius@2000=0.3 steps=6000"] },
    ],
    claim: "SAM and gradient regularization end flatter than SGD for both truths, with a lower test \
        error for the sparse one and a higher one for the dense one.",
    judge,
};

/// Three arms learn each truth: SGD, SAM and the penalty. These are the indices of the first of each three.
const SPARSE: usize = 0;
const DENSE: usize = 3;

fn judge(history: &SeedHistory, _: &Settings) -> LabVerdict {
    let mut clauses = Vec::new();
    let mut compare = |key: &str, first_arm: usize, should_fall: bool| {
        let figures = [0, 1, 2].map(|arm| history.last(first_arm + arm, key));
        let (met, [plain, aware, penalized]) = quote_numbers(figures, 3, |[plain, others @ ..]| {
            others.map(|other| if should_fall { other < plain } else { other > plain })
        });
        clauses.extend(met);
        format!("{plain}, {aware} and {penalized}")
    };
    let statement = format!(
        "With a sparse truth, SGD, SAM and regularization have curvatures of {}, and test errors of {}. With \
         a dense one: {}, and {}. Answering zero has an error of 1.",
        compare("curvature", SPARSE, true),
        compare("test_error", SPARSE, true),
        compare("curvature", DENSE, true),
        compare("test_error", DENSE, false),
    );
    LabVerdict::of(&clauses, statement)
}
