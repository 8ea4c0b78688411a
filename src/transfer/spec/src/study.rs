//! The value that a link holds: `t`, its format's version, a dot, and its JSON, packed as every link is.

use brittle_base::format::quote;
use brittle_base::link::{self, LinkError};
use serde::{Deserialize, Serialize};

use crate::catalog::{ANALYSES, CatalogEntry, METHODS, probes};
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
const MAX_CODES: usize = 50;

/// Everything that decides a result. It names columns, and holds no cell.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TransferStudy {
    /// That of the link which it came from, until it is run or changed. The fragment holds it, and not the JSON.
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
    /// The columns that a model sees, unless those are all that it can use but the label, domain and time.
    pub features: Option<Vec<String>>,
    /// Columns whose values are categories, whatever they look like.
    pub categorical: Vec<String>,
    /// Whether texts go through the frozen embedder, and not TF-IDF.
    pub embeds: bool,
    /// Words or phrases, to which one group of features limits the texts. `*` ends a word's stem.
    pub concepts: Vec<String>,
    /// Without any, they follow from the columns' names.
    pub groups: Vec<Group>,
    /// Ids. The first serves every analysis, and the others are compared with it.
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
    /// Their outline's.
    pub name: String,
    /// Their outline's.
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
    /// What it is called.
    pub name: String,
    /// Their names, or what those start with and a `*`.
    pub columns: Vec<String>,
}

/// The entries of a list with commas between.
pub fn list(text: &str) -> Vec<String> {
    text.split(',').map(str::trim).filter(|own| !own.is_empty()).map(String::from).collect()
}

impl Group {
    /// From `NAME=COLUMN,COLUMN`.
    pub fn parse(text: &str) -> Result<Self, String> {
        let group = text
            .split_once('=')
            .map(|(name, columns)| Self { name: name.trim().into(), columns: list(columns) });
        group
            .filter(|own| !own.name.is_empty() && !own.columns.is_empty())
            .ok_or_else(|| format!("Write the group {} as NAME=COLUMN,COLUMN.", quote(text.trim())))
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

fn check_ids(ids: &[String], known: &[CatalogEntry], noun: &str) -> Result<(), String> {
    for (place, id) in ids.iter().enumerate() {
        if !known.iter().any(|own| own.id == id) {
            let known = Vec::from_iter(known.iter().map(|own| own.id)).join(", ");
            return Err(format!(
                "This version of Brittle has no {noun} {} for transfer. It has: {known}.",
                quote(id)
            ));
        } else if ids[..place].contains(id) {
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
        self.analyses.iter().any(|own| own == id)
    }

    /// Refuses what no data could make right.
    pub fn check(&self) -> Result<(), String> {
        check_ids(&self.methods, &METHODS, "method")?;
        check_ids(&self.analyses, &[&ANALYSES[..], &probes()].concat(), "analysis or probe")?;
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

    /// The same in the newest format, which is what a run of it gives.
    pub fn current(&self) -> Self {
        Self { version: VERSION, ..self.clone() }
    }

    /// What has been corrected since its link was made, if anything. Every study tests its optimism.
    pub fn correction(&self) -> Option<String> {
        let has_files = matches!(self.data, TableSource::Files(_));
        let corrected = [
            ("how a gap in accuracy is told from chance", true),
            ("how concept shift is measured", self.asks("shift")),
            ("how a network trains on many domains", self.methods != [METHODS[0].id]),
            ("how a table’s cells and folders are read", has_files),
            ("how MiniLM reads a long text", has_files && self.embeds),
        ];
        let applied = corrected.into_iter().filter(|&(_, applies)| applies && self.version < VERSION);
        link::correction_notice(&Vec::from_iter(applied.map(|(what, _)| what)))
    }
}
