//! What a column holds, going by its heading.

/// What a heading says that its column holds.
///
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
    /// All the options, as a list.
    List(usize),
    /// A longer wording of each option, as a list.
    LongList,
    /// One option.
    Option(OptionLabel),
    /// A longer wording of one option.
    Long(OptionLabel),
    /// A wrong option, where the answer's column holds the right one.
    Distractor(OptionLabel),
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

/// What tells one option's heading from the others, as in `B` or `option 2`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum OptionLabel {
    /// The letter's index, where A is 0.
    Letter(usize),
    Number(usize),
}

impl OptionLabel {
    fn parse(text: &str) -> Option<Self> {
        match text.as_bytes() {
            [letter @ b'a'..=b'z'] => Some(Self::Letter(usize::from(letter - b'a'))),
            _ => text.parse::<u8>().ok().map(|number| Self::Number(number.into())),
        }
    }
}

// The usual headings of each role, the best first, as `normalize` writes them.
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

type RoleFromRank = fn(usize) -> Role;

/// The rarer headings, most of them from one public set or exporter.
#[rustfmt::skip]
const HINTS: [(RoleFromRank, &[&str]); 12] = [
    (Role::Question, &["query", "goal", "questions", "inputs", "startphrase", "q"]),
    (Role::Text, &[
        "reviewtext", "reviewbody", "tweettext", "commenttext", "content", "body", "description", "message",
        "comment", "utterance", "phrase", "statement", "headline", "sms", "texts", "sentences", "reviews",
    ]),
    (Role::First, &["premise", "sentence1", "sentencea", "text1", "texta", "question1", "ctx"]),
    (Role::Second, &["hypothesis", "sentence2", "sentenceb", "text2", "textb", "question2", "textpair"]),
    (Role::Passage, &[
        "article", "florespassage", "readingpassage", "story", "paragraph", "document", "background",
        "scenario",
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

/// The start of a heading, without its case, spaces and punctuation.
fn normalize(heading: &str) -> String {
    heading.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).take(40).collect()
}

/// The role of a rarer heading, or of a usual one with a remark, such as `Answer 1 - max 75 characters`.
pub(crate) fn hint(heading: &str) -> Option<Role> {
    let name = normalize(heading);
    let rare = HINTS.iter().find_map(|(role, names)| rank_among(names, &name).map(role));
    let option =
        || option_label(&name, &["op", "opt", "mcanswer", "ending", "sol", "alternative"]).map(Role::Option);
    let remarked = || {
        let end = [" - ", " – ", "(", "[", "\n"].iter().filter_map(|mark| heading.find(mark)).min()?;
        role(&heading[..end]).filter(|role| role.as_id().is_none())
    };
    rare.or_else(option).or_else(remarked)
}

/// The role of one of the usual headings.
pub(crate) fn role(heading: &str) -> Option<Role> {
    let name = normalize(heading);
    let rank = |names: &[&str]| rank_among(names, &name);
    let label = |prefixes: &[&str]| option_label(&name, prefixes);
    let answer = |rank: usize| match ANSWERS[rank] {
        "gold" => Role::Gold,
        "label" | "class" | "sentiment" => Role::Class(rank),
        _ => Role::Answer(rank),
    };
    // AI2 nests the choices in `question`.
    let list = || rank_among(LISTS, name.strip_prefix("question").unwrap_or(&name));
    // A final s is a plural, and no label.
    let distractor =
        || label(&["distractor", "incorrectanswer", "wronganswer"]).filter(|_| !name.ends_with('s'));
    rank(IDS)
        .map(Role::Id)
        .or_else(|| rank(PASSAGES).map(Role::Passage))
        .or_else(|| rank(QUESTIONS).map(Role::Question))
        .or_else(|| rank(TEXTS).map(Role::Text))
        .or_else(|| rank(ANSWERS).map(answer))
        .or_else(|| list().map(Role::List))
        .or_else(|| (name == "long").then_some(Role::LongList))
        .or_else(|| label(&["long"]).map(Role::Long))
        .or_else(|| distractor().map(Role::Distractor))
        .or_else(|| label(&["option", "options", "choice", "choices", "answer", ""]).map(Role::Option))
}

fn rank_among(names: &[&str], name: &str) -> Option<usize> {
    names.iter().position(|listed| *listed == name)
}

/// The letter or the number that follows one of `prefixes` in `name`.
fn option_label(name: &str, prefixes: &[&str]) -> Option<OptionLabel> {
    prefixes.iter().find_map(|prefix| OptionLabel::parse(name.strip_prefix(prefix)?))
}

/// A role's rank for one part of an item, if it can play that part.
pub(crate) type Rank = fn(Role) -> Option<usize>;

/// Each method whose name starts with `as_` is a [`Rank`].
impl Role {
    /// A ranking in which only this role has a rank.
    pub fn alone(self) -> impl Fn(Self) -> Option<usize> {
        move |role| (role == self).then_some(0)
    }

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
            Self::Gold => rank_among(ANSWERS, "gold"),
            _ => None,
        }
    }

    pub fn as_list(self) -> Option<usize> {
        if let Self::List(rank) = self { Some(rank) } else { None }
    }
}
