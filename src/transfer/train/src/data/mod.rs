//! A sheet's rows as a study means them. Nothing here is fitted.

mod columns;
mod domains;

use brittle_base::format::{count, quote};
use brittle_transfer_spec::column::{Kind, Levels};
use brittle_transfer_spec::outline::TableOutline;
use brittle_transfer_spec::roles::Roles;
use brittle_transfer_spec::sheet::Sheet;
use brittle_transfer_spec::study::TransferStudy;

use self::columns::Reader;
use crate::frozen::{self, Vectors};
use crate::leaks::{self, Leak};
use crate::{encoder, words};

/// Nothing is said of a domain or a subgroup with fewer rows.
pub(crate) const MIN_ROWS: usize = 10;
/// The most numbers that the rows may come to, as a model sees them.
const MAX_VALUES: usize = 40_000_000;

/// Rows with labels and domains. A row is known by its place in the sheet.
pub struct Data {
    pub(crate) outline: TableOutline,
    pub(crate) roles: Roles,
    pub(crate) classes: Vec<String>,
    /// The class of most rows in the tested domains.
    pub(crate) commonest: usize,
    /// For each row, its class, and the number of its domain.
    pub(crate) labels: Vec<usize>,
    pub(crate) domain_of: Vec<usize>,
    /// Those that can be used.
    pub(crate) rows: Vec<usize>,
    /// Those that are large enough to be tested. There are at least two.
    pub(crate) domains: Vec<Domain>,
    pub(crate) features: Vec<Feature>,
    /// Each text again, limited to the study's concepts.
    pub(crate) concepts: Vec<Feature>,
    /// For each row, a number that grows with time. NaN is missing.
    pub(crate) time: Option<Vec<f64>>,
    pub(crate) subgroups: Option<Levels>,
    pub(crate) leaks: Vec<Leak>,
    /// What is wrong with it, or left out of it.
    pub warnings: Vec<String>,
}

pub(crate) struct Domain {
    pub name: String,
    pub number: usize,
    pub rows: Vec<usize>,
}

pub(crate) struct Feature {
    /// Its place in the sheet.
    pub column: usize,
    pub values: Values,
}

pub(crate) enum Values {
    /// This many for each row. NaN is missing.
    Numbers(usize, Vec<f64>),
    Categories(Vec<Option<usize>>),
    Words(words::Counts),
}

impl Data {
    /// `vectors` are what frozen models made of the columns that need them.
    pub fn new(sheet: &Sheet, study: &TransferStudy, vectors: &Vectors) -> Result<Self, String> {
        let outline = TableOutline::of(sheet);
        let (roles, columns) = (study.roles(&outline)?, &sheet.columns);
        let mut reader = Reader::new(study.notation.in_sheet(sheet, &outline)?);
        let labels = reader.labels(&columns[roles.label], study.above)?;
        let domains = columns::domains(&columns[roles.domain])?;
        let (mut rows, mut warnings) = (Vec::from_iter(0..outline.rows), Vec::new());
        let mut keep = |why: &str, is_kept: &dyn Fn(usize) -> bool| {
            let before = rows.len();
            rows.retain(|&row| is_kept(row));
            warnings.extend(
                (rows.len() < before)
                    .then(|| format!("Left out: {} {why}.", count(before - rows.len(), "row"))),
            );
        };
        keep("without a label", &|row| labels.of[row].is_some());
        keep("without a domain", &|row| domains.of[row].is_some());

        let (mut features, mut concepts) = (Vec::new(), Vec::new());
        for &(place, kind) in &roles.features {
            let column = &columns[place];
            let values = match kind {
                _ if frozen::takes(study, kind) => {
                    let all = &vectors[&place];
                    if kind == Kind::Images {
                        keep("whose image cannot be read", &|row| !all[row].is_empty());
                    }
                    let width = all.iter().map(Vec::len).fold(1, usize::max);
                    let padded = all
                        .iter()
                        .flat_map(|own| (0..width).map(|at| own.get(at).map_or(f64::NAN, |&own| own.into())));
                    Values::Numbers(width, padded.collect())
                }
                Kind::Numbers => match column.pairs() {
                    Some(pairs) => Values::Numbers(2, pairs),
                    None => Values::Numbers(1, reader.numbers(column)?),
                },
                Kind::Text => Values::Words(words::count(column.cells())),
                _ => Values::Categories(reader.categories(column, " Leave it out.")?.of),
            };
            features.push(Feature { column: place, values });
            if kind == Kind::Text && !study.concepts.is_empty() {
                let values = Values::Words(words::count_concepts(column.cells(), &study.concepts));
                concepts.push(Feature { column: place, values });
            }
        }
        check_size(rows.len(), features.iter().map(encoder::widest).sum())?;

        let numbers = |levels: &Levels| Vec::from_iter(levels.of.iter().map(|own| own.unwrap_or(0)));
        let mut data = Self {
            time: roles.time.map(|column| columns[column].times(&reader.notation)).transpose()?,
            subgroups: roles
                .subgroup
                .map(|column| reader.subgroups(&columns[column], study.kind(&outline, column)))
                .transpose()?,
            labels: numbers(&labels),
            classes: labels.names,
            domain_of: numbers(&domains),
            commonest: 0,
            domains: Vec::new(),
            leaks: Vec::new(),
            outline,
            roles,
            rows,
            features,
            concepts,
            warnings,
        };
        data.admit(domains.names)?;
        data.note_unused(study);
        data.warnings.extend(reader.notes);
        data.leaks = leaks::find(&data);
        data.warnings.extend(Vec::from_iter(data.leaks.iter().map(|leak| leak.warning(&data))));
        Ok(data)
    }

    fn note_unused(&mut self, study: &TransferStudy) {
        let Roles { label, domain, time, .. } = self.roles;
        let is_unused = |&own: &usize| {
            study.kind(&self.outline, own) == Kind::Ids
                && ![Some(label), Some(domain), time].contains(&Some(own))
        };
        let names = Vec::from_iter(
            (0..self.outline.headings.len()).filter(is_unused).map(|own| quote(self.name(own))),
        );
        if study.features.is_none() && !self.outline.has_images() && !names.is_empty() {
            self.warnings.push(format!(
                "Left out, since they are empty, or seem to name or date the rows: the columns {}.",
                names.join(", ")
            ));
        }
    }

    pub(crate) fn name(&self, column: usize) -> &str {
        &self.outline.headings[column].name
    }

    /// For a sentence.
    pub(crate) fn commonest_name(&self) -> String {
        quote(&self.classes[self.commonest])
    }

    /// In order.
    pub(crate) fn classes_among(&self, rows: &[usize]) -> Vec<usize> {
        (0..self.classes.len()).filter(|&class| rows.iter().any(|&row| self.labels[row] == class)).collect()
    }

    /// The rows of every other domain.
    pub(crate) fn outside(&self, domain: &Domain) -> Vec<usize> {
        self.rows.iter().copied().filter(|&row| self.domain_of[row] != domain.number).collect()
    }
}

/// Refuses more numbers than a browser can be trusted to hold.
pub(crate) fn check_size(rows: usize, width: usize) -> Result<(), String> {
    (rows.saturating_mul(width) <= MAX_VALUES).then_some(()).ok_or_else(|| {
        let limit = MAX_VALUES / 1_000_000;
        format!("{rows} rows of {width} features are more than the limit of {limit} million numbers. Use fewer rows or columns.")
    })
}
