//! From the flags to a study and its sheet.

use std::path::PathBuf;

use anyhow::{Context, Error, Result, bail, ensure};
use brittle_base::device::DeviceChoice;
use brittle_transfer_spec::catalog::{self, CatalogEntry, METHODS};
use brittle_transfer_spec::cell::number;
use brittle_transfer_spec::guess::Role;
use brittle_transfer_spec::lists::list;
use brittle_transfer_spec::notation::{Codes, DateOrder, Decimal};
use brittle_transfer_spec::outline::TableOutline;
use brittle_transfer_spec::sheet::Sheet;
use brittle_transfer_spec::study::{Group, TableSource, TransferFiles, TransferStudy};

use super::data_files::DataFiles;
use crate::flags::{DEVICES, SITE, one_of};
use crate::terminal::harmless;

const DATE_ORDERS: [(&str, DateOrder); 2] =
    [("day-first", DateOrder::DayFirst), ("month-first", DateOrder::MonthFirst)];

#[derive(clap::Args)]
pub struct Args {
    /// A link from the page for transfer
    link: Option<String>,
    /// A table, a folder of tables, or a folder of images as DOMAIN/CLASS/IMAGE. Repeat it for a table of
    /// each domain, which the column `file` then names [default: synthetic hospitals]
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
    #[arg(long, value_parser = one_of(DATE_ORDERS))]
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
    /// Write a report file, which `brittle report` opens again without training and without the data
    #[arg(long, value_name = "FILE")]
    pub report: Option<PathBuf>,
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

/// Replaces `ids` with those that a repeated flag has `given`, if it was used.
fn choose(ids: &mut Vec<String>, given: &[String], catalog: &[CatalogEntry]) {
    match given {
        [] => {}
        [word] if word == "all" => *ids = catalog.iter().map(|entry| entry.id.into()).collect(),
        [word] if word == "none" => ids.clear(),
        _ => *ids = given.to_vec(),
    }
}

fn parse_each<T>(texts: &[String], parse: fn(&str) -> Result<T, String>) -> Result<Vec<T>> {
    texts.iter().map(|text| parse(text).map_err(Error::msg)).collect()
}

/// The column and the threshold of `COLUMN` or `COLUMN>NUMBER`. A column's name may itself have a `>`.
fn parse_label(text: &str, outline: &TableOutline) -> Result<(String, Option<f64>)> {
    match text.rsplit_once('>') {
        Some((column, threshold)) if outline.find(text).is_err() => {
            let threshold = number(threshold.trim()).context("Write a threshold as COLUMN>NUMBER.")?;
            Ok((column.trim().into(), Some(threshold)))
        }
        _ => Ok((text.into(), None)),
    }
}

impl Args {
    /// The link's study, or the default one, on the data that is given.
    pub fn open(&self, files: &DataFiles) -> Result<(TransferStudy, Sheet, TableOutline)> {
        let mut study = match &self.link {
            Some(link) => TransferStudy::open(link).map_err(Error::msg)?,
            None => TransferStudy::default(),
        };
        if matches!(study.data, TableSource::Synthetic(_)) && !self.data.is_empty() {
            study = study.on(TableSource::Files(TransferFiles::default()));
        }
        let sheet = match &mut study.data {
            TableSource::Synthetic(synthetic) => {
                self.set.iter().try_for_each(|setting| synthetic.set(setting)).map_err(Error::msg)?;
                synthetic.sheet()
            }
            TableSource::Files(source) if self.data.is_empty() => {
                bail!("The link is of {}. Give that with --data.", source.name)
            }
            TableSource::Files(source) => {
                source.header = self.header.or(source.header);
                source.sheet = self.sheet.clone().or(source.sheet.take());
                brittle_readers::sheet::read(&files.name, files, source).map_err(Error::msg)?
            }
        };
        let outline = TableOutline::of(&sheet);
        if let Some(note) = study.pin(&outline) {
            eprintln!("Note: {}", harmless(&note));
        }
        Ok((study, sheet, outline))
    }

    /// Changes the study by every flag that was given.
    pub fn apply(&self, study: &mut TransferStudy, outline: &TableOutline) -> Result<()> {
        self.apply_targets(study, outline)?;
        self.apply_features(study)?;
        self.apply_analyses(study);
        if !self.missing.is_empty() {
            study.notation.missing = parse_each(&self.missing, Codes::parse)?;
        }
        study.notation.decimal = self.decimal.or(study.notation.decimal);
        study.notation.dates = self.dates.or(study.notation.dates);
        study.seed = self.seed.unwrap_or(study.seed);
        study.seeds = self.seeds.unwrap_or(study.seeds);
        Ok(())
    }

    /// Sets the label and the domain, or guesses them, and refuses to go on without both.
    fn apply_targets(&self, study: &mut TransferStudy, outline: &TableOutline) -> Result<()> {
        if let Some(label) = &self.label {
            (study.label, study.above) = parse_label(label, outline)?;
        }
        if let Some(domain) = &self.domain {
            study.domain.clone_from(domain);
        }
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
        Ok(())
    }

    fn apply_features(&self, study: &mut TransferStudy) -> Result<()> {
        study.time = self.time.clone().or(study.time.take());
        study.subgroup = self.subgroup.clone().or(study.subgroup.take());
        study.features = self.features.as_deref().map(list).or(study.features.take());
        study.embeds = self.text.unwrap_or(study.embeds);
        if let Some(columns) = &self.categorical {
            study.categorical = list(columns);
        }
        if let Some(concepts) = &self.concepts {
            study.concepts = list(concepts);
        }
        if !self.group.is_empty() {
            study.groups = parse_each(&self.group, Group::parse)?;
        }
        Ok(())
    }

    fn apply_analyses(&self, study: &mut TransferStudy) {
        choose(&mut study.methods, &self.method, &METHODS);
        choose(&mut study.analyses, &self.analysis, &catalog::analyses_and_probes());
        // Without these analyses, their flags would do nothing.
        let has_groups = self.concepts.is_some() || !self.group.is_empty();
        for (id, is_implied) in [("groups", has_groups), ("slices", self.subgroup.is_some())] {
            if is_implied && !study.asks(id) {
                study.analyses.push(id.into());
            }
        }
    }
}
