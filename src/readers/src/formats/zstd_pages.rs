//! Parquet's Zstandard pages. The `parquet` crate unpacks them with a C library, and the site builds without
//! a C compiler for wasm, so it is told that they are not compressed and they are unpacked here.

use std::sync::Arc;

use bytes::Bytes;
use parquet::basic::Compression;
use parquet::bloom_filter::Sbbf;
use parquet::column::page::{Page, PageMetadata, PageReader};
use parquet::errors::{ParquetError, Result};
use parquet::file::metadata::{ParquetMetaData, ParquetMetaDataReader, RowGroupMetaData};
use parquet::file::reader::{FileReader, RowGroupReader, SerializedPageReader};
use parquet::record::reader::RowIter;
use parquet::schema::types::Type;

use super::packed::append_zstd;

/// A Parquet file in memory.
pub(crate) struct ParquetFile {
    bytes: Arc<Bytes>,
    metadata: ParquetMetaData,
}

impl ParquetFile {
    pub(super) fn new(bytes: Bytes) -> Result<Self> {
        Ok(Self { metadata: ParquetMetaDataReader::new().parse_and_finish(&bytes)?, bytes: bytes.into() })
    }
}

impl FileReader for ParquetFile {
    fn metadata(&self) -> &ParquetMetaData {
        &self.metadata
    }

    fn num_row_groups(&self) -> usize {
        self.metadata.num_row_groups()
    }

    fn get_row_group(&self, index: usize) -> Result<Box<dyn RowGroupReader + '_>> {
        Ok(Box::new(RowGroup { bytes: &self.bytes, metadata: self.metadata.row_group(index) }))
    }

    fn get_row_iter(&self, projection: Option<Type>) -> Result<RowIter<'_>> {
        RowIter::from_file(projection, self)
    }
}

struct RowGroup<'a> {
    bytes: &'a Arc<Bytes>,
    metadata: &'a RowGroupMetaData,
}

impl RowGroupReader for RowGroup<'_> {
    fn metadata(&self) -> &RowGroupMetaData {
        self.metadata
    }

    fn num_columns(&self) -> usize {
        self.metadata.num_columns()
    }

    fn get_column_page_reader(&self, index: usize) -> Result<Box<dyn PageReader>> {
        let chunk = self.metadata.column(index);
        let rows = usize::try_from(self.metadata.num_rows())?;
        if !matches!(chunk.compression(), Compression::ZSTD(_)) {
            return Ok(Box::new(SerializedPageReader::new(self.bytes.clone(), chunk, rows, None)?));
        }
        let raw = chunk.clone().into_builder().set_compression(Compression::UNCOMPRESSED).build()?;
        Ok(Box::new(ZstdPages {
            packed: SerializedPageReader::new(self.bytes.clone(), &raw, rows, None)?,
            bytes_left: usize::try_from(chunk.uncompressed_size())?,
        }))
    }

    fn get_column_bloom_filter(&self, _: usize) -> Option<&Sbbf> {
        None
    }

    fn get_row_iter(&self, projection: Option<Type>) -> Result<RowIter<'_>> {
        RowIter::from_row_group(projection, self)
    }
}

struct ZstdPages {
    packed: SerializedPageReader<Bytes>,
    /// How many more bytes the pages may unpack to, by the size that the column declares.
    bytes_left: usize,
}

impl PageReader for ZstdPages {
    fn get_next_page(&mut self) -> Result<Option<Page>> {
        let Some(mut page) = self.packed.get_next_page()? else { return Ok(None) };
        // A page of version 2 starts with its levels, which are never compressed.
        let (buffer, levels) = match &mut page {
            Page::DataPageV2 { is_compressed: false, .. } => return Ok(Some(page)),
            Page::DataPageV2 { buf, def_levels_byte_len, rep_levels_byte_len, .. } => {
                (buf, def_levels_byte_len.saturating_add(*rep_levels_byte_len) as usize)
            }
            Page::DataPage { buf, .. } | Page::DictionaryPage { buf, .. } => (buf, 0),
        };
        let misfit = || ParquetError::General("a page is not of the size that it declares".into());
        let (levels, frames) = buffer.split_at_checked(levels).ok_or_else(misfit)?;
        let mut content = levels.to_vec();
        append_zstd(frames, &mut content, self.bytes_left.saturating_add(1))?;
        self.bytes_left = self.bytes_left.checked_sub(content.len()).ok_or_else(misfit)?;
        *buffer = content.into();
        Ok(Some(page))
    }

    fn peek_next_page(&mut self) -> Result<Option<PageMetadata>> {
        self.packed.peek_next_page()
    }

    fn skip_next_page(&mut self) -> Result<()> {
        self.packed.skip_next_page()
    }
}

impl Iterator for ZstdPages {
    type Item = Result<Page>;

    fn next(&mut self) -> Option<Self::Item> {
        self.get_next_page().transpose()
    }
}
