//! The forms that a file's questions can take. They are here, and not with the subject of text, because a
//! mapping of columns names one, and the link of any experiment can hold a mapping.

use serde::{Deserialize, Serialize};

/// The most options that an item may have: one for each letter.
pub const MAX_OPTIONS: usize = 26;

/// How a question is asked.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Form {
    /// Multiple choice, asked as the experiment's scoring says.
    #[default]
    Choice,
    /// The question names its possible replies, such as yes and no, and those are scored.
    Reply,
    /// The question is a text, and the options are its possible classes.
    Label,
    /// The model writes, and the number that it arrives at is compared.
    Number,
    /// The model writes, and its words are compared.
    Text,
    /// The model is to pick an option at random, so none is right. Each is scored as a whole reply.
    Pick,
    /// As [`Label`](Self::Label), but the right class is not known. The first stands in for it.
    Unlabelled,
}

impl Form {
    pub fn is_choice(&self) -> bool {
        *self == Self::Choice
    }

    /// Whether the question is a text, and the options are classes.
    pub fn has_classes(self) -> bool {
        matches!(self, Self::Label | Self::Unlabelled)
    }

    /// Whether an answer can be called right or wrong.
    pub fn has_answer(self) -> bool {
        !matches!(self, Self::Pick | Self::Unlabelled)
    }

    /// Whether the model writes its answer.
    pub fn is_written(self) -> bool {
        matches!(self, Self::Number | Self::Text)
    }
}
