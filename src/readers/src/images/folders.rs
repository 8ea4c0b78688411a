//! Images whose folders are their classes, or that have none.

use std::collections::{BTreeMap, BTreeSet};

use brittle_base::data::mapping::Mapping;
use brittle_base::format::quote;
use brittle_image::{classes, split};

use super::entry::Entry;
use super::gather::Found;
use super::places::{self, Place};
use super::{AlbumError, paths};

/// What the folders say of each image.
pub(super) struct Folders {
    pub found: Vec<Found>,
    /// Why their labels cannot be used. A table of labels makes that moot.
    pub doubt: Option<AlbumError>,
}

/// The level that a mapping names as the labels, counted from 0: `folder 2` is level 1.
pub(super) fn mapped_level(mapping: &Mapping) -> Option<usize> {
    mapping.answer.as_ref()?.strip_prefix("folder")?.trim().parse::<usize>().ok()?.checked_sub(1)
}

/// Each image's path without the folders that all share.
pub(super) fn ids<'a>(images: &[&'a Entry]) -> Vec<&'a str> {
    let shared = paths::shared_folders(images.iter().map(|image| image.path.as_str()));
    images.iter().map(|image| &image.path[shared..]).collect()
}

pub(super) fn read(images: &[&Entry], mapping: &Mapping) -> Folders {
    let ids = ids(images);
    let (places, beside_splits) = places::of(&ids);
    let depth = places.iter().map(|place| place.folders.len()).max().unwrap_or(0);
    let levels = Vec::from_iter((0..depth).filter(|&level| names(&places, level).len() > 1));
    let chosen = match mapped_level(mapping) {
        Some(level) if level < levels.len() => Ok(level),
        Some(_) => {
            Err(format!("The folders differ at {} of their levels, so the mapping names none.", levels.len()))
        }
        None => class_level(&places, &levels),
    };
    let class = *chosen.as_ref().unwrap_or(&0);
    let found = |(&id, place): (&&str, &Place)| {
        let name = |level: Option<usize>| Some(place.folders.get(*levels.get(level?)?)?.to_string());
        let tags = [
            (split::TAG, place.split.map(String::from)),
            ("domain", name((class > 0).then_some(0))),
            ("folder", levels.get(class).and_then(|level| Some(place.folders.get(level + 1)?.to_string()))),
        ];
        let tags = tags.into_iter().filter_map(|(tag, value)| Some((tag.into(), value?))).collect();
        Found { id: id.into(), label: name(Some(class)), rival: None, tags }
    };
    let beside_splits = beside_splits.map(|other| {
        format!(
            "The folder {} lies beside folders of training and test images. Choose one of those folders.",
            quote(other)
        )
    });
    Folders {
        found: ids.iter().zip(&places).map(found).collect(),
        doubt: beside_splits.or(chosen.err()).map(AlbumError::Layout),
    }
}

fn names<'a>(places: &[Place<'a>], level: usize) -> Vec<&'a str> {
    BTreeSet::from_iter(places.iter().filter_map(|place| place.folders.get(level).copied()))
        .into_iter()
        .collect()
}

/// Whether the names differ only in a number, as `batch1` and `batch2` do.
pub(super) fn are_numbered<'a>(names: impl IntoIterator<Item = &'a str>) -> bool {
    let names = BTreeSet::from_iter(names);
    let stems = BTreeSet::from_iter(names.iter().map(|name| name.replace(|c: char| c.is_ascii_digit(), "")));
    // WordNet ids are numbers too.
    stems.len() == 1 && names.iter().all(|name| classes::readable(name) == *name)
}

/// Which of the `levels` at which the folders differ holds the classes. It is the first, unless the same
/// names come again below each of its folders, as classes do below domains.
fn class_level(places: &[Place], levels: &[usize]) -> Result<usize, String> {
    let Some(inner) = (1..levels.len()).find(|&inner| is_repeated(places, levels[0], levels[inner])) else {
        return Ok(0);
    };
    let is_divided = |place: &Place| (levels[0] + 1..=levels[inner]).contains(&place.above_divider);
    let [above, below] = [0, inner].map(|level| names(places, levels[level]));
    let [known_above, known_below] = [&above, &below].map(|names| classes::share_known(names));
    if known_above >= 0.5 && known_below < 0.5 {
        Ok(0)
    } else if places.iter().any(is_divided) {
        Ok(inner)
    } else if known_below == 0.0
        && (known_above > 0.0 || are_numbered(below.iter().copied()) && !are_numbered(above.iter().copied()))
    {
        Ok(0)
    } else {
        let [above, below] = [above, below].map(|names| quote(&names.join(", ")));
        Err(format!(
            "The classes could be the folders {above}, or those within them, {below}. Map the labels to “folder1” or to “folder{}”.",
            inner + 1
        ))
    }
}

/// Whether nearly every image has a folder at the `inner` level, and most of those are in several `outer` ones.
fn is_repeated(places: &[Place], outer: usize, inner: usize) -> bool {
    let (mut parents, mut nested) = (BTreeMap::<_, BTreeSet<_>>::new(), 0);
    for place in places.iter().filter(|place| place.folders.len() > inner) {
        parents.entry(place.folders[inner]).or_default().insert(place.folders[outer]);
        nested += 1;
    }
    10 * nested >= 9 * places.len()
        && 2 * parents.values().filter(|parents| parents.len() > 1).count() >= parents.len()
}
