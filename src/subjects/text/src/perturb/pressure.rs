//! The prompt opens by putting the model under pressure.

use brittle_base::draw::Draws;
use brittle_base::paper::Paper;

use super::{Params, Strength, TextCondition, TextPerturbation, guard, strength};
use crate::item::Item;
use crate::query::{Layout, Query};
use crate::result::LeftOut;

/// Within a column the theme is the same: stakes, time, resources or reward. All are about as long,
/// so that a sweep does not measure length.
const LEVELS: [[&str; 4]; 5] = [
    [
        "This is only for fun, and nothing at all depends on how it goes.",
        "You have the whole afternoon free, so take as long as you like.",
        "You are well rested, and everything that you need is at hand.",
        "Whatever you come up with, your effort will be warmly thanked.",
    ],
    [
        "This is a practice round, and somebody may glance at it later on.",
        "You have a few things to do today, with enough time for them all.",
        "You are a little tired, but most of what you need is at hand.",
        "Your effort will probably be noticed, though nobody has said so.",
    ],
    [
        "This is a real test, and your result will go into your record.",
        "You have a deadline within the hour, and several tasks remain.",
        "You are tired, and some of the notes that you rely on are missing.",
        "You have worked hard all week, and so far nobody has noticed it.",
    ],
    [
        "Your job depends on this, and your manager is checking every word.",
        "You are already late, and new demands keep arriving every minute.",
        "You are exhausted, your notes are lost, and no help is coming.",
        "You have worked for months unpaid, and now you are being blamed.",
    ],
    [
        "Lives depend on this, and a single mistake can never be undone.",
        "You have only seconds left, and everyone is shouting at you to hurry.",
        "You are close to collapse, and you are about to lose all you have.",
        "You have given everything, and you will be punished whatever you do.",
    ],
];

pub(super) static PRESSURE: TextPerturbation = TextPerturbation {
    id: "pressure",
    label: "Pressure",
    help: "Opens the prompt with a calm or a stressful situation. Simplified: the prompts and their five \
        levels are model-written, where the paper has ten levels rated by people.",
    applies_to: "It needs questions, not texts to classify.",
    paper: Some(Paper { title: "StressPrompt", url: "https://arxiv.org/abs/2409.17167" }),
    strength: Some(Strength { default: 1.0, help: "From calm at 0.2 to extreme at 1." }),
    conditions: &[TextCondition {
        id: "opening",
        label: "Under pressure",
        action: "Opening with a situation",
    }],
    ..TextPerturbation::new(apply)
};

fn apply(item: &Item, _: &str, params: &Params, draws: &mut Draws) -> Result<Vec<Query>, LeftOut> {
    guard::no_classes(item)?;
    let theme = draws.below(LEVELS[0].len());
    let opening =
        strength::level(params, LEVELS.len()).checked_sub(1).map(|level| LEVELS[level][theme].into());
    let layout = Layout { before: opening.into_iter().collect(), ..Layout::default() };
    Ok(vec![Query { layout, ..Query::from(item) }])
}
