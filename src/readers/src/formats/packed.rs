//! Files that are compressed whole, such as `quiz.jsonl.gz`.

use std::io::{self, Read};

use flate2::read::MultiGzDecoder;
use ruzstd::decoding::StreamingDecoder;

use super::malformed;
use crate::ReadError;
use crate::limits::MAX_UNPACKED_BYTES;

/// What a gzip or Zstandard file holds; nothing for any other file.
pub(super) fn unpack(bytes: &[u8]) -> Result<Option<Vec<u8>>, ReadError> {
    let mut content = Vec::new();
    // One byte more than the limit shows that the file is past it.
    let max_bytes = MAX_UNPACKED_BYTES + 1;
    match bytes {
        [0x1f, 0x8b, ..] => {
            let mut reader = MultiGzDecoder::new(bytes).take(max_bytes as u64);
            reader.read_to_end(&mut content).map_err(|error| malformed("gzip", error))?;
        }
        [0x28, 0xb5, 0x2f, 0xfd, ..] => {
            append_zstd(bytes, &mut content, max_bytes).map_err(|error| malformed("Zstandard", error))?;
        }
        _ => return Ok(None),
    }
    if content.len() < max_bytes { Ok(Some(content)) } else { Err(ReadError::UnpacksTooLarge) }
}

/// Unpacks Zstandard frames until `content` has `max_bytes` bytes.
pub(super) fn append_zstd(mut frames: &[u8], content: &mut Vec<u8>, max_bytes: usize) -> io::Result<()> {
    while !frames.is_empty() && content.len() < max_bytes {
        let frame = StreamingDecoder::new(&mut frames).map_err(io::Error::other)?;
        frame.take((max_bytes - content.len()) as u64).read_to_end(content)?;
    }
    Ok(())
}
