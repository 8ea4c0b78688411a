//! A small transformer past its training length.

use super::parts::*;

pub static LAB: Lab = Lab {
    id: "length",
    version: 2,
    corrections: &[EARLY_STOPPING_CORRECTION],
    label: "Length",
    question: "Has a transformer learned the rule, or the rule up to a length?",
    help: "A two-layer transformer learns a task on short inputs, and is tested on inputs up to twice \
        as long. Whether it carries on depends on how it is told where things are. With learned \
        positions it has no fair chance: a longer input reaches positions whose vectors were never trained. \
        The other encodings have no untrained position, but some need more steps to learn the task.",
    caveat: "Simplified, with set-ups that are recalled. An index hint is added to its token’s embedding \
        and given for free, where the papers have the model write it as a token. The distance bias \
        is ALiBi, not FIRE.",
    papers: &[
        paper!("2310.16028", "What Algorithms can Transformers Learn? A Study in Length Generalization"),
        paper!("2402.09371", "Transformers Can Achieve Length Generalization But Not Robustly"),
    ],
    arms: ONE_ARM,
    settings: &[
        Setting::new(
            "task",
            "Task",
            "copy",
            Choice(&[
                ["copy", "Copy"],
                ["reverse", "Reverse"],
                ["parity", "Parity"],
                ["add", "Add, lowest digit first"],
            ]),
        ),
        Setting::new(
            "positions",
            "Position encoding",
            "learned",
            Choice(&[
                ["learned", "Learned"],
                ["random", "Learned, at random places"],
                ["distance", "Distance bias"],
                ["none", "None"],
            ]),
        ),
        Setting::new(
            "format",
            "Format",
            "plain",
            Choice(&[["plain", "Plain"], ["hints", "With index hints"]]),
        ),
        Setting::new(
            "scratchpad",
            "Scratchpad",
            "off",
            Choice(&[["off", "The answer alone"], ["on", "The parity so far, at each bit"]]),
        )
        .needing("task", "parity"),
        Setting::new("longest", "Longest training input", "6", Whole(&[4.0, 6.0, 8.0, 10.0])),
        rate("0.003"),
    ],
    steps: 1600,
    measure_every: 40,
    step_scale: Scale::Numbers,
    charts: &[
        LabChart {
            title: "Exact answers against length",
            x_axis: Some(("Length of the input", Scale::Numbers)),
            y_axis: ("Wholly right", Scale::Shares),
            lines: &[["exact", "Wholly right"]],
            note: "The left half is the lengths that it trains on.",
        },
        LabChart {
            title: "Exact answers",
            x_axis: None,
            y_axis: ("Wholly right", Scale::Shares),
            lines: &[[TEST, "At twice the length"], [TRAIN, "At the longest trained"]],
            note: "Both on new inputs.",
        },
    ],
    ideas: &[
        Idea { label: "Learned positions against index hints", runs: &["", "positions=none format=hints"] },
        Idea {
            label: "Parity with and without a scratchpad",
            runs: &[
                "task=parity positions=distance format=hints",
                "task=parity positions=distance format=hints scratchpad=on",
            ],
        },
        Idea { label: "How much does the seed matter?", runs: &["positions=distance seeds=4"] },
    ],
    claim: "It is wholly right on at least 90% of inputs of its longest training length, and on under \
        20% of those twice as long.",
    judge,
};

fn judge(history: &SeedHistory, settings: &Settings) -> LabVerdict {
    let figures = [TRAIN, TEST].map(|key| history.last(0, key));
    let longest = settings.whole("longest");
    let (clauses @ [has_learned, fails], [trained, longer]) =
        quote_shares(figures, |[trained, longer]| [trained >= 0.9, longer < 0.2]);
    let mut statement = format!(
        "It is wholly right on {trained} of inputs of length {longest}, and on {longer} at length {}.",
        2 * longest
    );
    if settings.get("task") == "parity" && settings.get("scratchpad") == "off" {
        statement += " Chance is 50%.";
    }
    if !has_learned {
        statement += &format!(" It falls short of 90% at length {longest}, which it trains on.");
    }
    if fails && settings.get("positions") == "learned" {
        statement += &format!(
            " Longer inputs than {longest} use position vectors that were never trained, so a failure there \
             is built in, and does not show whether it knows the rule."
        );
    }
    LabVerdict::of(&clauses, statement)
}
