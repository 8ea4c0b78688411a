//! CIFAR-10's binary batches: a label's byte and three planes of 32 by 32, over and over.

use std::io::Read;

use brittle_image::album::Encoding;

use super::entry::Entry;
use super::gather::{Found, Gather, parts};
use super::{AlbumError, paths};
use crate::formats::decode;

pub(super) const CLASSES: [&str; 10] =
    ["airplane", "automobile", "bird", "cat", "deer", "dog", "frog", "horse", "ship", "truck"];
/// The file that names the classes, one on each line.
pub(super) const NAMES: &str = "batches.meta.txt";
const MAX_NAMES_BYTES: u64 = 1_000_000;
const SIDE: usize = 32;
const RECORD: u64 = 1 + 3 * (SIDE * SIDE) as u64;

/// One that is cut short or of CIFAR-100 counts too, so that it gets a message.
pub(super) fn is_batch(entry: &Entry) -> bool {
    let is_whole = |record| entry.size > 0 && entry.size.is_multiple_of(record);
    is_whole(RECORD) || is_whole(RECORD + 1) || entry.name().contains("_batch")
}

pub(super) fn read(files: &[&Entry], all: &[Entry], gather: &mut Gather) -> Result<(), AlbumError> {
    gather.expect(files.iter().map(|file| file.size / RECORD).fold(0, u64::saturating_add))?;
    for (entry, part) in parts(files) {
        if !entry.size.is_multiple_of(RECORD) {
            return Err(
                entry.refuse("it is cut short, or no batch of CIFAR-10; CIFAR-100 can be read as Parquet")
            );
        }
        let classes = classes(entry, all)?;
        gather.declare(&classes);
        let failed = |error| entry.failed(error);
        let ((stretch, encoding), mut stream) =
            (entry.stretch().map_err(failed)?, entry.open().map_err(failed)?);
        let mut record = [0; RECORD as usize];
        for index in 0..entry.size / RECORD {
            stream.read_exact(&mut record).map_err(failed)?;
            let label = classes.get(usize::from(record[0])).ok_or_else(|| {
                entry.refuse(format!(
                    "image {} has the label {}, but there are {} classes",
                    index + 1,
                    record[0],
                    classes.len()
                ))
            })?;
            let place =
                (encoding == Encoding::File).then_some((entry.file, stretch.start + index * RECORD + 1));
            let stored = gather.store(&record[1..], place, Encoding::Planes([SIDE; 2]))?;
            let found = Found { id: (index + 1).to_string(), label: Some(label.clone()), ..Found::default() };
            gather.add(found.within(part), Ok(stored));
        }
    }
    Ok(())
}

fn classes(batch: &Entry, all: &[Entry]) -> Result<Vec<String>, AlbumError> {
    let path = format!("{}{NAMES}", paths::folder(&batch.path));
    let Some(entry) = all.iter().find(|entry| entry.path == path) else {
        return Ok(CLASSES.map(String::from).into());
    };
    let bytes = entry.bytes(MAX_NAMES_BYTES)?;
    let text = decode(&bytes).map_err(|error| entry.error(error))?;
    Ok(text.lines().map(str::trim).filter(|line| !line.is_empty()).take(256).map(String::from).collect())
}
