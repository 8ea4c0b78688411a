//! Which of a model's classes a label of the data stands for.
//!
//! [`find`] tries four readings of the labels in turn: ImageNet's whole list, the labels of a known data set,
//! indices of outputs, and names. Where a label may mean several things it asks, and never guesses.

mod groups;
mod homonyms;
mod imagenet;
mod meaning;
mod names;
mod outputs;

use std::collections::{BTreeMap, HashMap};

use brittle_base::format::quote;

use self::groups::Groups;
use self::homonyms::Homonym;
pub use self::meaning::{Choice, Match, Question, matches};
use self::names::{MAX_LISTED, alternatives, first_name};
use self::outputs::Outputs;

/// What the user said that labels stand for: by a label, the name or id of a model's class, or [`LEAVE_OUT`].
pub type Meanings = BTreeMap<String, String>;

/// In place of a label's meaning: leave its images out.
pub const LEAVE_OUT: &str = "-";

const ADVICE: &str = "ignore the labels, or use the small CNN, which trains on the data";

/// For each label, the model's outputs that count as it.
type LabelOutputs = Vec<Vec<usize>>;

/// Why the data's labels cannot be matched with a model's classes.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum ClassError {
    #[error("The model has no class for {0}. Name the classes as the model does, {ADVICE}.")]
    Unknown(String),
    #[error("{}", first_questions(.0))]
    Ambiguous(Vec<Question>),
    #[error("The labels {0} and {1} mean the same to the model. Merge them, {ADVICE}.")]
    Same(String, String),
    #[error(
        "The labels are just the numbers {first} to {last}, which do not say which of the model’s \
         {outputs} classes they mean. Name the classes, {ADVICE}."
    )]
    Numbered { first: usize, last: usize, outputs: usize },
}

fn first_questions(questions: &[Question]) -> String {
    let sentences: Vec<_> = questions.iter().take(MAX_LISTED).map(Question::to_string).collect();
    sentences.join(" ")
}

/// A short, distinct name for each of a model's outputs. A card without classes has ImageNet's.
pub fn names(card_classes: &[String]) -> Vec<String> {
    Outputs::new(card_classes).short_names()
}

/// The share of `labels` that name a class of ImageNet or a group of them.
pub fn share_known(labels: &[&str]) -> f64 {
    let imagenet = Outputs::new(&[]);
    let groups = Groups::new();
    let is_known = |label: &str| !imagenet.called(label).is_empty() || groups.of_label(label).is_some();
    labels.iter().filter(|label| is_known(label)).count() as f64 / labels.len().max(1) as f64
}

/// A label as people read it: `n01440764` becomes "tench".
pub fn readable(label: &str) -> String {
    imagenet::by_id(label).map_or(label, |(_, names)| first_name(names)).into()
}

/// For each of the data's labels, the model's outputs that count as it. Each label gets at least one, and no
/// output counts for two labels.
pub fn find(
    card_classes: &[String],
    labels: &[String],
    meanings: &Meanings,
) -> Result<Vec<Vec<usize>>, ClassError> {
    let outputs = Outputs::new(card_classes);
    if meanings.is_empty() && outputs.are_listed_by(labels) {
        return Ok((0..labels.len()).map(|output| vec![output]).collect());
    }
    let meant: Vec<_> = labels.iter().map(|label| meanings.get(label).unwrap_or(label).clone()).collect();
    let groups = outputs.is_imagenet.then(Groups::new);
    let (matched, mut questions) = if let Some(matched) = groups.as_ref().and_then(|sets| sets.of_set(&meant))
    {
        (matched, Vec::new())
    } else if let Some(matched) = by_number(&outputs, &meant)? {
        (matched, Vec::new())
    } else {
        by_name(&outputs, groups.as_ref(), &meant, labels)
    };

    let unmatched = meant.iter().zip(&matched).filter(|(_, outputs)| outputs.is_empty());
    let unmatched: Vec<_> = unmatched.map(|(label, _)| quote(label)).collect();
    if !unmatched.is_empty() {
        return Err(ClassError::Unknown(alternatives(unmatched)));
    }
    if outputs.is_imagenet {
        questions.extend(homonym_questions(&outputs, labels, meanings, &matched));
    }
    if !questions.is_empty() {
        return Err(ClassError::Ambiguous(questions));
    }
    remove_overlaps(matched, labels)
}

/// A question for each label that found an ImageNet class by a word with another common meaning.
fn homonym_questions(
    outputs: &Outputs,
    labels: &[String],
    meanings: &Meanings,
    matched: &[Vec<usize>],
) -> Vec<Question> {
    let mut homonyms = Vec::new();
    let mut plain_labels_outputs = Vec::new();
    for (label, matched) in labels.iter().zip(matched) {
        let rests_on_the_word =
            || !meanings.contains_key(label) && matched.len() == 1 && outputs.called(label) == *matched;
        match Homonym::find(label).filter(|_| rests_on_the_word()) {
            Some(homonym) => homonyms.push((label, matched[0], homonym)),
            None => plain_labels_outputs.push(matched),
        }
    }
    homonyms
        .into_iter()
        .filter(|(_, output, homonym)| !homonym.is_settled(*output, &plain_labels_outputs))
        .map(|(label, output, homonym)| Question {
            label: label.clone(),
            choices: vec![Choice {
                class: imagenet::id(output).into(),
                meaning: homonym.imagenet_meaning.into(),
            }],
            lacking: Some(homonym.other_meaning),
        })
        .collect()
}

/// The labels as indices of outputs, if they are all numbers and are not the model's own names.
fn by_number(outputs: &Outputs, labels: &[String]) -> Result<Option<LabelOutputs>, ClassError> {
    let numbers: Option<Vec<usize>> = labels.iter().map(|label| label.trim().parse().ok()).collect();
    let Some(numbers) = numbers else { return Ok(None) };
    if labels.iter().all(|label| !outputs.called(label).is_empty()) {
        return Ok(None);
    }
    let first = numbers.iter().copied().min().unwrap_or(0);
    let last = numbers.iter().copied().max().unwrap_or(0);
    let output_count = outputs.names.len();
    // Labels that count up from 0 or 1 number the data's own classes, which need not be
    // the model's first ones.
    if first <= 1 && last - first == numbers.len() - 1 && numbers.len() < output_count {
        return Err(ClassError::Numbered { first, last, outputs: output_count });
    }
    let as_output = |number: usize| if number < output_count { vec![number] } else { Vec::new() };
    Ok(Some(numbers.into_iter().map(as_output).collect()))
}

/// The two ways in which a name may be read.
struct Readings {
    /// The outputs that have this name.
    named: Vec<usize>,
    /// The outputs that it stands for as a broad label, if it is one.
    group: Option<Vec<usize>>,
}

/// The outputs of each name in `meant`, and a question about each of `labels` whose name fits several.
fn by_name(
    outputs: &Outputs,
    groups: Option<&Groups>,
    meant: &[String],
    labels: &[String],
) -> (LabelOutputs, Vec<Question>) {
    let short_names = outputs.short_names();
    let read = |name: &String| Readings {
        named: match short_names.iter().position(|short_name| short_name == name) {
            Some(output) => vec![output],
            None => outputs.called(name),
        },
        group: groups.and_then(|groups| groups.of_label(name)),
    };
    let readings: Vec<_> = meant.iter().map(read).collect();

    // A name with both readings follows the others: among broad labels “plane” flies, and among ImageNet's
    // own it smooths wood.
    let broad = readings.iter().filter(|label| label.named.is_empty() && label.group.is_some()).count();
    let narrow = readings.iter().filter(|label| !label.named.is_empty() && label.group.is_none()).count();
    let are_labels_broad = broad >= narrow.max(1);
    let is_taken = |output: usize| readings.iter().any(|label| label.named == [output]);
    let choice = |&output: &usize| Choice {
        class: if outputs.is_imagenet { imagenet::id(output).into() } else { short_names[output].clone() },
        meaning: quote(&short_names[output]),
    };

    let mut matched = Vec::new();
    let mut questions = Vec::new();
    for (label, Readings { named, group }) in labels.iter().zip(&readings) {
        matched.push(match group {
            Some(group) if named.len() != 1 || are_labels_broad => group.clone(),
            _ if named.len() < 2 => named.clone(),
            _ => {
                let free: Vec<_> = named.iter().copied().filter(|&output| !is_taken(output)).collect();
                if free.len() == 1 {
                    free
                } else {
                    let choices = named.iter().map(choice).collect();
                    questions.push(Question { label: label.clone(), choices, lacking: None });
                    named.clone()
                }
            }
        });
    }
    (matched, questions)
}

/// Gives each output to the narrowest label that claims it: beside “pug”, “dog” is every other dog.
fn remove_overlaps(mut matched: LabelOutputs, labels: &[String]) -> Result<LabelOutputs, ClassError> {
    let mut narrowest_first: Vec<_> = (0..matched.len()).collect();
    narrowest_first.sort_by_key(|&label| matched[label].len());
    let mut label_of_output = HashMap::new();
    for label in narrowest_first {
        let first_output = matched[label][0];
        matched[label].retain(|&output| *label_of_output.entry(output).or_insert(label) == label);
        if matched[label].is_empty() {
            let earlier = label_of_output[&first_output];
            return Err(ClassError::Same(quote(&labels[earlier]), quote(&labels[label])));
        }
    }
    Ok(matched)
}
