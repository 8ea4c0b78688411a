//! Knows again the files of a link that was made when their labels were read otherwise.

use brittle_base::data::DataRef;

use super::gather::{Found, Gather};
use super::{FileSource, entries, folders, listing, paths, read_into};

/// Whether `pin` is of these very files, with their labels as a link of version 1 or 2 has them.
pub fn was_pinned_as(shelf: &dyn FileSource, pin: &DataRef) -> bool {
    was_pinned_by_folders(shelf, pin) || was_pinned_by_table(shelf, pin)
}

/// What told a table's classes apart in those links. It is nothing for a cell that was no label.
pub(super) fn class_key(cell: &str) -> Option<String> {
    let is_label = !["", "-1", "NaN", "nan", "NA", "N/A", "#N/A"].contains(&cell);
    is_label.then(|| if cell.chars().count() > 1 { cell.to_lowercase() } else { cell.into() })
}

fn was_pinned_by_table(shelf: &dyn FileSource, pin: &DataRef) -> bool {
    let mut gather = Gather::new(shelf.paths().len(), &pin.mapping);
    gather.is_for_old_pin = true;
    read_into(gather, &pin.name, shelf)
        .is_ok_and(|(album, _)| album.pin(pin.source, "", Default::default()).sha256 == pin.sha256)
}

/// Those links took the outermost folders for the classes, and passed over lists in text files.
fn was_pinned_by_folders(shelf: &dyn FileSource, pin: &DataRef) -> bool {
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
