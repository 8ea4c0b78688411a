//! Noise is fitted too, and coherence tells the two apart.

use super::parts::*;

pub static LAB: Lab = Lab {
    id: "random-labels",
    version: 2,
    corrections: &[EARLY_STOPPING_CORRECTION],
    label: "Random labels",
    question: "If a network can fit anything, why does it generalize?",
    help: "Two copies of a network see the same digits, one with true labels and one with labels drawn \
        by lot. Both get them all right. But with true labels the examples’ gradients point the same \
        way, so that what helps one helps many.",
    caveat: "Simplified: generated digits of 10 by 10 pixels, and the coherence of the last layer alone. \
        The papers’ set-ups are recalled.",
    papers: &[
        paper!("1611.03530", "Understanding deep learning requires rethinking generalization"),
        paper!("2203.10036", "On the Generalization Mystery in Deep Learning"),
    ],
    arms: &[["true", "True labels"], ["random", "Random labels"]],
    settings: &[
        Setting::new("redrawn", "Share of labels drawn by lot", "1", Number(&[0.0, 0.25, 0.5, 0.75, 1.0])),
        examples("500", &[100.0, 250.0, 500.0, 1000.0]),
        pixel_noise("0.2"),
        width("128"),
        rate("0.003"),
        decay("0"),
    ],
    steps: 300,
    measure_every: 5,
    step_scale: Scale::Powers,
    charts: &[
        accuracy_chart("Test labels are always true. Chance is 10%."),
        LabChart {
            title: "Gradient coherence",
            x_axis: None,
            y_axis: ("Examples that one example helps", Scale::Powers),
            lines: &[["coherence", "Coherence"]],
            note: "It is 1 when the examples’ gradients have nothing in common. It fades as they are fitted.",
        },
    ],
    ideas: &[
        Idea { label: "Half of the labels true", runs: &["redrawn=0.5"] },
        Idea { label: "With strong weight decay", runs: &["", "decay=3"] },
    ],
    claim: "Both fit 99% of their labels, random labels score under 20% on the test, and true labels \
        have at least 1.5 times their coherence while each is between 30% and 80% fitted.",
    judge,
};

fn judge(history: &SeedHistory, _: &Settings) -> LabVerdict {
    // At the same fit, and not at the same step, since coherence fades with the fit.
    let coherence = |arm: usize| {
        let steps = history.series(arm, TRAIN).zip(history.series(arm, "coherence"));
        let midway: Vec<_> = steps
            .filter_map(|((_, fit), (_, coherence))| (0.3..=0.8).contains(&fit).then_some(coherence))
            .collect();
        midway.iter().sum::<f64>() / midway.len().max(1) as f64
    };
    let figures = [(0, TRAIN), (0, TEST), (1, TRAIN), (1, TEST)].map(|(arm, key)| history.last(arm, key));
    let ([fits_true, fits_random, guesses], [true_fit, true_test, random_fit, random_test]) =
        quote_shares(figures, |[true_fit, _, random_fit, random_test]| {
            [true_fit >= 0.99, random_fit >= 0.99, random_test < 0.2]
        });
    let ([is_measured, is_coherent], [real, random]) =
        quote_numbers([0, 1].map(coherence), 2, |[real, random]| {
            [real.min(random) > 0.0, at_least(real, 1.5 * random)]
        });
    let mut statement = format!(
        "True labels are {true_fit} fitted and score {true_test} on the test; random ones {random_fit} and \
         {random_test}."
    );
    if is_measured {
        statement += &format!(" Midway to the fit, coherence was {real} against {random}.");
    }
    LabVerdict::of(&[fits_true, fits_random, guesses, is_measured, is_coherent], statement).beside_chance(10)
}
