//! Which of a sheet's columns a study means.

use brittle_base::format::quote;
use brittle_base::model::ModelCard;

use crate::catalog::{embedder, resnet};
use crate::column::Kind;
use crate::guess::Role;
use crate::outline::{Heading, TableOutline};
use crate::study::{TableSource, TransferStudy};

/// The places of columns.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs, reason = "a study has the same fields")]
pub struct Roles {
    pub label: usize,
    pub domain: usize,
    pub time: Option<usize>,
    pub subgroup: Option<usize>,
    /// At least one, in the sheet's order. None is of ids.
    pub features: Vec<(usize, Kind)>,
}

impl TransferStudy {
    /// Records which files it is of, and says so if it was made on others.
    pub fn pin(&mut self, outline: &TableOutline) -> Option<String> {
        let TableSource::Files(files) = &mut self.data else { return None };
        let differs = !files.sha256.is_empty() && files.sha256 != outline.sha256;
        let note = differs.then(|| {
            format!(
                "These rows are not those of {} that the link was made with, so results will differ.",
                quote(&files.name)
            )
        });
        (files.name, files.sha256) = (outline.name.clone(), outline.sha256.clone());
        note
    }

    /// What a column is to a model.
    pub fn kind(&self, outline: &TableOutline, column: usize) -> Kind {
        let is_forced = self.categorical.iter().any(|own| outline.find(own) == Ok(column));
        if is_forced { Kind::Categories } else { outline.headings[column].kind }
    }

    /// The columns that a model sees.
    pub fn feature_columns(&self, outline: &TableOutline) -> Result<Vec<usize>, String> {
        let places = |names: &[Option<&String>]| {
            Vec::from_iter(names.iter().flatten().flat_map(|own| outline.find(own)))
        };
        let (all, targets) = (0..outline.headings.len(), places(&[Some(&self.label), Some(&self.domain)]));
        let wanted = match &self.features {
            Some(names) => {
                names.iter().map(|own| outline.matching(own)).collect::<Result<Vec<_>, _>>()?.concat()
            }
            None => {
                let time = places(&[self.time.as_ref()]);
                // Beside images, the other columns are their folders, which may name the class.
                let has_images = outline.has_images();
                all.clone()
                    .filter(|&column| !has_images || outline.headings[column].kind == Kind::Images)
                    .filter(|&own| self.kind(outline, own) != Kind::Ids && !time.contains(&own))
                    .collect()
            }
        };
        Ok(all.filter(|own| wanted.contains(own) && !targets.contains(own)).collect())
    }

    /// Refuses a study that does not fit the data.
    pub fn roles(&self, outline: &TableOutline) -> Result<Roles, String> {
        self.check()?;
        let find = |name: &String, role: Role| match name.is_empty() {
            true => Err(format!("Choose the column of the {}.{}", role.noun(), self.doubt(role, outline))),
            false => outline.find(name),
        };
        let (label, domain) = (find(&self.label, Role::Label)?, find(&self.domain, Role::Domain)?);
        let [time, subgroup] =
            [&self.time, &self.subgroup].map(|name| name.as_ref().map(|own| outline.find(own)).transpose());
        self.categorical.iter().try_for_each(|own| outline.find(own).map(drop))?;
        self.groups
            .iter()
            .flat_map(|group| &group.columns)
            .try_for_each(|own| outline.matching(own).map(drop))?;
        let features = Vec::from_iter(
            self.feature_columns(outline)?.into_iter().map(|own| (own, self.kind(outline, own))),
        );
        if label == domain {
            Err("The label and the domain must be different columns.".into())
        } else if features.is_empty() {
            Err("No column is left for a model to learn from.".into())
        } else if let Some(&(ids, _)) = features.iter().find(|own| own.1 == Kind::Ids) {
            let name = quote(&outline.headings[ids].name);
            Err(format!(
                "The column {name} is empty, or seems to name or date the rows. Leave it out, or take it as categories."
            ))
        } else {
            Ok(Roles { label, domain, time: time?, subgroup: subgroup?, features })
        }
    }

    /// The frozen models that these features go through.
    pub fn frozen(&self, roles: &Roles) -> Vec<ModelCard> {
        let has = |kind| roles.features.iter().any(|own| own.1 == kind);
        (self.embeds && has(Kind::Text))
            .then(embedder)
            .into_iter()
            .chain(has(Kind::Images).then(resnet))
            .collect()
    }
}

impl TableOutline {
    /// Whether it is of a folder of images.
    pub fn has_images(&self) -> bool {
        self.headings.iter().any(|heading| heading.kind == Kind::Images)
    }

    /// The column with this name, or those whose names start with what stands before a final `*`.
    pub fn matching(&self, pattern: &str) -> Result<Vec<usize>, String> {
        self.find(pattern).map(|own| vec![own]).or_else(|error| {
            let start = pattern.strip_suffix('*').map(str::to_lowercase);
            let fits = |own: &Heading| {
                start.as_ref().is_some_and(|start| own.name.to_lowercase().starts_with(start))
            };
            let all = Vec::from_iter((0..self.headings.len()).filter(|&own| fits(&self.headings[own])));
            if all.is_empty() { Err(error) } else { Ok(all) }
        })
    }
}
