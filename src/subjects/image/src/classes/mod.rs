//! Which of a model's classes a label of the data stands for.

mod groups;
mod homonyms;
mod imagenet;
mod meaning;
mod outputs;

use std::collections::{BTreeMap, HashMap};

use brittle_base::format::quote;
use groups::Groups;
use homonyms::Homonym;
pub use meaning::{Choice, Match, Question, matches};
use outputs::Outputs;

/// By a label, the name or id of the model's class that it stands for, or [`LEAVE_OUT`].
pub type Meanings = BTreeMap<String, String>;

/// In place of a label's meaning: leave its images out.
pub const LEAVE_OUT: &str = "-";

const ADVICE: &str = "ignore the labels, or use the small CNN, which trains on the data";
/// How many labels a message names.
const SHOWN: usize = 5;

/// Why the data's labels cannot be matched with a model's classes.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum ClassError {
    #[error("The model has no class for {0}. Name the classes as the model does, {ADVICE}.")]
    Unknown(String),
    #[error("{}", Vec::from_iter(.0.iter().take(SHOWN).map(Question::to_string)).join(" "))]
    Ambiguous(Vec<Question>),
    #[error("The labels {0} and {1} mean the same to the model. Merge them, {ADVICE}.")]
    Same(String, String),
    #[error(
        "The labels are just the numbers {first} to {last}, which do not say which of the model’s {outputs} classes they mean. Name the classes, {ADVICE}."
    )]
    Numbered { first: usize, last: usize, outputs: usize },
}

/// A short, distinct name for each of a model's outputs. `own` is those of its card, where none means ImageNet's.
pub fn names(own: &[String]) -> Vec<String> {
    short_names(&Outputs::new(own))
}

/// For each of the data's labels, the model's outputs that count as it: at least one, and none twice.
pub fn find(
    card_classes: &[String],
    labels: &[String],
    meanings: &Meanings,
) -> Result<Vec<Vec<usize>>, ClassError> {
    let outputs = Outputs::new(card_classes);
    if meanings.is_empty() && outputs.are_listed_by(labels) {
        return Ok((0..labels.len()).map(|output| vec![output]).collect());
    }
    let meant = Vec::from_iter(labels.iter().map(|label| meanings.get(label).unwrap_or(label).clone()));
    let groups = outputs.is_imagenet.then(Groups::new);
    let (found, mut questions) = match groups.as_ref().and_then(|groups| groups.of_set(&meant)) {
        Some(found) => (found, Vec::new()),
        None => match by_number(&outputs, &meant)? {
            Some(found) => (found, Vec::new()),
            None => by_name(&outputs, groups.as_ref(), &meant, labels),
        },
    };
    let unknown = meant.iter().zip(&found).filter(|(_, found)| found.is_empty());
    let unknown = Vec::from_iter(unknown.map(|(label, _)| quote(label)));
    if !unknown.is_empty() {
        return Err(ClassError::Unknown(list(unknown)));
    } else if outputs.is_imagenet {
        questions.extend(about_homonyms(&outputs, labels, meanings, &found));
    }
    if questions.is_empty() { share_out(found, labels) } else { Err(ClassError::Ambiguous(questions)) }
}

/// A question for each label that found an ImageNet class by a word with another common meaning.
fn about_homonyms(
    outputs: &Outputs,
    labels: &[String],
    meanings: &Meanings,
    found: &[Vec<usize>],
) -> Vec<Question> {
    let homonym = |(label, found): (&String, &Vec<usize>)| {
        Homonym::find(label)
            .filter(|_| !meanings.contains_key(label) && found.len() == 1 && outputs.called(label) == *found)
    };
    let homonyms = Vec::from_iter(labels.iter().zip(found).map(homonym));
    let company = found.iter().zip(&homonyms).filter(|(_, homonym)| homonym.is_none());
    let company = Vec::from_iter(company.map(|(found, _)| found));
    let question = |((label, found), homonym): ((&String, &Vec<usize>), Option<Homonym>)| {
        let homonym = homonym.filter(|homonym| !homonym.is_settled(found[0], &company))?;
        let choice = Choice { class: imagenet::id(found[0]).into(), meaning: homonym.known.into() };
        Some(Question { label: label.clone(), choices: vec![choice], lacking: Some(homonym.other) })
    };
    labels.iter().zip(found).zip(homonyms).filter_map(question).collect()
}

/// The share of `labels` that name a class of ImageNet or a group of them.
pub fn share_known(labels: &[&str]) -> f64 {
    let (outputs, groups) = (Outputs::new(&[]), Groups::new());
    let is_known = |label: &&&str| !outputs.called(label).is_empty() || groups.of_label(label).is_some();
    labels.iter().filter(is_known).count() as f64 / labels.len().max(1) as f64
}

/// A label as people read it: `n01440764` becomes "tench".
pub fn readable(label: &str) -> String {
    imagenet::by_id(label).map_or(label, |(_, names)| first(names)).into()
}

fn short_names(outputs: &Outputs) -> Vec<String> {
    let mut uses = HashMap::<_, usize>::new();
    for names in &outputs.names {
        *uses.entry(first(names)).or_default() += 1;
    }
    let short = |(output, names): (usize, &&str)| match first(names) {
        "" => format!("class {output}"),
        name if uses[name] > 1 => format!("{name} ({output})"),
        name => name.into(),
    };
    outputs.names.iter().enumerate().map(short).collect()
}

/// The labels as indices, if they are all numbers and not the model's own names.
fn by_number(outputs: &Outputs, labels: &[String]) -> Result<Option<Vec<Vec<usize>>>, ClassError> {
    let numbers: Option<Vec<usize>> = labels.iter().map(|label| label.trim().parse().ok()).collect();
    let Some(numbers) = numbers.filter(|_| labels.iter().any(|label| outputs.called(label).is_empty()))
    else {
        return Ok(None);
    };
    let (first, last) = numbers.iter().fold((usize::MAX, 0), |(low, high), &n| (low.min(n), high.max(n)));
    let outputs = outputs.names.len();
    if first <= 1 && last - first == numbers.len() - 1 && numbers.len() < outputs {
        return Err(ClassError::Numbered { first, last, outputs });
    }
    Ok(Some(numbers.into_iter().map(|index| Vec::from_iter((index < outputs).then_some(index))).collect()))
}

/// The outputs of each name in `meant`, and a question about each of `labels` whose name fits several.
fn by_name(
    outputs: &Outputs,
    groups: Option<&Groups>,
    meant: &[String],
    labels: &[String],
) -> (Vec<Vec<usize>>, Vec<Question>) {
    let short = short_names(outputs);
    let called = |label: &String| match short.iter().position(|name| name == label) {
        Some(output) => vec![output],
        None => outputs.called(label),
    };
    let meanings = Vec::from_iter(
        meant.iter().map(|label| (called(label), groups.and_then(|groups| groups.of_label(label)))),
    );
    // Among broad labels “plane” flies, and among ImageNet's own it smooths wood.
    let broad = meanings.iter().filter(|(named, group)| named.is_empty() && group.is_some()).count();
    let narrow = meanings.iter().filter(|(named, group)| !named.is_empty() && group.is_none()).count();
    let is_taken = |output: usize| meanings.iter().any(|(named, _)| *named == [output]);
    let mut questions = Vec::new();
    let choose = |(label, (named, group)): (&String, &(Vec<usize>, Option<Vec<usize>>))| match group {
        Some(group) if named.len() != 1 || broad >= narrow.max(1) => group.clone(),
        _ if named.len() < 2 => named.clone(),
        _ => match Vec::from_iter(named.iter().copied().filter(|&output| !is_taken(output))) {
            free if free.len() == 1 => free,
            _ => {
                let choice = |&output: &usize| Choice {
                    class: if outputs.is_imagenet {
                        imagenet::id(output).into()
                    } else {
                        short[output].clone()
                    },
                    meaning: quote(&short[output]),
                };
                let choices = named.iter().map(choice).collect();
                questions.push(Question { label: label.clone(), choices, lacking: None });
                named.clone()
            }
        },
    };
    (labels.iter().zip(&meanings).map(choose).collect(), questions)
}

/// Gives each output to the narrowest label that claims it: beside “pug”, “dog” is every other dog.
fn share_out(mut found: Vec<Vec<usize>>, labels: &[String]) -> Result<Vec<Vec<usize>>, ClassError> {
    let mut order = Vec::from_iter(0..found.len());
    order.sort_by_key(|&label| found[label].len());
    let mut owners = HashMap::new();
    for label in order {
        let claimed = found[label][0];
        found[label].retain(|&output| *owners.entry(output).or_insert(label) == label);
        if found[label].is_empty() {
            return Err(ClassError::Same(quote(&labels[owners[&claimed]]), quote(&labels[label])));
        }
    }
    Ok(found)
}

fn list(mut quoted: Vec<String>) -> String {
    if quoted.len() > SHOWN {
        let more = quoted.split_off(SHOWN).len();
        quoted.push(format!("{more} more"));
    }
    let last = quoted.pop().unwrap_or_default();
    if quoted.is_empty() { last } else { format!("{} or {last}", quoted.join(", ")) }
}

fn first(names: &str) -> &str {
    names.split(',').next().unwrap_or_default().trim()
}

/// A name without its case, spaces and punctuation, unless that is all of it.
fn key(name: &str) -> String {
    let letters: String = name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect();
    if letters.is_empty() { name.trim().into() } else { letters }
}

/// A name's [`key`] without a plural's ending.
fn singular(name: &str) -> String {
    let key = key(name);
    key.strip_suffix('s').unwrap_or(&key).into()
}
