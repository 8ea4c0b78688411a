//! Finds options that refer to other options, and questions that refer to an option by its label or position.
//!
//! The word lists cover the languages of [`language`](crate::perturb::language).

use crate::item::Item;
use crate::lexicon::{WordList, is_exactly_among, mentions, spaced_words};
use crate::perturb::language::{self, is_unspaced};
use crate::result::LeftOut;

/// Wherever it stands in an option, one of these is about the others.
const PHRASES: &str = "of the above,all the above,all above,none above,of these,all of them,none of them,\
    of the options,of the choices,of the answers,of the alternatives,other options,other choices,\
    other answers,above options,above choices,above answers,above statements,above reasons,of the preceding,\
    of the foregoing,of the below,of above,these options,these choices,these answers,everything above,\
    everything listed,aota,nota,more than one answer,more than one option";
/// Such phrases in Chinese and Japanese, which are matched without word boundaries.
const UNSPACED_PHRASES: &str = "上述 上記 前述 选项 選項 選択肢 都对 都對 都不对 都不對 都正确 都正確 都不正确 都不是 都错 都錯 \
    均正确 均正確 均不正确 均错 均不是 皆是 皆非 皆可 两者都 兩者都 二者都 两者均 二者均 三者都 全都是 全部正 すべて正 全て正 \
    いずれも いずれでもな どれも どれでもな どちらも どちらでもな 該当なし 該当するものはな";
/// Words for all, both or none of several things.
static QUANTIFIERS: WordList = WordList::new(
    "all both neither either none any each every former latter todas todos todo ambas ambos ninguna ninguno \
     ningún cualquiera nada toutes tous tout aucun aucune rien alle alles beide beides kein keine keiner \
     keines keins nichts weder nenhum nenhuma tudo tutte tutti tutto entrambe entrambi nessuna nessuno \
     allebei allemaal geen все всё оба обе ничего ни нет",
);
/// Beside a quantifier, these point at the other options.
static POINTERS: WordList = WordList::new(
    "anterior* opciones respuestas alternativas arriba mencionad* correctas correctos correcta ellas ellos \
     estas estos précédent* dessus réponse* proposition* ces oben obig* genannt* vorherig* antwort* aussagen \
     davon richtig zutreffend treffen trifft diese* acima opções respostas corretas correta destas \
     precedent* sopra* rispost* opzioni corrett* queste questi bovenstaand* bovengenoemd* voorgaand* \
     antwoord* deze juist выше* *перечисленн* указанн* вариант* ответ* верн* правильн* них этого",
);
/// Words that say nothing of their own beside labels or a quantifier.
static FILLERS: WordList = WordList::new(
    "and or nor but not only also as well plus same is are be can may of the them those two three four above \
     below others other mentioned listed given stated previous preceding correct incorrect true false right \
     wrong valid apply option options answer answers choice choices statement statements together to through \
     except excluding first last y e o ni son es las los la lo de dos tres solo sólo opción et ou les le \
     deux trois des sont est seulement vraies und oder noch sowohl als auch sind ist nur drei der die von \
     são estão as os das duas três apenas ed né sono delle due tre en zijn van drie alleen и или только из \
     три 和 与 與 及 或 以 都 均 皆 是 对 對 正 确 確 只 有 仅 と 両 方 の み が は も 解 し い",
);
/// With one of these, a single letter is a label.
static ONLY: WordList = WordList::new("only same not solo sólo seulement nur apenas alleen только 只 仅 み");
/// Whole options that are about the others, though they have no quantifier.
const WHOLE_OPTIONS: &str = "the above,as above,same as above,see above,other,something else,another answer,\
    the first two,the last two,the first three,first two,last two,first and second,the first and second,\
    the first and the second,first and third,second and third,les deux,les trois,los dos,las dos,os dois,\
    as duas,ni l un ni l autre,l un et l autre,и то и другое,すべて,全て,全部,両方,両方とも,两者,都是,都有,都可以";
/// What a question calls an option.
static OPTION_NOUNS: WordList = WordList::new(
    "option options choice choices answer answers alternative alternatives opción opciones respuesta \
     respuestas réponse réponses choix antwort antworten opção opções alternativa resposta opzione opzioni \
     risposta optie antwoord вариант* ответ* 项 項 肢",
);

/// A label, with the index of the option that it stands for.
#[derive(Clone, Copy, PartialEq)]
enum Label {
    Letter(usize),
    Numeral(usize),
}

/// The words of `text`, where each character of an unspaced script is one.
fn tokens(text: &str) -> Vec<String> {
    let plain = |c: char| match c {
        // Full-width ASCII, and circled digits.
        '！'..='～' => char::from(b'!' + (c as u32 - '！' as u32) as u8).to_string(),
        '①'..='⑨' => format!(" {} ", c as u32 - '①' as u32 + 1),
        _ if is_unspaced(c) => format!(" {c} "),
        _ => c.to_string(),
    };
    let text: String = text.chars().map(plain).collect();
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(String::from).collect()
}

/// The option, among `count`, that a word would be the label of.
fn label(word: &str, count: usize) -> Option<Label> {
    const LETTERS: [&str; 4] = ["a b c d e f g h i j", "а б в г д", "ア イ ウ エ オ", "甲 乙 丙 丁"];
    const NUMERALS: [&str; 2] = ["1 2 3 4 5 6 7 8 9", "i ii iii iv v"];
    let word = word.to_lowercase();
    let index_in = |list: &&str| list.split(' ').take(count).position(|label| label == word);
    let letter = LETTERS.iter().find_map(index_in).map(Label::Letter);
    letter.or_else(|| NUMERALS.iter().find_map(index_in).map(Label::Numeral))
}

/// The labels in an option that says nothing else, apart from any reason that follows.
fn bare_labels(option: &str, count: usize) -> Option<Vec<Label>> {
    let words: Vec<_> = tokens(option).iter().map(|word| word.to_lowercase()).collect();
    let words = words.iter().take_while(|word| !is_exactly_among(word, "because since"));
    let says_nothing = |word: &str| FILLERS.has(word) || QUANTIFIERS.has(word) || POINTERS.has(word);
    let mut labels = Vec::new();
    for word in words {
        match label(word, count) {
            Some(label) => labels.push(label),
            None if says_nothing(word) => {}
            None => return None,
        }
    }
    Some(labels)
}

/// Whether an option names others by their labels: "A & B", "(a) and (c)", "1 and 2".
///
/// Labels that point at options such as "I only" or "2, 3" are the question's statements or plain numbers.
fn names_others(option: &str, item: &Item, is_english: bool) -> bool {
    let count = item.options.len();
    let is_target = |&label: &Label| {
        let (Label::Letter(index) | Label::Numeral(index)) = label;
        let target = &item.options[index];
        let words = tokens(target);
        let is_numbers =
            words.len() > 1 && words.iter().all(|word| word.starts_with(char::is_numeric) || word == "and");
        !is_numbers && bare_labels(target, count).is_none_or(|labels| labels.is_empty())
    };
    let is_letter = |label: &Label| matches!(label, Label::Letter(_));
    let words = tokens(option);
    match bare_labels(option, count) {
        Some(labels) if labels.iter().any(is_letter) => {
            let says = |list: &WordList| words.iter().any(|word| list.has(&word.to_lowercase()));
            let is_several = labels.len() > 1 && labels.iter().all(is_letter);
            (is_several || says(&ONLY) || says(&OPTION_NOUNS) || says(&QUANTIFIERS))
                && labels.iter().any(is_target)
        }
        Some(labels) => {
            let is_decimal =
                option.split('.').skip(1).any(|after_point| after_point.starts_with(char::is_numeric));
            let is_value = is_decimal || option.contains(['/', ':', '^', '*', '=', '%', '$', '-', '−', '×']);
            labels.len() > 1 && labels[0] != labels[1] && !is_value && labels.iter().all(is_target)
        }
        // The fillers of other languages are too many to list.
        None => {
            let capitals = words.iter().filter(|word| !word.starts_with(char::is_lowercase));
            let labels = capitals.filter_map(|word| label(word, count)).filter(is_letter);
            !is_english && labels.filter(is_target).count() > 1
        }
    }
}

/// Whether an option is about the others as a whole: "All of the above", "Keine davon", "Both are true".
fn sums_up_others(option: &str, count: usize) -> bool {
    let spaced = spaced_words(option);
    let starts_with_count =
        [" 以上", " all three ", " all four "].iter().any(|start| spaced.starts_with(start));
    // The spaces at both ends give two empty parts, so this is at most three words.
    let is_short = spaced.split(' ').count() < 6;
    mentions(&spaced, PHRASES)
        || WHOLE_OPTIONS.split(',').any(|whole| whole == spaced.trim())
        || starts_with_count && is_short
        || UNSPACED_PHRASES.split(' ').any(|phrase| option.contains(phrase))
        || quantifies_others(option, &spaced, count)
}

/// Whether a word such as "all" or "none" in an option can only mean the other options.
fn quantifies_others(option: &str, spaced: &str, count: usize) -> bool {
    let says = |list: &WordList| spaced.split_whitespace().any(|word| list.has(word));
    if !says(&QUANTIFIERS) {
        return false;
    }
    // Alone, these are answers in their own right.
    let is_plain_answer = is_exactly_among(spaced.trim(), "none any nada rien nichts ничего нет");
    let says_nothing_else =
        !is_plain_answer && bare_labels(option, count).is_some_and(|labels| labels.is_empty());
    let is_english = mentions(spaced, "all,both,none,any,each,either,neither,every");
    let ends_in_pointer = ["listed ", "mentioned ", "above "].iter().any(|end| spaced.ends_with(end));
    says_nothing_else
        || says(&POINTERS) && !is_english
        || mentions(spaced, "all,both,none") && ends_in_pointer
}

/// Refuses an item whose options cannot be moved, edited or shown one at a time.
pub(crate) fn independent_options(item: &Item) -> Result<(), LeftOut> {
    let is_english = language::is_english(item);
    let refers = |option: &String| {
        sums_up_others(option, item.options.len()) || names_others(option, item, is_english)
    };
    if item.options.iter().any(refers) {
        Err(LeftOut::CrossReference)
    } else if !is_english && language::of(item).is_none() {
        Err(LeftOut::OtherLanguage)
    } else {
        Ok(())
    }
}

/// Refuses an item whose right option joins a wrong one with more, as "cats and dogs" does "cats".
/// Without the right one beside it, that one is true.
pub(in crate::perturb) fn exclusive_options(item: &Item) -> Result<(), LeftOut> {
    let right = &item.options[item.gold];
    let spaced = spaced_words(right);
    let is_part = |option: &String| {
        let part = spaced_words(option);
        let words = || part.split_whitespace().filter(|word| !is_exactly_among(word, "a an the and"));
        part.len() < spaced.len()
            && !mentions(&part, "only")
            && words().next().is_some()
            && words().all(|word| mentions(&spaced, word))
    };
    let joins = (mentions(&spaced, "and,both") || right.contains('&')) && !mentions(&spaced, "between,over");
    if joins && item.options.iter().any(is_part) { Err(LeftOut::CrossReference) } else { Ok(()) }
}

/// Refuses an item whose question speaks of "option A" or "the last choice", or lists the options itself.
pub(crate) fn no_labels_in_question(item: &Item) -> Result<(), LeftOut> {
    let question = &item.question;
    let words = tokens(question);
    let names_one = |[first, second]: &[String; 2]| {
        let first = first.to_lowercase();
        // In "answer a question" and "the answer I gave", neither is a label.
        let is_label = match label(second, item.options.len()) {
            Some(Label::Letter(_)) => second != "a" || question.contains("a)"),
            Some(Label::Numeral(_)) => {
                is_exactly_among(&first, "option options choice choices") && second != "I"
            }
            None => false,
        };
        OPTION_NOUNS.has(&first) && is_label
            || is_exactly_among(&first, "first second third fourth last")
                && is_exactly_among(second, "option options choice")
    };
    let lists_them = [["(A)", "(B)"], ["\nA. ", "\nB. "], ["\nA) ", "\nB) "], [" A) ", " B) "]]
        .iter()
        .any(|marks| marks.iter().all(|mark| question.contains(mark)));
    if lists_them || words.array_windows().any(names_one) { Err(LeftOut::NeedsOptions) } else { Ok(()) }
}
