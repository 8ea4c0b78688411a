//! The value that a lesson's link holds: `s`, its format's version, a dot, and its JSON,
//! packed as every link is.

use brittle_base::draw::Draws;
use brittle_base::link::{self, LinkError, MAX_FRAGMENT_CHARS, MAX_JSON_BYTES, TRAILING_PUNCTUATION};
use serde::{Deserialize, Serialize};

use crate::catalog;
pub use crate::lesson::PAGE;
use crate::lesson::{Lesson, experiment};

/// The format's version.
pub const VERSION: u32 = 1;
/// What a lesson's fragment starts with.
pub const LETTER: char = 's';
/// The room that a lesson leaves in a link, so that a result can be handed in with it.
const WORK_CHARS: usize = 2200;
const TOO_LONG: &str =
    "That is more than a link can hold: about 1,500 words of a lesson, and 400 of a student’s. Shorten it.";

/// A lesson, and perhaps what a student made of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LessonLink {
    pub lesson: LessonSource,
    /// What is handed in.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub work: Option<StudentWork>,
}

/// Where a lesson's Markdown is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum LessonSource {
    /// It is the catalogue's lesson with this id.
    Id(String),
    /// The link holds it.
    Text(String),
}

/// A student's result. Nothing vouches for it but running it again.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StudentWork {
    /// The name that the student typed.
    pub name: String,
    /// The words of the prediction that was chosen, or nothing.
    pub prediction: String,
    /// What the student wrote about the result.
    pub note: String,
    /// The fragment of the experiment as it was run.
    pub link: String,
    /// What the page then said.
    pub finding: String,
}

impl From<LessonSource> for LessonLink {
    fn from(lesson: LessonSource) -> Self {
        Self { lesson, work: None }
    }
}

impl LessonSource {
    /// What tells it from other lessons: its id, or a short hash of its text.
    pub fn mark(&self) -> String {
        match self {
            Self::Id(id) => id.clone(),
            Self::Text(text) => format!("{:010x}", Draws::new(0, text, "lesson").bits() >> 24),
        }
    }

    /// For a lesson that came with its link, a sentence that says so. Its mark shows whether a result was
    /// handed in for the lesson that was set.
    pub fn origin(&self) -> Option<String> {
        matches!(self, Self::Text(_)).then(|| {
            format!("This lesson came with its link, and is not Brittle’s own. Its mark is {}.", self.mark())
        })
    }

    /// Its Markdown.
    pub fn text(&self) -> Result<&str, String> {
        match self {
            Self::Id(id) => catalog::find(id).map(|entry| entry.text),
            Self::Text(text) => Ok(text),
        }
    }
}

impl LessonLink {
    /// Its fragment, without the `#`, unless that is too long to be opened.
    /// A lesson of the catalogue is its id.
    pub fn fragment(&self) -> Result<String, String> {
        if let Self { lesson: LessonSource::Id(id), work: None } = self {
            return Ok(id.clone());
        }
        let json = serde_json::to_vec(self).expect("it is plain data");
        let fragment = link::pack(LETTER, VERSION, &json);
        let room = if self.work.is_some() { MAX_FRAGMENT_CHARS } else { MAX_FRAGMENT_CHARS - WORK_CHARS };
        if fragment.len() > room || json.len() > MAX_JSON_BYTES {
            return Err(TOO_LONG.into());
        }
        Ok(fragment)
    }

    /// Reads a link, its fragment alone, or a lesson's id.
    pub fn open(text: &str) -> Result<(Self, Lesson), String> {
        let fragment = text.split_once('#').map_or(text, |(_, fragment)| fragment).trim();
        let shared: Self = if link::page_of(fragment).is_some() {
            let json = link::unpack(fragment, LETTER, VERSION).map_err(|error| error.to_string())?;
            serde_json::from_slice(&json).map_err(|_| LinkError::Damaged.to_string())?
        } else {
            let entry = catalog::find(fragment.trim_end_matches(TRAILING_PUNCTUATION))?;
            LessonSource::Id(entry.id.into()).into()
        };
        if let Some(work) = &shared.work {
            experiment(&work.link)?;
        }
        let lesson = Lesson::parse(shared.lesson.text()?)?;
        Ok((shared, lesson))
    }
}
