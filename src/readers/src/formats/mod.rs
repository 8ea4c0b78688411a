//! Tells a file's format, and reads it into a table.

mod aiken;
mod delimited;
mod extras;
mod frames;
mod grid;
mod json;
mod packed;
pub(crate) mod parquet;
mod scan;
mod xlsx;
mod zstd_pages;

use std::borrow::Cow;
use std::panic::{self, UnwindSafe};

use brittle_base::data::MAX_FILE_BYTES;
use brittle_base::data::mapping::Mapping;
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};

pub(crate) use self::extras::Extras;
use crate::ReadError;
use crate::table::Table;

/// The most bytes in one row of a text file, which is parsed whole.
const MAX_ROW_BYTES: usize = 4_000_000;

/// How a workbook's numbers and dates become text.
#[derive(Clone, Copy, PartialEq)]
enum Numbers {
    /// `0.5` and `2024-01-02`, to calculate with.
    Stored,
    /// `50%` and `2 Jan`, as their author saw them.
    Shown,
}

/// A file as a table, with a workbook's numbers as they are stored.
pub(crate) fn read(name: &str, bytes: &[u8], mapping: &Mapping) -> Result<Table, ReadError> {
    read_as(name, bytes, mapping, Numbers::Stored)
}

/// The same, with a workbook's numbers as it shows them.
pub(crate) fn read_shown(name: &str, bytes: &[u8], mapping: &Mapping) -> Result<Table, ReadError> {
    read_as(name, bytes, mapping, Numbers::Shown)
}

/// The content decides the format, and the name only where that leaves doubt.
fn read_as(name: &str, bytes: &[u8], mapping: &Mapping, numbers: Numbers) -> Result<Table, ReadError> {
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(ReadError::TooLarge);
    }
    let (name, unpacked) = (name.to_lowercase(), guarded("compressed data", || packed::unpack(bytes))?);
    let bytes = unpacked.as_deref().unwrap_or(bytes);
    let extension = name.rsplit('.').find(|end| !["gz", "zst"].contains(end)).unwrap_or_default();
    let unsupported = |what: &str, remedy| Err(ReadError::Unsupported { what: what.into(), remedy });
    match bytes {
        [b'P', b'A', b'R', b'1', ..] => guarded("Parquet", || parquet::read(&parquet::open(bytes.to_vec())?)),
        [b'P', b'K', 3, 4, ..] => guarded("xlsx", || xlsx::read(bytes, mapping, numbers)),
        [0x89, b'P', b'N', b'G', ..] | [0xff, 0xd8, 0xff, ..] => Err(ReadError::Images),
        [0xd0, 0xcf, 0x11, 0xe0, ..] => {
            unsupported("an old or password-protected Office file", "Save it as xlsx, without a password")
        }
        _ if extension == "tar" || extension == "tgz" => unsupported("a tar archive", "Unpack it first"),
        _ if extension == "bin" && bytes.contains(&0) => unsupported(
            "binary data, such as images",
            "Test images on the Images page, or with an image model",
        ),
        _ => {
            let text = decode(bytes)?;
            let text = unfence(&text);
            let start = text.trim_start();
            let first = start.strip_prefix('[').unwrap_or(start).trim_start().strip_prefix('{');
            if start.starts_with("version https://git-lfs") {
                unsupported("a Git LFS pointer", "Download the file that it stands for")
            } else if ["jsonl", "ndjson", "json"].contains(&extension)
                || first.is_some_and(|rest| rest.trim_start().starts_with('"'))
            {
                json::read(text)
            } else if start.lines().next().and_then(scan::split).is_some() {
                scan::read(text)
            } else if !["csv", "tsv"].contains(&extension) && aiken::is_aiken(text) {
                aiken::read(text)
            } else {
                delimited::read(text, mapping)
            }
        }
    }
}

/// A table less the code fence that it has in a chat or a README. Its lines keep their numbers.
fn unfence(text: &str) -> &str {
    let inner = text.trim().strip_prefix("```").and_then(|rest| rest.strip_suffix("```"));
    inner.and_then(|inner| inner.find('\n').map(|end| &inner[end..])).unwrap_or(text)
}

/// A file's text in whatever encoding, with lines that end in `\n`. It is copied only if it has to change.
pub(crate) fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, ReadError> {
    let (mut text, _, malformed) = encoding(bytes).decode(bytes);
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

fn encoding(bytes: &[u8]) -> &'static encoding_rs::Encoding {
    // The detector would say the same, but it reads only a few megabytes a second.
    if str::from_utf8(bytes).is_ok() {
        return encoding_rs::UTF_8;
    }
    // Other encodings are seldom valid UTF-8 by chance, so this is UTF-8 with some damage.
    let (valid, invalid) = bytes.utf8_chunks().fold((0, 0), |(valid, invalid), chunk| {
        let accented = chunk.valid().chars().filter(|c| !c.is_ascii()).count();
        (valid + accented, invalid + usize::from(!chunk.invalid().is_empty()))
    });
    if valid > invalid {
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

/// The decoders of binary formats panic on some damaged files.
pub(crate) fn guarded<T, E: From<ReadError>>(
    format: &'static str,
    read: impl FnOnce() -> Result<T, E> + UnwindSafe,
) -> Result<T, E> {
    panic::catch_unwind(read)
        .unwrap_or_else(|_| Err(malformed(format, "its data does not match its description").into()))
}

pub(crate) fn malformed(format: &'static str, cause: impl ToString) -> ReadError {
    let cause = cause.to_string().chars().filter(|c| !c.is_control()).take(200).collect();
    ReadError::Malformed { format, cause }
}

fn too_long() -> String {
    format!("it is longer than {} MB", MAX_ROW_BYTES / 1_000_000)
}
