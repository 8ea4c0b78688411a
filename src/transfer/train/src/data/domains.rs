//! Which domains can be tested, and whether they are about the same classes.

use std::cmp::Reverse;

use brittle_base::format::{count, quote};

use super::{Data, Domain, MIN_ROWS};

/// The most classes that a message names.
const NAMED: usize = 5;

impl Data {
    /// Fills `domains` and `commonest`.
    pub(super) fn admit(&mut self, names: Vec<String>) -> Result<(), String> {
        for (number, name) in names.into_iter().enumerate() {
            let rows = Vec::from_iter(self.rows.iter().copied().filter(|&row| self.domain_of[row] == number));
            if rows.len() < MIN_ROWS {
                let (name, size) = (quote(&name), count(rows.len(), "row"));
                self.warnings.extend((!rows.is_empty()).then(|| {
                    format!("The domain {name} has only {size}, so it is trained on but not tested. That takes {MIN_ROWS}.")
                }));
                continue;
            } else if let [class] = self.classes_among(&rows)[..] {
                self.warnings.push(format!(
                    "The domain {} has only one class, {}. It has an accuracy, but no balanced accuracy, no AUROC and no model of its own.",
                    quote(&name),
                    quote(&self.classes[class])
                ));
            }
            self.domains.push(Domain { name, number, rows });
        }
        if self.domains.len() < 2 {
            let (name, found) = (quote(self.name(self.roles.domain)), self.domains.len());
            return Err(format!(
                "It takes two domains with {MIN_ROWS} rows each, and the column {name} has {found} of that size."
            ));
        } else if self.classes_among(&self.rows).len() < 2 {
            return Err(format!(
                "Every row has the same label, {}, so there is nothing to learn.",
                quote(&self.classes[self.labels[self.rows[0]]])
            ));
        }
        let mut sizes = vec![0_usize; self.classes.len()];
        self.domains.iter().flat_map(|domain| &domain.rows).for_each(|&row| sizes[self.labels[row]] += 1);
        self.commonest =
            (0..sizes.len()).min_by_key(|&class| Reverse(sizes[class])).expect("there are classes");
        self.compare_classes()
    }

    /// Refuses domains that fall into camps with no class in common, and names any class that only one has.
    fn compare_classes(&mut self) -> Result<(), String> {
        let classes = Vec::from_iter(self.domains.iter().map(|domain| self.classes_among(&domain.rows)));
        let mut reached = vec![self.commonest];
        let is_joined =
            |place: usize, reached: &[usize]| classes[place].iter().any(|class| reached.contains(class));
        let mut apart = Vec::from_iter(0..classes.len());
        while let Some(next) = apart.iter().position(|&place| is_joined(place, &reached)) {
            reached.extend(&classes[apart.remove(next)]);
        }
        if let Some(&stranger) = apart.first() {
            let joined =
                (0..classes.len()).find(|place| !apart.contains(place)).expect("one has the commonest class");
            let [(first, first_classes), (second, second_classes)] = [stranger, joined]
                .map(|place| (quote(&self.domains[place].name), self.listed(&classes[place])));
            return Err(format!(
                "The domain {first} shares no class with {second}: it has {first_classes}, where that has {second_classes}. Write each class the same way in every domain."
            ));
        }
        for (domain, found) in self.domains.iter().zip(&classes) {
            let elsewhere = self.classes_among(&self.outside(domain));
            let alone = Vec::from_iter(found.iter().copied().filter(|class| !elsewhere.contains(class)));
            if !alone.is_empty() {
                self.warnings.push(format!(
                    "Only the domain {} has {}, so its held-out model cannot get those rows right.",
                    quote(&domain.name),
                    self.listed(&alone)
                ));
            }
        }
        Ok(())
    }

    fn listed(&self, classes: &[usize]) -> String {
        let named =
            Vec::from_iter(classes.iter().take(NAMED).map(|&class| quote(&self.classes[class]))).join(", ");
        if classes.len() > NAMED { named + " and more" } else { named }
    }
}
