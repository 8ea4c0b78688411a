//! A little out-of-distribution data helps, and more hurts.

use super::parts::*;

pub static LAB: Lab = Lab {
    id: "ood-value",
    version: 1,
    corrections: &[],
    label: "Data from elsewhere",
    question: "Is data from a shifted source worth having?",
    help: "Two classes lie on a line, and the classifier is a threshold midway between their means. \
        Examples from a shifted source steady that threshold, and drag it aside. Each step fits \
        2,000 more classifiers for every amount of such data.",
    caveat: "The paper’s own setting, in which the dip is tiny: mind the axis. There is no network here; \
        the class means are drawn directly, and each threshold’s error is exact.",
    papers: &[paper!("2208.10967", "The Value of Out-of-Distribution Data")],
    arms: ONE_ARM,
    settings: &[
        Setting::new("shift", "Shift of the other source", "1.6", Number(&[0.0, 0.8, 1.6, 3.0, 6.0])),
        Setting::new("examples", "Examples from the target", "100", Whole(&[4.0, 10.0, 30.0, 100.0])),
    ],
    steps: 60,
    measure_every: 1,
    step_scale: Scale::Numbers,
    charts: &[
        LabChart {
            title: "Error against the amount of shifted data",
            x_axis: Some(("Examples from the other source", Scale::Numbers)),
            y_axis: ("Error on the target", Scale::Numbers),
            lines: &[["error", "Measured"], ["theory", "By formula"]],
            note: "A little lowers the threshold’s variance by more than it adds bias.",
        },
        LabChart {
            title: "The estimates so far",
            x_axis: None,
            y_axis: ("Error on the target", Scale::Numbers),
            lines: &[
                ["error_alone", "Error with none"],
                ["error_best", "With the best amount"],
                ["error_most", "With the most"],
            ],
            note: "They settle as more classifiers are fitted.",
        },
    ],
    ideas: &[
        Idea { label: "With only ten examples of your own", runs: &["examples=10 shift=6"] },
        Idea { label: "With and without a shift", runs: &["", "shift=0"] },
    ],
    claim: "Some amount of shifted data gives a lower error than none, and the most gives a higher one.",
    judge,
};

fn judge(history: &SeedHistory, _: &Settings) -> LabVerdict {
    // The formula picks the amount, since the lowest of many measurements is low by luck too.
    let lowest = history.profile(0, "theory").iter().min_by(|a, b| a[1].total_cmp(&b[1]));
    let [amount, _] = lowest.copied().unwrap_or_default();
    let beyond_the_most = f64::from(u16::MAX);
    let errors =
        [0.0, amount, beyond_the_most].map(|amount| height_near(history.profile(0, "error"), amount));
    let (clauses, [none, best, most]) =
        quote_numbers(errors, 5, |[none, best, most]| [best < none, none < most]);
    let statement = format!(
        "The error is {none} with no shifted examples, {best} with the {amount} that the formula finds best, \
         and {most} with the most."
    );
    LabVerdict::of(&clauses, statement)
}
