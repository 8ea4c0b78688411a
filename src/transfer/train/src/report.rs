//! Runs a study's analyses, and gathers what they find.

use std::cell::Cell;
use std::ops::ControlFlow;

use brittle_base::figure::{Chart, Panel, Table, printable};
use brittle_base::format::count;
use brittle_base::paper::Paper;
use brittle_transfer_spec::catalog::METHODS;
use brittle_transfer_spec::study::{TableSource, TransferStudy};
use burn::tensor::Device;
use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::analyses::{self, Found};
use crate::case::Case;
use crate::data::Data;
use crate::gain::Marks;

/// What one analysis or probe found, with the fields of a probe's finding.
#[derive(Serialize)]
#[allow(missing_docs, reason = "as in `brittle_probes::ProbeFinding`")]
pub struct TransferFinding {
    #[serde(skip)]
    pub id: &'static str,
    #[serde(skip)]
    pub label: &'static str,
    pub available: bool,
    pub finding: String,
    pub how_to_read: &'static str,
    pub caveat: String,
    pub sources: &'static [Paper],
    pub values: Value,
    pub figure: Option<Chart>,
    pub tables: Vec<Table>,
}

impl TransferFinding {
    /// It as a page shows it. `caption` says what was run.
    pub fn panel(&self, caption: &str) -> Panel {
        Panel {
            id: self.id.into(),
            statement: self.finding.clone(),
            drawing: self.figure.as_ref().map(|chart| chart.drawing(caption, self.how_to_read)),
            tables: self.tables.clone(),
            caveat: self.caveat.clone(),
            sources: self.sources.iter().map(|paper| [paper.title, paper.url].map(String::from)).collect(),
        }
    }
}

/// All that a study found.
pub struct TransferReport {
    /// What was run, in a sentence.
    pub caption: String,
    /// The two splits first.
    pub findings: Vec<TransferFinding>,
    /// A sentence, if the held-out model does not clearly beat the commonest class.
    no_better: Option<String>,
    /// A sentence, if it was stopped before its last analysis.
    pub unfinished: Option<String>,
    /// How many of the last of those are probes.
    probes: usize,
}

/// `device` must be the CPU. `on_progress` gets what is going on and the share of the analyses that is done, and
/// `on_found` each finding with the caption. That can end the run, whose report then says that it is unfinished.
pub fn run(
    data: &Data,
    study: &TransferStudy,
    device: &Device,
    on_progress: &dyn Fn(String, f64),
    on_found: &dyn Fn(&TransferFinding, &str) -> ControlFlow<()>,
) -> TransferReport {
    let (all, probes) = (analyses::chosen(study), analyses::probes::chosen(study));
    let (stage, fits, stages) = (Cell::new((0, "")), Cell::new(0), all.len() + probes.0.len().min(1));
    let on_fit = || {
        let (done, label) = stage.get();
        fits.set(fits.get() + 1);
        on_progress(format!("{label} (model {})", fits.get()), done as f64 / stages as f64);
    };
    let (case, caption, mut findings) =
        (Case::new(data, study, device, &on_fit), caption(data, study), Vec::new());
    let mut is_stopped = false;
    for (done, (label, analysis)) in all.iter().enumerate() {
        stage.set((done, label));
        let (finding, figure, tables, values) = match (analysis.examine)(&case) {
            Ok(Found { statement, chart, tables, values }) => (statement, Some(chart), tables, values),
            Err(why) => (why, None, Vec::new(), Value::Null),
        };
        let finding = TransferFinding {
            id: analysis.id,
            label,
            available: figure.is_some(),
            finding,
            how_to_read: analysis.how_to_read,
            caveat: analysis.caveat.into(),
            sources: analysis.sources,
            values,
            figure,
            tables,
        };
        if on_found(findings.push_mut(finding), &caption).is_break() && done + 1 < stages {
            is_stopped = true;
            break;
        }
    }
    let no_better = case.no_better("the held-out model", &Marks::of(&case.splits().held_out));
    let analysed = findings.len();
    let unfinished = is_stopped
        .then(|| format!("This report is unfinished: it was stopped after {analysed} of {stages} analyses."));
    if !is_stopped {
        stage.set((analysed, "Probes"));
        for finding in analyses::probes::examine(&case, probes) {
            // They are all found by now, so there is nothing left to stop.
            _ = on_found(findings.push_mut(finding), &caption);
        }
    }
    TransferReport { caption, probes: findings.len() - analysed, findings, no_better, unfinished }
}

fn caption(data: &Data, study: &TransferStudy) -> String {
    let method = METHODS.iter().find(|own| own.id == study.methods[0]).expect("the study was checked").label;
    let above = study.above.map(|own| format!(" above {own}")).unwrap_or_default();
    let made_up =
        if matches!(study.data, TableSource::Synthetic(_)) { " The data is synthetic." } else { "" };
    printable(&format!(
        "{method} on {}: {}{above} from {}, across {}, with {} and seed {}.{made_up}",
        data.outline.name,
        data.name(data.roles.label),
        count(data.features.len(), "column"),
        data.name(data.roles.domain),
        count(data.rows.len(), "row"),
        study.seed
    ))
}

impl TransferReport {
    /// The values of the two splits at the top, and every finding by its id. `site` is for the link.
    pub fn json(&self, data: &Data, study: &TransferStudy, site: &str) -> Value {
        let by_id =
            |all: &[TransferFinding]| Map::from_iter(all.iter().map(|own| (own.id.into(), json!(own))));
        let (analyses, probes) = self.findings.split_at(self.findings.len() - self.probes);
        let mut all = self.findings[0].values.clone();
        let correction = study.correction();
        all["link"] = json!(study.current().link(site));
        all["study"] = json!(study);
        all["caption"] = json!(self.caption);
        all["classes"] = json!(data.classes);
        all["features"] = data
            .roles
            .features
            .iter()
            .map(|&(own, kind)| json!({"name": data.name(own), "kind": kind.label()}))
            .collect();
        all["warnings"] = json!(Vec::from_iter(
            correction.iter().chain(&self.unfinished).chain(&data.warnings).chain(&self.no_better)
        ));
        all["corrected"] = json!(correction);
        all["analyses"] = by_id(analyses).into();
        all["probes"] = by_id(probes).into();
        all
    }
}
