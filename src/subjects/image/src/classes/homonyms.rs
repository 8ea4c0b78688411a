//! Labels, such as “mouse”, that name an ImageNet class and as often something else.

use super::names::singular;

/// This many labels that all name single classes must have been copied from ImageNet's own list.
const MIN_COPIED_LABELS: usize = 50;
/// The fewest other labels whose kind says what a homonym means.
const MIN_LABELS_OF_A_KIND: usize = 2;

pub(super) struct Homonym {
    pub imagenet_meaning: &'static str,
    pub other_meaning: &'static str,
    /// Whether other labels of the same kind show that ImageNet's class is meant. They do not where both
    /// meanings are of one kind.
    is_settled_by_kind: bool,
}

impl Homonym {
    pub fn find(label: &str) -> Option<Self> {
        let label = singular(label);
        include_str!("../../data/homonyms.txt").lines().find_map(|line| {
            let (word, meanings) = line.split_once('|')?;
            let (imagenet_meaning, other_meaning) = meanings.split_once('|')?;
            let is_settled_by_kind = !word.starts_with('*');
            (singular(word) == label).then_some(Self { imagenet_meaning, other_meaning, is_settled_by_kind })
        })
    }

    /// Whether the class at `output` is plainly meant.
    /// `others` has the outputs of each label that is no homonym.
    pub fn is_settled(&self, output: usize, others: &[&Vec<usize>]) -> bool {
        let is_copied = others.len() >= MIN_COPIED_LABELS && others.iter().all(|outputs| outputs.len() == 1);
        let is_among_its_kind = others.len() >= MIN_LABELS_OF_A_KIND
            && others.iter().all(|outputs| Kind::of(outputs[0]) == Kind::of(output));
        is_copied || self.is_settled_by_kind && is_among_its_kind
    }
}

#[derive(PartialEq)]
enum Kind {
    Animal,
    Artefact,
    FoodOrNature,
}

impl Kind {
    /// ImageNet lists its animals first, and then what people make.
    fn of(output: usize) -> Self {
        match output {
            ..398 => Self::Animal,
            398..924 => Self::Artefact,
            _ => Self::FoodOrNature,
        }
    }
}
