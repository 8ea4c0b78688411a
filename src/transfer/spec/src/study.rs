//! The value that a link holds: `t`, its format's version, a dot, and its JSON, packed as every link is.

use brittle_base::format::quote;
use brittle_base::link::{self, LinkError};
use serde::{Deserialize, Serialize};

use crate::catalog::{CatalogEntry, METHODS, analyses_and_probes};
use crate::lists::list;
use crate::notation::Notation;
use crate::synthetic::Synthetic;

/// The format's version.
pub const VERSION: u32 = 2;
/// What a study's fragment starts with.
pub const LETTER: char = 't';
/// The site's page for transfer.
pub const PAGE: &str = "transfer.html";
/// The most seeds of a study.
pub const MAX_SEEDS: u32 = 10;
/// The most groups of columns.
pub const MAX_GROUPS: usize = 16;
/// The most concepts.
pub const MAX_CONCEPTS: usize = 500;
/// The most codes for a missing value in one column.
const MAX_CODES: usize = 50;

/// Everything that decides a result. It names columns, and holds no cell.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TransferStudy {
    /// The version of the link that the study came from, until it is run or changed.
    /// A link has it before the JSON.
    #[serde(skip, default = "newest")]
    pub version: u32,
    /// Where the rows are from.
    pub data: TableSource,
    /// The column to predict. Empty until it is chosen.
    pub label: String,
    /// If given, what is predicted is whether the label is above this.
    pub above: Option<f64>,
    /// The column that says where a row is from. Empty until it is chosen.
    pub domain: String,
    /// The column that orders a domain's rows.
    pub time: Option<String>,
    /// The column to slice by.
    pub subgroup: Option<String>,
    /// The columns that a model sees. By default, those are all that it can use but the label,
    /// domain and time.
    pub features: Option<Vec<String>>,
    /// Columns whose values are categories, whatever they look like.
    pub categorical: Vec<String>,
    /// Whether texts go through the frozen embedder, and not TF-IDF.
    pub embeds: bool,
    /// Words or phrases, to which one group of features limits the texts. `*` ends a word's stem.
    pub concepts: Vec<String>,
    /// Groups of columns to try alone. If there are none, groups follow from the columns' names.
    pub groups: Vec<Group>,
    /// The ids of methods. The first serves every analysis, and the others are compared with it.
    pub methods: Vec<String>,
    /// Ids of analyses and probes.
    pub analyses: Vec<String>,
    /// The first seed.
    pub seed: u32,
    /// How often whatever is random is repeated.
    pub seeds: u32,
    /// How cells are read, where the table leaves that open.
    #[serde(default, skip_serializing_if = "Notation::is_detected")]
    pub notation: Notation,
}

fn newest() -> u32 {
    VERSION
}

/// Where a study's rows are from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub enum TableSource {
    /// They are generated.
    Synthetic(Synthetic),
    /// The user has them.
    Files(TransferFiles),
}

/// Files that a link cannot hold, and how they are read.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TransferFiles {
    /// The name of the file or folder, by which a link asks for it.
    pub name: String,
    /// The hash of the cells, by which other data under the same name is noticed.
    pub sha256: String,
    /// Whether the first row is names, unless that is to be detected.
    pub header: Option<bool>,
    /// A workbook's sheet, unless it is the first.
    pub sheet: Option<String>,
}

/// Columns that are tried together.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Group {
    pub name: String,
    /// Each is a column's name, or the start of several names and a `*`.
    pub columns: Vec<String>,
}

impl Group {
    /// Reads `NAME=COLUMN,COLUMN`.
    pub fn parse(text: &str) -> Result<Self, String> {
        let (name, columns) = text.split_once('=').unwrap_or_default();
        let group = Self { name: name.trim().into(), columns: list(columns) };
        if group.name.is_empty() || group.columns.is_empty() {
            return Err(format!("Write the group {} as NAME=COLUMN,COLUMN.", quote(text.trim())));
        }
        Ok(group)
    }
}

impl Default for TransferStudy {
    fn default() -> Self {
        Self {
            version: VERSION,
            data: TableSource::Synthetic(Synthetic::default()),
            label: "outcome".into(),
            above: None,
            domain: "site".into(),
            time: Some("day".into()),
            subgroup: Some("ward".into()),
            features: None,
            categorical: Vec::new(),
            embeds: false,
            concepts: Vec::new(),
            groups: Vec::new(),
            methods: vec![METHODS[0].id.into()],
            analyses: vec!["matrix".into(), "shift".into()],
            seed: 0,
            seeds: 3,
            notation: Notation::default(),
        }
    }
}

/// Refuses an id that is not in the `catalog`, or that is given twice.
fn check_ids(ids: &[String], catalog: &[CatalogEntry], noun: &str) -> Result<(), String> {
    for (index, id) in ids.iter().enumerate() {
        if !catalog.iter().any(|entry| entry.id == id) {
            let valid_ids: Vec<_> = catalog.iter().map(|entry| entry.id).collect();
            return Err(format!(
                "This version of Brittle has no {noun} {} for transfer. It has: {}.",
                quote(id),
                valid_ids.join(", ")
            ));
        } else if ids[..index].contains(id) {
            return Err(format!("The {noun} {id} is given twice."));
        }
    }
    Ok(())
}

impl TransferStudy {
    /// The same methods and analyses on other data, whose columns are still to be chosen.
    pub fn on(&self, data: TableSource) -> Self {
        let Self { embeds, methods, analyses, seed, seeds, .. } = self.clone();
        let kept = Self { data, embeds, methods, analyses, seed, seeds, ..Self::default() };
        match kept.data {
            TableSource::Synthetic(_) => kept,
            TableSource::Files(_) => {
                Self { label: String::new(), domain: String::new(), time: None, subgroup: None, ..kept }
            }
        }
    }

    /// Whether it has this analysis or probe.
    pub fn asks(&self, id: &str) -> bool {
        self.analyses.iter().any(|asked| asked == id)
    }

    /// Refuses what no data could make right.
    pub fn check(&self) -> Result<(), String> {
        check_ids(&self.methods, &METHODS, "method")?;
        check_ids(&self.analyses, &analyses_and_probes(), "analysis or probe")?;
        if self.methods.is_empty() {
            Err("Choose at least one method.".into())
        } else if !(1..=MAX_SEEDS).contains(&self.seeds) {
            Err(format!("A study has from 1 to {MAX_SEEDS} seeds."))
        } else if self.groups.len() > MAX_GROUPS || self.concepts.len() > MAX_CONCEPTS {
            Err(format!("A study has at most {MAX_GROUPS} groups and {MAX_CONCEPTS} concepts."))
        } else if self.notation.missing.iter().any(|codes| codes.values.len() > MAX_CODES) {
            Err(format!("A column has at most {MAX_CODES} codes for a missing value."))
        } else if let TableSource::Synthetic(synthetic) = self.data {
            synthetic.check()
        } else {
            Ok(())
        }
    }

    /// Its fragment, without the `#`.
    pub fn fragment(&self) -> String {
        link::pack(LETTER, self.version, &serde_json::to_vec(self).expect("a study is plain data"))
    }

    /// The link that opens it, given the address of a site or of that site's [`PAGE`].
    pub fn link(&self, site: &str) -> String {
        link::on_page(site, PAGE, &self.fragment())
    }

    /// Reads a link, or its fragment alone.
    pub fn open(text: &str) -> Result<Self, String> {
        let json = link::unpack(text, LETTER, VERSION).map_err(|error| error.to_string())?;
        let study: Self = serde_json::from_slice(&json).map_err(|_| LinkError::Damaged.to_string())?;
        let fragment = text.split_once('#').map_or(text, |(_, fragment)| fragment).trim_start();
        let version = if fragment.starts_with(&format!("{LETTER}1.")) { 1 } else { VERSION };
        study.check().map(|()| Self { version, ..study })
    }

    /// The study in the newest format, which is the only one that can be run.
    pub fn current(&self) -> Self {
        Self { version: VERSION, ..self.clone() }
    }

    /// What has been corrected since its link was made, if anything.
    pub fn correction(&self) -> Option<String> {
        let has_files = matches!(self.data, TableSource::Files(_));
        let corrected = [
            ("how a gap in accuracy is told from chance", true),
            ("how concept shift is measured", self.asks("shift")),
            ("how a network trains on many domains", self.methods != [METHODS[0].id]),
            ("how a table’s cells and folders are read", has_files),
            ("how MiniLM reads a long text", has_files && self.embeds),
        ];
        let is_old = self.version < VERSION;
        let applied: Vec<_> =
            corrected.into_iter().filter_map(|(what, applies)| (applies && is_old).then_some(what)).collect();
        link::correction_notice(&applied)
    }
}
