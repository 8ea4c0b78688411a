//! Which of an album's images are for testing, and which for training.

use std::collections::BTreeSet;

use brittle_base::format::quote;

use crate::album::{Album, Photo};
use crate::words::words;

/// The tag that holds the name of an image's split.
pub const TAG: &str = "split";
/// In place of a split's name: test on every image.
pub const ALL: &str = "all";
/// The name for the images that are in no split, in data that has splits.
const REST: &str = "rest";

/// What a part of the data is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Split {
    Train,
    Validation,
    Test,
}

impl Split {
    /// The split that a whole name stands for, such as `val` or `TestSet`.
    pub fn named(name: &str) -> Option<Self> {
        let name = name.to_lowercase();
        match name.strip_suffix("set").unwrap_or(&name).trim_end_matches(['_', '-', ' ']) {
            "train" | "training" | "trainval" => Some(Self::Train),
            "val" | "valid" | "validation" | "validate" | "dev" | "eval" | "evaluation" => {
                Some(Self::Validation)
            }
            "test" | "testing" | "holdout" | "heldout" => Some(Self::Test),
            _ => None,
        }
    }

    /// The split that one of a name's words stands for, as in `seg_train` or `val2017`.
    pub fn within(name: &str) -> Option<Self> {
        let named: BTreeSet<_> = words(name).iter().filter_map(|word| Self::named(word)).collect();
        // A name such as `train_test` stands for no single split.
        named.first().copied().filter(|&first| first != Self::Train || !named.contains(&Self::Test))
    }
}

/// Why it is not known which images to test on.
#[derive(Clone, Debug, thiserror::Error)]
pub enum SplitError {
    #[error("The data has the splits {}, and it is not clear which of them is for testing.", list(.0))]
    Unclear(Vec<String>),
    #[error("The data has no split {}. It has: {}.", quote(.0), list(.1))]
    Unknown(String, Vec<String>),
}

fn list(names: &[String]) -> String {
    let shown: Vec<_> = names.iter().take(10).map(|name| quote(name)).collect();
    if shown.is_empty() { "none".into() } else { shown.join(", ") }
}

impl Photo {
    /// The name of its split.
    pub fn split(&self) -> &str {
        self.tags.get(TAG).map_or(REST, String::as_str)
    }
}

impl Album {
    /// The names of its splits; none unless it has several.
    pub fn splits(&self) -> Vec<&str> {
        let names: BTreeSet<_> = self.photos.iter().map(Photo::split).collect();
        let is_divided =
            names.len() > 1 && names.iter().any(|name| Split::within(name) != Some(Split::Train));
        if is_divided { names.into_iter().collect() } else { Vec::new() }
    }

    /// The splits to test on, where an empty list stands for every image.
    ///
    /// They are those `chosen`, or else those for testing, or else those for validation, or else the only one
    /// that is not for training. A split that shares no class with the training split has to be chosen.
    pub fn tested_splits(&self, chosen: Option<&str>) -> Result<Vec<&str>, SplitError> {
        let names = self.splits();
        let matching = |fits: &dyn Fn(&str) -> bool| {
            let splits: Vec<_> = names.iter().copied().filter(|name| fits(name)).collect();
            (!splits.is_empty()).then_some(splits)
        };
        let of_kind = |kind| matching(&|name| Split::within(name) == Some(kind));
        let owned_names = || names.iter().map(|&name| name.into()).collect();
        match chosen {
            Some(ALL) => Ok(Vec::new()),
            Some(chosen) => matching(&|name| name.eq_ignore_ascii_case(chosen))
                .or_else(|| of_kind(Split::named(chosen)?))
                .ok_or_else(|| SplitError::Unknown(chosen.into(), owned_names())),
            None if names.is_empty() => Ok(names),
            None => of_kind(Split::Test)
                .or_else(|| of_kind(Split::Validation))
                .or_else(|| {
                    matching(&|name| Split::within(name).is_none()).filter(|splits| splits.len() == 1)
                })
                .filter(|tested| !self.shares_no_class_with_training(tested))
                .ok_or_else(|| SplitError::Unclear(owned_names())),
        }
    }

    /// A competition's test images lie in a folder such as `unknown`, which is no class.
    fn shares_no_class_with_training(&self, splits: &[&str]) -> bool {
        let classes = |fits: &dyn Fn(&str) -> bool| {
            self.photos
                .iter()
                .filter(|photo| fits(photo.split()))
                .filter_map(|photo| photo.label)
                .collect::<BTreeSet<_>>()
        };
        let trained = classes(&|name| Split::within(name) == Some(Split::Train));
        !trained.is_empty() && trained.is_disjoint(&classes(&|name| splits.contains(&name)))
    }
}
