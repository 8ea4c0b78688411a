//! Files that are compressed whole, such as `quiz.jsonl.gz`.

use std::io::{self, Read};

use flate2::read::MultiGzDecoder;
use ruzstd::decoding::StreamingDecoder;

use super::malformed;
use crate::ReadError;
use crate::table::MAX_UNPACKED_BYTES;

/// What a gzip or Zstandard file holds; nothing for any other file.
pub(super) fn unpack(bytes: &[u8]) -> Result<Option<Vec<u8>>, ReadError> {
    let (mut content, most) = (Vec::new(), MAX_UNPACKED_BYTES + 1);
    match bytes {
        [0x1f, 0x8b, ..] => {
            let mut reader = MultiGzDecoder::new(bytes).take(most as u64);
            reader.read_to_end(&mut content).map_err(|error| malformed("gzip", error))?;
        }
        [0x28, 0xb5, 0x2f, 0xfd, ..] => {
            append_zstd(bytes, &mut content, most).map_err(|error| malformed("Zstandard", error))?;
        }
        _ => return Ok(None),
    }
    if content.len() < most { Ok(Some(content)) } else { Err(ReadError::UnpacksTooLarge) }
}

/// Unpacks Zstandard frames until `content` has `most` bytes.
pub(super) fn append_zstd(mut frames: &[u8], content: &mut Vec<u8>, most: usize) -> io::Result<()> {
    while !frames.is_empty() && content.len() < most {
        let frame = StreamingDecoder::new(&mut frames).map_err(io::Error::other)?;
        frame.take((most - content.len()) as u64).read_to_end(content)?;
    }
    Ok(())
}
