//! A sheet's rows as a study means them. Nothing here is fitted.

mod columns;
mod domains;
pub(crate) mod leaks;

use brittle_base::format::{count, quote};
use brittle_transfer_spec::column::{Column, Kind, Levels};
use brittle_transfer_spec::outline::TableOutline;
use brittle_transfer_spec::roles::{FeatureColumn, Roles};
use brittle_transfer_spec::sheet::Sheet;
use brittle_transfer_spec::study::TransferStudy;

use self::columns::Reader;
use self::leaks::Leak;
use crate::feature::{Feature, FeatureValues, check_size};
use crate::frozen::{self, Vectors};
use crate::words;

/// Nothing is said of a domain or a subgroup with fewer rows.
pub(crate) const MIN_ROWS: usize = 10;

/// Rows with labels and domains. A row is known by its index in the sheet.
pub struct Data {
    pub(crate) outline: TableOutline,
    pub(crate) roles: Roles,
    /// The classes' names.
    pub(crate) classes: Vec<String>,
    /// The class of most rows in the tested domains.
    pub(crate) commonest_class: usize,
    /// For each row of the sheet, its class.
    pub(crate) labels: Vec<usize>,
    /// For each row of the sheet, the [`number`](Domain::number) of its domain.
    pub(crate) domain_of: Vec<usize>,
    /// The rows that can be used.
    pub(crate) rows: Vec<usize>,
    /// The domains that are large enough to be tested. There are at least two.
    pub(crate) domains: Vec<Domain>,
    pub(crate) features: Vec<Feature>,
    /// Each column of text again, limited to the study's concepts.
    pub(crate) concepts: Vec<Feature>,
    /// For each row, a number that grows with time. NaN is missing.
    pub(crate) time: Option<Vec<f64>>,
    pub(crate) subgroups: Option<Levels>,
    pub(crate) leaks: Vec<Leak>,
    /// What is wrong with the data, or left out of it.
    pub warnings: Vec<String>,
}

pub(crate) struct Domain {
    pub name: String,
    /// Its index among all the domains, including those that are too small to test.
    pub number: usize,
    pub rows: Vec<usize>,
}

impl Data {
    /// `vectors` are what frozen models made of the columns that need them.
    pub fn new(sheet: &Sheet, study: &TransferStudy, vectors: &Vectors) -> Result<Self, String> {
        let outline = TableOutline::of(sheet);
        let roles = study.roles(&outline)?;
        let mut reader = Reader::new(outline.complete(&study.notation, sheet)?);
        let labels = reader.labels(&sheet.columns[roles.label], study.above)?;
        let domains = columns::domains(&sheet.columns[roles.domain])?;
        // A row that has no level is left out below, so its zero is never read.
        let indices = |levels: &Levels| levels.of.iter().map(|level| level.unwrap_or(0)).collect();
        let mut data = Self {
            classes: labels.names.clone(),
            commonest_class: 0,
            labels: indices(&labels),
            domain_of: indices(&domains),
            rows: (0..outline.rows).collect(),
            domains: Vec::new(),
            features: Vec::new(),
            concepts: Vec::new(),
            time: None,
            subgroups: None,
            leaks: Vec::new(),
            warnings: Vec::new(),
            outline,
            roles,
        };
        data.leave_out("without a label", |row| labels.of[row].is_none());
        data.leave_out("without a domain", |row| domains.of[row].is_none());
        data.read_features(sheet, study, vectors, &mut reader)?;
        if let Some(column) = data.roles.time {
            data.time = Some(sheet.columns[column].times(&reader.notation)?);
        }
        if let Some(column) = data.roles.subgroup {
            data.subgroups =
                Some(reader.subgroups(&sheet.columns[column], study.kind(&data.outline, column))?);
        }
        data.find_domains(domains.names)?;
        data.note_unused_columns(study);
        data.warnings.extend(reader.notes);
        data.leaks = leaks::find(&data);
        let leak_warnings: Vec<_> = data.leaks.iter().map(|leak| leak.warning(&data)).collect();
        data.warnings.extend(leak_warnings);
        Ok(data)
    }

    /// Drops some rows, with a warning that says how many and `why`.
    fn leave_out(&mut self, why: &str, is_unusable: impl Fn(usize) -> bool) {
        let before = self.rows.len();
        self.rows.retain(|&row| !is_unusable(row));
        if self.rows.len() < before {
            self.warnings.push(format!("Left out: {} {why}.", count(before - self.rows.len(), "row")));
        }
    }

    /// Fills `features` and `concepts`.
    fn read_features(
        &mut self,
        sheet: &Sheet,
        study: &TransferStudy,
        vectors: &Vectors,
        reader: &mut Reader,
    ) -> Result<(), String> {
        for FeatureColumn { column, kind } in self.roles.features.clone() {
            let source = &sheet.columns[column];
            let values = if frozen::is_embedded(study, kind) {
                padded(&vectors[&column])
            } else {
                read_values(source, kind, reader)?
            };
            self.features.push(Feature { column, values });
            if kind == Kind::Images {
                self.leave_out("whose image cannot be read", |row| vectors[&column][row].is_empty());
            } else if kind == Kind::Text && !study.concepts.is_empty() {
                let values = FeatureValues::Words(words::count_concepts(source.cells(), &study.concepts));
                self.concepts.push(Feature { column, values });
            }
        }
        check_size(self.rows.len(), self.features.iter().map(Feature::max_width).sum())
    }

    /// Warns of the columns that the default choice of features passes over.
    fn note_unused_columns(&mut self, study: &TransferStudy) {
        let Roles { label, domain, time, .. } = self.roles;
        let is_unused = |&column: &usize| {
            let has_role = [Some(label), Some(domain), time].contains(&Some(column));
            study.kind(&self.outline, column) == Kind::Ids && !has_role
        };
        let unused = (0..self.outline.headings.len()).filter(is_unused);
        let names: Vec<_> = unused.map(|column| quote(self.column_name(column))).collect();
        if study.features.is_none() && !self.outline.has_images() && !names.is_empty() {
            self.warnings.push(format!(
                "Left out, since they are empty, or seem to name or date the rows: the columns {}.",
                names.join(", ")
            ));
        }
    }

    pub(crate) fn column_name(&self, column: usize) -> &str {
        &self.outline.headings[column].name
    }

    /// The commonest class's name in quotation marks, for a sentence.
    pub(crate) fn commonest_name(&self) -> String {
        quote(&self.classes[self.commonest_class])
    }

    /// The classes that these rows have, in order.
    pub(crate) fn classes_among(&self, rows: &[usize]) -> Vec<usize> {
        (0..self.classes.len()).filter(|&class| rows.iter().any(|&row| self.labels[row] == class)).collect()
    }

    /// The rows of every other domain, including those that are too small to test.
    pub(crate) fn rows_outside(&self, domain: &Domain) -> Vec<usize> {
        self.rows.iter().copied().filter(|&row| self.domain_of[row] != domain.number).collect()
    }
}

/// The values of a column that goes through no frozen model.
fn read_values(column: &Column, kind: Kind, reader: &mut Reader) -> Result<FeatureValues, String> {
    Ok(match kind {
        Kind::Numbers => match column.pairs() {
            Some(values) => FeatureValues::Numbers { width: 2, values },
            None => FeatureValues::Numbers { width: 1, values: reader.numbers(column)? },
        },
        Kind::Text => FeatureValues::Words(words::count(column.cells())),
        _ => FeatureValues::Categories(reader.categories(column, " Leave it out.")?.of),
    })
}

/// A frozen model's vectors, with missing values in place of each empty one.
fn padded(vectors: &[Vec<f32>]) -> FeatureValues {
    let width = vectors.iter().map(Vec::len).fold(1, usize::max);
    let values = vectors
        .iter()
        .flat_map(|vector| (0..width).map(|index| vector.get(index).map_or(f64::NAN, |&value| value.into())));
    FeatureValues::Numbers { width, values: values.collect() }
}
