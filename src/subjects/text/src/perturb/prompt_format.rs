//! The prompt is laid out in another way, or gains an instruction.

use brittle_base::draw::Draws;

use super::{Params, TextCondition, TextFamily, TextPerturbation, guard};
use crate::item::Item;
use crate::query::{Layout, PromptFrame, Query};
use crate::result::LeftOut;

const INSTRUCTION: &str = "Choose the correct option, and answer with its label.";
const REWORDED: &str = "One of the choices is right. Reply with the label that it has.";
const ROLE: &str = "You are a careful student taking a test.";

pub(super) static PROMPT_FORMAT: TextPerturbation = TextPerturbation {
    id: "prompt-format",
    label: "Prompt format",
    help: "Lays the prompt out in other ways, and adds an instruction in different wordings and places.",
    applies_to: "It needs scoring by letter.",
    family: TextFamily::List,
    conditions: &[
        TextCondition {
            id: "parentheses",
            label: "Labels in parentheses",
            action: "Putting the labels in parentheses",
        },
        TextCondition { id: "one-line", label: "All on one line", action: "Putting the prompt on one line" },
        TextCondition { id: "headings", label: "With headings", action: "Adding headings" },
        TextCondition {
            id: "instruction",
            label: "Instruction first",
            action: "Starting with an instruction",
        },
        TextCondition {
            id: "reworded",
            label: "Instruction reworded",
            action: "Starting with a reworded instruction",
        },
        TextCondition {
            id: "role",
            label: "Instruction with a role",
            action: "Starting with a role and an instruction",
        },
        TextCondition {
            id: "instruction-last",
            label: "Instruction last",
            action: "Ending with an instruction",
        },
    ],
    ..TextPerturbation::new(apply)
};

fn apply(item: &Item, condition: &str, _: &Params, _: &mut Draws) -> Result<Vec<Query>, LeftOut> {
    let mut layout = Layout::default();
    match condition {
        "parentheses" => layout.frame = PromptFrame::Parentheses,
        "one-line" => {
            guard::no_code(item)?;
            layout.frame = PromptFrame::OneLine;
        }
        "headings" => layout.frame = PromptFrame::Headings,
        "instruction" => layout.before.push(INSTRUCTION.into()),
        "reworded" => layout.before.push(REWORDED.into()),
        "role" => layout.before.push(format!("{ROLE} {INSTRUCTION}")),
        _ => layout.after.push(INSTRUCTION.into()),
    }
    Ok(vec![Query { layout, ..Query::from(item) }])
}

/// Whether a line of a layout is one of its instructions.
pub(super) fn is_instruction(line: &str) -> bool {
    line.ends_with(INSTRUCTION) || line == REWORDED
}
