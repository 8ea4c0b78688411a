//! From a file as people save it to an upright RGB picture.

use std::io::Cursor;

use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader};

use crate::Picture;

/// The largest image file, in bytes.
pub const MAX_BYTES: u64 = 50_000_000;
/// The most pixels in an image.
pub const MAX_PIXELS: u64 = 64_000_000;
/// The most that one side may be a multiple of the other.
const MAX_ASPECT: u64 = 100;
/// The most bytes that an image may take once it is decoded. Deep pixels take up to 16 bytes each, and wasm
/// cannot recover from a failed allocation.
const MAX_DECODED_BYTES: u64 = 6 * MAX_PIXELS;

/// Why a file gives no picture. The message follows "skipped, because".
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum DecodeError {
    #[error("it is empty")]
    Empty,
    #[error("it is larger than the limit of {} MB", MAX_BYTES / 1_000_000)]
    TooLarge,
    #[error("it has more than the limit of {} megapixels", MAX_PIXELS / 1_000_000)]
    TooManyPixels,
    #[error("it would take too much memory to decode; save it smaller, or with 8 bits a channel")]
    TooMuchMemory,
    #[error("one side is more than {MAX_ASPECT} times as long as the other")]
    TooNarrow,
    #[error("it is damaged or cut short")]
    Damaged,
    #[error("it is {0}, which Brittle cannot read; save it as JPEG")]
    Unsupported(&'static str),
    #[error("it is not a JPEG, PNG, WebP, GIF, BMP or TIFF image")]
    Unknown,
}

/// Decodes a JPEG, PNG, WebP, GIF, BMP or TIFF file, whatever its name. What is transparent becomes white,
/// and an animation gives its first frame.
pub fn decode(bytes: &[u8]) -> Result<Picture, DecodeError> {
    if bytes.len() as u64 > MAX_BYTES {
        return Err(DecodeError::TooLarge);
    }
    let format = format_of(bytes)?;
    let mut decoder =
        ImageReader::with_format(Cursor::new(bytes), format).into_decoder().map_err(decode_error)?;
    let (width, height) = decoder.dimensions();
    let short = u64::from(width.min(height));
    let long = u64::from(width.max(height));
    if short * long > MAX_PIXELS {
        return Err(DecodeError::TooManyPixels);
    } else if short == 0 || format == ImageFormat::Jpeg && !jpeg_ends(bytes) {
        return Err(DecodeError::Damaged);
    } else if long > MAX_ASPECT * short {
        return Err(DecodeError::TooNarrow);
    } else if decoder.total_bytes() > MAX_DECODED_BYTES {
        return Err(DecodeError::TooMuchMemory);
    }
    let orientation = decoder.orientation().unwrap_or(Orientation::NoTransforms);
    let mut image = DynamicImage::from_decoder(decoder).map_err(decode_error)?;
    image.apply_orientation(orientation);
    let width = image.width() as usize;
    let height = image.height() as usize;
    let rgb = if image.has_alpha() { over_white(&image.into_rgba8()) } else { image.into_rgb8().into_raw() };
    Ok(Picture { width, height, rgb })
}

fn format_of(bytes: &[u8]) -> Result<ImageFormat, DecodeError> {
    use ImageFormat::{Bmp, Gif, Jpeg, Png, Tiff, WebP};
    // AVIF and HEIC files start with a box whose type and brand are in bytes 4 to 12.
    match (bytes.get(4..12), image::guess_format(bytes)) {
        _ if bytes.is_empty() => Err(DecodeError::Empty),
        (_, Ok(format @ (Jpeg | Png | WebP | Gif | Bmp | Tiff))) => Ok(format),
        (Some(b"ftypavif" | b"ftypavis"), _) => Err(DecodeError::Unsupported("an AVIF image")),
        (Some(b"ftypheic" | b"ftypheix" | b"ftyphevc" | b"ftypmif1" | b"ftypmsf1"), _) => {
            Err(DecodeError::Unsupported("a HEIC image"))
        }
        _ => Err(DecodeError::Unknown),
    }
}

fn decode_error(error: ImageError) -> DecodeError {
    match error {
        ImageError::Limits(_) => DecodeError::TooMuchMemory,
        ImageError::Unsupported(_) => DecodeError::Unsupported("in a rare variant of its format"),
        _ => DecodeError::Damaged,
    }
}

/// Whether the end marker follows the first scan. The decoder would fill a cut file with grey, and the
/// headers may hold a thumbnail with an end marker of its own.
fn jpeg_ends(mut rest: &[u8]) -> bool {
    const START_OF_SCAN: u8 = 0xda;
    const END_OF_IMAGE: [u8; 2] = [0xff, 0xd9];
    loop {
        rest = match rest {
            [0xff, START_OF_SCAN, scans @ ..] => {
                return scans.windows(2).rev().any(|pair| pair == END_OF_IMAGE);
            }
            // These markers start a segment that gives its own length, so it is skipped whole.
            [0xff, 0xc0..=0xcf | 0xdb..=0xfe, high, low, ..] => {
                rest.get(2 + usize::from(u16::from_be_bytes([*high, *low]))..).unwrap_or_default()
            }
            [_, after @ ..] => after,
            [] => return false,
        };
    }
}

fn over_white(rgba: &[u8]) -> Vec<u8> {
    let blend = |value: u8, alpha: u8| 255 - ((u32::from(255 - value) * u32::from(alpha) + 127) / 255) as u8;
    let mut rgb = Vec::with_capacity(rgba.len() / 4 * 3);
    for &[red, green, blue, alpha] in rgba.as_chunks().0 {
        rgb.extend([red, green, blue].map(|value| blend(value, alpha)));
    }
    rgb
}
