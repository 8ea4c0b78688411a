//! The grammar rules of `dialect`. Their numbers are those of eWAVE, the atlas of varieties of
//! English, and their ratings those that Multi-VALUE uses.

use brittle_base::format::capitalize;

use crate::lexicon::{is_among, look_up};
use crate::perturb::words::{Word, cased_like, is_number};

const MASS_NOUNS: &str =
    "information furniture equipment advice luggage research evidence knowledge homework machinery";
const COMPARATIVES: &str = "bigger smaller larger faster slower higher longer shorter stronger heavier \
    warmer colder hotter older younger easier harder closer taller";
const REGULAR_PASTS: &str = "caught=catched knew=knowed grew=growed threw=throwed drew=drawed blew=blowed \
    taught=teached bought=buyed wrote=writed drove=drived ran=runned built=builded swam=swimmed";
const BARE_VERBS: &str = "makes=make takes=take gives=give goes=go does=do has=have happens=happen \
    comes=come keeps=keep gets=get contains=contain describes=describe explains=explain produces=produce \
    becomes=become carries=carry eats=eat grows=grow helps=help wants=want says=say buys=buy";
const AUXILIARIES: &str = "do does did is are was were";
const QUESTION_WORDS: &str = "what which who when where why how";
/// After these, 's stands for "is" or "us".
const CONTRACTED: &str = "it he she that what who where there here how let";

/// What a rule writes where it matches.
struct Replacement {
    /// It is empty if the word is dropped.
    text: String,
    /// How many words it replaces.
    length: usize,
}

impl Replacement {
    fn of_word(text: impl Into<String>) -> Self {
        Self { text: text.into(), length: 1 }
    }
}

pub(super) struct Rule {
    /// For each variety in the order of `dialect`'s conditions: A (pervasive), B, C (rare) or none.
    ratings: &'static str,
    edit: fn(&Context) -> Option<Replacement>,
}

pub(super) static RULES: [Rule; 24] = [
    // 11: regular reflexives.
    Rule { ratings: "B---AC-B", edit: |at| at.swap("himself=hisself themselves=theirselves") },
    // 34: a plural of "you".
    Rule { ratings: "ABBBAB-A", edit: |at| at.swap("you=y'all") },
    // 55: plurals of mass nouns.
    Rule {
        ratings: "C-ABBAA-",
        edit: |at| at.is(MASS_NOUNS).then(|| Replacement::of_word(format!("{}s", at.word))),
    },
    // 56: no plural after a number.
    Rule {
        ratings: "BCB-C--B",
        edit: |at| singular(&at.word).filter(|_| is_number(at.previous())).map(Replacement::of_word),
    },
    // 62: no definite article.
    Rule { ratings: "--AA-AA-", edit: |at| dropped(at.is("the")) },
    // 63: no indefinite article.
    Rule { ratings: "--AA--A-", edit: |at| dropped(at.is_article()) },
    // 66: "one" as an article.
    Rule { ratings: "--BBC-BC", edit: |at| at.is_article().then(|| Replacement::of_word("one")) },
    // 68: "them" for "those".
    Rule { ratings: "B---A--A", edit: |at| at.swap("those=them") },
    // 77: no possessive ending.
    Rule {
        ratings: "--C-BCA-",
        edit: |at| {
            at.word.strip_suffix("'s").filter(|owner| !is_among(owner, CONTRACTED)).map(Replacement::of_word)
        },
    },
    // 78: double comparatives.
    Rule {
        ratings: "C-BBACAB",
        edit: |at| {
            (at.is(COMPARATIVES) && !is_among(at.previous(), "more no any"))
                .then(|| Replacement::of_word(format!("more {}", at.word)))
        },
    },
    // 114: a future with "gon".
    Rule {
        ratings: "---AA---",
        edit: |at| {
            at.phrase(&["is going to", "are going to", "am going to"], "gon")
                .or_else(|| at.swap("will=gon").filter(|_| at.is_verb()))
        },
    },
    // 121: double modals.
    Rule {
        ratings: "BB--B---",
        edit: |at| {
            (at.is("can could should would") && at.is_verb())
                .then(|| Replacement::of_word(format!("might {}", at.word)))
        },
    },
    // 123: modals in the present tense.
    Rule { ratings: "--CBC-AB", edit: |at| at.swap("could=can would=will") },
    // 128: regular past tenses.
    Rule { ratings: "BBCBBBA-", edit: |at| at.swap(REGULAR_PASTS) },
    // 134: "a-" before a participle.
    Rule {
        ratings: "B-------",
        edit: |at| {
            (is_among(at.previous(), "am is are was were") && is_participle(&at.word))
                .then(|| Replacement::of_word(format!("a-{}", at.word)))
        },
    },
    // 154: double negation.
    Rule {
        ratings: "AAC-A-BB",
        edit: |at| {
            at.swap("any=no anything=nothing anybody=nobody anywhere=nowhere").filter(|_| at.is_negated())
        },
    },
    // 155: "ain't".
    Rule { ratings: "AB--A---", edit: |at| at.phrase(&["isn't", "aren't", "am not"], "ain't") },
    // 158: "don't" in every person.
    Rule { ratings: "BBCBACAB", edit: |at| at.swap("doesn't=don't") },
    // 170: no -s in the third person.
    Rule { ratings: "-BCBACA-", edit: |at| at.swap(BARE_VERBS) },
    // 172: "there's" before a plural.
    Rule { ratings: "ABB-A-AA", edit: |at| at.phrase(&["there are"], "there's") },
    // 174: no "be" before a participle.
    Rule { ratings: "C-BAAAAB", edit: |at| dropped(at.is("am is are") && is_participle(at.next())) },
    // 180: "was" for "were".
    Rule {
        ratings: "A---B-AB",
        edit: |at| at.swap("were=was").filter(|_| !at.earlier.iter().any(|word| word == "if")),
    },
    // 228: no auxiliary after a question word.
    Rule {
        ratings: "--AAB-AB",
        edit: |at| {
            dropped(
                at.is(AUXILIARIES) && matches!(&at.earlier[..], [first] if is_among(first, QUESTION_WORDS)),
            )
        },
    },
    // 229: no auxiliary in a yes-or-no question.
    Rule {
        ratings: "--AAB-AA",
        edit: |at| dropped(at.is(AUXILIARIES) && at.earlier.is_empty() && at.is_question),
    },
];

/// A word in its sentence. All words are in lower case, with straight apostrophes.
#[derive(Default)]
struct Context {
    /// The sentence's words before it.
    earlier: Vec<String>,
    /// How many of those are before the last comma.
    clause: usize,
    word: String,
    /// Up to two plain words that follow without punctuation between.
    later: Vec<String>,
    is_question: bool,
}

impl Context {
    /// Turns to the first of `words`.
    fn look_at(&mut self, words: &[Word], is_question: bool) {
        let following =
            words.array_windows().take(2).take_while(|[word, next]| word.after == " " && next.is_plain);
        self.later = following.map(|[_, next]| normalised(next)).collect();
        self.word = normalised(&words[0]);
        self.is_question = is_question;
    }

    /// Leaves the word, or the phrase that starts with it and ends in `last`.
    fn move_past(&mut self, last: &Word) {
        self.earlier.push(std::mem::take(&mut self.word));
        if last.ends_sentence() {
            self.earlier.clear();
        }
        if !last.after.trim().is_empty() || self.earlier.is_empty() {
            self.clause = self.earlier.len();
        }
    }

    fn is(&self, list: &str) -> bool {
        is_among(&self.word, list)
    }

    fn previous(&self) -> &str {
        self.earlier.last().map_or("", String::as_str)
    }

    fn next(&self) -> &str {
        self.later.first().map_or("", String::as_str)
    }

    /// Replaces the word by `pairs`, which are written `from=to`.
    fn swap(&self, pairs: &'static str) -> Option<Replacement> {
        look_up(&self.word, pairs).map(Replacement::of_word)
    }

    /// Replaces the first of `phrases` that starts at the word.
    fn phrase(&self, phrases: &[&str], new: &str) -> Option<Replacement> {
        let here = || [&self.word].into_iter().chain(&self.later).map(String::as_str);
        phrases.iter().find_map(|phrase| {
            let length = phrase.split(' ').count();
            here().take(length).eq(phrase.split(' ')).then(|| Replacement { text: new.into(), length })
        })
    }

    /// Whether it is an indefinite article: not the letter or the variable a, nor the start of "a few", nor a
    /// rate as in "twice a day".
    fn is_article(&self) -> bool {
        self.is("a an")
            && self.next().len() > 1
            && !is_among(
                self.next(),
                "is are and or has be equals in to of if for when plus minus times such few little lot",
            )
            && !is_number(self.previous())
    }

    /// Whether a modal is a verb here, and not the noun in "a can" or "free will".
    fn is_verb(&self) -> bool {
        !self.next().is_empty() && !is_among(self.previous(), "a the tin free his her their")
    }

    fn is_negated(&self) -> bool {
        self.earlier[self.clause..]
            .iter()
            .any(|word| word.ends_with("n't") || is_among(word, "not never cannot"))
    }
}

fn dropped(applies: bool) -> Option<Replacement> {
    applies.then(|| Replacement::of_word(String::new()))
}

fn is_participle(word: &str) -> bool {
    word.len() > 4
        && word.ends_with("ing")
        && !word.ends_with("thing")
        && !is_among(word, "during spring string morning evening lightning ceiling building meaning")
}

fn singular(word: &str) -> Option<String> {
    let is_doubtful = ["ss", "us", "is", "ies", "ves", "hes", "xes", "ses", "oes", "'s"]
        .iter()
        .any(|end| word.ends_with(end));
    let is_plural = word.len() > 3 && !is_doubtful && !is_among(word, "times equals means makes gives less");
    word.strip_suffix('s').filter(|_| is_plural).map(String::from)
}

fn normalised(word: &Word) -> String {
    word.text.to_lowercase().replace('’', "'")
}

impl Rule {
    /// How likely the variety at this index is to use the rule in a question.
    pub fn chance(&self, variety: usize) -> f64 {
        match self.ratings.as_bytes()[variety] {
            b'A' => 1.0,
            b'B' => 0.6,
            b'C' => 0.3,
            _ => 0.0,
        }
    }

    /// Applies the rule wherever it matches.
    pub fn apply(&self, words: &mut Vec<Word>) {
        let is_in_question = in_questions(words);
        let mut edited = Vec::new();
        let mut at = Context::default();
        // Whether a word with a capital was dropped, so that the next must take one.
        let mut owes_capital = false;
        let mut index = 0;
        while let Some(word) = words.get(index) {
            at.look_at(&words[index..], is_in_question[index]);
            let Replacement { mut text, length } =
                self.replacement(word, &at).unwrap_or_else(|| Replacement::of_word(&word.text));
            let last = &words[index + length - 1];
            if text.is_empty() && !word.text.is_empty() {
                owes_capital |= word.text.starts_with(char::is_uppercase);
            } else {
                // A symbol, such as pH, keeps its case.
                if owes_capital && word.is_plain && text.len() > 1 {
                    text = capitalize(&text);
                }
                owes_capital = false;
                edited.push(Word { text, after: last.after.clone(), is_plain: word.is_plain });
            }
            at.move_past(last);
            index += length;
        }
        *words = edited;
    }

    /// What the rule makes of `word`, in its letter case, if the rule matches and the word may change.
    fn replacement(&self, word: &Word, at: &Context) -> Option<Replacement> {
        // Within a sentence, a capital marks a name, which stays.
        let is_name = !at.earlier.is_empty() && !word.text.starts_with(char::is_lowercase);
        if !word.is_plain || is_name {
            return None;
        }
        let Replacement { text, length } = (self.edit)(at)?;
        // A word is not dropped with its punctuation.
        (!text.is_empty() || word.after == " ")
            .then(|| Replacement { text: cased_like(&word.text, &text), length })
    }
}

/// For each word, whether its sentence is a question.
fn in_questions(words: &[Word]) -> Vec<bool> {
    let flags = |sentence: &[Word]| vec![sentence[sentence.len() - 1].after.contains('?'); sentence.len()];
    words.split_inclusive(Word::ends_sentence).flat_map(flags).collect()
}
