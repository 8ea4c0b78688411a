//! Reads sets of images into an [`Album`], which says where each image is and holds none of them.

mod archive;
mod cifar;
mod columns;
mod disk;
mod earlier;
mod entry;
mod error;
mod folders;
mod gather;
mod hub;
mod idx;
mod listing;
mod lookup;
pub(crate) mod paths;
mod places;
mod shelf;
mod tables;

use brittle_base::data::mapping::Mapping;
use brittle_image::album::Album;
pub use disk::Disk;
pub use earlier::was_pinned_as;
use entry::Entry;
pub use error::AlbumError;
use folders::Folders;
use gather::Gather;
pub use shelf::{FileSource, MemoryFiles};

/// The most files in a folder, or entries in zip archives, whatever they are.
pub const MAX_FILES: usize = 250_000;
/// The most folders inside one another.
pub const MAX_DEPTH: usize = 20;
/// The most bytes in a zip archive, packed or unpacked.
pub const MAX_ARCHIVE_BYTES: u64 = 20_000_000_000;
/// The most bytes of images that are unpacked into memory, from Parquet and from compressed arrays.
pub const MAX_UNPACKED_BYTES: u64 = crate::table::MAX_UNPACKED_BYTES as u64;
/// The most classes.
pub const MAX_CLASSES: usize = 2_000;

/// Whether it is image data rather than text data; quick. A lone table that names image files counts.
pub fn holds_images(shelf: &dyn FileSource) -> bool {
    if shelf.paths().iter().any(|path| paths::is_image(path) && !paths::is_clutter(path)) {
        return true;
    }
    match entries(shelf) {
        Ok(entries) => {
            entries.iter().any(|entry| paths::is_image(&entry.path) || Pack::of(entry).is_some())
                || tables::among(&entries).any(tables::names_images)
        }
        // Only images come in zip archives, or in such numbers, and `read_album` says what is wrong.
        Err(_) => true,
    }
}

/// `name` is the folder's or file's name, or its path on the Hub. The bytes are what was unpacked
/// (file index `paths().len()`).
pub fn read_album(
    name: &str,
    shelf: &dyn FileSource,
    mapping: &Mapping,
) -> Result<(Album, Vec<u8>), AlbumError> {
    read_into(Gather::new(shelf.paths().len(), mapping), name, shelf)
}

fn read_into(mut gather: Gather, name: &str, shelf: &dyn FileSource) -> Result<(Album, Vec<u8>), AlbumError> {
    let mapping = gather.mapping;
    mapping.validate().map_err(AlbumError::Layout)?;
    let entries = entries(shelf)?;
    let images = Vec::from_iter(entries.iter().filter(|entry| paths::is_image(&entry.path)));
    let packs = Vec::from_iter(entries.iter().filter_map(|entry| Some((Pack::of(entry)?, entry))));
    // A shard whose download broke off would otherwise be lost unnoticed.
    for entry in
        entries.iter().filter(|entry| images.is_empty() && paths::extension(&entry.path) == "parquet")
    {
        if packs.iter().all(|(_, pack)| pack.path != entry.path) {
            gather.skip(&entry.path, "it has no column of images, or is damaged or cut short");
        }
    }
    match packs.first() {
        Some(&(kind, first)) => {
            if let Some((_, other)) = packs.iter().find(|(other, _)| *other != kind) {
                return Err(AlbumError::Several(first.quoted(), other.quoted()));
            }
            let files = Vec::from_iter(packs.iter().map(|&(_, entry)| entry));
            match kind {
                Pack::Parquet => hub::read(name, &files, &mut gather)?,
                Pack::Idx => idx::read(name, &files, &mut gather)?,
                Pack::Cifar => cifar::read(&files, &entries, &mut gather)?,
            }
            for image in images {
                gather.skip(&image.path, format!("the images in {} are read instead", first.quoted()));
            }
        }
        None => {
            let Folders { mut found, doubt } = folders::read(&images, mapping);
            let listings = listing::choose(&entries, &images, &mut found, mapping)?;
            if !listings.is_empty() {
                listing::read(&listings, &images, found, &mut gather)?;
            } else if let Some(doubt) = doubt.filter(|_| !gather.ignores_labels()) {
                return Err(doubt);
            } else {
                gather.expect(images.len() as u64)?;
                images.iter().zip(found).for_each(|(image, found)| gather.add(found, image.image()));
            }
        }
    }
    gather.finish()
}

/// A kind of file that holds many images.
#[derive(Clone, Copy, PartialEq)]
enum Pack {
    Parquet,
    Idx,
    Cifar,
}

impl Pack {
    fn of(entry: &Entry) -> Option<Self> {
        match paths::extension(&entry.path).as_str() {
            "parquet" => hub::has_images(entry).then_some(Self::Parquet),
            "bin" if cifar::is_batch(entry) => Some(Self::Cifar),
            _ => idx::is_array(entry).then_some(Self::Idx),
        }
    }
}

/// The files in order of their paths. Zip archives count as folders, unless images lie beside them,
/// which were most likely unpacked from them.
fn entries(shelf: &dyn FileSource) -> Result<Vec<Entry<'_>>, AlbumError> {
    if shelf.paths().len() > MAX_FILES {
        return Err(AlbumError::TooManyFiles);
    }
    let files = (0..shelf.paths().len()).map(|file| Entry::whole(shelf, file));
    let (archives, mut entries): (Vec<_>, Vec<_>) = files
        .filter(|entry| !paths::is_clutter(&entry.path))
        .partition(|entry| paths::extension(&entry.path) == "zip");
    if !entries.iter().any(|entry| paths::is_image(&entry.path) || Pack::of(entry).is_some()) {
        for archive in &archives {
            entries.extend(archive::entries(archive)?);
            if entries.len() > MAX_FILES {
                return Err(AlbumError::TooManyFiles);
            }
        }
    }
    entries.sort_by_cached_key(|entry| paths::order(&entry.path));
    entries.dedup_by(|a, b| a.path == b.path);
    // An archive's own name is no level, as the chosen folder's is none.
    let depth = |entry: &Entry| entry.path.matches('/').count().saturating_sub(entry.zipped.is_some().into());
    if entries.iter().any(|entry| depth(entry) > MAX_DEPTH) {
        return Err(AlbumError::TooDeep);
    }
    Ok(entries)
}
