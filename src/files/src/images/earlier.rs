//! Knows again the files of a link that was made when their labels were read otherwise.

use brittle_core::data::DataRef;

use super::gather::{Found, Gather};
use super::{Shelf, entries, folders, listing, paths};

/// Whether `pin` is of these very images, without labels or labelled by some one level of their folders.
///
/// Links of versions 1 and 2 took the outermost folders for the classes, and passed over lists in text
/// files. A table of any other kind was read as it is today, so a change to it is a change of the data.
pub fn was_pinned_as(shelf: &dyn Shelf, pin: &DataRef) -> bool {
    let Ok(entries) = entries(shelf) else { return false };
    let images = Vec::from_iter(entries.iter().filter(|entry| paths::is_image(&entry.path)));
    let mut by_folders = folders::read(&images, &pin.mapping).found;
    if !listing::choose(&entries, &images, &mut by_folders, &pin.mapping)
        .is_ok_and(|tables| listing::is_text(&tables))
    {
        return false;
    }
    let (ids, stored) = (folders::ids(&images), Vec::from_iter(images.iter().map(|image| image.image())));
    let mut folders =
        Vec::from_iter(ids.iter().map(|id| Vec::from_iter(paths::folder(id).split_terminator('/'))));
    folders.iter_mut().for_each(Vec::dedup);
    // Below the deepest folder, no image has a label.
    (0..=folders.iter().map(Vec::len).max().unwrap_or(0)).any(|level| {
        let mut gather = Gather::new(0, &pin.mapping);
        for ((&id, folders), stored) in ids.iter().zip(&folders).zip(&stored) {
            let label = folders.get(level).map(|&name| name.into());
            gather.add(Found { id: id.into(), label, ..Found::default() }, stored.clone());
        }
        gather
            .finish()
            .is_ok_and(|(album, _)| album.pin(pin.source, "", Default::default()).sha256 == pin.sha256)
    })
}
