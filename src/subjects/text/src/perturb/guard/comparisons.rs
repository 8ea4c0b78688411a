//! Finds the English questions whose answer depends on which options there are.

use crate::item::Item;
use crate::lexicon::{is_among, mentions, spaced_words};
use crate::result::LeftOut;

/// Words that only end like a superlative.
const NOT_SUPERLATIVES: &str = "forest rainforest interest suggest request harvest contest digest protest \
    invest northwest southwest midwest conquest honest modest earnest arrest manifest unrest ingest infest \
    tempest everest budapest bucharest priest pretest";
const COMPARATIVES: &str = "more less fewer better worse earlier later sooner older younger newer bigger \
    larger smaller greater higher lower taller shorter longer wider narrower deeper thicker thinner heavier \
    lighter denser faster slower quicker hotter colder warmer cooler closer nearer farther further stronger \
    weaker harder softer easier cheaper richer poorer brighter darker louder quieter safer healthier sweeter \
    wetter drier rarer";
/// After "the best" or "most", these ask for a judgment and not for a place on a scale.
const JUDGMENTS: &str = "likely probably probable often commonly directly accurately accurate closely \
    clearly appropriate appropriately reasonable important responsible of thing way example explanation \
    description definition reason answer evidence choice summary statement conclusion known";
const PREPOSITIONS: &str = "of in on to at for from by with when if after before during among or";
/// Before a comparative, these make it what is asked for.
const LINKING_WORDS: &str =
    "is are was were be has have had the contains holds uses needs takes gives produces";

/// The words of each sentence that asks something, or that says what is to be chosen.
fn asking_sentences(question: &str) -> Vec<String> {
    let text = question.trim_end().replace(". ", ".\n").replace("? ", "?\n");
    let last = text.lines().count().saturating_sub(1);
    let asks = |(index, sentence): (usize, &str)| {
        let words = spaced_words(sentence);
        // A goal, as in "Tom wants the shortest trip", counts in the last three sentences.
        let says_goal =
            index + 2 >= last && mentions(&words, "which,choose,select,pick,identify,find,want,wants,needs");
        (index == last || sentence.contains('?') || says_goal).then_some(words)
    };
    text.lines().enumerate().filter_map(asks).collect()
}

/// Whether a sentence asks for the option that is furthest along some scale, as in "Which came first?".
fn ranks(sentence: &str) -> bool {
    if [" why ", " how many ", " how does "].iter().any(|start| sentence.starts_with(start)) {
        return false;
    }
    let sentence = Sentence::new(sentence);
    (0..sentence.words.len()).any(|index| {
        sentence.is_superlative(index)
            && !sentence.names_its_field(index)
            && !sentence.is_mathematical_term(index)
            || sentence.is_open_comparative(index)
    })
}

/// A sentence that asks something. Each method looks at the word at an index.
struct Sentence<'a> {
    words: Vec<&'a str>,
    /// Whether it asks to pick one of several.
    picks: bool,
    /// Whether it says what to compare with, as in "larger than Earth".
    has_standard: bool,
    /// Whether it points to the list of options.
    has_list: bool,
}

impl<'a> Sentence<'a> {
    fn new(spaced: &'a str) -> Self {
        Self {
            words: spaced.split_whitespace().collect(),
            picks: mentions(spaced, "which,who,whose"),
            has_standard: mentions(spaced, "than,compared"),
            has_list: mentions(
                spaced,
                "which,these,those,them,following,below,among,listed,list,here,options",
            ),
        }
    }

    /// The word `offset` words from `index`, or an empty one beyond the sentence.
    fn near(&self, index: usize, offset: isize) -> &str {
        index.checked_add_signed(offset).and_then(|index| self.words.get(index)).map_or("", |word| word)
    }

    /// Whether no noun follows it.
    fn stands_alone(&self, index: usize) -> bool {
        let after = self.near(index, 1);
        after.is_empty() || is_among(after, PREPOSITIONS)
    }

    fn is_superlative(&self, index: usize) -> bool {
        let [before, word, after] = [-1, 0, 1].map(|offset| self.near(index, offset));
        match word {
            "first" | "last" => {
                self.stands_alone(index) && before != "at"
                    || before == "the" && is_among(self.near(index, -2), "is are was were")
            }
            "best" => !is_among(after, JUDGMENTS) && (before == "the" || self.stands_alone(index)),
            // In "most leaves" it only says how many.
            "most" if after.ends_with('s') && !is_among(before, LINKING_WORDS) => false,
            "most" => {
                before != "at"
                    && !is_among(after, JUDGMENTS)
                    && (self.picks || before == "the" || self.stands_alone(index))
            }
            "least" => before != "at",
            "worst" => true,
            "maximum" | "minimum" | "maximal" | "minimal" => self.picks,
            _ => word.len() > 5 && word.ends_with("est") && !is_among(word, NOT_SUPERLATIVES),
        }
    }

    /// In "What is the largest organ of the body?" the question itself says what the superlative ranges over.
    fn names_its_field(&self, index: usize) -> bool {
        let before = self.near(index, -1);
        let follows_possessive = before == "s";
        let field_follows =
            before == "the" && (2..6).any(|offset| is_among(self.near(index, offset), "of in on to ever"));
        !self.has_list
            && !self.stands_alone(index)
            && self.near(index, 1) != "way"
            && (follows_possessive || field_follows)
    }

    /// As in "greatest common factor", "lowest terms" and "to the nearest".
    fn is_mathematical_term(&self, index: usize) -> bool {
        is_among(self.near(index, 2), "factor multiple divisor denominator")
            || is_among(self.near(index, 1), "terms form")
            || self.words[index] == "nearest" && self.near(index, -2) == "to"
    }

    /// Whether it is a comparative with nothing but the options to compare, as in "Which is heavier?".
    fn is_open_comparative(&self, index: usize) -> bool {
        if self.has_standard || !is_among(self.words[index], COMPARATIVES) {
            false
        } else if self.picks {
            self.stands_alone(index) || is_among(self.near(index, -1), LINKING_WORDS)
        } else {
            self.near(index, 1).is_empty() && self.words[0] == "what"
        }
    }
}

/// Refuses an item that compares its options, since its right option need only beat those that are listed.
fn unranked_options(sentences: &[String]) -> Result<(), LeftOut> {
    const CONTRASTS: &str = "odd one,not belong,t belong,the others,from the rest,with the rest,\
        like the rest,other three,other options,other choices,in the middle,is different,is unlike,\
        out of place,before the rest,after the rest,before the other,after the other,preceded the other";
    let compares =
        |sentence: &String| ranks(sentence) || mentions(sentence, "which") && mentions(sentence, CONTRASTS);
    if sentences.iter().any(compares) { Err(LeftOut::Comparative) } else { Ok(()) }
}

/// Refuses an item whose options cannot be judged one at a time, without their list.
pub(in crate::perturb) fn standalone_question(item: &Item) -> Result<(), LeftOut> {
    const PHRASES: &str = "of the following,among the following,from the following,which of these,\
        one of these,all of these,who of these,among these,which of those,which of them,which of the two,\
        listed below,of the below,of the options,of the choices,of the answers,these options,these choices,\
        options below,choices below,answers below,statements below,following options,following choices,\
        from the list";
    if mentions(&spaced_words(&item.question), PHRASES) {
        return Err(LeftOut::NeedsOptions);
    }
    unranked_options(&asking_sentences(&item.question))
}

/// Refuses an item in which another option is best once the right one is gone, and one whose options
/// already have a catch-all.
pub(in crate::perturb) fn absolute_question(item: &Item) -> Result<(), LeftOut> {
    const MATTERS_OF_DEGREE: &str = "best,most,better,likely,main,mainly,mostly,primary,primarily,chief,\
        chiefly,major,approximately,approximate,estimate,estimated,roughly,about how,about what,is about";
    const CATCH_ALLS: &str = "none,no one knows,not enough information,cannot be determined,\
        can t be determined,impossible to tell,impossible to determine,insufficient information";
    let sentences = asking_sentences(&item.question);
    let asks_degree = |sentence: &String| {
        mentions(&sentence.replace(" at most ", " ").replace(" main character ", " "), MATTERS_OF_DEGREE)
    };
    if item.options.iter().any(|option| mentions(&spaced_words(option), CATCH_ALLS)) {
        Err(LeftOut::CrossReference)
    } else if sentences.iter().any(asks_degree) {
        Err(LeftOut::Comparative)
    } else {
        unranked_options(&sentences)
    }
}
