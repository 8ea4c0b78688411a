//! What a column holds, going by its heading.

use brittle_base::format::quote;

use crate::ReadError;
use crate::table::Table;

/// Where a role has a number, it is the heading's rank among the accepted ones: the lowest wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Role {
    Id(usize),
    /// Text that the question is about.
    Passage(usize),
    Question(usize),
    /// Text that has a class.
    Text(usize),
    Answer(usize),
    Class(usize),
    /// An index from 0 if it stands beside a list, and else an answer like any other.
    Gold,
    List(usize),
    LongList,
    Option(Label),
    Long(Label),
    /// A wrong option, where the answer's column holds the right one.
    Distractor(Label),
    /// One column with the wrong option or options.
    Distractors(usize),
    /// What to do with the question.
    Instruction,
    /// The first text of a pair. Beside a question, it is what that is about.
    First(usize),
    /// The second text of a pair.
    Second(usize),
    Title,
    /// The class of a text, but only the subject of a question.
    Category,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Label {
    Letter(usize),
    Number(usize),
}

impl Label {
    fn parse(text: &str) -> Option<Self> {
        match text.as_bytes() {
            [letter @ b'a'..=b'z'] => Some(Self::Letter(usize::from(letter - b'a'))),
            _ => text.parse::<u8>().ok().map(|number| Self::Number(number.into())),
        }
    }
}

const IDS: &[&str] = &["id", "questionid", "itemid"];
const PASSAGES: &[&str] = &["passage", "context"];
const QUESTIONS: &[&str] =
    &["question", "questiontext", "questionstem", "stem", "prompt", "problem", "input", "commands"];
const TEXTS: &[&str] = &["text", "sentence", "review", "tweet"];
const ANSWERS: &[&str] = &[
    "answerkey",
    "correctanswer",
    "rightanswer",
    "correctoption",
    "answer",
    "correct",
    "gold",
    "key",
    "label",
    "target",
    "class",
    "sentiment",
    "output",
    "actions",
];
const LISTS: &[&str] = &["choices", "options", "choicestext", "optionstext"];

/// A role from a heading's rank.
type Ranked = fn(usize) -> Role;

/// The rarer headings, most of them from one public set or exporter.
#[rustfmt::skip]
const HINTS: [(Ranked, &[&str]); 12] = [
    (Role::Question, &["query", "goal", "questions", "inputs", "startphrase", "q"]),
    (Role::Text, &[
        "reviewtext", "reviewbody", "tweettext", "commenttext", "content", "body", "description", "message",
        "comment", "utterance", "phrase", "statement", "headline", "sms", "texts", "sentences", "reviews",
    ]),
    (Role::First, &["premise", "sentence1", "sentencea", "text1", "texta", "question1", "ctx"]),
    (Role::Second, &["hypothesis", "sentence2", "sentenceb", "text2", "textb", "question2", "textpair"]),
    (Role::Passage, &[
        "article", "florespassage", "readingpassage", "story", "paragraph", "document", "background", "scenario",
    ]),
    (Role::Answer, &[
        "bestanswer", "correctanswernum", "correctchoice", "correctletter", "correctindex", "answerletter",
        "answerindex", "answeridx", "cop", "mc1targetslabels", "groundtruth", "expectedoutput", "response",
        "completion", "targets", "solution",
    ]),
    (Role::Class, &["goldlabel", "labels", "labeltext", "classindex", "classlabel", "isduplicate"]),
    (Role::List, &["endings", "mc1targetschoices", "answerchoices", "answeroptions", "candidates"]),
    (Role::Distractors, &[
        "bestincorrectanswer", "incorrectanswers", "wronganswers", "distractors", "incorrectanswer",
        "wronganswer", "distractor",
    ]),
    (|_| Role::Instruction, &["instruction", "instructions", "systemprompt"]),
    (|_| Role::Title, &["title"]),
    (|_| Role::Category, &["category", "polarity", "emotion", "intent", "stance"]),
];

fn letters(heading: &str) -> String {
    heading.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).take(40).collect()
}

/// The role of a rarer heading, or of a usual one with a remark, such as `Answer 1 - max 75 characters`.
pub(crate) fn hint(heading: &str) -> Option<Role> {
    let name = letters(heading);
    let rare = HINTS.iter().find_map(|(role, names)| names.iter().position(|known| *known == name).map(role));
    let option = ["op", "opt", "mcanswer", "ending", "sol", "alternative"];
    let option =
        || option.iter().find_map(|prefix| Label::parse(name.strip_prefix(prefix)?)).map(Role::Option);
    let remarked = || {
        let end = [" - ", " – ", "(", "[", "\n"].iter().filter_map(|mark| heading.find(mark)).min()?;
        role(&heading[..end]).filter(|role| role.as_id().is_none())
    };
    rare.or_else(option).or_else(remarked)
}

/// The role of one of the usual headings.
pub(crate) fn role(heading: &str) -> Option<Role> {
    let name = letters(heading);
    // AI2 nests the choices in `question`.
    let inner = name.strip_prefix("question").unwrap_or(&name);
    let labelled =
        |prefixes: &[&str]| prefixes.iter().find_map(|prefix| Label::parse(name.strip_prefix(prefix)?));
    let rank = |names: &[&str]| names.iter().position(|known| *known == name);
    (rank(IDS).map(Role::Id))
        .or_else(|| rank(PASSAGES).map(Role::Passage))
        .or_else(|| rank(QUESTIONS).map(Role::Question))
        .or_else(|| rank(TEXTS).map(Role::Text))
        .or_else(|| {
            rank(ANSWERS).map(|rank| match ANSWERS[rank] {
                "gold" => Role::Gold,
                "label" | "class" | "sentiment" => Role::Class(rank),
                _ => Role::Answer(rank),
            })
        })
        .or_else(|| LISTS.iter().position(|known| *known == inner).map(Role::List))
        .or_else(|| (name == "long").then_some(Role::LongList))
        .or_else(|| labelled(&["long"]).map(Role::Long))
        // A final s is a plural, and no label.
        .or_else(|| {
            labelled(&["distractor", "incorrectanswer", "wronganswer"])
                .filter(|_| !name.ends_with('s'))
                .map(Role::Distractor)
        })
        .or_else(|| labelled(&["option", "options", "choice", "choices", "answer", ""]).map(Role::Option))
}

/// A role's rank for one part of an item, if it can play that part.
pub(crate) type Rank = fn(Role) -> Option<usize>;

impl Role {
    pub fn as_id(self) -> Option<usize> {
        if let Self::Id(rank) = self { Some(rank) } else { None }
    }

    pub fn as_passage(self) -> Option<usize> {
        if let Self::Passage(rank) = self { Some(rank) } else { None }
    }

    pub fn as_text(self) -> Option<usize> {
        if let Self::Text(rank) = self { Some(rank) } else { None }
    }

    pub fn as_question(self) -> Option<usize> {
        /// More than any role has headings.
        const STEP: usize = 100;
        match self {
            Self::Question(rank) => Some(rank),
            Self::First(rank) => Some(STEP + rank),
            Self::Text(rank) => Some(2 * STEP + rank),
            Self::Instruction => Some(3 * STEP),
            Self::Title => Some(4 * STEP),
            _ => None,
        }
    }

    /// The `input` that a prompt or a question is about.
    pub fn as_input(self) -> Option<usize> {
        matches!(self, Self::Question(rank) if QUESTIONS[rank] == "input").then_some(0)
    }

    pub fn as_first(self) -> Option<usize> {
        if let Self::First(rank) = self { Some(rank) } else { None }
    }

    pub fn as_pair(self) -> Option<usize> {
        if let Self::Second(rank) = self { Some(rank) } else { None }
    }

    pub fn as_distractors(self) -> Option<usize> {
        if let Self::Distractors(rank) = self { Some(rank) } else { None }
    }

    pub fn is_class(self) -> bool {
        matches!(self, Self::Class(_) | Self::Category)
    }

    pub fn as_answer(self) -> Option<usize> {
        match self {
            Self::Answer(rank) | Self::Class(rank) => Some(rank),
            Self::Gold => ANSWERS.iter().position(|name| *name == "gold"),
            _ => None,
        }
    }

    pub fn as_list(self) -> Option<usize> {
        if let Self::List(rank) = self { Some(rank) } else { None }
    }
}

impl Table {
    /// The columns that can play a part, the best first.
    pub fn ranked(&self, rank: impl Fn(Role) -> Option<usize>) -> Vec<usize> {
        let ranks = (self.columns.iter().zip(0..))
            .filter_map(|(column, i)| Some(((column.role.is_none(), rank(column.any_role()?)?), i)));
        let mut ranks: Vec<_> = ranks.collect();
        ranks.sort_unstable();
        ranks.into_iter().map(|(_, index)| index).collect()
    }

    /// The column that is best for a part. A header may not name it twice.
    pub fn best(&self, rank: impl Fn(Role) -> Option<usize>) -> Result<Option<usize>, ReadError> {
        let roles = |column: usize| (self.columns[column].role, self.columns[column].hint);
        match self.ranked(rank)[..] {
            [a, b, ..] if self.has_header.is_some() && roles(a) == roles(b) => {
                let [first, second] = [a, b].map(|column| quote(&self.columns[column].name));
                Err(self.error(format!(
                    "the columns {first} and {second} mean the same; remove or rename one, or map the columns"
                )))
            }
            ref columns => Ok(columns.first().copied()),
        }
    }

    /// The columns of a role that are labelled A, B… or 0, 1… or 1, 2…, if there are two or more.
    pub fn run(&self, make: fn(Label) -> Role) -> Result<Vec<usize>, ReadError> {
        let has_usual = |label| self.columns.iter().any(|column| column.role == Some(make(label)));
        let is_usual = [Label::Letter(0), Label::Number(1)].into_iter().any(has_usual);
        let find = |label| match is_usual && !has_usual(label) {
            true => Ok(None),
            false => self.best(|role| (role == make(label)).then_some(0)),
        };
        for (label, start) in [(Label::Letter as fn(_) -> _, 0), (Label::Number, 0), (Label::Number, 1)] {
            let run = (start..).map_while(|index| find(label(index)).transpose());
            let run = run.collect::<Result<Vec<_>, _>>()?;
            if run.len() < 2 {
                continue;
            }
            if let Some(column) = find(label(start + run.len() + 1))? {
                let name = quote(&self.columns[column].name);
                return Err(self.error(format!("the header has no option column before {name}")));
            }
            return Ok(run);
        }
        Ok(Vec::new())
    }
}
