//! The ids and names of ImageNet-1k's classes.

use std::sync::LazyLock;

/// The length of a WordNet id, such as `n01440764`.
const ID_LENGTH: usize = 9;

/// Each class's WordNet id and names, in the order of a model's outputs, which is also that of the ids.
static CLASSES: LazyLock<Vec<(&str, &str)>> = LazyLock::new(|| {
    let lines = include_str!("../../data/imagenet.txt").lines().filter(|line| !line.starts_with('#'));
    lines.filter_map(|line| line.split_once(' ')).collect()
});

/// Each class's names with commas between them. No two classes have the same first name.
pub(super) fn names() -> Vec<&'static str> {
    CLASSES.iter().map(|&(_, names)| names).collect()
}

/// The id of the class at `index`.
pub(super) fn id(index: usize) -> &'static str {
    CLASSES[index].0
}

/// The index and names of the class whose id starts `label`, as in `n01440764` or `n01440764_tench`.
pub(super) fn by_id(label: &str) -> Option<(usize, &'static str)> {
    let (id, suffix) = label.trim().split_at_checked(ID_LENGTH)?;
    let id = id.to_ascii_lowercase();
    let index = CLASSES.binary_search_by_key(&id.as_str(), |&(id, _)| id).ok()?;
    (!suffix.starts_with(char::is_alphanumeric)).then(|| (index, CLASSES[index].1))
}
