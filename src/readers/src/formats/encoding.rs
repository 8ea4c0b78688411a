//! Turns bytes in any common encoding into text.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};

use crate::ReadError;

/// A file's text in whatever encoding, with lines that end in `\n`. It is copied only if it has to change.
pub(crate) fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, ReadError> {
    let (mut text, _, malformed) = detect_encoding(bytes).decode(bytes);
    if text.contains('\r') {
        text = text.replace("\r\n", "\n").into();
    }
    if text.contains('\r') {
        text = text.replace('\r', "\n").into();
    }
    let replaced = malformed.then(|| text.find(char::REPLACEMENT_CHARACTER)).flatten();
    match text.find('\0').into_iter().chain(replaced).min() {
        Some(at) => Err(ReadError::NotText(text[..at].split('\n').count())),
        None => Ok(text),
    }
}

fn detect_encoding(bytes: &[u8]) -> &'static encoding_rs::Encoding {
    // The detector would say the same, but it reads only a few megabytes a second.
    if str::from_utf8(bytes).is_ok() {
        return encoding_rs::UTF_8;
    }
    if is_damaged_utf8(bytes) {
        return encoding_rs::UTF_8;
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    let guess = detector.guess(None, Utf8Detection::Allow);
    // No Western word has £, ³, ¥ or ¹ before a letter, as “Łódź” and “Wałęsa” would.
    let is_polish =
        |pair: &[u8]| b"\xa3\xb3\xa5\xb9".contains(&pair[0]) && char::from(pair[1]).is_alphabetic();
    if guess == encoding_rs::WINDOWS_1250 && bytes.windows(2).any(is_polish) {
        return guess;
    }
    // A few loanwords are too little to go by: “crème brûlée” passes for the Czech-looking “crčme brűlée”.
    // Such a file is guessed as a page from a Western domain would be.
    let accented = guess.decode(bytes).0.chars().filter(|c| c.is_alphabetic() && !c.is_ascii()).count();
    if accented < 8 + bytes.len() / 200 { detector.guess(Some(b"uk"), Utf8Detection::Allow) } else { guess }
}

/// Whether more of the characters beyond ASCII are valid UTF-8 than not.
/// Other encodings are seldom valid by chance.
fn is_damaged_utf8(bytes: &[u8]) -> bool {
    let mut valid = 0;
    let mut invalid = 0;
    for chunk in bytes.utf8_chunks() {
        valid += chunk.valid().chars().filter(|c| !c.is_ascii()).count();
        invalid += usize::from(!chunk.invalid().is_empty());
    }
    valid > invalid
}
