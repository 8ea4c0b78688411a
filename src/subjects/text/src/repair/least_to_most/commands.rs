//! The model-written examples for commands in SCAN's language.

use super::Splitting;
use crate::item::Shot;
use crate::lexicon::spaced_words;
use crate::written::MARK;

/// Each action's word in a command, in SCAN's public files, and in its paper.
const ACTIONS: [(&str, &str, &str); 6] = [
    ("jump", "I_JUMP", "JUMP"),
    ("walk", "I_WALK", "WALK"),
    ("run", "I_RUN", "RUN"),
    ("look", "I_LOOK", "LOOK"),
    ("left", "I_TURN_LEFT", "LTURN"),
    ("right", "I_TURN_RIGHT", "RTURN"),
];
const OTHER_WORDS: [&str; 7] = ["turn", "opposite", "around", "twice", "thrice", "and", "after"];

pub(super) static SPLITTING: Splitting = Splitting {
    request: "Which shorter commands come first?",
    examples: &[
        ("look right twice", "look right"),
        ("run around left and walk thrice", "run left; run around left; walk thrice"),
        (
            "walk opposite left twice after turn right",
            "walk opposite left; walk opposite left twice; turn right",
        ),
    ],
    parts: |line| line.split([';', ',']).map(|part| part.trim_end_matches('.')).collect(),
    max_parts: 6,
};

/// Commands with their actions. As in SCAN's hardest split, `jump` is only seen alone.
const SOLVED: [(&str, &str); 8] = [
    ("jump", "jump"),
    ("turn left", "left"),
    ("walk opposite left", "left left walk"),
    ("run around right", "right run right run right run right run"),
    ("look right twice", "right look right look"),
    ("walk thrice", "walk walk walk"),
    ("look and run", "look run"),
    ("walk thrice after look", "look walk walk walk"),
];

/// Whether a question ends in a command, on a line of its own or after a colon.
pub(super) fn is_command(question: &str) -> bool {
    let words = spaced_words(question.trim_end().rsplit([':', '\n']).next().unwrap_or_default());
    let is_action = |word| ACTIONS.iter().any(|&(action, ..)| action == word);
    words.split_whitespace().any(is_action)
        && words.split_whitespace().all(|word| is_action(word) || OTHER_WORDS.contains(&word))
}

/// The solved commands, with the action words of the `given` examples. An action that those do not
/// show is written in their style, and without any the style is that of the public files.
pub(super) fn solved(given: &[Shot]) -> impl Iterator<Item = (&'static str, String)> {
    let answers = given.iter().filter_map(|shot| shot.answer.rsplit(MARK).next());
    let given_words: Vec<_> = answers.flat_map(str::split_whitespace).collect();
    let is_in_style_of_files =
        given_words.is_empty() || given_words.iter().any(|word| word.to_uppercase().starts_with("I_"));
    let spellings = ACTIONS.map(|(action, in_files, in_paper)| {
        let names_it =
            |word: &&str| word.to_lowercase().ends_with(action) || word.eq_ignore_ascii_case(in_paper);
        (
            action,
            given_words.iter().copied().find(names_it).unwrap_or(if is_in_style_of_files {
                in_files
            } else {
                in_paper
            }),
        )
    });
    SOLVED.into_iter().map(move |(command, actions)| {
        let word = |action| spellings.iter().find(|(name, _)| *name == action).map(|&(_, word)| word);
        (command, actions.split(' ').filter_map(word).collect::<Vec<_>>().join(" "))
    })
}
