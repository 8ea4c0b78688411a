//! Parquet as the Hugging Face Hub writes it: image files in a column such as `image.bytes`.

use std::collections::HashSet;
use std::io::{self, Read};
use std::panic::AssertUnwindSafe;

use brittle_base::data::MAX_FILE_BYTES;
use brittle_base::format::quote;
use brittle_image::album::Encoding;
use parquet::basic::Type;
use parquet::column::reader::ColumnReader;
use parquet::data_type::ByteArray;
use parquet::file::metadata::ParquetMetaDataReader;
use parquet::file::reader::FileReader;
use parquet::schema::types::SchemaDescriptor;

use super::columns::Columns;
use super::entry::{Entry, check_image_size};
use super::gather::{Gather, parts};
use super::{AlbumError, cifar, idx};
use crate::ReadError;
use crate::formats::guarded;
use crate::formats::parquet::{self as format, malformed};

const MAX_FOOTER_BYTES: u64 = 20_000_000;
const IMAGENETTE: [&str; 10] = [
    "tench",
    "English springer",
    "cassette player",
    "chain saw",
    "church",
    "French horn",
    "garbage truck",
    "gas pump",
    "golf ball",
    "parachute",
];

/// Goes by the footer alone.
pub(super) fn has_images(entry: &Entry) -> bool {
    let last = |count: u64| {
        let start = entry.size.checked_sub(count).filter(|_| count <= MAX_FOOTER_BYTES)?;
        if entry.zipped.is_none() {
            return entry.shelf.read(entry.file, start..entry.size).ok();
        }
        let (mut stream, mut bytes) =
            (entry.open().ok().filter(|_| entry.size <= MAX_FILE_BYTES)?, Vec::new());
        io::copy(&mut stream.by_ref().take(start), &mut io::sink()).ok()?;
        stream.read_to_end(&mut bytes).ok().map(|_| bytes)
    };
    let footer = last(8).and_then(|end| last(u64::from(u32::from_le_bytes(*end.first_chunk()?)) + 8));
    let metadata = |footer: Vec<u8>| {
        guarded("Parquet", || ParquetMetaDataReader::decode_metadata(&footer).map_err(malformed)).ok()
    };
    footer
        .and_then(metadata)
        .is_some_and(|metadata| image_column(metadata.file_metadata().schema_descr(), None).is_some())
}

/// The leaf of the column called `wanted`, or else the first that holds images.
fn image_column(schema: &SchemaDescriptor, wanted: Option<&str>) -> Option<usize> {
    schema.columns().iter().position(|leaf| {
        let is_wanted = |name: &str| {
            wanted.is_none_or(|wanted| wanted.trim_end_matches(".bytes").eq_ignore_ascii_case(name))
        };
        let fits = match leaf.path().parts() {
            [name, bytes] => bytes == "bytes" && name != "audio" && is_wanted(name),
            [name] => {
                ["image", "img"].contains(&name.as_str())
                    && leaf.logical_type_ref().is_none()
                    && is_wanted(name)
            }
            _ => false,
        };
        fits && leaf.physical_type() == Type::BYTE_ARRAY && leaf.max_rep_level() == 0
    })
}

pub(super) fn read(name: &str, files: &[&Entry], gather: &mut Gather) -> Result<(), AlbumError> {
    for (entry, part) in parts(files) {
        let bytes = entry.bytes(MAX_FILE_BYTES)?;
        let read = AssertUnwindSafe(|| read_file(&format!("{name}/{}", entry.path), bytes, part, gather));
        guarded("Parquet", read).map_err(|error| entry.error(error))??;
    }
    Ok(())
}

/// The outer error is the file's, and the inner one the whole set's.
fn read_file(
    name: &str,
    bytes: Vec<u8>,
    part: Option<&str>,
    gather: &mut Gather,
) -> Result<Result<(), AlbumError>, ReadError> {
    let opened = format::open(bytes)?;
    let (file, rows) = (&opened.0, opened.1);
    if let Err(error) = gather.expect(rows as u64) {
        return Ok(Err(error));
    }
    let (table, wanted) = (format::read(&opened)?, gather.mapping.question.as_deref());
    let schema = file.metadata().file_metadata().schema_descr();
    let images = image_column(schema, wanted).ok_or_else(|| {
        ReadError::Mapping(format!(
            "The file has no column of images called {}.",
            quote(wanted.unwrap_or("image"))
        ))
    })?;
    let heading = table.columns[images].name.replace(".bytes", ".path");
    let paths = table.columns.iter().position(|column| column.name == heading && heading.ends_with(".path"));
    let mut columns = Columns::find(&table, &[images, paths.unwrap_or(images)], gather.mapping)?;
    columns.is_for_old_pin = gather.is_for_old_pin;
    let paths =
        paths.filter(|&paths| HashSet::<_>::from_iter(table.columns[paths].cells.filled()).len() == rows);
    let classes = columns.label.map_or(Vec::new(), |label| class_names(name, &table.columns[label].classes));
    gather.declare(&classes);
    let mut row = 0;
    for group in 0..file.num_row_groups() {
        let reader = file.get_row_group(group).and_then(|group| group.get_column_reader(images));
        let ColumnReader::ByteArrayColumnReader(mut reader) = reader.map_err(malformed)? else {
            return Err(malformed("its images are not bytes"));
        };
        while row < rows {
            let mut value = Vec::<ByteArray>::new();
            if reader.read_records(1, Some(&mut Vec::new()), None, &mut value).map_err(malformed)?.0 == 0 {
                break;
            }
            let id = paths.map_or((row + 1).to_string(), |paths| table.cell(row, paths).into());
            let mut found = columns.row(row, id)?.within(part);
            if let Some(class) =
                found.label.as_ref().and_then(|label| classes.get(label.parse::<usize>().ok()?))
            {
                found.label = Some(class.clone());
            }
            let bytes = value.first().map_or(&[][..], ByteArray::data);
            match check_image_size(bytes.len() as u64).map(|()| gather.store(bytes, None, Encoding::File)) {
                Ok(Ok(stored)) => gather.add(found, Ok(stored)),
                Ok(Err(error)) => return Ok(Err(error)),
                Err(reason) => gather.add(found, Err(reason)),
            }
            row += 1;
        }
    }
    Ok(Ok(()))
}

/// The file's own names, unless they are missing or just numbers and its path names a known set.
fn class_names(path: &str, own: &[String]) -> Vec<String> {
    let path = path.to_lowercase().replace(['-', '_'], "").replace("cifar100", "");
    let known = [("imagenette", IMAGENETTE), ("fashionmnist", idx::FASHION), ("cifar10", cifar::CLASSES)];
    match known.into_iter().find(|(set, _)| path.contains(set)) {
        Some((_, names)) if own.iter().all(|name| name.parse::<u32>().is_ok()) => {
            names.map(String::from).into()
        }
        // ImageNet has two classes called “crane”, which must not merge.
        _ if HashSet::<_>::from_iter(own).len() < own.len() => {
            (0..own.len()).map(|index| index.to_string()).collect()
        }
        _ => own.to_vec(),
    }
}
