//! Modular arithmetic, memorized and then understood.

use super::parts::*;

pub static LAB: Lab = Lab {
    id: "grokking",
    version: 2,
    corrections: &[EARLY_STOPPING_CORRECTION],
    label: "Grokking",
    question: "Can a network understand long after it has memorized?",
    help: "A network learns part of the table of a + b on a clock. It soon has that part by heart, and \
        is still wrong on the rest. Weight decay then wears the memory away, and what remains is the \
        rule: watch the weights turn into pure waves.",
    caveat: "Simplified: one hidden layer that squares its inputs, after Gromov, where the first paper has a \
        transformer. The toy model is two competing circuits of two weights each, with no data. Early \
        stopping watches a third of the pairs that are not trained on, and is tested on the rest.",
    papers: &[
        paper!("2201.02177", "Grokking: Generalization Beyond Overfitting on Small Algorithmic Datasets"),
        paper!("2301.02679", "Grokking modular arithmetic"),
        paper!("2309.02390", "Explaining grokking through circuit efficiency"),
    ],
    arms: ONE_ARM,
    settings: &[
        Setting::new(
            "model",
            "Model",
            "network",
            Choice(&[["network", "Network"], ["circuits", "Two-circuit toy"]]),
        ),
        Setting::new(
            "operation",
            "Operation",
            "add",
            Choice(&[["add", "a + b"], ["subtract", "a − b"], ["multiply", "a × b"]]),
        )
        .needing("model", "network"),
        Setting::new("modulus", "Hours on the clock", "31", Whole(&[13.0, 23.0, 31.0, 41.0, 53.0]))
            .needing("model", "network"),
        Setting::new(
            "share",
            "Share of the table to train on",
            "0.5",
            Number(&[0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9]),
        )
        .live()
        .needing("model", "network"),
        width("128").needing("model", "network"),
        rate("0.01"),
        decay("0.3").needing("model", "network"),
        Setting::new("cost", "Cost of memorizing", "2", Number(&[0.25, 0.5, 1.0, 2.0, 4.0]))
            .live()
            .needing("model", "circuits"),
    ],
    steps: 1500,
    measure_every: 20,
    step_scale: Scale::Powers,
    charts: &[
        accuracy_chart(
            "The test set is every pair that was never trained on. For the toy, these are the probabilities \
             of the right answer.",
        ),
        LabChart {
            title: "The two circuits",
            x_axis: None,
            y_axis: ("Logit", Scale::Numbers),
            lines: &[["generalizing", "Generalizing circuit"], ["memorizing", "Memorizing circuit"]],
            note: "The memorizing one is quicker to learn. In the end, weight decay favours the cheaper.",
        },
    ],
    ideas: &[
        Idea { label: "Ungrokking: then keep a tenth of the table", runs: &["share@1500=0.1 steps=4000"] },
        Idea { label: "With and without weight decay", runs: &["", "decay=0"] },
        Idea {
            label: "The two-circuit toy, there and back",
            runs: &["model=circuits cost@20000=0.5 steps=40000"],
        },
    ],
    claim: "Test accuracy reaches 95% at least five times as late as training accuracy.",
    judge,
};

fn judge(history: &SeedHistory, settings: &Settings) -> LabVerdict {
    let verdict = judge_delay(history, 5.0);
    if settings.get("model") == "network" {
        verdict.beside_chance(settings.whole("modulus"))
    } else {
        verdict
    }
}
