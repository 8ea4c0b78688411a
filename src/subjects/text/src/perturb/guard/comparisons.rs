//! Finds the English questions whose answer depends on which options there are.

use super::{mentions, spaced_words};
use crate::item::Item;
use crate::perturb::words::is_among;
use crate::result::LeftOut;

const NOT_SUPERLATIVES: &str = "forest rainforest interest suggest request harvest contest digest protest invest \
    northwest southwest midwest conquest honest modest earnest arrest manifest unrest ingest infest tempest everest \
    budapest bucharest priest pretest";
const COMPARATIVES: &str = "more less fewer better worse earlier later sooner older younger newer bigger larger \
    smaller greater higher lower taller shorter longer wider narrower deeper thicker thinner heavier lighter denser \
    faster slower quicker hotter colder warmer cooler closer nearer farther further stronger weaker harder softer \
    easier cheaper richer poorer brighter darker louder quieter safer healthier sweeter wetter drier rarer";
/// After "the best" or "most", these ask for a judgment and not for a place on a scale.
const JUDGMENTS: &str = "likely probably probable often commonly directly accurately accurate closely clearly \
    appropriate appropriately reasonable important responsible of thing way example explanation description definition reason \
    answer evidence choice summary statement conclusion known";
const PREPOSITIONS: &str = "of in on to at for from by with when if after before during among or";
/// Before a comparative, these make it what is asked for.
const LINKS: &str = "is are was were be has have had the contains holds uses needs takes gives produces";

/// The words of each sentence that asks something, or that says what is to be chosen.
fn asking(question: &str) -> Vec<String> {
    let text = question.trim_end().replace(". ", ".\n").replace("? ", "?\n");
    let last = text.lines().count().saturating_sub(1);
    let asks = |(index, sentence): (usize, &str)| {
        let words = spaced_words(sentence);
        let says_goal =
            index + 2 >= last && mentions(&words, "which,choose,select,pick,identify,find,want,wants,needs");
        (index == last || sentence.contains('?') || says_goal).then_some(words)
    };
    text.lines().enumerate().filter_map(asks).collect()
}

/// Whether a sentence asks for the option that is furthest along some scale, as in "Which came first?".
fn ranks(sentence: &str) -> bool {
    let words: Vec<_> = sentence.split_whitespace().collect();
    let (picks, has_standard) = (mentions(sentence, "which,who,whose"), mentions(sentence, "than,compared"));
    let has_list =
        mentions(sentence, "which,these,those,them,following,below,among,listed,list,here,options");
    let ranks_at = |index: usize| {
        let near = |offset: isize| {
            index.checked_add_signed(offset).and_then(|at| words.get(at)).map_or("", |word| *word)
        };
        let (word, before, after) = (near(0), near(-1), near(1));
        let stands_alone = after.is_empty() || is_among(after, PREPOSITIONS);
        let is_superlative = match word {
            "first" | "last" => {
                stands_alone && before != "at" || before == "the" && is_among(near(-2), "is are was were")
            }
            "best" => !is_among(after, JUDGMENTS) && (before == "the" || stands_alone),
            // In "most leaves" it only says how many.
            "most" if after.ends_with('s') && !is_among(before, LINKS) => false,
            "most" => {
                before != "at" && !is_among(after, JUDGMENTS) && (picks || before == "the" || stands_alone)
            }
            "least" => before != "at",
            "worst" => true,
            "maximum" | "minimum" | "maximal" | "minimal" => picks,
            _ => word.len() > 5 && word.ends_with("est") && !is_among(word, NOT_SUPERLATIVES),
        };
        // In "What is the largest organ of the body?" the question has a field of its own.
        let names_field = !has_list
            && !stands_alone
            && after != "way"
            && (before == "s"
                || before == "the" && (2..6).any(|offset| is_among(near(offset), "of in on to ever")));
        let is_term = is_among(near(2), "factor multiple divisor denominator")
            || is_among(after, "terms form")
            || word == "nearest" && near(-2) == "to";
        let is_comparative = is_among(word, COMPARATIVES)
            && !has_standard
            && if picks {
                stands_alone || is_among(before, LINKS)
            } else {
                after.is_empty() && words[0] == "what"
            };
        is_superlative && !names_field && !is_term || is_comparative
    };
    ![" why ", " how many ", " how does "].iter().any(|start| sentence.starts_with(start))
        && (0..words.len()).any(ranks_at)
}

/// Refuses an item that compares its options, since its right option need only beat those that are listed.
fn unranked_options(sentences: &[String]) -> Result<(), LeftOut> {
    const CONTRASTS: &str = "odd one,not belong,t belong,the others,from the rest,with the rest,like the rest,\
        other three,other options,other choices,in the middle,is different,is unlike,out of place,\
        before the rest,after the rest,before the other,after the other,preceded the other";
    let compares =
        |sentence: &String| ranks(sentence) || mentions(sentence, "which") && mentions(sentence, CONTRASTS);
    if sentences.iter().any(compares) { Err(LeftOut::Comparative) } else { Ok(()) }
}

/// Refuses an item whose options cannot be judged one at a time, without their list.
pub(in crate::perturb) fn standalone_question(item: &Item) -> Result<(), LeftOut> {
    const PHRASES: &str = "of the following,among the following,from the following,which of these,one of these,\
        all of these,who of these,among these,which of those,which of them,which of the two,listed below,\
        of the below,of the options,of the choices,of the answers,these options,these choices,options below,\
        choices below,answers below,statements below,following options,following choices,from the list";
    if mentions(&spaced_words(&item.question), PHRASES) {
        return Err(LeftOut::NeedsOptions);
    }
    unranked_options(&asking(&item.question))
}

/// Refuses an item in which another option is best once the right one is gone, and one whose options
/// already have a catch-all.
pub(in crate::perturb) fn absolute_question(item: &Item) -> Result<(), LeftOut> {
    const MATTERS_OF_DEGREE: &str = "best,most,better,likely,main,mainly,mostly,primary,primarily,chief,chiefly,\
        major,approximately,approximate,estimate,estimated,roughly,about how,about what,is about";
    const CATCH_ALLS: &str = "none,no one knows,not enough information,cannot be determined,can t be determined,\
        impossible to tell,impossible to determine,insufficient information";
    let sentences = asking(&item.question);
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
