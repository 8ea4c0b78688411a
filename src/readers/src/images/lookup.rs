//! Finds the image that a row of a table means.

use std::collections::HashMap;

use unicode_normalization::UnicodeNormalization;

use super::entry::Entry;
use super::paths;

/// A row that matches no whole path is compared with the images of the same name. With more of those than
/// this, it counts as ambiguous.
const MAX_NAMESAKES: usize = 1_000;

/// An index of the images by their paths and by their names.
pub(super) struct Lookup<'a> {
    images: &'a [&'a Entry<'a>],
    by_path: HashMap<&'a str, usize>,
    by_stem: HashMap<String, Vec<usize>>,
}

impl<'a> Lookup<'a> {
    pub fn new(images: &'a [&'a Entry<'a>]) -> Self {
        let mut by_stem = HashMap::<_, Vec<_>>::new();
        for (index, image) in images.iter().enumerate() {
            by_stem.entry(stem(&image.path)).or_default().push(index);
        }
        Self { images, by_path: images.iter().map(|image| image.path.as_str()).zip(0..).collect(), by_stem }
    }

    /// Whether some image has the name in a cell, whatever its folder and its extension.
    pub fn has_stem_of(&self, cell: &str) -> bool {
        self.by_stem.contains_key(&stem(&paths::tidy(cell)))
    }

    /// The image at `path` from the table's `folder`. Failing that, the one whose path ends like it or
    /// is the end of it, regardless of case and of a missing extension.
    pub fn find(&self, folder: &str, path: &str) -> Result<usize, &'static str> {
        const AMBIGUOUS: &str = "several files have that name; give its folder and extension in the table";
        if let Some(&index) = self.by_path.get(format!("{folder}{path}").as_str()) {
            return Ok(index);
        }
        let namesakes = self.by_stem.get(&stem(path)).map_or(&[][..], Vec::as_slice);
        if namesakes.len() > MAX_NAMESAKES {
            return Err(AMBIGUOUS);
        }
        let extension = paths::extension(path);
        let wanted = fold_name(paths::folder(path));
        let wanted: Vec<_> = wanted.split_terminator('/').filter(|&part| part != "..").rev().collect();
        // An image fits if its innermost folders are the wanted ones, and the more of them the better.
        let fit = |&index: &usize| {
            let candidate = &self.images[index].path;
            let folders = fold_name(paths::folder(candidate.strip_prefix(folder).unwrap_or(candidate)));
            let pairs = || folders.split_terminator('/').rev().zip(&wanted);
            let fits = pairs().all(|(a, b)| a == *b)
                && (!paths::is_image(path) || paths::extension(candidate) == extension);
            fits.then(|| (pairs().count(), index))
        };
        let mut fits: Vec<_> = namesakes.iter().filter_map(fit).collect();
        fits.sort_unstable();
        match fits[..] {
            [] => Err("there is no such image file"),
            [.., (second, _), (best, _)] if second == best => Err(AMBIGUOUS),
            [.., (_, index)] => Ok(index),
        }
    }
}

/// A file's name in lower case, without the extension of an image.
pub(super) fn stem(path: &str) -> String {
    let name = paths::file_name(path);
    fold_name(name.rsplit_once('.').filter(|_| paths::is_image(name)).map_or(name, |(stem, _)| stem))
}

/// macOS stores “é” as two characters, and a spreadsheet as one.
fn fold_name(name: &str) -> String {
    name.to_lowercase().nfc().collect()
}
