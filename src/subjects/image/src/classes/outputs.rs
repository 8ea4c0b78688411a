//! A model's outputs, looked up by name.

use std::collections::HashMap;

use super::groups::usual;
use super::{first, imagenet, key, singular};

pub(super) struct Outputs<'a> {
    /// Each output's names, with commas between them.
    pub names: Vec<&'a str>,
    pub is_imagenet: bool,
    by_key: HashMap<String, Vec<usize>>,
}

impl<'a> Outputs<'a> {
    /// A card that lists ImageNet's classes counts as one that lists none.
    pub fn new(own: &'a [String]) -> Self {
        let imagenet = Self::of(imagenet::names(), true);
        if own.is_empty() || imagenet.are_listed_by(own) {
            return imagenet;
        }
        Self::of(
            own.iter().map(|name| imagenet::by_id(name).map_or(&**name, |(_, names)| names)).collect(),
            false,
        )
    }

    fn of(names: Vec<&'a str>, is_imagenet: bool) -> Self {
        let mut by_key = HashMap::<_, Vec<_>>::new();
        for (output, all) in names.iter().enumerate() {
            for name in all.split(',').chain([*all]) {
                let outputs = by_key.entry(key(name)).or_default();
                if outputs.last() != Some(&output) {
                    outputs.push(output);
                }
            }
        }
        Self { names, is_imagenet, by_key }
    }

    /// Whether `labels` are ImageNet's classes in order. Lists differ in a few names, such as “crane2”.
    pub fn are_listed_by(&self, labels: &[String]) -> bool {
        let in_place =
            || labels.iter().enumerate().filter(|(index, label)| self.called(label).contains(index));
        self.is_imagenet && labels.len() == self.names.len() && in_place().count() * 10 >= labels.len() * 9
    }

    /// The outputs that `label` may name.
    pub fn called(&self, label: &str) -> Vec<usize> {
        let label = match imagenet::by_id(label) {
            Some((index, _)) if self.is_imagenet => return vec![index],
            Some((_, names)) => names,
            None => label.trim(),
        };
        let mut keys = [label].into_iter().chain(label.split(',')).map(key);
        let Some((found, outputs)) = keys.find_map(|key| self.by_key.get_key_value(&key)) else {
            // ImageNet's “plane” smooths wood, so “airplane” must not find it.
            let spelling = if self.is_imagenet { singular } else { usual };
            let is_like = |&output: &usize| spelling(first(self.names[output])) == spelling(label);
            return (0..self.names.len()).filter(is_like).collect();
        };
        let those = |fits: &dyn Fn(&str) -> bool| {
            Some(Vec::from_iter(outputs.iter().copied().filter(|&output| fits(self.names[output]))))
                .filter(|those| !those.is_empty())
        };
        // A first name beats a synonym, unless only the synonym is spelled so: “Cardigan” may be the dog.
        those(&|names| names == label || first(names) == label)
            .or_else(|| {
                those(&|names| key(first(names)) == *found || names.split(", ").any(|name| name == label))
            })
            .unwrap_or_else(|| outputs.clone())
    }
}
