//! Labels, such as “mouse”, that name an ImageNet class and as often something else.

use super::singular;

/// So many labels that all name single classes were copied from ImageNet's own list.
const COPIED_LIST: usize = 50;
/// The fewest other labels whose kind says what a homonym means.
const WITNESSES: usize = 2;

pub(super) struct Homonym {
    /// What ImageNet means by it.
    pub known: &'static str,
    /// What else it may mean.
    pub other: &'static str,
    /// Whether other labels of its class's kind show that the class is meant.
    follows_company: bool,
}

impl Homonym {
    pub fn find(label: &str) -> Option<Self> {
        let label = singular(label);
        include_str!("../../data/homonyms.txt").lines().find_map(|line| {
            let (word, meanings) = line.split_once('|')?;
            let (known, other) = meanings.split_once('|')?;
            (singular(word) == label).then(|| Self { known, other, follows_company: !word.starts_with('*') })
        })
    }

    /// Whether the class at `output` is plainly meant, given the outputs of the labels that are no homonyms.
    pub fn is_settled(&self, output: usize, company: &[&Vec<usize>]) -> bool {
        let is_copied = company.len() >= COPIED_LIST && company.iter().all(|outputs| outputs.len() == 1);
        let is_among_its_kind =
            company.len() >= WITNESSES && company.iter().all(|outputs| kind(outputs[0]) == kind(output));
        is_copied || self.follows_company && is_among_its_kind
    }
}

/// ImageNet lists its animals first, and then what people make.
fn kind(output: usize) -> &'static str {
    match output {
        ..398 => "animal",
        398..924 => "artefact",
        _ => "food or nature",
    }
}
