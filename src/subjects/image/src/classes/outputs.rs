//! A model's outputs, looked up by name.

use std::collections::HashMap;

use super::imagenet;
use super::names::{canonical, first_name, normalised, singular};

pub(super) struct Outputs<'a> {
    /// Each output's names, with commas between them.
    pub names: Vec<&'a str>,
    pub is_imagenet: bool,
    /// The outputs that have a name, by its [`normalised`] form.
    by_name: HashMap<String, Vec<usize>>,
}

impl<'a> Outputs<'a> {
    /// The outputs of a model's card. A card that lists no classes, or lists ImageNet's, has ImageNet's.
    pub fn new(card_classes: &'a [String]) -> Self {
        let imagenet = Self::with_names(imagenet::names(), true);
        if card_classes.is_empty() || imagenet.are_listed_by(card_classes) {
            return imagenet;
        }
        let in_words = |class: &'a String| imagenet::by_id(class).map_or(class.as_str(), |(_, names)| names);
        Self::with_names(card_classes.iter().map(in_words).collect(), false)
    }

    fn with_names(names: Vec<&'a str>, is_imagenet: bool) -> Self {
        let mut by_name = HashMap::<_, Vec<_>>::new();
        for (output, &synonyms) in names.iter().enumerate() {
            for name in synonyms.split(',').chain([synonyms]) {
                let outputs = by_name.entry(normalised(name)).or_default();
                if outputs.last() != Some(&output) {
                    outputs.push(output);
                }
            }
        }
        Self { names, is_imagenet, by_name }
    }

    /// Each output's first name, with its index where that name is missing or is not unique.
    pub fn short_names(&self) -> Vec<String> {
        let mut uses = HashMap::<_, usize>::new();
        for names in &self.names {
            *uses.entry(first_name(names)).or_default() += 1;
        }
        let short_name = |(output, names): (usize, &&str)| match first_name(names) {
            "" => format!("class {output}"),
            name if uses[name] > 1 => format!("{name} ({output})"),
            name => name.into(),
        };
        self.names.iter().enumerate().map(short_name).collect()
    }

    /// Whether `labels` are ImageNet's classes in order. Published lists differ in a few names, such as
    /// “crane2”, so nine in ten are enough.
    pub fn are_listed_by(&self, labels: &[String]) -> bool {
        if !self.is_imagenet || labels.len() != self.names.len() {
            return false;
        }
        let agreeing = labels.iter().enumerate().filter(|(index, label)| self.called(label).contains(index));
        agreeing.count() * 10 >= labels.len() * 9
    }

    /// The outputs that `label` may name.
    pub fn called(&self, label: &str) -> Vec<usize> {
        let label = match imagenet::by_id(label) {
            Some((index, _)) if self.is_imagenet => return vec![index],
            Some((_, names)) => names,
            None => label.trim(),
        };
        let mut keys = [label].into_iter().chain(label.split(',')).map(normalised);
        let Some((key, candidates)) = keys.find_map(|key| self.by_name.get_key_value(&key)) else {
            return self.spelled_like(label);
        };
        let fitting = |fits: &dyn Fn(&str) -> bool| {
            let outputs: Vec<_> =
                candidates.iter().copied().filter(|&output| fits(self.names[output])).collect();
            (!outputs.is_empty()).then_some(outputs)
        };
        // A first name beats a synonym, unless only the synonym is spelled so: “Cardigan” may be the dog.
        let is_exact = |names: &str| names == label || first_name(names) == label;
        let is_close = |names: &str| {
            normalised(first_name(names)) == *key || names.split(", ").any(|name| name == label)
        };
        fitting(&is_exact).or_else(|| fitting(&is_close)).unwrap_or_else(|| candidates.clone())
    }

    /// The outputs whose first name is `label` but for its number or its spelling.
    fn spelled_like(&self, label: &str) -> Vec<usize> {
        // ImageNet's “plane” smooths wood, so “airplane” must not find it.
        let spelling = if self.is_imagenet { singular } else { canonical };
        let wanted = spelling(label);
        (0..self.names.len()).filter(|&output| spelling(first_name(self.names[output])) == wanted).collect()
    }
}
