//! Texts and their labels in two files, line by line, as TweetEval has them.

use brittle_base::format::quote;

use crate::formats::decode;
use crate::table::{Table, check_size};
use crate::{Location, ReadError};

/// How many lines of a file of classes are read.
const MAX_CLASS_LINES: usize = 1_000;

/// Files that make one data set, by their indices among the names given to [`group_files`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileSet {
    /// A file for [`read`](crate::read).
    Single(usize),
    /// Files for [`read_aligned`](crate::read_aligned).
    Aligned {
        /// `…text.txt`
        texts: usize,
        /// `…labels.txt`
        labels: usize,
        /// `mapping.txt`, in the same folder.
        names: Option<usize>,
    },
}

/// Which of the files with these names or paths belong together, in the order given.
pub fn group_files(names: &[impl AsRef<str>]) -> Vec<FileSet> {
    let paths: Vec<String> = names.iter().map(|name| name.as_ref().to_lowercase()).collect();
    let find = |start: &str, ends: &[&str]| {
        paths.iter().position(|path| path.strip_prefix(start).is_some_and(|end| ends.contains(&end)))
    };
    // For a file of texts, this gives its file of labels and any file of names.
    let partners_of = |texts: usize| {
        let path = &paths[texts];
        let stem = path.strip_suffix("text.txt").or_else(|| path.strip_suffix("texts.txt"))?;
        let folder = &path[..path.rfind(['/', '\\']).map_or(0, |slash| slash + 1)];
        Some((find(stem, &["labels.txt", "label.txt"])?, find(folder, &["mapping.txt"])))
    };
    let partners: Vec<_> = (0..paths.len()).map(partners_of).collect();
    let is_partner =
        |index| partners.iter().flatten().any(|&(labels, names)| labels == index || names == Some(index));
    let set = |index: usize| match partners[index] {
        Some((labels, names)) => Some(FileSet::Aligned { texts: index, labels, names }),
        None => (!is_partner(index)).then_some(FileSet::Single(index)),
    };
    (0..paths.len()).filter_map(set).collect()
}

pub(crate) fn read(texts: &[u8], labels: &[u8], names: Option<&[u8]>) -> Result<Table, ReadError> {
    let texts = decode(texts)?;
    let labels = decode(labels)?;
    let [texts, labels] = [&texts, &labels].map(|file| file.trim_end().lines());
    let [text_count, label_count] = [&texts, &labels].map(|lines| lines.clone().count());
    if text_count != label_count {
        return Err(ReadError::Unaligned { texts: text_count, labels: label_count });
    }
    check_size(text_count, 2)?;
    let mut table = Table::default();
    let text_column = table.add_column("text")?;
    let label_column = table.add_column("label")?;
    for ((text, label), line) in texts.zip(labels).zip(1..) {
        if !text.trim().is_empty() || !label.trim().is_empty() {
            let row = table.add_row(Location::at(line))?;
            table.set(row, text_column, text)?;
            table.set(row, label_column, label)?;
        }
    }
    if let Some(names) = names {
        table.columns[label_column].classes = class_names(&decode(names)?)?;
    }
    Ok(table)
}

/// The classes in a file that has a name on each line, alone or after its number.
fn class_names(text: &str) -> Result<Vec<String>, ReadError> {
    let lines = text.lines().map(str::trim).filter(|line| !line.is_empty()).take(MAX_CLASS_LINES).enumerate();
    let numbered = lines.map(|(index, line)| {
        let parts = line.split_once(char::is_whitespace);
        parts.and_then(|(number, name)| Some((number.parse().ok()?, name.trim()))).unwrap_or((index, line))
    });
    let mut numbered: Vec<(usize, &str)> = numbered.collect();
    numbered.sort_unstable();
    let name = |(index, (number, name)): (usize, (usize, &str))| {
        let gap = || format!("The classes must be numbered 0, 1, 2…, but {} is {number}.", quote(name));
        if index == number { Ok(name.into()) } else { Err(ReadError::Mapping(gap())) }
    };
    numbered.into_iter().enumerate().map(name).collect()
}
