//! The functions that untrained networks prefer.

use super::parts::*;

pub static LAB: Lab = Lab {
    id: "redshift",
    version: 1,
    corrections: &[],
    label: "Neural redshift",
    question: "What does a network believe before it has seen any data?",
    help: "Nothing is trained here. Each step draws new random networks of two inputs and measures how \
        fast their outputs wiggle. ReLU networks stay simple however large their weights, since scaling a \
        ReLU’s input only scales its output; the others do not.",
    caveat: "The measure follows the authors’ code, and the set-up is recalled. Even a plain slope scores \
        about 0.2, since the transform joins the grid’s opposite edges.",
    papers: &[paper!("2403.02241", "Neural Redshift: Random Networks are not Random Functions")],
    arms: &[["relu", "ReLU"], ["tanh", "tanh"], ["sine", "Sine"], ["gaussian", "Gaussian"]],
    settings: &[
        Setting::new("depth", "Hidden layers", "3", Whole(&[1.0, 2.0, 3.0, 4.0, 6.0])),
        Setting::new(
            "extra",
            "In each layer",
            "none",
            Choice(&[["none", "Nothing more"], ["residual", "A residual link"], ["norm", "Layer norm"]]),
        ),
        Setting::new(
            "shown",
            "Weight scale of the pictures",
            "4",
            Choice(&[["0.5", "0.5"], ["1", "1"], ["2", "2"], ["4", "4"], ["8", "8"]]),
        )
        .live(),
    ],
    steps: 20,
    measure_every: 1,
    step_scale: Scale::Numbers,
    charts: &[
        LabChart {
            title: "Complexity against the scale of the weights",
            x_axis: Some(("Scale of the weights", Scale::Numbers)),
            y_axis: ("Mean frequency, as a share of the highest", Scale::Numbers),
            lines: &[["complexity", "Complexity"]],
            note: "The mean over the networks so far. White noise has about 0.54.",
        },
        LabChart {
            title: "The means so far",
            x_axis: None,
            y_axis: ("Mean frequency", Scale::Numbers),
            lines: &[["largest", "With the largest weights"], ["usual", "With usual weights"]],
            note: "They settle as more networks are drawn.",
        },
    ],
    ideas: &[
        Idea { label: "With and without layer norm", runs: &["", "extra=norm"] },
        Idea { label: "Shallow and deep", runs: &["depth=1", "depth=6"] },
    ],
    claim: "From usual weights to eight times those, the complexity of ReLU networks moves by under 5%, and \
        that of each other kind grows by at least 15%.",
    judge,
};

fn judge(history: &SeedHistory, _: &Settings) -> LabVerdict {
    let compare = |arm: usize| {
        let figures = ["usual", "largest"].map(|key| history.last(arm, key));
        let is_relu = arm == 0;
        let ([is_met], [usual, largest]) = quote_numbers(figures, 2, |[usual, largest]| {
            let stays = !at_least((largest - usual).abs(), usual / 20.0);
            let grows = at_least(largest, 1.15 * usual);
            [if is_relu { stays } else { grows }]
        });
        (is_met, format!("{usual} to {largest}"))
    };
    let arms = [0, 1, 2, 3].map(compare);
    let [relu, tanh, sine, gaussian] = arms.each_ref().map(|(_, change)| change);
    let statement = format!(
        "With eight times the weights, complexity goes from {relu} for ReLU, {tanh} for tanh, {sine} for \
         sine and {gaussian} for Gaussian units."
    );
    LabVerdict::of(&arms.each_ref().map(|(is_met, _)| *is_met), statement)
}
