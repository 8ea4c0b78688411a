//! Which language a question is in, as far as the guards and the padding need to know.
//!
//! It counts function words, which decide a question of five words, where statistics on letters do not.

use super::words::is_listed;
use crate::item::Item;

/// A language whose references to other options are known, with model-written wordings for `option-length`.
pub(super) struct Language {
    /// Common in it, and no word of English. A language with a script of its own is known by that.
    function_words: &'static str,
    /// What joins a clause to an option.
    pub comma: &'static str,
    /// Says nothing, at length.
    pub padding: &'static str,
    /// Stands between an option and its repeat.
    pub restating: &'static str,
}

const fn language(function_words: &'static str, padding: &'static str, restating: &'static str) -> Language {
    Language { function_words, comma: ", ", padding, restating }
}

const ENGLISH: usize = 0;
const RUSSIAN: usize = 7;
const CHINESE: usize = 8;
const JAPANESE: usize = 9;
/// The place, among the counts, of every language that is not listed.
const OTHER: usize = LANGUAGES.len();

/// After this many English words and no other, the rest of an item need not be read.
const ENOUGH: usize = 3;

static LANGUAGES: [Language; 10] = [
    language(
        "the and what which who whom whose how why when where does did are were that this these with from it its \
        not you your has have by be if than would following",
        "if one reads the question in its usual sense and takes the wording as it is given",
        "which is to say, putting the same point in more words and in full",
    ),
    language(
        "qué que cuál cuáles cual quién cuánt* cómo dónde cuándo el la los las del de en es un una por para se al \
        tiene tienen fue está siguiente* más primero todas ninguna anteriores",
        "si se lee la pregunta en su sentido habitual y se toma el enunciado tal como está",
        "es decir, expresando lo mismo con más palabras y por completo",
    ),
    language(
        "quel quelle* quels lequel laquelle qui que qu quoi combien pourquoi où le la les des du de en un une est \
        sont et dans sur au aux ont été pas parmi suivant* toutes aucune réponses",
        "si l’on lit la question dans son sens habituel et que l’on prend l’énoncé tel qu’il est",
        "c’est-à-dire, pour dire la même chose en plus de mots et en entier",
    ),
    language(
        "welch* wer wie wo wann warum der das den dem des ein eine* ist sind und nicht von mit zu im für auf haben \
        wird wurde kam zuerst folgende* alle keine",
        "wenn man die Frage im üblichen Sinn liest und den Wortlaut so nimmt, wie er dasteht",
        "das heißt, um dasselbe mit mehr Worten und vollständig zu sagen",
    ),
    language(
        "qual quais quem que quantos quantas quanto onde quando como os da das dos de em um uma é são não foi tem \
        têm para por na mais primeiro seguinte* todas nenhuma anteriores",
        "se lermos a pergunta no seu sentido habitual e tomarmos o enunciado tal como está",
        "ou seja, dizendo o mesmo com mais palavras e por extenso",
    ),
    language(
        "qual quale quali chi che cosa quanti quante quanto quando perché il lo la le gli di del della dei delle \
        nel nella un una è sono hanno più prima seguenti tutte nessuna",
        "se si legge la domanda nel suo senso abituale e si prende il testo così com’è",
        "vale a dire, per esprimere lo stesso concetto con più parole e per intero",
    ),
    language(
        "welk welke wat wie waar waarom hoe hoeveel wanneer de het een en van zijn niet op voor heeft hebben wordt \
        werd kwam eerst volgende alle geen",
        "als men de vraag in de gewone zin leest en de bewoording neemt zoals die er staat",
        "dat wil zeggen, om hetzelfde met meer woorden en voluit te zeggen",
    ),
    language(
        "",
        "если понимать вопрос в его обычном смысле и принимать формулировку такой, как она дана",
        "то есть, если сказать то же самое подробнее и полностью",
    ),
    Language {
        comma: "，",
        ..language(
            "",
            "如果按通常的意思理解题目并照原样看待其措辞的话",
            "也就是说，用更多的话把同样的意思说完整",
        )
    },
    Language {
        comma: "、",
        ..language(
            "",
            "設問を通常の意味で読み、文言をそのまま受け取るならば",
            "すなわち、同じことをより多くの言葉で省略せずに言えば",
        )
    },
];

/// Of other languages in Latin letters, which would else pass for one of those above.
const OTHER_FUNCTION_WORDS: &str = "jak* któr* kter* ile jest się czy vilk* vad är och hvilk* hvad hva og ikke \
    mikä mitkä mely* hangi* nedir bir apa yang adalah berapa este sunt și quin quina quins quines és els amb ano \
    ang nini gani koji koja";
/// Letters that none of the listed languages has.
const OTHER_LETTERS: &str = "åøæłąęśżźćńčřěůšžđığşőűășțơưіїєґўђјљњћџ";
/// English, but words of other languages too, or too rare among questions to be counted.
const SHARED_WORDS: &str = "a an in is of to on at as was do can for or all about after before between ever into \
    made many most never only over some their there they through under very will *ing *ly *ght *ous *ness";

fn is_han(c: char) -> bool {
    matches!(c, '\u{4e00}'..='\u{9fff}')
}

fn is_kana(c: char) -> bool {
    matches!(c, '\u{3041}'..='\u{30ff}')
}

fn is_cyrillic(c: char) -> bool {
    matches!(c, '\u{400}'..='\u{4ff}')
}

/// Whether it is of a script that has no spaces between its words.
pub(super) fn is_unspaced(c: char) -> bool {
    is_han(c) || is_kana(c)
}

/// The place of an item's language. A question with too few words to tell, such as a sum, counts as English.
fn detect(item: &Item) -> usize {
    let mut counts = [0; OTHER + 1];
    let (mut has_shared, mut unknown, mut has_accent) = (false, 0, false);
    for (place, text) in [&item.question].into_iter().chain(&item.options).enumerate() {
        let words = || text.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
        let starts_with_name = words().next().is_some_and(|word| word.len() < 4)
            && words().nth(1).is_some_and(|word| word.starts_with(char::is_uppercase));
        for (index, word) in words().enumerate() {
            if counts[ENGLISH] >= ENOUGH && counts.iter().sum::<usize>() == counts[ENGLISH] {
                return ENGLISH;
            }
            let (lower, has_latin) = (word.to_lowercase(), word.contains(|c: char| c.is_ascii()));
            // A name, as in "El Niño", says nothing of the words around it.
            let is_name =
                word.starts_with(char::is_uppercase) && (index > 0 || place > 0 || starts_with_name);
            if word.contains(is_unspaced) {
                counts[if word.contains(is_kana) { JAPANESE } else { CHINESE }] +=
                    word.chars().count().div_ceil(2);
            } else if !is_name && lower.contains(|c| OTHER_LETTERS.contains(c)) {
                counts[OTHER] += if has_latin { 2 } else { 6 };
            } else if word.contains(is_cyrillic) {
                // Only look-alike letters put two scripts in one word.
                counts[if has_latin { ENGLISH } else { RUSSIAN }] += 1;
            } else if !has_latin && word.chars().count() > 2 || word.contains(|c| c > '\u{2fff}') {
                counts[OTHER] += 1;
            } else if is_listed(&lower, LANGUAGES[ENGLISH].function_words) {
                counts[ENGLISH] += 1;
            } else if !is_name {
                let lists = LANGUAGES.iter().map(|known| known.function_words).chain([OTHER_FUNCTION_WORDS]);
                counts
                    .iter_mut()
                    .zip(lists)
                    .for_each(|(count, list)| *count += usize::from(is_listed(&lower, list)));
                has_shared |= is_listed(&lower, SHARED_WORDS);
                has_accent |= place == 0 && has_latin && !word.is_ascii();
                unknown += usize::from(place == 0 && word.len() > 3);
            }
        }
    }
    if counts[JAPANESE] > 0 {
        counts[JAPANESE] += counts[CHINESE];
    }
    match (0..=OTHER).rev().max_by_key(|&place| counts[place]) {
        // One word proves little: "den" and "van" are English too.
        Some(place) if place < RUSSIAN && counts[place] == 1 && has_shared && !has_accent => ENGLISH,
        Some(place) if counts[place] > 0 => place,
        _ if has_shared || !has_accent && unknown < 4 => ENGLISH,
        _ => OTHER,
    }
}

/// An item's language, if it is one of the listed.
pub(super) fn of(item: &Item) -> Option<&'static Language> {
    LANGUAGES.get(detect(item))
}

pub(super) fn is_english(item: &Item) -> bool {
    detect(item) == ENGLISH
}
