//! Four architectures on regular and context-free tasks.

use super::parts::*;

pub static LAB: Lab = Lab {
    id: "chomsky",
    version: 2,
    corrections: &[EARLY_STOPPING_CORRECTION],
    label: "The Chomsky hierarchy",
    question: "Which networks can learn which kinds of rule?",
    help: "Four networks learn a task on short strings, and are tested on strings up to four times as \
        long. A regular task needs only a few states, which a recurrent network has. A context-free \
        one needs a stack.",
    caveat: "Much smaller than the paper, which trains to length 40 and reports the best of ten seeds. \
        The transformer is causal, with a distance bias.",
    papers: &[paper!("2207.02098", "Neural Networks and the Chomsky Hierarchy")],
    arms: &[["rnn", "RNN"], ["lstm", "LSTM"], ["stack", "Stack RNN"], ["transformer", "Transformer"]],
    settings: &[
        Setting::new(
            "task",
            "Task",
            "parity",
            Choice(&[
                ["parity", "Parity (regular)"],
                ["cycle", "Cycle navigation (regular)"],
                ["reverse", "Reverse (context-free)"],
                ["stack", "Stack manipulation (context-free)"],
            ]),
        ),
        Setting::new("longest", "Longest training input", "8", Whole(&[4.0, 6.0, 8.0, 10.0])),
        Setting::new(
            "width",
            "Hidden units of the recurrent networks",
            "32",
            Whole(&[4.0, 8.0, 16.0, 32.0, 64.0]),
        ),
        rate("0.01"),
    ],
    steps: 800,
    measure_every: 50,
    step_scale: Scale::Numbers,
    charts: &[
        LabChart {
            title: "Accuracy against length",
            x_axis: Some(("Length of the input", Scale::Numbers)),
            y_axis: ACCURACY_AXIS,
            lines: &[["accuracy", "Accuracy"]],
            note: "The share of answer tokens that are right. It trains on the first quarter of these \
                lengths.",
        },
        LabChart {
            title: "Accuracy",
            x_axis: None,
            y_axis: ACCURACY_AXIS,
            lines: &[[TEST, "Longer inputs"], [TRAIN, "Longest trained"]],
            note: "Both on new inputs. The paper counts 90% on longer inputs as solved.",
        },
    ],
    ideas: &[
        Idea { label: "Reverse: a task that needs a stack", runs: &["task=reverse steps=1500"] },
        Idea { label: "Walking round a cycle", runs: &["task=cycle"] },
    ],
    claim: "On longer inputs, a regular task is solved (90%) by the RNN or the LSTM and not by the \
        transformer, and a context-free one by the stack network and not by the RNN.",
    judge,
};

/// The accuracy at which the paper counts a task as solved.
const SOLVED: f64 = 0.9;

fn judge(history: &SeedHistory, settings: &Settings) -> LabVerdict {
    let quote_arms = |key: &str| {
        let accuracies = [0, 1, 2, 3].map(|arm| history.last(arm, key));
        quote_shares(accuracies, |accuracies| accuracies.map(|accuracy| accuracy >= SOLVED))
    };
    let ([rnn_solves, lstm_solves, stack_solves, transformer_solves], longer) = quote_arms(TEST);
    let (has_learned, [trained @ .., last]) = quote_arms(TRAIN);
    let is_regular = matches!(settings.get("task"), "parity" | "cycle");
    let clauses = if is_regular {
        [rnn_solves || lstm_solves, !transformer_solves]
    } else {
        [stack_solves, !rnn_solves]
    };
    let [rnn, lstm, stack, transformer] = longer;
    let mut statement = format!(
        "On longer inputs the RNN scores {rnn}, the LSTM {lstm}, the stack network {stack} and the \
         transformer {transformer}, where the commonest answer earns {}. At the longest trained length they \
         score {} and {last}.",
        percent(history.last(0, "majority")),
        trained.join(", ")
    );
    let (failing_arm, name) = if is_regular { (3, "transformer") } else { (0, "RNN") };
    if !has_learned[failing_arm] {
        statement += &format!(
            " The {name} has not solved even that length, so its failure is not one of length alone."
        );
    }
    LabVerdict::of(&clauses, statement)
}
