//! Replaces the listed names and things in a word problem that has no slots.

use brittle_base::data::form::Form;
use brittle_base::draw::Draws;
use brittle_base::format::capitalize;

use super::lists::{
    AFTER_A_NOUN, BEFORE_A_NAME, DESCRIBING, GROUPS_BY_SEX, JOBS, KINDS, NAMES, PRONOUNS, THINGS, TITLES,
};
use crate::data::words::{Category, Noun};
use crate::item::Item;
use crate::perturb::guard;
use crate::perturb::words::{self, cased_like, is_among};
use crate::query::Query;

/// The most names, and the most things, that are replaced.
const MAX_NOUNS: usize = 8;

/// A run of letters, and what follows it up to the next.
#[derive(Clone, Default)]
struct Piece {
    word: String,
    gap: String,
}

/// The first piece has no word, so that every word has one before it.
fn split(text: &str) -> Vec<Piece> {
    let mut pieces = vec![Piece::default()];
    for c in text.chars() {
        let last = pieces.len() - 1;
        match c.is_alphabetic() {
            true if last == 0 || !pieces[last].gap.is_empty() => {
                pieces.push(Piece { word: c.into(), gap: String::new() })
            }
            true => pieces[last].word.push(c),
            false => pieces[last].gap.push(c),
        }
    }
    pieces.push(Piece::default());
    pieces
}

/// The item with other nouns, if it is a word problem with any that can safely go.
pub(super) fn replaced(item: &Item, condition: &str, draws: &mut Draws) -> Option<Query> {
    if !is_word_problem(item) {
        return None;
    }
    let (pieces, said) = (split(&item.question), guard::spaced_words(&item.question));
    let is_said =
        |word: &str| said.contains(&format!(" {} ", word.trim_start_matches("the ").to_lowercase()));
    let mut swaps: Vec<(Noun, Noun)> = Vec::new();
    let mut swap = |old: Noun, pool: Vec<Noun>, draws: &mut Draws| {
        let is_new = |noun: &Noun| {
            !is_said(&noun.one) && !is_said(&noun.many) && swaps.iter().all(|(_, new)| new != noun)
        };
        let mut pool: Vec<Noun> = pool.into_iter().filter(is_new).collect();
        (!pool.is_empty()).then(|| swaps.push((old, draws.take(&mut pool))))
    };

    let name = |name: &str| Noun { one: name.into(), many: format!("{name}s") };
    let says_any = |list: &str| list.split(' ').any(is_said);
    let has_both = (0..2).all(|sex| says_any(NAMES[sex]) || says_any(PRONOUNS[sex]));
    let shows_sex = says_any(GROUPS_BY_SEX) || has_both && PRONOUNS.into_iter().any(says_any);
    let names = (0..2).flat_map(|sex| NAMES[sex].split(' ').map(move |one| (one, sex)));
    for (old, sex) in names.filter(|(one, _)| is_said(one) && is_first_name(one, &pieces)).take(MAX_NOUNS) {
        let invented = Category::InventedNames.nouns();
        let titled = |noun: Noun| name(&format!("{} {}", TITLES[sex], noun.one));
        let pool = match (condition, shows_sex) {
            ("near", _) => NAMES[sex].split(' ').map(name).collect(),
            ("medium", true) => Noun::list(JOBS[sex]).collect(),
            ("medium", false) => Category::Jobs.nouns().collect(),
            (_, true) => invented.skip(1 - sex).step_by(2).map(titled).collect(),
            (_, false) => invented.collect(),
        };
        swap(name(old), pool, draws)?;
    }

    let things = THINGS.iter().flat_map(|list| Noun::list(list).map(move |noun| (noun, list)));
    let things: Vec<_> = things.filter(|(noun, _)| is_said(&noun.one) || is_said(&noun.many)).collect();
    let asked = item.question.trim_end().rsplit(". ").next().map(guard::spaced_words).unwrap_or_default();
    // A question that asks for neither a listed thing nor money may have its own word for their kind.
    let is_direct = asked.split(' ').any(|word| {
        is_among(word, "money cost pay spend spent change dollars earn")
            || things.iter().any(|(noun, _)| noun.many == word)
    });
    if is_direct && !says_any(KINDS) {
        let turn = 1 + draws.below(THINGS.len() - 1);
        for (old, list) in things.into_iter().filter(|(noun, _)| is_whole_noun(noun, &pieces)).take(MAX_NOUNS)
        {
            let other = THINGS.iter().cycle().skip_while(|kind| *kind != list).nth(turn)?;
            let pool = match condition {
                "near" => Noun::list(list).collect(),
                "medium" => Noun::list(other).collect(),
                _ => Category::RemoteThings.nouns().collect(),
            };
            swap(old, pool, draws)?;
        }
    }
    let rewritten = |text: &String| rewrite(text, &swaps);
    let (question, options) = (rewritten(&item.question), item.options.iter().map(rewritten).collect());
    (!swaps.is_empty()).then(|| Query { question, options, ..Query::from(item) })
}

/// Whether it states quantities and then asks for a number, so that its answer is no matter of knowledge.
fn is_word_problem(item: &Item) -> bool {
    let words = words::split(&item.question);
    let is_year = |word: &str| word.len() == 4 && ("1000".."2100").contains(&word) && !word.ends_with("00");
    item.form == Form::Number
        && item.shots.is_empty()
        && words.iter().filter(|word| words::is_number(&word.text) && !is_year(&word.text)).count() >= 2
        && words.iter().rev().skip(1).any(words::Word::ends_sentence)
        && !words.iter().any(|word| is_among(&word.text, "name names named called initials alphabetical"))
        && guard::not_about_wording(item).is_ok()
}

/// Whether `name` is, wherever it stands, the whole of a person's name. A word that starts alike may be
/// the same person's: Tim and Timothy.
fn is_first_name(name: &str, pieces: &[Piece]) -> bool {
    let is_capital = |piece: &Piece| piece.word.starts_with(char::is_uppercase);
    pieces
        .windows(3)
        .filter(|three| three[1].word.starts_with(&name[..3]) || three[1].word.eq_ignore_ascii_case(name))
        .all(|three| {
            let (before, own, after) = (&three[0], &three[1], &three[2]);
            let is_titled = before.gap == " " && is_capital(before) && !is_among(&before.word, BEFORE_A_NAME);
            let is_described =
                is_among(&before.word, DESCRIBING) && (before.gap == " " || is_capital(before));
            let goes_on = own.gap == " " && (is_capital(after) || after.word == "the");
            own.word == name && !(is_titled || is_described || goes_on || before.gap == "-" || own.gap == "-")
        })
}

/// Whether `noun` is, wherever it stands, a thing and not part of another's name.
fn is_whole_noun(noun: &Noun, pieces: &[Piece]) -> bool {
    let is = |piece: &Piece, form: &str| piece.word.eq_ignore_ascii_case(form);
    // A singular alone may be a colour, a flavour or a material.
    pieces.iter().any(|piece| is(piece, &noun.many))
        && pieces.windows(3).filter(|three| is(&three[1], &noun.one) || is(&three[1], &noun.many)).all(
            |three| {
                let (before, own, after) = (&three[0], &three[1], &three[2]);
                let is_compound =
                    is(own, &noun.one) && own.gap == " " && !is_among(&after.word, AFTER_A_NOUN);
                !(is_compound || before.gap.ends_with('-') || own.gap.starts_with('-'))
            },
        )
}

/// Swaps each noun, and repairs the article before it and the possessive after it.
fn rewrite(text: &str, swaps: &[(Noun, Noun)]) -> String {
    let mut pieces = split(text);
    for at in 1..pieces.len() - 1 {
        let (before, own) = (&pieces[at - 1], &pieces[at]);
        let mut forms = swaps.iter().flat_map(|(old, new)| [(&old.one, &new.one), (&old.many, &new.many)]);
        let Some((old, new)) = forms.find(|(old, _)| old.eq_ignore_ascii_case(&own.word)) else { continue };
        let is_name = old.starts_with(char::is_uppercase);
        let starts_sentence = at == 1 && before.gap.is_empty()
            || before.gap.trim_end_matches([' ', '"', '“']).ends_with(['.', '?', '!', '\n']);
        let word = match (is_name, starts_sentence) {
            (true, true) => capitalize(new),
            (true, false) => new.clone(),
            (false, _) => cased_like(&own.word, new),
        };
        // James' becomes Tom's, and pens' becomes nebulae's.
        let is_bare_possessive =
            old.ends_with('s') && ["' ", "’ "].iter().any(|mark| own.gap.starts_with(mark));
        if before.gap == " " && is_among(&before.word, "a an") {
            let article = if new.starts_with(['a', 'e', 'i', 'o', 'u']) { "an" } else { "a" };
            pieces[at - 1].word = cased_like(&before.word, article);
        }
        if is_bare_possessive && !word.ends_with('s') {
            pieces[at].gap = pieces[at].gap.replacen(' ', "s ", 1);
        }
        pieces[at].word = word;
    }
    pieces.into_iter().flat_map(|piece| [piece.word, piece.gap]).collect()
}
