//! The grammar rules of `dialect`. Their numbers are those of eWAVE, the atlas of varieties of
//! English, and their ratings those that Multi-VALUE uses.

use super::words::{Word, cased_like, is_among, is_number, look_up};

const MASS_NOUNS: &str =
    "information furniture equipment advice luggage research evidence knowledge homework machinery";
const COMPARATIVES: &str = "bigger smaller larger faster slower higher longer shorter stronger heavier warmer \
    colder hotter older younger easier harder closer taller";
const REGULAR_PASTS: &str = "caught=catched knew=knowed grew=growed threw=throwed drew=drawed blew=blowed \
    taught=teached bought=buyed wrote=writed drove=drived ran=runned built=builded swam=swimmed";
const BARE_VERBS: &str = "makes=make takes=take gives=give goes=go does=do has=have happens=happen comes=come \
    keeps=keep gets=get contains=contain describes=describe explains=explain produces=produce \
    becomes=become carries=carry eats=eat grows=grow helps=help wants=want says=say buys=buy";
const AUXILIARIES: &str = "do does did is are was were";
/// Before these, 's stands for "is" or "us".
const CONTRACTED: &str = "it he she that what who where there here how let";

/// The words that take the place of this many.
type Replacement = Option<(String, usize)>;

pub(super) struct Rule {
    /// For each variety in the order of `dialect`'s conditions: A (pervasive), B, C (rare) or none.
    pub ratings: &'static str,
    edit: fn(&Place) -> Replacement,
}

pub(super) static RULES: [Rule; 24] = [
    // 11
    Rule { ratings: "B---AC-B", edit: |at| at.swap("himself=hisself themselves=theirselves") },
    // 34
    Rule { ratings: "ABBBAB-A", edit: |at| at.swap("you=y'all") },
    // 55
    Rule { ratings: "C-ABBAA-", edit: |at| at.is(MASS_NOUNS).then(|| (format!("{}s", at.word), 1)) },
    // 56
    Rule {
        ratings: "BCB-C--B",
        edit: |at| singular(&at.word).filter(|_| is_number(at.previous())).map(|one| (one, 1)),
    },
    // 62
    Rule { ratings: "--AA-AA-", edit: |at| dropped(at.is("the")) },
    // 63
    Rule { ratings: "--AA--A-", edit: |at| dropped(at.is_article()) },
    // 66
    Rule { ratings: "--BBC-BC", edit: |at| at.is_article().then(|| ("one".into(), 1)) },
    // 68
    Rule { ratings: "B---A--A", edit: |at| at.swap("those=them") },
    // 77
    Rule {
        ratings: "--C-BCA-",
        edit: |at| {
            at.word
                .strip_suffix("'s")
                .filter(|owner| !is_among(owner, CONTRACTED))
                .map(|owner| (owner.into(), 1))
        },
    },
    // 78
    Rule {
        ratings: "C-BBACAB",
        edit: |at| {
            (at.is(COMPARATIVES) && !is_among(at.previous(), "more no any"))
                .then(|| (format!("more {}", at.word), 1))
        },
    },
    // 114
    Rule {
        ratings: "---AA---",
        edit: |at| {
            at.phrase(&["is going to", "are going to", "am going to"], "gon")
                .or_else(|| at.swap("will=gon").filter(|_| at.is_verb()))
        },
    },
    // 121
    Rule {
        ratings: "BB--B---",
        edit: |at| {
            (at.is("can could should would") && at.is_verb()).then(|| (format!("might {}", at.word), 1))
        },
    },
    // 123
    Rule { ratings: "--CBC-AB", edit: |at| at.swap("could=can would=will") },
    // 128
    Rule { ratings: "BBCBBBA-", edit: |at| at.swap(REGULAR_PASTS) },
    // 134
    Rule {
        ratings: "B-------",
        edit: |at| {
            (is_among(at.previous(), "am is are was were") && is_participle(&at.word))
                .then(|| (format!("a-{}", at.word), 1))
        },
    },
    // 154
    Rule {
        ratings: "AAC-A-BB",
        edit: |at| {
            at.swap("any=no anything=nothing anybody=nobody anywhere=nowhere").filter(|_| at.is_negated())
        },
    },
    // 155
    Rule { ratings: "AB--A---", edit: |at| at.phrase(&["isn't", "aren't", "am not"], "ain't") },
    // 158
    Rule { ratings: "BBCBACAB", edit: |at| at.swap("doesn't=don't") },
    // 170
    Rule { ratings: "-BCBACA-", edit: |at| at.swap(BARE_VERBS) },
    // 172
    Rule { ratings: "ABB-A-AA", edit: |at| at.phrase(&["there are"], "there's") },
    // 174
    Rule { ratings: "C-BAAAAB", edit: |at| dropped(at.is("am is are") && is_participle(at.next())) },
    // 180
    Rule {
        ratings: "A---B-AB",
        edit: |at| at.swap("were=was").filter(|_| !at.earlier.iter().any(|word| word == "if")),
    },
    // 228
    Rule {
        ratings: "--AAB-AB",
        edit: |at| {
            dropped(
                at.is(AUXILIARIES)
                    && matches!(&at.earlier[..], [first] if is_among(first, "what which who when where why how")),
            )
        },
    },
    // 229
    Rule {
        ratings: "--AAB-AA",
        edit: |at| dropped(at.is(AUXILIARIES) && at.earlier.is_empty() && at.is_question),
    },
];

/// A word in its sentence. All words are in lower case, with straight apostrophes.
struct Place {
    earlier: Vec<String>,
    /// How many of those are before the last comma.
    clause: usize,
    word: String,
    /// Up to two plain words that follow without punctuation between.
    later: Vec<String>,
    is_question: bool,
}

impl Place {
    fn is(&self, list: &str) -> bool {
        is_among(&self.word, list)
    }

    fn previous(&self) -> &str {
        self.earlier.last().map_or("", String::as_str)
    }

    fn next(&self) -> &str {
        self.later.first().map_or("", String::as_str)
    }

    fn swap(&self, pairs: &'static str) -> Replacement {
        look_up(&self.word, pairs).map(|word| (word.into(), 1))
    }

    fn phrase(&self, phrases: &[&str], new: &str) -> Replacement {
        let here = || [&self.word].into_iter().chain(&self.later);
        let lengths = phrases.iter().map(|phrase| (phrase, phrase.split(' ').count()));
        let found = { lengths }
            .find(|(phrase, length)| here().take(*length).map(String::as_str).eq(phrase.split(' ')));
        found.map(|(_, length)| (new.into(), length))
    }

    /// Not the letter or the variable a, nor the start of "a few", nor a rate as in "twice a day".
    fn is_article(&self) -> bool {
        self.is("a an")
            && self.next().len() > 1
            && !is_among(
                self.next(),
                "is are and or has be equals in to of if for when plus minus times such few little lot",
            )
            && !is_number(self.previous())
    }

    /// Not the noun in "a can" or "free will".
    fn is_verb(&self) -> bool {
        !self.next().is_empty() && !is_among(self.previous(), "a the tin free his her their")
    }

    fn is_negated(&self) -> bool {
        self.earlier[self.clause..]
            .iter()
            .any(|word| word.ends_with("n't") || is_among(word, "not never cannot"))
    }
}

fn dropped(applies: bool) -> Replacement {
    applies.then(|| (String::new(), 1))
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

fn plain(word: &Word) -> String {
    word.text.to_lowercase().replace('’', "'")
}

impl Rule {
    /// Applies the rule wherever it matches.
    pub fn apply(&self, words: &mut Vec<Word>) {
        let is_question: Vec<bool> = words
            .split_inclusive(Word::ends_sentence)
            .flat_map(|sentence| vec![sentence[sentence.len() - 1].after.contains('?'); sentence.len()])
            .collect();
        let (mut earlier, mut index, mut kept) = (Vec::new(), 0, Vec::new());
        let (mut owes_capital, mut clause) = (false, 0);
        while let Some(word) = words.get(index) {
            let following =
                words[index..].windows(2).take(2).take_while(|pair| pair[0].after == " " && pair[1].is_plain);
            let later = following.map(|pair| plain(&pair[1])).collect();
            let at = Place { earlier, clause, word: plain(word), later, is_question: is_question[index] };
            // Within a sentence, a capital marks a name, which stays.
            let is_free =
                word.is_plain && (at.earlier.is_empty() || word.text.starts_with(char::is_lowercase));
            // A word is not dropped with its punctuation.
            let edit = (self.edit)(&at).filter(|(new, _)| is_free && (!new.is_empty() || word.after == " "));
            let (text, length) =
                edit.map_or((word.text.clone(), 1), |(new, length)| (cased_like(&word.text, &new), length));
            let last = &words[index + length - 1];
            if text.is_empty() && !word.text.is_empty() {
                owes_capital |= word.text.starts_with(char::is_uppercase);
            } else {
                // A symbol, such as pH, keeps its case.
                let text = if std::mem::take(&mut owes_capital) && word.is_plain && text.len() > 1 {
                    cased_like("A", &text)
                } else {
                    text
                };
                kept.push(Word { text, after: last.after.clone(), is_plain: word.is_plain });
            }
            earlier = at.earlier;
            earlier.push(at.word);
            if last.ends_sentence() {
                earlier.clear();
            }
            if !last.after.trim().is_empty() || earlier.is_empty() {
                clause = earlier.len();
            }
            index += length;
        }
        *words = kept;
    }
}
