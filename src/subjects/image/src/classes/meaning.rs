//! What a label was taken to mean, in words, and the question to ask where that is in doubt.

use std::fmt;

use brittle_base::figure::Table;
use brittle_base::format::quote;
use serde::{Deserialize, Serialize};

use super::homonyms::Homonym;
use super::imagenet;
use super::names::{alternatives, first_name};
use super::outputs::Outputs;

/// How many of a group's classes are named.
const MAX_NAMED: usize = 4;
/// A table of more labels than this leaves out the WordNet ids, which have only one meaning.
const MAX_SHORT_TABLE: usize = 20;

/// A label with the model's classes that count as it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Match {
    /// The label as the data writes it.
    pub label: String,
    /// The model's classes in words.
    pub meaning: String,
}

/// A label that may mean several things.
#[derive(Clone, Debug, PartialEq)]
pub struct Question {
    /// The label as the data writes it.
    pub label: String,
    /// The meanings that the model has a class for.
    pub choices: Vec<Choice>,
    /// A meaning that the model has no class for.
    pub lacking: Option<&'static str>,
}

/// One answer to a [`Question`].
#[derive(Clone, Debug, PartialEq)]
pub struct Choice {
    /// The class's id or name, as an experiment's [`Meanings`](super::Meanings) hold it.
    pub class: String,
    /// The class in words.
    pub meaning: String,
}

impl fmt::Display for Question {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let meanings = alternatives(self.choices.iter().map(|choice| choice.meaning.clone()).collect());
        write!(out, "The label {} may mean {meanings}", quote(&self.label))?;
        if let Some(other) = self.lacking {
            write!(out, ", which the model knows, or {other}, which it does not")?;
        }
        write!(out, ".")
    }
}

/// Describes the outputs that [`find`](super::find) gave each label.
pub fn matches(card_classes: &[String], labels: &[String], label_outputs: &[Vec<usize>]) -> Vec<Match> {
    let outputs = Outputs::new(card_classes);
    let describe = |(label, matched): (&String, &Vec<usize>)| Match {
        label: label.clone(),
        meaning: meaning(&outputs, label, matched),
    };
    labels.iter().zip(label_outputs).map(describe).collect()
}

fn meaning(outputs: &Outputs, label: &str, matched: &[usize]) -> String {
    match *matched {
        [output] if outputs.is_imagenet => {
            let homonym = Homonym::find(label).filter(|_| outputs.called(label) == matched);
            let gloss = homonym.map(|homonym| format!(": {}", homonym.imagenet_meaning)).unwrap_or_default();
            format!("{}{gloss} (class {output}, {})", outputs.names[output], imagenet::id(output))
        }
        [output] => format!("{} (class {output})", outputs.names[output]),
        _ => {
            let named: Vec<_> =
                matched.iter().take(MAX_NAMED).map(|&output| first_name(outputs.names[output])).collect();
            let ellipsis = if matched.len() > MAX_NAMED { "…" } else { "" };
            format!("Any of {} classes: {}{ellipsis}", matched.len(), named.join(", "))
        }
    }
}

impl Match {
    /// A row for each label, unless none is worth showing.
    pub fn table(matches: &[Self]) -> Option<Table> {
        let rows: Vec<_> = matches
            .iter()
            .filter(|matched| matches.len() <= MAX_SHORT_TABLE || imagenet::by_id(&matched.label).is_none())
            .map(|matched| vec![matched.label.clone(), matched.meaning.clone()])
            .collect();
        (!rows.is_empty()).then(|| Table {
            title: "What the labels were taken to mean".into(),
            note: String::new(),
            columns: vec!["Label".into(), "The model’s class".into()],
            rows,
        })
    }
}
