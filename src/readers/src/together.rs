//! Files that were given at once: texts with their labels, shards of one table, or a table for each subject.

use brittle_base::data::MAX_FILE_BYTES;
use brittle_base::data::mapping::Mapping;
use brittle_base::format::{count, quote};

use crate::table::Table;
use crate::{FileSet, ReadError, ReadOutcome, aligned, apply, formats, group_files};

const EXTENSIONS: [&str; 10] =
    ["csv", "tsv", "txt", "json", "jsonl", "ndjson", "xlsx", "parquet", "gz", "zst"];
/// Files beside the data that tell of it.
const ABOUT: [&str; 7] =
    ["readme", "license", "licence", "citation", "dataset_info", "dataset_infos", "state"];
const SPLITS: [&str; 7] = ["train", "training", "test", "dev", "val", "valid", "validation"];

/// A file to read.
pub struct DataFile {
    /// Its name, or its path within a folder that was given.
    pub name: String,
    /// Its content.
    pub bytes: Vec<u8>,
}

impl FileSet {
    /// The indices of its files, the one with the questions first.
    pub fn members(self) -> Vec<usize> {
        match self {
            Self::Single(index) => vec![index],
            Self::Aligned { texts, labels, names } => [texts, labels].into_iter().chain(names).collect(),
        }
    }
}

/// Which of a folder's files hold data, in the order of their paths: those of a known kind that lie least deep.
pub fn data_files(paths: &[impl AsRef<str>]) -> Vec<usize> {
    let path = |index: usize| paths[index].as_ref();
    let is_data = |&index: &usize| {
        let name = file_name(path(index)).to_lowercase();
        let is_hidden = path(index).split('/').any(|part| part.starts_with(['.', '~']) || part == "__MACOSX");
        let is_known = |(stem, end)| EXTENSIONS.contains(&end) && !ABOUT.contains(&stem);
        // A file on its own may have any ending.
        let is_alone = paths.len() == 1 && !name.starts_with("readme") && name != ".ds_store";
        is_alone || !is_hidden && name.rsplit_once('.').is_some_and(is_known)
    };
    let mut files: Vec<_> = (0..paths.len()).filter(is_data).collect();
    let depth = |index: usize| path(index).matches('/').count();
    let least = files.iter().map(|&index| depth(index)).min();
    files.retain(|&index| Some(depth(index)) == least);
    files.sort_by_key(|&index| path(index));
    files
}

/// Whether a file that starts with these bytes is a run's report, samples or CSV, and so no part of a
/// folder's data.
pub fn is_export(start: &[u8]) -> bool {
    let signatures = ["\u{feff}model,condition,label,", "\u{feff}model,item,condition,", "{\n  \"format\": "];
    let start = String::from_utf8_lossy(&start[..start.len().min(1000)]);
    let is_sample = ["{\"item\":", "{\"model\":"].iter().any(|key| start.starts_with(key))
        && start.contains("\"condition\":\"baseline\",\"gold\":");
    is_sample || signatures.iter().any(|signature| start.starts_with(signature))
}

/// Reads files that make one data set, in the order of their names. Also returns the set's name.
pub fn read_together(files: &[DataFile], mapping: &Mapping) -> (String, ReadOutcome) {
    let mut files = Vec::from_iter(files);
    if !files.iter().all(|file| is_export(&file.bytes)) {
        files.retain(|file| !is_export(&file.bytes));
    }
    files.sort_by_key(|file| &file.name);
    let sets = group_files(&Vec::from_iter(files.iter().map(|file| &file.name)));
    let paths: Vec<&str> = sets.iter().map(|set| &files[set.members()[0]].name[..]).collect();
    let read = |set: FileSet| match set {
        FileSet::Single(index) => formats::read_shown(&files[index].name, &files[index].bytes, mapping),
        FileSet::Aligned { texts, labels, names } => aligned::read(
            &files[texts].bytes,
            &files[labels].bytes,
            names.map(|names| &files[names].bytes[..]),
        ),
    };
    let first = paths.first().map_or("", |path| file_name(path));
    if let [set] = sets[..] {
        return (first.into(), apply(mapping, || read(set)));
    }
    let reading = apply(mapping, || {
        if files.iter().map(|file| file.bytes.len() as u64).sum::<u64>() > MAX_FILE_BYTES {
            return Err(ReadError::TooLarge);
        }
        let mut whole = Table::default();
        for ((&set, path), subject) in sets.iter().zip(&paths).zip(subjects(&paths)?) {
            let joined = read(set).and_then(|table| whole.append(table, path, subject));
            joined.map_err(|error| error.in_file(path))?;
        }
        Ok(whole)
    });
    (format!("{first} and {}", count(sets.len().saturating_sub(1), "more file")), reading)
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or_default()
}

/// What sets each file apart, such as `anatomy` of `anatomy_test.csv`. It is empty for shards.
fn subjects(paths: &[&str]) -> Result<Vec<String>, ReadError> {
    let words = |path: &&str| {
        let mut words: Vec<String> = path.split(['/', '_', '-', '.', ' ']).map(String::from).collect();
        while words.pop_if(|word| EXTENSIONS.contains(&&*word.to_lowercase())).is_some() {}
        let is_shard = |word: &String| word.len() > 3 && word.starts_with('0') && word.parse::<u32>().is_ok();
        words.truncate(words.iter().position(is_shard).unwrap_or(words.len()));
        words
    };
    let mut all: Vec<Vec<String>> = paths.iter().map(words).collect();
    let split = |words: &Vec<String>| {
        SPLITS.into_iter().find(|split| words.iter().any(|word| word.eq_ignore_ascii_case(split)))
    };
    let splits: Vec<_> =
        all.iter().zip(paths).filter_map(|(words, path)| Some((split(words)?, path))).collect();
    if let Some((first, path)) = splits.first() {
        if let Some((_, other)) = splits.iter().find(|(split, _)| split != first) {
            return Err(ReadError::Mapping(format!(
                "{} and {} are of different splits, which must not be mixed. Give the files or the folder of one split.",
                quote(path),
                quote(other)
            )));
        } else if splits.len() == all.len() {
            all.iter_mut().for_each(|words| words.retain(|word| !word.eq_ignore_ascii_case(first)));
        }
    }
    let is_alike = all.iter().all(|words| *words == all[0]);
    Ok(all.iter().map(|words| if is_alike { String::new() } else { words.join("_") }).collect())
}
