//! Finds the label and the domain by their headings. Where several columns fit, the user is asked.

use brittle_base::format::quote;

use crate::column::{Kind, MAX_LEVELS};
use crate::outline::{Heading, TableOutline};
use crate::sheet::FILE;
use crate::study::TransferStudy;

const LABELS: [&str; 5] = ["label", "class", "target", "outcome", "y"];
/// These are never guessed, but beside one of them a `class` may be a ward or a ticket, and a `y` a position.
const OTHER_LABELS: [&str; 14] = [
    "survived",
    "died",
    "death",
    "mortality",
    "diagnosis",
    "disease",
    "result",
    "response",
    "passed",
    "churn",
    "readmitted",
    "sentiment",
    "labels",
    "status",
];
const DOMAINS: [&str; 7] = ["domain", "site", "hospital", "centre", "center", "subject", "subreddit"];

/// A column that every study needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Label,
    Domain,
}

impl Role {
    pub(crate) fn noun(self) -> &'static str {
        match self {
            Self::Label => "label",
            Self::Domain => "domain",
        }
    }
}

impl TransferStudy {
    /// Chooses a label and a domain where there is none yet, if exactly one column fits.
    pub fn guess(&mut self, outline: &TableOutline) {
        // The first links took the second folder for the class, even if that was `train` or `val`.
        let is_layout = outline.find(&self.label).is_ok_and(|column| outline.headings[column].is_layout);
        if self.version == 1 && is_layout {
            self.label.clear();
        }
        for role in [Role::Domain, Role::Label] {
            let candidates = self.candidates(role, outline);
            let chosen = if role == Role::Label { &mut self.label } else { &mut self.domain };
            if let [sole] = candidates[..]
                && chosen.is_empty()
            {
                chosen.clone_from(&sole.name);
            }
        }
    }

    /// A sentence, after a space, that names the columns which fit if there are several.
    pub fn doubt(&self, role: Role, outline: &TableOutline) -> String {
        let names: Vec<_> =
            self.candidates(role, outline).iter().map(|heading| quote(&heading.name)).collect();
        if names.len() > 1 { format!(" It could be {}.", names.join(" or ")) } else { String::new() }
    }

    /// The columns that could have this role, other than the one that has the other role.
    fn candidates<'a>(&self, role: Role, outline: &'a TableOutline) -> Vec<&'a Heading> {
        let taken = outline.find(if role == Role::Label { &self.domain } else { &self.label }).ok();
        let among = |fits: &dyn Fn(&Heading) -> bool| -> Vec<_> {
            let free = outline.headings.iter().enumerate().filter(|&(column, _)| Some(column) != taken);
            free.map(|(_, heading)| heading).filter(|heading| fits(heading)).collect()
        };
        if outline.has_images() {
            let mut folders = among(&|heading| !heading.is_layout && heading.kind != Kind::Images);
            if role == Role::Domain {
                // The outermost folder is the domain.
                folders.truncate(1);
            }
            return folders;
        }
        let is_called = |heading: &Heading, names: &[&str]| names.contains(&&heading.name.to_lowercase()[..]);
        let has_few = |heading: &Heading| (2..=MAX_LEVELS.min(outline.rows / 2)).contains(&heading.levels);
        let names = if role == Role::Label { &LABELS[..] } else { &DOMAINS[..] };
        let mut fitting = among(&|heading| is_called(heading, names) && has_few(heading));
        if fitting.is_empty() {
            // Choosing it anyway leads to a message that says what is wrong with it.
            fitting = among(&|heading| is_called(heading, names));
        }
        match (role, &fitting[..]) {
            (Role::Domain, []) => among(&|heading| is_called(heading, &[FILE])),
            (Role::Label, []) if outline.has_header == Some(false) => {
                among(&|heading| heading.levels == 2 && heading.name != FILE)
            }
            (Role::Label, [sole]) if is_called(sole, &["class", "y"]) => among(&|heading| {
                heading == *sole
                    || is_called(heading, &LABELS)
                    || (is_called(heading, &OTHER_LABELS) && has_few(heading))
            }),
            _ => fitting,
        }
    }
}
