//! Texts and their labels in two files, line by line, as TweetEval has them.

use brittle_base::format::quote;

use crate::formats::decode;
use crate::table::{Table, check_size};
use crate::{Place, ReadError};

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
    let aligned = |texts: usize| {
        let path = &paths[texts];
        let stem = path.strip_suffix("text.txt").or_else(|| path.strip_suffix("texts.txt"))?;
        let folder = &path[..path.rfind(['/', '\\']).map_or(0, |slash| slash + 1)];
        Some((find(stem, &["labels.txt", "label.txt"])?, find(folder, &["mapping.txt"])))
    };
    let partners: Vec<_> = (0..paths.len()).map(aligned).collect();
    let is_partner =
        |index| partners.iter().flatten().any(|&(labels, names)| labels == index || names == Some(index));
    let set = |index: usize| match partners[index] {
        Some((labels, names)) => Some(FileSet::Aligned { texts: index, labels, names }),
        None => (!is_partner(index)).then_some(FileSet::Single(index)),
    };
    (0..paths.len()).filter_map(set).collect()
}

pub(crate) fn read(texts: &[u8], labels: &[u8], names: Option<&[u8]>) -> Result<Table, ReadError> {
    let (texts, labels) = (decode(texts)?, decode(labels)?);
    let (texts, labels) = (texts.trim_end().lines(), labels.trim_end().lines());
    match (texts.clone().count(), labels.clone().count()) {
        (texts, labels) if texts != labels => return Err(ReadError::Unaligned { texts, labels }),
        (rows, _) => check_size(rows, 2)?,
    }
    let mut table = Table::default();
    let columns = [table.add_column("text")?, table.add_column("label")?];
    for ((text, label), line) in texts.zip(labels).zip(1..) {
        if !text.trim().is_empty() || !label.trim().is_empty() {
            let row = table.add_row(Place::at(line))?;
            table.set(row, columns[0], text)?;
            table.set(row, columns[1], label)?;
        }
    }
    if let Some(names) = names {
        table.columns[columns[1]].classes = class_names(&decode(names)?)?;
    }
    Ok(table)
}

/// A name on each line, alone or after its number.
fn class_names(text: &str) -> Result<Vec<String>, ReadError> {
    let lines = text.lines().map(str::trim).filter(|line| !line.is_empty()).take(1_000).enumerate();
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
