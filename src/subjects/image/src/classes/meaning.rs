//! What a label was taken to mean, in words, and the question to ask where that is in doubt.

use std::fmt;

use brittle_base::figure::Table;
use brittle_base::format::quote;
use serde::{Deserialize, Serialize};

use super::homonyms::Homonym;
use super::outputs::Outputs;
use super::{first, imagenet, list};

/// How many of a group's classes are named.
const NAMED: usize = 4;

/// A label with the model's classes that count as it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Match {
    /// As the data writes it.
    pub label: String,
    /// Those classes in words.
    pub meaning: String,
}

/// A label that may mean several things.
#[derive(Clone, Debug, PartialEq)]
pub struct Question {
    /// As the data writes it.
    pub label: String,
    /// The meanings that the model has a class for.
    pub choices: Vec<Choice>,
    /// A meaning that it has none for.
    pub lacking: Option<&'static str>,
}

/// One answer to a [`Question`].
#[derive(Clone, Debug, PartialEq)]
pub struct Choice {
    /// What an experiment's [`Meanings`](super::Meanings) hold for it.
    pub class: String,
    /// It in words.
    pub meaning: String,
}

impl fmt::Display for Question {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let meanings = list(self.choices.iter().map(|choice| choice.meaning.clone()).collect());
        write!(out, "The label {} may mean {meanings}", quote(&self.label))?;
        self.lacking
            .iter()
            .try_for_each(|other| write!(out, ", which the model knows, or {other}, which it does not"))?;
        write!(out, ".")
    }
}

/// Each label with the outputs that [`find`](super::find) gave it.
pub fn matches(card_classes: &[String], labels: &[String], found: &[Vec<usize>]) -> Vec<Match> {
    let outputs = Outputs::new(card_classes);
    let meaning = |label: &str, found: &[usize]| match *found {
        [output] if outputs.is_imagenet => {
            let homonym = Homonym::find(label).filter(|_| outputs.called(label) == found);
            let gloss = homonym.map(|homonym| format!(": {}", homonym.known)).unwrap_or_default();
            format!("{}{gloss} (class {output}, {})", outputs.names[output], imagenet::id(output))
        }
        [output] => format!("{} (class {output})", outputs.names[output]),
        _ => {
            let named = Vec::from_iter(found.iter().take(NAMED).map(|&output| first(outputs.names[output])));
            let end = if found.len() > NAMED { "…" } else { "" };
            format!("Any of {} classes: {}{end}", found.len(), named.join(", "))
        }
    };
    let matched = |(label, found): (&String, &Vec<usize>)| Match {
        label: label.clone(),
        meaning: meaning(label, found),
    };
    labels.iter().zip(found).map(matched).collect()
}

impl Match {
    /// A row for each. A WordNet id has only one meaning, so a long list leaves those out.
    pub fn table(all: &[Self]) -> Option<Table> {
        const SHORT_LIST: usize = 20;
        let shown =
            all.iter().filter(|matched| all.len() <= SHORT_LIST || imagenet::by_id(&matched.label).is_none());
        let rows = Vec::from_iter(shown.map(|matched| vec![matched.label.clone(), matched.meaning.clone()]));
        (!rows.is_empty()).then(|| Table {
            title: "What the labels were taken to mean".into(),
            note: String::new(),
            columns: vec!["Label".into(), "The model’s class".into()],
            rows,
        })
    }
}
