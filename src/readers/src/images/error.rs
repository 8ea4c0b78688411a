//! Why a set of images cannot be read.

use brittle_image::album::MAX_PHOTOS;

use super::{MAX_ARCHIVE_BYTES, MAX_CLASSES, MAX_DEPTH, MAX_FILES, MAX_UNPACKED_BYTES};
use crate::ReadError;

/// Why a set of images cannot be read. The names in it are quoted.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum AlbumError {
    #[error(
        "There are no images. Give image files, a folder or zip archive of them, or Parquet, IDX or \
         CIFAR-10 binary files."
    )]
    Empty,
    #[error("No image can be used. For example, {item} is skipped, because {reason}.")]
    AllSkipped { item: String, reason: String },
    #[error("{0} names images, but none of them is with it. Choose the folder that holds both.")]
    NoneFound(String),
    #[error("{0} and {1} are different sets of images. Give one at a time.")]
    Several(String, String),
    #[error("There are more images than the limit of {MAX_PHOTOS}. Give a part of them.")]
    TooManyPhotos,
    #[error("There are more files than the limit of {MAX_FILES}. Give a part of them.")]
    TooManyFiles,
    #[error(
        "There are more classes than the limit of {MAX_CLASSES}. Map another column, or ignore the labels."
    )]
    TooManyClasses,
    #[error("The folders are nested deeper than the limit of {MAX_DEPTH}.")]
    TooDeep,
    #[error(
        "{0} is larger than the limit of {limit} GB, packed or unpacked. Give a part of it.",
        limit = MAX_ARCHIVE_BYTES / 1_000_000_000
    )]
    ArchiveTooLarge(String),
    #[error("{0} unpacks to far more than its size, as a zip bomb does. If you trust it, unpack it first.")]
    Bomb(String),
    #[error(
        "The images unpack to more than the limit of {} MB. Give a part of them.",
        MAX_UNPACKED_BYTES / 1_000_000
    )]
    UnpacksTooLarge,
    #[error("{name} cannot be read, because {cause}.")]
    Unreadable { name: String, cause: String },
    #[error("{name}: {error}")]
    File { name: String, error: ReadError },
    #[error("{0}")]
    Layout(String),
}
