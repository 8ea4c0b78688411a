//! The peak at the interpolation point, over theory.

use super::parts::*;

pub static LAB: Lab = Lab {
    id: "double-descent",
    version: 1,
    corrections: &[],
    label: "Double descent",
    question: "Can more data make a model worse?",
    help: "Linear models with 100 weights learn from noisy sets of 10 to 300 examples. With just as \
        many examples as weights, there is exactly one perfect fit, and it is wild. Watch the peak \
        grow there, and see that stopping early never meets it.",
    caveat: "Each point is the mean over eight teachers. The formula is recalled from the paper, and is \
        taken for whole steps and for the eigenvalues of these inputs. Early stopping watches 200 \
        further examples.",
    papers: &[paper!("1710.03667", "High-dimensional dynamics of generalization error in neural networks")],
    arms: ONE_ARM,
    settings: &[
        Setting::new("noise", "Variance of the label noise", "0.2", Number(&[0.0, 0.05, 0.1, 0.2, 0.5, 1.0])),
        rate("0.2"),
        Setting::new("ridge", "Ridge penalty", "0", Number(&[0.0, 0.01, 0.05, 0.2, 1.0])).live(),
    ],
    steps: 2500,
    measure_every: 40,
    step_scale: Scale::Powers,
    charts: &[
        LabChart {
            title: "Test error against the amount of data",
            x_axis: Some(("Training examples, for 100 weights", Scale::Numbers)),
            y_axis: ("Mean squared error", Scale::Numbers),
            lines: &[["error", "Now"], ["stopped", "Stopped early"], ["theory", "Now, by formula"]],
            note: "No model can do better than the noise.",
        },
        LabChart {
            title: "With 100 examples",
            x_axis: None,
            y_axis: ("Mean squared error", Scale::Numbers),
            lines: &[
                ["test_error", "Test error"],
                ["train_error", "Training error"],
                ["test_error_theory", "Test error, by formula"],
            ],
            note: "The last of the training error is noise, and fitting it is what hurts.",
        },
    ],
    ideas: &[
        Idea { label: "With and without label noise", runs: &["", "noise=0"] },
        Idea { label: "Turn on a ridge penalty in mid-run", runs: &["ridge@2000=0.2 steps=4000"] },
    ],
    claim: "The test error with 100 examples is at least 1.5 times that with 50, and with early stopping \
        it is lower than that with 50.",
    judge,
};

fn judge(history: &SeedHistory, _: &Settings) -> LabVerdict {
    let errors = |key: &str| [50.0, 100.0].map(|examples| height_near(history.profile(0, key), examples));
    let ([peaks], [fewer, peak]) =
        quote_numbers(errors("error"), 3, |[fewer, peak]| [at_least(peak, 1.5 * fewer)]);
    let ([falls], [fewer_stopped, stopped]) =
        quote_numbers(errors("stopped"), 3, |[fewer, more]| [more < fewer]);
    let statement = format!(
        "The test error is {fewer} with 50 examples and {peak} with 100. Stopped early, it is \
         {fewer_stopped} and {stopped}."
    );
    LabVerdict::of(&[peaks, falls], statement)
}
