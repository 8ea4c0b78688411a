//! How large a set of images may be.

/// The most files in a folder, or entries in zip archives, whatever they are.
pub const MAX_FILES: usize = 250_000;
/// The most folders inside one another.
pub const MAX_DEPTH: usize = 20;
/// The most bytes in a zip archive, packed or unpacked.
pub const MAX_ARCHIVE_BYTES: u64 = 20_000_000_000;
/// The most bytes of images that are unpacked into memory, from Parquet and from compressed arrays.
pub const MAX_UNPACKED_BYTES: u64 = crate::limits::MAX_UNPACKED_BYTES as u64;
/// The most classes.
pub const MAX_CLASSES: usize = 2_000;
