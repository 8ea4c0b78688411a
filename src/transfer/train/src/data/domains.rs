//! Which domains can be tested, and whether they are about the same classes.

use std::cmp::Reverse;

use brittle_base::format::{count, quote};

use super::{Data, Domain, MIN_ROWS};

/// The most classes that a message names.
const MAX_NAMED: usize = 5;

impl Data {
    /// Fills `domains` and `commonest_class`, given every domain's name.
    /// Refuses data with nothing to compare.
    pub(super) fn find_domains(&mut self, names: Vec<String>) -> Result<(), String> {
        for (number, name) in names.into_iter().enumerate() {
            let rows: Vec<_> =
                self.rows.iter().copied().filter(|&row| self.domain_of[row] == number).collect();
            self.warnings.extend(self.warning_on_domain(&name, &rows));
            if rows.len() >= MIN_ROWS {
                self.domains.push(Domain { name, number, rows });
            }
        }
        if self.domains.len() < 2 {
            return Err(format!(
                "It takes two domains with {MIN_ROWS} rows each, and the column {} has {} of that size.",
                quote(self.column_name(self.roles.domain)),
                self.domains.len()
            ));
        } else if self.classes_among(&self.rows).len() < 2 {
            return Err(format!(
                "Every row has the same label, {}, so there is nothing to learn.",
                quote(&self.classes[self.labels[self.rows[0]]])
            ));
        }
        let mut sizes = vec![0_usize; self.classes.len()];
        for &row in self.domains.iter().flat_map(|domain| &domain.rows) {
            sizes[self.labels[row]] += 1;
        }
        self.commonest_class =
            (0..sizes.len()).min_by_key(|&class| Reverse(sizes[class])).expect("there are classes");

        let classes: Vec<_> = self.domains.iter().map(|domain| self.classes_among(&domain.rows)).collect();
        self.check_shared_classes(&classes)?;
        self.note_unique_classes(&classes);
        Ok(())
    }

    fn warning_on_domain(&self, name: &str, rows: &[usize]) -> Option<String> {
        let name = quote(name);
        match self.classes_among(rows)[..] {
            [] => None,
            _ if rows.len() < MIN_ROWS => Some(format!(
                "The domain {name} has only {}, so it is trained on but not tested. That takes {MIN_ROWS}.",
                count(rows.len(), "row")
            )),
            [class] => Some(format!(
                "The domain {name} has only one class, {}. It has an accuracy, but no balanced accuracy, no \
                 AUROC and no model of its own.",
                quote(&self.classes[class])
            )),
            _ => None,
        }
    }

    /// Refuses domains that fall into groups with no class in common. `classes` are each domain's.
    fn check_shared_classes(&self, classes: &[Vec<usize>]) -> Result<(), String> {
        // Starting from the commonest class, a domain that has a reached class makes its other classes
        // reached too.
        let mut reached = vec![self.commonest_class];
        let mut unconnected: Vec<_> = (0..classes.len()).collect();
        while let Some(next) =
            unconnected.iter().position(|&domain| classes[domain].iter().any(|class| reached.contains(class)))
        {
            reached.extend(&classes[unconnected.remove(next)]);
        }
        let Some(&isolated) = unconnected.first() else { return Ok(()) };
        let connected = (0..classes.len())
            .find(|domain| !unconnected.contains(domain))
            .expect("one has the commonest class");
        Err(format!(
            "The domain {} shares no class with {}: it has {}, where that has {}. Write each class the same \
             way in every domain.",
            quote(&self.domains[isolated].name),
            quote(&self.domains[connected].name),
            self.class_names(&classes[isolated]),
            self.class_names(&classes[connected])
        ))
    }

    /// Warns of any class that only one domain has. `classes` are each domain's.
    fn note_unique_classes(&mut self, classes: &[Vec<usize>]) {
        for (domain, domain_classes) in self.domains.iter().zip(classes) {
            let elsewhere = self.classes_among(&self.rows_outside(domain));
            let unique: Vec<_> =
                domain_classes.iter().copied().filter(|class| !elsewhere.contains(class)).collect();
            if !unique.is_empty() {
                self.warnings.push(format!(
                    "Only the domain {} has {}, so its held-out model cannot get those rows right.",
                    quote(&domain.name),
                    self.class_names(&unique)
                ));
            }
        }
    }

    fn class_names(&self, classes: &[usize]) -> String {
        let named: Vec<_> =
            classes.iter().take(MAX_NAMED).map(|&class| quote(&self.classes[class])).collect();
        named.join(", ") + if classes.len() > MAX_NAMED { " and more" } else { "" }
    }
}
