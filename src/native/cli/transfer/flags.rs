//! From the flags to a study and its sheet.

use std::path::PathBuf;

use anyhow::{Context, Error, Result, bail, ensure};
use brittle_base::device::DeviceChoice;
use brittle_transfer_spec::catalog::{self, ANALYSES, CatalogEntry, METHODS};
use brittle_transfer_spec::guess::Role;
use brittle_transfer_spec::notation::{Codes, DateOrder, Decimal};
use brittle_transfer_spec::outline::TableOutline;
use brittle_transfer_spec::sheet::Sheet;
use brittle_transfer_spec::study::{Group, TableSource, TransferFiles, TransferStudy, list};

use super::given::Given;
use crate::flags::{DEVICES, SITE, one_of};
use crate::terminal::harmless;

#[derive(clap::Args)]
pub struct Args {
    /// A link from the page for transfer
    link: Option<String>,
    /// A table, a folder of tables, or a folder of images as DOMAIN/CLASS/IMAGE. Repeat it for a table of each
    /// domain, which the column `file` then names [default: synthetic hospitals]
    #[arg(long, value_name = "PATH", num_args = 1..)]
    pub data: Vec<PathBuf>,
    /// The column to predict, by name or number; COLUMN>N predicts whether it is above N
    #[arg(long, value_name = "COLUMN")]
    label: Option<String>,
    /// The column that says where a row is from
    #[arg(long, value_name = "COLUMN")]
    domain: Option<String>,
    /// The column that orders a domain's rows, for new-samples
    #[arg(long, value_name = "COLUMN")]
    time: Option<String>,
    /// The column to slice by, for slices
    #[arg(long, value_name = "COLUMN")]
    subgroup: Option<String>,
    /// The columns that models see; NAME* is all that start so [default: all that can be used]
    #[arg(long, value_name = "COLUMN,…")]
    features: Option<String>,
    /// Columns to take as categories, such as codes that look like numbers
    #[arg(long, value_name = "COLUMN,…")]
    categorical: Option<String>,
    /// What a text becomes; minilm downloads all-MiniLM-L6-v2 [default: tf-idf]
    #[arg(long, value_parser = one_of([("tf-idf", false), ("minilm", true)]))]
    text: Option<bool>,
    /// Words and phrases that make one more group of features; WORD* is a stem
    #[arg(long, value_name = "WORD,…")]
    concepts: Option<String>,
    /// A group of columns, for groups. May be repeated
    #[arg(long, value_name = "NAME=COLUMN,…")]
    group: Vec<String>,
    /// May be repeated, or be `all`. The first serves every analysis [default: logistic]
    #[arg(long, value_name = "ID")]
    method: Vec<String>,
    /// An analysis or a probe. May be repeated, or be `all` or `none` [default: matrix and shift]
    #[arg(long, visible_alias = "probe", value_name = "ID")]
    analysis: Vec<String>,
    /// Seeds the splits and the networks [default: 0]
    #[arg(long, value_name = "N")]
    seed: Option<u32>,
    /// How often whatever is random is repeated [default: 3]
    #[arg(long, value_name = "N")]
    seeds: Option<u32>,
    /// Whether a table's first row is names [default: detected]
    #[arg(long, value_parser = one_of([("yes", true), ("no", false)]))]
    header: Option<bool>,
    /// A workbook's sheet
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
    /// The numbers that stand for a missing value in a column, or `none`. May be repeated [default: detected]
    #[arg(long, value_name = "COLUMN=NUMBER,…")]
    missing: Vec<String>,
    /// The decimal mark, for a number such as 1,250 [default: detected]
    #[arg(long, value_parser = one_of([("point", Decimal::Point), ("comma", Decimal::Comma)]))]
    decimal: Option<Decimal>,
    /// The order of a date such as 01/02/2024 [default: detected]
    #[arg(long, value_parser = one_of([("day-first", DateOrder::DayFirst), ("month-first", DateOrder::MonthFirst)]))]
    dates: Option<DateOrder>,
    /// A setting of the synthetic data: covariate, concept, sites, rows or seed. May be repeated
    #[arg(long, value_name = "KEY=NUMBER", conflicts_with = "data")]
    set: Vec<String>,
    /// Where the frozen models of texts and images run
    #[arg(long, default_value = "auto", value_parser = one_of(DEVICES))]
    pub device: DeviceChoice,
    /// Print the report as JSON
    #[arg(long)]
    pub json: bool,
    /// Write every finding and table as CSV
    #[arg(long, value_name = "FILE")]
    pub csv: Option<PathBuf>,
    /// Write each chart into this folder, as SVG and PNG
    #[arg(long, value_name = "DIR")]
    pub charts: Option<PathBuf>,
    /// The address of the site that the link opens
    #[arg(long, value_name = "URL", default_value = SITE)]
    pub site: String,
}

fn chosen(given: &[String], all: &[CatalogEntry], ids: &mut Vec<String>) {
    match given {
        [] => {}
        [word] if word == "all" => *ids = all.iter().map(|own| own.id.into()).collect(),
        [word] if word == "none" => ids.clear(),
        _ => *ids = given.to_vec(),
    }
}

impl Args {
    /// The link's study, or the default one, on the data that is given.
    pub fn open(&self, given: &Given) -> Result<(TransferStudy, Sheet, TableOutline)> {
        let mut study = self
            .link
            .as_deref()
            .map_or_else(|| Ok(TransferStudy::default()), TransferStudy::open)
            .map_err(Error::msg)?;
        if matches!(study.data, TableSource::Synthetic(_)) && !self.data.is_empty() {
            study = study.on(TableSource::Files(TransferFiles::default()));
        }
        let sheet = match &mut study.data {
            TableSource::Synthetic(synthetic) => {
                self.set.iter().try_for_each(|own| synthetic.set(own)).map_err(Error::msg)?;
                synthetic.sheet()
            }
            TableSource::Files(files) if self.data.is_empty() => {
                bail!("The link is of {}. Give that with --data.", files.name)
            }
            TableSource::Files(files) => {
                (files.header, files.sheet) =
                    (self.header.or(files.header), self.sheet.clone().or(files.sheet.take()));
                brittle_readers::sheet::read(&given.name, given, files).map_err(Error::msg)?
            }
        };
        let outline = TableOutline::of(&sheet);
        study.pin(&outline).inspect(|note| eprintln!("Note: {}", harmless(note)));
        Ok((study, sheet, outline))
    }

    pub fn apply(&self, study: &mut TransferStudy, outline: &TableOutline) -> Result<()> {
        if let Some(label) = &self.label {
            let cut = label.rsplit_once('>').filter(|_| outline.find(label).is_err());
            let threshold = |own: &str| {
                brittle_transfer_spec::cell::number(own.trim()).context("Write a threshold as COLUMN>NUMBER.")
            };
            (study.label, study.above) = (
                cut.map_or(&label[..], |own| own.0.trim()).into(),
                cut.map(|own| threshold(own.1)).transpose()?,
            );
        }
        study.domain = self.domain.clone().unwrap_or(study.domain.clone());
        study.guess(outline);
        ensure!(
            !study.label.is_empty(),
            "Name the column to predict with --label.{}",
            study.doubt(Role::Label, outline)
        );
        ensure!(
            !study.domain.is_empty(),
            "Name the column that says where a row is from with --domain.{}",
            study.doubt(Role::Domain, outline)
        );
        (study.time, study.subgroup) =
            (self.time.clone().or(study.time.take()), self.subgroup.clone().or(study.subgroup.take()));
        study.features = self.features.as_deref().map(list).or(study.features.take());
        self.categorical.iter().for_each(|own| study.categorical = list(own));
        self.concepts.iter().for_each(|own| study.concepts = list(own));
        if !self.group.is_empty() {
            study.groups = self
                .group
                .iter()
                .map(|own| Group::parse(own))
                .collect::<Result<_, _>>()
                .map_err(Error::msg)?;
        }
        chosen(&self.method, &METHODS, &mut study.methods);
        chosen(&self.analysis, &[&ANALYSES[..], &catalog::probes()].concat(), &mut study.analyses);
        // These flags would otherwise do nothing.
        let implied = [
            ("groups", self.concepts.is_some() || !self.group.is_empty()),
            ("slices", self.subgroup.is_some()),
        ];
        let missing = Vec::from_iter(
            implied.into_iter().filter(|own| own.1 && !study.asks(own.0)).map(|own| own.0.into()),
        );
        study.analyses.extend(missing);
        if !self.missing.is_empty() {
            study.notation.missing = self
                .missing
                .iter()
                .map(|codes| Codes::parse(codes))
                .collect::<Result<_, _>>()
                .map_err(Error::msg)?;
        }
        study.notation.decimal = self.decimal.or(study.notation.decimal);
        study.notation.dates = self.dates.or(study.notation.dates);
        study.embeds = self.text.unwrap_or(study.embeds);
        (study.seed, study.seeds) = (self.seed.unwrap_or(study.seed), self.seeds.unwrap_or(study.seeds));
        Ok(())
    }
}
