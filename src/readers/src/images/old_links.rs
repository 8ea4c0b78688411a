//! Recognises the files of a link that was made when their labels were read otherwise.

use brittle_base::data::DataRef;
use brittle_image::album::Album;

use super::builder::{AlbumBuilder, ImageInfo};
use super::{AlbumError, FileSource, entries, folders, image_list, paths, read_into};

/// Whether `pin` is of these very files, with their labels as a link of version 1 or 2 has them.
pub fn was_pinned_as(source: &dyn FileSource, pin: &DataRef) -> bool {
    was_pinned_by_folders(source, pin) || was_pinned_by_table(source, pin)
}

/// Whether the album that `built` holds has the pinned hash.
fn has_hash_of(built: Result<(Album, Vec<u8>), AlbumError>, pin: &DataRef) -> bool {
    built.is_ok_and(|(album, _)| album.pin(pin.source, "", Default::default()).sha256 == pin.sha256)
}

/// Those links told a table's labels apart by other rules.
fn was_pinned_by_table(source: &dyn FileSource, pin: &DataRef) -> bool {
    let mut builder = AlbumBuilder::new(source.paths().len(), &pin.mapping);
    builder.is_for_old_pin = true;
    has_hash_of(read_into(builder, &pin.name, source), pin)
}

/// Those links took the outermost folders for the classes, and passed over lists in text files.
fn was_pinned_by_folders(source: &dyn FileSource, pin: &DataRef) -> bool {
    let Ok(entries) = entries(source) else { return false };
    let images: Vec<_> = entries.iter().filter(|entry| paths::is_image(&entry.path)).collect();
    let mut by_folders = folders::read(&images, &pin.mapping).infos;
    if !image_list::choose(&entries, &images, &mut by_folders, &pin.mapping)
        .is_ok_and(|lists| image_list::is_text(&lists))
    {
        return false;
    }
    let ids = folders::ids(&images);
    let stored: Vec<_> = images.iter().map(|image| image.as_image()).collect();
    let mut folders: Vec<Vec<_>> =
        ids.iter().map(|id| paths::folder(id).split_terminator('/').collect()).collect();
    folders.iter_mut().for_each(Vec::dedup);
    // Below the deepest folder, no image has a label.
    (0..=folders.iter().map(Vec::len).max().unwrap_or(0)).any(|level| {
        let mut builder = AlbumBuilder::new(0, &pin.mapping);
        for ((&id, folders), stored) in ids.iter().zip(&folders).zip(&stored) {
            let label = folders.get(level).map(|&name| name.into());
            builder.add(ImageInfo { id: id.into(), label, ..ImageInfo::default() }, stored.clone());
        }
        has_hash_of(builder.finish(), pin)
    })
}
