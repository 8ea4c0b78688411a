//! Tables, such as `labels.csv`, that list image files with their labels or their splits.

use std::collections::{BTreeSet, HashSet};

use brittle_base::data::mapping::Mapping;
use brittle_base::format::quote;
use brittle_image::split::{self, Split};

use super::columns::{Columns, heading, possible_labels};
use super::entry::Entry;
use super::gather::{Found, Gather};
use super::lookup::Lookup;
use super::tables::{self, MAX_TABLE_BYTES, is_called_labels, is_plain_text};
use super::{AlbumError, folders, paths};
use crate::spelling::{fold, is_missing};
use crate::table::{Column, Table};

/// How surely a table holds the labels, the surest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Claim {
    /// Its file's name says so.
    ByName,
    /// A heading or the mapping says so, or its columns are one-hot, or it is a CSV file of nothing else.
    ByColumn,
    /// A column could.
    Possible,
    /// It only lists the images, or says something else of them.
    None,
}

/// A table that names images.
pub(super) struct Listing<'a> {
    entry: &'a Entry<'a>,
    table: Table,
    /// The column of files.
    files: usize,
    /// For each row, the index of its image or why it has none.
    images: Vec<Result<usize, &'static str>>,
    claim: Claim,
}

/// The tables that give the labels: one, or one for each split, or none if the folders do. Any others only
/// add the splits that they name to `by_folders`.
pub(super) fn choose<'a>(
    entries: &'a [Entry<'a>],
    images: &[&Entry],
    by_folders: &mut [Found],
    mapping: &Mapping,
) -> Result<Vec<Listing<'a>>, AlbumError> {
    let has_classes = by_folders.iter().any(|found| found.label.is_some());
    let (lookup, mut listings, mut problem) = (Lookup::new(images), Vec::new(), None);
    for entry in tables::among(entries) {
        let bytes = entry.bytes(MAX_TABLE_BYTES);
        let has_names = bytes.as_deref().map_or(is_called_labels(entry), tables::mentions_images);
        let parsed = bytes.and_then(|bytes| {
            tables::parse(entry.name(), &bytes, &lookup, mapping).map_err(|error| entry.error(error))
        });
        let is_meant =
            if is_called_labels(entry) { has_names || !has_classes } else { has_names && !has_classes };
        match parsed {
            Ok(Some((table, files))) => {
                listings.extend(Listing::new(entry, table, files, &lookup, images.len(), mapping))
            }
            // Passing over a table that was meant would silently lose its labels.
            failed if is_meant && !is_plain_text(entry) => {
                let cause = "no column holds the names of the image files; separate the columns with commas, or map them";
                problem.get_or_insert(failed.err().unwrap_or_else(|| entry.refuse(cause)));
            }
            _ => {}
        }
    }
    let surest = listings.iter().map(|listing| listing.claim).min().unwrap_or(Claim::None);
    let (mut chosen, mut others): (Vec<_>, Vec<_>) =
        listings.into_iter().partition(|listing| listing.claim == surest);
    let are_classes = |listing: &Listing| listing.found().all(|image| by_folders[image].label.is_some());
    let is_left_to_folders = match surest {
        _ if folders::mapped_level(mapping).is_some() => true,
        Claim::ByName | Claim::ByColumn => false,
        Claim::Possible
            if has_classes
                && mapping.answer.as_deref().is_none_or(|name| name == Mapping::NONE)
                && chosen.iter().all(are_classes) =>
        {
            let names = by_folders.iter().filter_map(|found| found.label.as_deref());
            if mapping.answer.is_none()
                && folders::are_numbered(names)
                && !chosen.iter().all(|listing| listing.agrees_with(by_folders, mapping))
            {
                return Err(chosen[0].entry.refuse(
                    "both its columns and the numbered folders could be the labels; map the labels to a column, or to “folder1”",
                ));
            }
            let rival = chosen.iter().find_map(|listing| Some((listing, listing.rival_of(by_folders)?)));
            if let Some((listing, column)) = rival.filter(|_| mapping.answer.is_none()) {
                return Err(listing.entry.refuse(format!(
                    "both its column {} and the folders could be the labels; map the labels to that column, or to “folder1”",
                    quote(column)
                )));
            }
            true
        }
        Claim::Possible => false,
        // A bare list picks the images, if nothing else says anything of them.
        Claim::None => {
            !images.is_empty() && (has_classes || !matches!(&chosen[..], [only] if only.is_bare_list()))
        }
    };
    if is_left_to_folders {
        others.append(&mut chosen);
    }
    others.iter().for_each(|listing| listing.add_splits(by_folders, mapping));
    let splits = Vec::from_iter(chosen.iter().map(|listing| listing.split(by_folders).map(Split::within)));
    match (&chosen[..], problem) {
        ([], Some(problem)) if mapping.answer.as_deref() != Some(Mapping::NONE) => Err(problem),
        ([first, second, ..], _)
            if splits.contains(&None) || BTreeSet::from_iter(&splits).len() < splits.len() =>
        {
            Err(AlbumError::Several(first.entry.quoted(), second.entry.quoted()))
        }
        _ => Ok(chosen),
    }
}

/// Gathers the images that the chosen tables list.
pub(super) fn read(
    listings: &[Listing],
    images: &[&Entry],
    by_folders: Vec<Found>,
    gather: &mut Gather,
) -> Result<(), AlbumError> {
    let (first, mut labels) = (&listings[0], vec![None; images.len()]);
    for listing in listings {
        listing.read(listings.len() > 1, images, &by_folders, &mut labels, gather)?;
    }
    if images.is_empty() {
        return Err(AlbumError::NoneFound(first.entry.quoted()));
    }
    // Tiny ImageNet lists its validation images in a text file, and has folders for its training images.
    let classes = HashSet::<_>::from_iter(labels.iter().flatten().flatten());
    let listed = by_folders.iter().zip(&labels).filter(|(_, label)| label.is_some());
    let splits = HashSet::<_>::from_iter(listed.map(|(found, _)| found.tags.get(split::TAG).cloned()));
    let is_apart = |found: &Found| !splits.contains(&found.tags.get(split::TAG).cloned());
    let has_folders_apart = is_text(listings)
        && by_folders.iter().any(|found| {
            is_apart(found) && found.label.as_ref().is_some_and(|label| classes.contains(label))
        });
    let folder = paths::folder(&first.entry.path);
    for ((image, found), _) in images.iter().zip(by_folders).zip(&labels).filter(|(_, label)| label.is_none())
    {
        if has_folders_apart && is_apart(&found) {
            gather.expect(1)?;
            gather.add(found, image.image());
        } else {
            gather.skip(image.path.strip_prefix(folder).unwrap_or(&image.path), "the table does not list it");
        }
    }
    Ok(())
}

/// Whether all are text files.
pub(super) fn is_text(listings: &[Listing]) -> bool {
    listings.iter().all(|listing| tables::is_text(listing.entry))
}

impl<'a> Listing<'a> {
    /// Nothing for Brittle's own results, and for a text that only mentions a few of the `count` images.
    fn new(
        entry: &'a Entry<'a>,
        table: Table,
        files: usize,
        lookup: &Lookup,
        count: usize,
        mapping: &Mapping,
    ) -> Option<Self> {
        let has = |name: &str| table.columns.iter().any(|column| column.name == name);
        if has("item") && has("condition") || is_plain_text(entry) && 2 * table.places.len() < count {
            return None;
        }
        let find = |row| lookup.find(paths::folder(&entry.path), &paths::tidy(table.cell(row, files)));
        let images = (0..table.places.len()).map(find).collect();
        let may_hold_labels = !possible_labels(&table, files).is_empty();
        let claim = match Columns::find(&table, &[files], mapping) {
            _ if is_called_labels(entry) => Claim::ByName,
            Ok(columns) if columns.has_labels() && !columns.is_guess => Claim::ByColumn,
            Ok(_) if may_hold_labels && table.has_header == Some(false) && !tables::is_text(entry) => {
                Claim::ByColumn
            }
            _ if may_hold_labels => Claim::Possible,
            // The error names the column that the mapping wants.
            Err(_) if mapping.answer.is_some() && folders::mapped_level(mapping).is_none() => Claim::Possible,
            _ => Claim::None,
        };
        Some(Self { entry, table, files, images, claim })
    }

    fn found(&self) -> impl Iterator<Item = usize> {
        self.images.iter().flatten().copied()
    }

    fn stem(&self) -> &str {
        self.entry.name().rsplit_once('.').map_or("", |(stem, _)| stem)
    }

    fn is_bare_list(&self) -> bool {
        self.table.columns.len() == 1 && !is_plain_text(self.entry) && Split::within(self.stem()).is_none()
    }

    /// The name of the split that it is of: its own, or that of its images' folder.
    fn split<'b>(&'b self, by_folders: &'b [Found]) -> Option<&'b str> {
        let of_folder = || by_folders[self.found().next()?].tags.get(split::TAG).map(String::as_str);
        Split::within(self.stem()).map(|_| self.stem()).or_else(of_folder)
    }

    /// Each row's image, with what the row says of it.
    fn rows(&self, mapping: &Mapping) -> Vec<(usize, Found)> {
        let Ok(mut columns) = Columns::find(&self.table, &[self.files], mapping) else { return Vec::new() };
        let row = |(row, image): (usize, &Result<usize, _>)| {
            Some((image.ok()?, columns.row(row, String::new()).ok()?))
        };
        self.images.iter().enumerate().filter_map(row).collect()
    }

    /// Whether its labels are the folders' names.
    fn agrees_with(&self, by_folders: &[Found], mapping: &Mapping) -> bool {
        let rows = self.rows(mapping);
        !rows.is_empty() && rows.iter().all(|(image, found)| found.label == by_folders[*image].label)
    }

    /// The heading of a column that could hold classes, and that groups the images otherwise than the folders.
    fn rival_of(&self, by_folders: &[Found]) -> Option<&str> {
        let disagrees = |column: &&Column| {
            let rows = self.images.iter().enumerate().filter_map(|(row, image)| {
                let cell =
                    Some(column.cells.get(row)).filter(|cell| !cell.is_empty() && !is_missing(cell))?;
                Some((fold(cell), &by_folders[image.ok()?].label))
            });
            let rows = Vec::from_iter(rows);
            let values = HashSet::<_>::from_iter(rows.iter().map(|(value, _)| value)).len();
            let folders = HashSet::<_>::from_iter(rows.iter().map(|(_, folder)| folder)).len();
            let pairs = HashSet::<_>::from_iter(&rows).len();
            (2..=rows.len() / 2).contains(&values) && pairs > values.min(folders)
        };
        let columns = possible_labels(&self.table, self.files).into_iter();
        columns.filter(|_| !is_plain_text(self.entry)).find(disagrees).map(|column| column.name.as_str())
    }

    /// Gives its images the split that a column names, or a name such as `test.txt` or `train_list.txt`.
    fn add_splits(&self, by_folders: &mut [Found], mapping: &Mapping) {
        let name = ["list", "files", "images", "split", "ids"]
            .iter()
            .fold(heading(self.stem()), |name, word| name.replace(word, ""));
        let named = Split::named(&name).map(|_| name);
        for (image, mut found) in
            self.rows(&Mapping { answer: Some(Mapping::NONE.into()), ..mapping.clone() })
        {
            if let Some(name) = found.tags.remove(split::TAG).or(named.clone()) {
                by_folders[image].tags.entry(split::TAG.into()).or_insert(name);
            }
        }
    }

    /// `labels` has what was found so far for each image.
    fn read(
        &self,
        is_one_of_several: bool,
        images: &[&Entry],
        by_folders: &[Found],
        labels: &mut [Option<Option<String>>],
        gather: &mut Gather,
    ) -> Result<(), AlbumError> {
        let Self { entry, table, files, .. } = self;
        if let Some(misfit) = &table.misfit {
            return Err(entry.error(misfit.clone()));
        }
        gather.expect(table.places.len() as u64)?;
        let mut columns =
            Columns::find(table, &[*files], gather.mapping).map_err(|error| entry.error(error))?;
        columns.is_for_old_pin = gather.is_for_old_pin;
        for ((row, place), image) in table.places.iter().enumerate().zip(&self.images) {
            let mut found =
                columns.row(row, paths::tidy(table.cell(row, *files))).map_err(|error| entry.error(error))?;
            let index = match *image {
                Ok(index) if !found.id.is_empty() => index,
                Err(reason) if !found.id.is_empty() => {
                    gather.skip(&found.id, reason);
                    continue;
                }
                _ => {
                    gather.skip(&place.to_string(), "it names no file");
                    continue;
                }
            };
            let of_table =
                Some(self.stem()).filter(|stem| is_one_of_several && Split::within(stem).is_some());
            if let Some(name) = of_table.or(by_folders[index].tags.get(split::TAG).map(String::as_str)) {
                found.tags.entry(split::TAG.into()).or_insert_with(|| name.into());
            }
            // Two tables may each have a `1.png`.
            if is_one_of_several {
                found.id.clone_from(&by_folders[index].id);
            }
            match &labels[index] {
                Some(label) if *label == found.label => gather.skip(&found.id, "an earlier row lists it too"),
                Some(_) => {
                    return Err(entry.error(place.error(
                        "an earlier row gives its image another label, but an image needs one class",
                    )));
                }
                None => {
                    labels[index] = Some(found.label.clone());
                    let classes = columns.marked(row);
                    let several = format!("it has several classes, {}", quote(&classes.join(", ")));
                    gather.add(found, if classes.len() > 1 { Err(several) } else { images[index].image() });
                }
            }
        }
        Ok(())
    }
}
