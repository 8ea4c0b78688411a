//! One thing asked of a model, and how it becomes a prompt.

use serde::{Deserialize, Serialize};

use crate::item::{Item, letter};

/// What is compared to find the model's answer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Scoring {
    /// The options are listed, and the likeliest letter wins.
    #[default]
    Letter,
    /// The options are not listed, and the likeliest option text wins.
    Text,
    /// As [`Text`](Self::Text), with each log-likelihood divided by its option's characters.
    TextPerChar,
}

impl Scoring {
    /// Every way of scoring.
    pub const ALL: [Self; 3] = [Self::Letter, Self::Text, Self::TextPerChar];

    /// The name in links and on the command line.
    pub fn id(self) -> &'static str {
        match self {
            Self::Letter => "letter",
            Self::Text => "text",
            Self::TextPerChar => "text-per-char",
        }
    }

    /// What follows "scored by".
    pub fn label(self) -> &'static str {
        match self {
            Self::Letter => "letter",
            Self::Text => "option text",
            Self::TextPerChar => "option text, per character",
        }
    }

    /// One sentence on what it measures.
    pub fn help(self) -> &'static str {
        match self {
            Self::Letter => "The model reads all the options, and its likeliest letter is its answer.",
            Self::Text => "The model reads only the question, and the likeliest option text is its answer.",
            Self::TextPerChar => "As option text, with each score divided by the option’s length.",
        }
    }
}

/// How a query offers its options.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Form {
    /// Multiple choice, asked as the experiment's [`Scoring`] says.
    Choice,
    /// The question names its possible replies, such as yes and no, and those are scored.
    Reply,
}

/// A question as the model gets it, after any perturbation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Query {
    /// The text before the options.
    pub question: String,
    /// The possible answers.
    pub options: Vec<String>,
    /// The index of the right answer.
    pub gold: usize,
    /// How the options are offered.
    pub form: Form,
}

/// A prompt, and the continuations whose log-likelihoods are wanted.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Request {
    /// The text that the model reads.
    pub prompt: String,
    /// One for each option.
    pub continuations: Vec<String>,
}

impl From<&Item> for Query {
    fn from(item: &Item) -> Self {
        Self {
            question: item.question.clone(),
            options: item.options.clone(),
            gold: item.gold,
            form: Form::Choice,
        }
    }
}

impl Query {
    /// Lays the query out as lm-evaluation-harness does for MMLU (letters) and ARC (text).
    pub fn request(&self, scoring: Scoring) -> Request {
        let question = &self.question;
        let texts = || self.options.iter().map(|option| format!(" {option}")).collect();
        let (prompt, continuations) = match (self.form, scoring) {
            (Form::Reply, _) => (format!("{question}\nAnswer:"), texts()),
            (Form::Choice, Scoring::Letter) => {
                let line = |(i, option)| format!("{}. {option}\n", letter(i));
                let lines: String = self.options.iter().enumerate().map(line).collect();
                let letters = (0..self.options.len()).map(|i| format!(" {}", letter(i)));
                (format!("{question}\n{lines}Answer:"), letters.collect())
            }
            (Form::Choice, _) => (format!("Question: {question}\nAnswer:"), texts()),
        };
        Request { prompt, continuations }
    }

    /// The numbers that are compared to pick an answer.
    pub fn scores(&self, scoring: Scoring, loglikelihoods: &[f32]) -> Vec<f64> {
        let per_char = self.form == Form::Choice && scoring == Scoring::TextPerChar;
        let divisor = |option: &String| if per_char { option.chars().count() as f64 } else { 1.0 };
        loglikelihoods
            .iter()
            .zip(&self.options)
            .map(|(&score, option)| f64::from(score) / divisor(option))
            .collect()
    }
}
