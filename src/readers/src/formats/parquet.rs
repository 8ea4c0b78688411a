//! Parquet, read column by column. Each leaf of the schema is a column, such as `choices.text`.

use std::borrow::Cow;

use bytes::Bytes;
use parquet::basic::Compression;
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::DataType;
use parquet::file::metadata::{FileMetaData, ParquetMetaData};
use parquet::file::reader::FileReader;
use parquet::schema::types::{ColumnDescriptor, Type};
use serde_json::Value;

use super::zstd_pages::ParquetFile;
use crate::limits::{MAX_CELLS, MAX_UNPACKED_BYTES};
use crate::table::{BYTES, Table, check_size};
use crate::{Location, ReadError};

const BATCH_ROWS: usize = 256;

pub(crate) fn malformed(cause: impl ToString) -> ReadError {
    super::malformed("Parquet", cause.to_string().trim_start_matches("Parquet error: "))
}

/// A file that is within the limits.
pub(crate) struct CheckedFile {
    pub file: ParquetFile,
    pub rows: usize,
}

pub(crate) fn open(bytes: Vec<u8>) -> Result<CheckedFile, ReadError> {
    let length = bytes.len();
    let file = ParquetFile::new(Bytes::from(bytes)).map_err(malformed)?;
    let rows = check_declared(file.metadata(), length)?;
    check_pages(&file)?;
    Ok(CheckedFile { file, rows })
}

/// The JSON that the Hub's library puts in a footer, which names the classes. It is null if there is none.
fn hub_metadata(metadata: &FileMetaData) -> Value {
    let pair = metadata.key_value_metadata().into_iter().flatten().find(|pair| pair.key == "huggingface");
    let json = pair.and_then(|pair| pair.value.as_deref()).filter(|json| json.len() <= super::MAX_ROW_BYTES);
    json.and_then(|json| serde_json::from_str(json).ok()).unwrap_or_default()
}

pub(crate) fn read(&CheckedFile { ref file, rows }: &CheckedFile) -> Result<Table, ReadError> {
    let metadata = file.metadata().file_metadata();
    let hub = hub_metadata(metadata);
    let mut table = Table::default();
    for row in 1..=rows {
        table.add_row(Location::at(row))?;
    }
    for (column, leaf) in metadata.schema_descr().columns().iter().enumerate() {
        let name = leaf_name(metadata.schema(), leaf);
        table.add_column(&name)?;
        let classes = hub["info"]["features"][&name]["names"].as_array().into_iter().flatten();
        table.columns[column].classes = classes.filter_map(Value::as_str).map(String::from).collect();
        let mut writer = Writer { table: &mut table, leaf, column, rows: 0 };
        for group in 0..file.num_row_groups() {
            let reader = file.get_row_group(group).and_then(|group| group.get_column_reader(column));
            writer.copy_group(reader.map_err(malformed)?)?;
        }
        if writer.rows != rows {
            return Err(malformed("a column has fewer rows than the file declares"));
        }
    }
    Ok(table)
}

/// The number of rows, if what the footer declares is within the limits and can be unpacked.
fn check_declared(metadata: &ParquetMetaData, length: usize) -> Result<usize, ReadError> {
    let size = |declared: i64| usize::try_from(declared).unwrap_or(usize::MAX);
    let rows =
        metadata.row_groups().iter().map(|group| size(group.num_rows())).fold(0, usize::saturating_add);
    check_size(rows, metadata.file_metadata().schema_descr().num_columns())?;
    let mut budget = Budget::default();
    for chunk in metadata.row_groups().iter().flat_map(|group| group.columns()) {
        budget.spend(size(chunk.uncompressed_size()), size(chunk.num_values()))?;
        let start = chunk.dictionary_page_offset().unwrap_or(chunk.data_page_offset());
        if size(start).saturating_add(size(chunk.compressed_size())) > length {
            return Err(malformed("a column lies outside the file"));
        }
        let codec = match chunk.compression() {
            Compression::BROTLI(_) => "Brotli",
            Compression::LZO => "LZO",
            _ => continue,
        };
        let advice = "Save it with Snappy, gzip or Zstandard";
        return Err(ReadError::Unsupported { what: format!("Parquet compressed with {codec}"), advice });
    }
    Ok(rows)
}

/// Checks the pages themselves against the limits. The footer may understate, and a page of a few bytes can
/// repeat a value billions of times.
fn check_pages(file: &impl FileReader) -> Result<(), ReadError> {
    let mut budget = Budget::default();
    for group in 0..file.num_row_groups() {
        let group = file.get_row_group(group).map_err(malformed)?;
        for column in 0..group.num_columns() {
            for page in group.get_column_page_reader(column).map_err(malformed)? {
                let page = page.map_err(malformed)?;
                budget.spend(page.buffer().len(), page.num_values() as usize)?;
            }
        }
    }
    Ok(())
}

/// How much a file has unpacked to so far.
#[derive(Default)]
struct Budget {
    bytes: usize,
    values: usize,
}

impl Budget {
    fn spend(&mut self, bytes: usize, values: usize) -> Result<(), ReadError> {
        self.bytes = self.bytes.saturating_add(bytes);
        self.values = self.values.saturating_add(values);
        if self.bytes > MAX_UNPACKED_BYTES || self.values > MAX_CELLS {
            Err(ReadError::UnpacksTooLarge)
        } else {
            Ok(())
        }
    }
}

/// A leaf's path, without the `list.element` that Parquet puts inside every list.
fn leaf_name(root: &Type, leaf: &ColumnDescriptor) -> String {
    use parquet::basic::ConvertedType::LIST;
    let mut node = root;
    let mut names = Vec::new();
    // How many of the next parts belong to a list's wrapping.
    let mut hidden = 0;
    for part in leaf.path().parts() {
        let Some(child) =
            node.is_group().then(|| node.get_fields().iter().find(|field| field.name() == part)).flatten()
        else {
            break;
        };
        node = child;
        if hidden == 0 {
            names.push(part.as_str());
        }
        hidden = match hidden {
            _ if node.get_basic_info().converted_type() == LIST => 2,
            // An older layout has no element inside its repeated group.
            2 if node.is_group() && node.get_fields().len() == 1 => 1,
            _ => 0,
        };
    }
    names.join(".")
}

/// Copies one leaf into the table.
struct Writer<'a> {
    table: &'a mut Table,
    leaf: &'a ColumnDescriptor,
    column: usize,
    /// How many rows have been begun.
    rows: usize,
}

impl Writer<'_> {
    fn copy_group(&mut self, reader: ColumnReader) -> Result<(), ReadError> {
        fn show<T: ToString>(value: &T) -> Cow<'_, str> {
            value.to_string().into()
        }
        match reader {
            ColumnReader::ByteArrayColumnReader(reader) => {
                self.copy(reader, |bytes| str::from_utf8(bytes.data()).unwrap_or(BYTES).into())
            }
            ColumnReader::BoolColumnReader(reader) => self.copy(reader, show),
            ColumnReader::Int32ColumnReader(reader) => self.copy(reader, show),
            ColumnReader::Int64ColumnReader(reader) => self.copy(reader, show),
            ColumnReader::FloatColumnReader(reader) => self.copy(reader, show),
            ColumnReader::DoubleColumnReader(reader) => self.copy(reader, show),
            ColumnReader::Int96ColumnReader(reader) => self.copy(reader, |_| BYTES.into()),
            ColumnReader::FixedLenByteArrayColumnReader(reader) => self.copy(reader, |_| BYTES.into()),
        }
    }

    fn copy<T: DataType>(
        &mut self,
        mut reader: ColumnReaderImpl<T>,
        show: fn(&T::T) -> Cow<'_, str>,
    ) -> Result<(), ReadError> {
        let is_list = self.leaf.max_rep_level() > 0;
        // Parquet gives two levels for each slot. A repetition level of 0 starts a row, and a definition
        // level below this one stands for a null.
        let max_definition = self.leaf.max_def_level();
        loop {
            let mut definition_levels = Vec::new();
            let mut repetition_levels = Vec::new();
            let mut values = Vec::new();
            let read = reader.read_records(
                BATCH_ROWS,
                Some(&mut definition_levels),
                Some(&mut repetition_levels),
                &mut values,
            );
            let (_, _, slots) = read.map_err(malformed)?;
            if slots == 0 {
                return Ok(());
            }
            let mut values = values.iter();
            for slot in 0..slots {
                self.rows += usize::from(repetition_levels.get(slot).is_none_or(|&depth| depth == 0));
                let row = self.rows.checked_sub(1).filter(|&row| row < self.table.row_count());
                let row = row.ok_or_else(|| malformed("a column has more rows than the file declares"))?;
                let depth = definition_levels.get(slot).copied().unwrap_or(max_definition);
                match (depth == max_definition).then(|| values.next()).flatten().map(show) {
                    Some(text) if is_list => self.table.push_element(row, self.column, &text)?,
                    Some(text) => self.table.set(row, self.column, &text)?,
                    // A null element keeps its position, so that the later ones keep theirs.
                    None if is_list && depth >= self.leaf.repeated_ancestor_def_level() => {
                        self.table.push_element(row, self.column, "")?
                    }
                    None => {}
                }
            }
        }
    }
}
