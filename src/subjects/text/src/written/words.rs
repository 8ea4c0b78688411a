//! Compares written words. Case, spacing and a sentence's punctuation do not count, and symbols do.

/// Marks that may stand around a whole answer: quotes and Markdown's emphasis, and then brackets.
const QUOTES: [[char; 2]; 4] = [['*', '*'], ['\'', '\''], ['‘', '’'], ['$', '$']];
const BRACKETS: [[char; 2]; 3] = [['(', ')'], ['[', ']'], ['{', '}']];

/// What is inside one of `pairs`, if that encloses all of `text`.
fn inside<'a>(text: &'a str, pairs: &[[char; 2]]) -> Option<&'a str> {
    pairs.iter().find_map(|&[open, close]| {
        let inner = text.strip_prefix(open)?.strip_suffix(close)?;
        // In "(a+b)*(c+d)" the first bracket closes early.
        let closes_early = open != close && inner.chars().find(|&c| c == open || c == close) == Some(close);
        Some(inner.trim()).filter(|inner| !inner.is_empty() && !closes_early)
    })
}

/// A line without a bullet, a full stop or quotes around it.
fn unquoted(line: &str) -> &str {
    let line = line.trim();
    let mut text =
        line.strip_prefix("- ").filter(|entry| entry.starts_with(char::is_alphabetic)).unwrap_or(line);
    while let Some(inner) = inside(text.trim_end_matches('.'), &QUOTES) {
        text = inner;
    }
    text.trim_end_matches('.')
}

/// `line` in a form that can be compared, unless it is empty.
pub(super) fn normalised(line: &str) -> Option<String> {
    let text = unquoted(line);
    let chars: Vec<char> = inside(text, &BRACKETS).unwrap_or(text).to_lowercase().chars().collect();
    let mut plain = String::new();
    // What was passed over since the last character that was kept.
    let mut after_space = false;
    let mut after_mark = false;
    for (index, &c) in chars.iter().enumerate() {
        let is_punctuation = is_punctuation(&chars, index);
        if is_punctuation || c.is_whitespace() {
            after_space = true;
            after_mark |= is_punctuation;
            continue;
        }
        let separates_words = after_space && c.is_alphanumeric() && plain.ends_with(char::is_alphanumeric);
        if separates_words || after_mark && !plain.is_empty() {
            plain.push(' ');
        }
        after_space = false;
        after_mark = false;
        plain.push(match c {
            '−' | '–' => '-',
            '’' => '\'',
            '♯' => '#',
            _ => c,
        });
    }
    // An answer can be a punctuation mark.
    Some(if plain.is_empty() { line.trim().into() } else { plain }).filter(|plain| !plain.is_empty())
}

/// Whether the character at `index` punctuates a sentence, and is no symbol that belongs to the answer.
fn is_punctuation(chars: &[char], index: usize) -> bool {
    const ALWAYS: &str = ",;?\"“”‘`—…¿¡«»。、，！？「」";
    let near =
        |offset: isize| index.checked_add_signed(offset).and_then(|at| chars.get(at)).map_or(' ', |&c| c);
    let are_letters = |offsets: [isize; 2]| offsets.into_iter().all(|offset| near(offset).is_alphabetic());
    // As in "f'" and "5!", but not "dogs'" and "yes!".
    let follows_symbol = near(-1).is_alphanumeric() && !are_letters([-1, -2]);
    match chars[index] {
        '.' => !near(1).is_alphanumeric(),
        ':' => !(near(-1).is_numeric() && near(1).is_numeric()),
        '!' => !follows_symbol && near(1) != '=',
        '\'' | '’' => !follows_symbol || near(1).is_alphabetic(),
        '-' => are_letters([-1, -2]) && are_letters([1, 2]),
        c => ALWAYS.contains(c),
    }
}

/// Whether two lines give the same answer.
pub(super) fn are_same(written: &str, key: &str) -> bool {
    let [first, second] =
        [written, key].map(|line| Some(unquoted(line)).filter(|text| inside(text, &BRACKETS).is_some()));
    // A list may come in brackets or without, but the interval (0, 1) is not [0, 1].
    let brackets_agree = first.zip(second).is_none_or(|(first, second)| first[..1] == second[..1]);
    brackets_agree && normalised(written).is_some_and(|answer| Some(answer) == normalised(key))
}
