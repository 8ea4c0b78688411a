//! Which language a question is in, as far as the guards and the padding need to know.
//!
//! It counts function words, which decide a question of five words, where statistics on letters do not.

use crate::item::Item;
use crate::lexicon::WordList;

/// A language whose references to other options are known, with model-written wordings for `option-length`.
pub(super) struct Language {
    /// Words that are common in it and are not English. A language with a script of its own needs none.
    function_words: WordList,
    /// What joins a clause to an option.
    pub comma: &'static str,
    /// A long clause that says nothing.
    pub padding: &'static str,
    /// What stands between an option and its repeat.
    pub restating: &'static str,
}

// Indices of `LANGUAGES`. Those before Russian are written in Latin letters.
const ENGLISH: usize = 0;
const RUSSIAN: usize = 7;
const CHINESE: usize = 8;
const JAPANESE: usize = 9;
/// The index that stands for every language that is not listed.
const OTHER: usize = LANGUAGES.len();

/// After this many English words and no other, the rest of an item need not be read.
const ENOUGH_ENGLISH: usize = 3;

/// A question with this many long words, none of which looks English, is in some other language.
const MANY_UNLISTED_WORDS: usize = 4;

static LANGUAGES: [Language; 10] = [
    // English
    Language {
        function_words: WordList::new(
            "the and what which who whom whose how why when where does did are were that this these with \
             from it its not you your has have by be if than would following",
        ),
        comma: ", ",
        padding: "if one reads the question in its usual sense and takes the wording as it is given",
        restating: "which is to say, putting the same point in more words and in full",
    },
    // Spanish
    Language {
        function_words: WordList::new(
            "qué que cuál cuáles cual quién cuánt* cómo dónde cuándo el la los las del de en es un una por \
             para se al tiene tienen fue está siguiente* más primero todas ninguna anteriores",
        ),
        comma: ", ",
        padding: "si se lee la pregunta en su sentido habitual y se toma el enunciado tal como está",
        restating: "es decir, expresando lo mismo con más palabras y por completo",
    },
    // French
    Language {
        function_words: WordList::new(
            "quel quelle* quels lequel laquelle qui que qu quoi combien pourquoi où le la les des du de en \
             un une est sont et dans sur au aux ont été pas parmi suivant* toutes aucune réponses",
        ),
        comma: ", ",
        padding: "si l’on lit la question dans son sens habituel et que l’on prend l’énoncé tel qu’il est",
        restating: "c’est-à-dire, pour dire la même chose en plus de mots et en entier",
    },
    // German
    Language {
        function_words: WordList::new(
            "welch* wer wie wo wann warum der das den dem des ein eine* ist sind und nicht von mit zu im für \
             auf haben wird wurde kam zuerst folgende* alle keine",
        ),
        comma: ", ",
        padding: "wenn man die Frage im üblichen Sinn liest und den Wortlaut so nimmt, wie er dasteht",
        restating: "das heißt, um dasselbe mit mehr Worten und vollständig zu sagen",
    },
    // Portuguese
    Language {
        function_words: WordList::new(
            "qual quais quem que quantos quantas quanto onde quando como os da das dos de em um uma é são \
             não foi tem têm para por na mais primeiro seguinte* todas nenhuma anteriores",
        ),
        comma: ", ",
        padding: "se lermos a pergunta no seu sentido habitual e tomarmos o enunciado tal como está",
        restating: "ou seja, dizendo o mesmo com mais palavras e por extenso",
    },
    // Italian
    Language {
        function_words: WordList::new(
            "qual quale quali chi che cosa quanti quante quanto quando perché il lo la le gli di del della \
             dei delle nel nella un una è sono hanno più prima seguenti tutte nessuna",
        ),
        comma: ", ",
        padding: "se si legge la domanda nel suo senso abituale e si prende il testo così com’è",
        restating: "vale a dire, per esprimere lo stesso concetto con più parole e per intero",
    },
    // Dutch
    Language {
        function_words: WordList::new(
            "welk welke wat wie waar waarom hoe hoeveel wanneer de het een en van zijn niet op voor heeft \
             hebben wordt werd kwam eerst volgende alle geen",
        ),
        comma: ", ",
        padding: "als men de vraag in de gewone zin leest en de bewoording neemt zoals die er staat",
        restating: "dat wil zeggen, om hetzelfde met meer woorden en voluit te zeggen",
    },
    // Russian
    Language {
        function_words: WordList::new(""),
        comma: ", ",
        padding: "если понимать вопрос в его обычном смысле и принимать формулировку такой, как она дана",
        restating: "то есть, если сказать то же самое подробнее и полностью",
    },
    // Chinese
    Language {
        function_words: WordList::new(""),
        comma: "，",
        padding: "如果按通常的意思理解题目并照原样看待其措辞的话",
        restating: "也就是说，用更多的话把同样的意思说完整",
    },
    // Japanese
    Language {
        function_words: WordList::new(""),
        comma: "、",
        padding: "設問を通常の意味で読み、文言をそのまま受け取るならば",
        restating: "すなわち、同じことをより多くの言葉で省略せずに言えば",
    },
];

/// Function words of further languages in Latin letters, which would otherwise pass for a listed one.
static OTHER_FUNCTION_WORDS: WordList = WordList::new(
    "jak* któr* kter* ile jest się czy vilk* vad är och hvilk* hvad hva og ikke mikä mitkä mely* hangi* \
     nedir bir apa yang adalah berapa este sunt și quin quina quins quines és els amb ano ang nini gani koji \
     koja",
);
/// Letters that none of the listed languages has.
const OTHER_LETTERS: &str = "åøæłąęśżźćńčřěůšžđığşőűășțơưіїєґўђјљњћџ";
/// English words that other languages have too, or that are too rare in questions to be counted.
static SHARED_WORDS: WordList = WordList::new(
    "a an in is of to on at as was do can for or all about after before between ever into \
    made many most never only over some their there they through under very will *ing *ly *ght *ous *ness",
);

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

/// What the words of an item say about its language.
#[derive(Default)]
struct Evidence {
    /// The weight of the words that point to each language, with [`OTHER`] last.
    votes: [usize; OTHER + 1],
    /// Whether one of [`SHARED_WORDS`] was seen.
    has_shared_word: bool,
    /// Whether a word of the question has an accented letter.
    has_accent: bool,
    /// The question's words of over three bytes that are neither names nor English function words.
    unlisted_words: usize,
}

impl Evidence {
    fn add(&mut self, word: &str, is_name: bool, is_in_question: bool) {
        let lower = word.to_lowercase();
        let has_latin = word.contains(|c: char| c.is_ascii());
        if word.contains(is_unspaced) {
            // Such a run holds many words, of about two characters each.
            let language = if word.contains(is_kana) { JAPANESE } else { CHINESE };
            self.votes[language] += word.chars().count().div_ceil(2);
        } else if !is_name && !lower.is_ascii() && lower.contains(|c| OTHER_LETTERS.contains(c)) {
            // In Cyrillic, it must outvote the words around it, which all count as Russian.
            self.votes[OTHER] += if has_latin { 2 } else { 6 };
        } else if word.contains(is_cyrillic) {
            // Only look-alike letters put two scripts in one word.
            self.votes[if has_latin { ENGLISH } else { RUSSIAN }] += 1;
        } else if !has_latin && word.chars().count() > 2 || word.contains(|c| c > '\u{2fff}') {
            // It is in some other script. One or two Greek letters are more likely a symbol.
            self.votes[OTHER] += 1;
        } else if LANGUAGES[ENGLISH].function_words.has(&lower) {
            self.votes[ENGLISH] += 1;
        } else if !is_name {
            for (votes, language) in self.votes.iter_mut().zip(&LANGUAGES) {
                *votes += usize::from(language.function_words.has(&lower));
            }
            self.votes[OTHER] += usize::from(OTHER_FUNCTION_WORDS.has(&lower));
            self.has_shared_word |= SHARED_WORDS.has(&lower);
            self.has_accent |= is_in_question && has_latin && !word.is_ascii();
            self.unlisted_words += usize::from(is_in_question && word.len() > 3);
        }
    }

    fn is_surely_english(&self) -> bool {
        self.votes[ENGLISH] >= ENOUGH_ENGLISH && self.votes.iter().sum::<usize>() == self.votes[ENGLISH]
    }

    fn language(self) -> usize {
        let Self { mut votes, has_shared_word, has_accent, unlisted_words } = self;
        // Japanese has Chinese characters too.
        if votes[JAPANESE] > 0 {
            votes[JAPANESE] += votes[CHINESE];
        }
        // Reversed, so that the first of equals wins.
        match (0..=OTHER).rev().max_by_key(|&index| votes[index]) {
            // One word proves little: "den" and "van" are English too.
            Some(index) if index < RUSSIAN && votes[index] == 1 && has_shared_word && !has_accent => ENGLISH,
            Some(index) if votes[index] > 0 => index,
            _ if has_shared_word || !has_accent && unlisted_words < MANY_UNLISTED_WORDS => ENGLISH,
            _ => OTHER,
        }
    }
}

/// The index of an item's language. A question with too few words to tell, such as a sum, counts as English.
fn detect(item: &Item) -> usize {
    let mut evidence = Evidence::default();
    for (text_index, text) in [&item.question].into_iter().chain(&item.options).enumerate() {
        let is_question = text_index == 0;
        let words = || text.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
        let starts_with_name = words().next().is_some_and(|word| word.len() < 4)
            && words().nth(1).is_some_and(|word| word.starts_with(char::is_uppercase));
        for (index, word) in words().enumerate() {
            if evidence.is_surely_english() {
                return ENGLISH;
            }
            // A name, as in "El Niño", says nothing of the words around it.
            let is_name =
                word.starts_with(char::is_uppercase) && (index > 0 || !is_question || starts_with_name);
            evidence.add(word, is_name, is_question);
        }
    }
    evidence.language()
}

/// An item's language, if it is one of the listed.
pub(super) fn of(item: &Item) -> Option<&'static Language> {
    LANGUAGES.get(detect(item))
}

pub(super) fn is_english(item: &Item) -> bool {
    detect(item) == ENGLISH
}
