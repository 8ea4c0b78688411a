//! Runs the probes and repairs that an experiment asks for, and holds what they find.

use std::collections::BTreeMap;

use brittle_base::figure::{Chart, Panel, Table};
use brittle_base::format::count;
use brittle_base::paper::Paper;
use brittle_eval::probe::{MIN_ITEMS, Method, Need, RepairRow};
use serde::Serialize;
use serde::ser::SerializeMap;
use serde_json::Value;

use crate::method::{Probe, ProbeInput};
use crate::run::{ProbedRun, ProbedTrial};
use crate::{probes, repairs};

/// What one probe or repair found.
#[derive(Serialize)]
pub struct ProbeFinding {
    #[serde(skip)]
    pub method: &'static Method,
    /// Whether the run could show it.
    pub available: bool,
    /// What it found, or why it could not.
    pub finding: String,
    /// One plain sentence on the figure.
    pub how_to_read: &'static str,
    /// Where it departs from its source, or could not be checked against it.
    pub caveat: &'static str,
    pub sources: &'static [Paper],
    /// The numbers, for programs.
    pub values: Value,
    pub figure: Option<Chart>,
    /// The numbers, for readers.
    pub tables: Vec<Table>,
    #[serde(skip)]
    repair_rows: Vec<RepairRow>,
}

/// The findings of one run. In JSON they are the fields `probes` and `test_time_repairs`, each of which is
/// keyed by id and is absent if it is empty.
#[derive(Default)]
pub struct ProbeFindings(pub Vec<ProbeFinding>);

impl ProbeFindings {
    /// The rows of every repair's table.
    pub fn repair_rows(&self) -> Vec<RepairRow> {
        self.0.iter().flat_map(|finding| finding.repair_rows.clone()).collect()
    }
}

impl Serialize for ProbeFindings {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        for (key, is_repair) in [("probes", false), ("test_time_repairs", true)] {
            let findings = self.0.iter().filter(|finding| finding.method.is_repair() == is_repair);
            let by_id: BTreeMap<_, _> = findings.map(|finding| (finding.method.id, finding)).collect();
            if !by_id.is_empty() {
                map.serialize_entry(key, &by_id)?;
            }
        }
        map.end()
    }
}

fn declaration(method: &Method) -> &'static Probe {
    let mut declarations = probes::REGISTRY.iter().chain(repairs::REGISTRY);
    declarations.find(|probe| probe.id == method.id).expect("every method is declared")
}

/// The papers that a method is from, of which there is at least one.
pub fn sources(method: &Method) -> &'static [Paper] {
    declaration(method).sources
}

/// The findings of the run at `index`. They look closest at the condition with the id `chosen_condition`, or
/// else at the one that changed most answers.
pub fn examine(runs: &[ProbedRun], index: usize, chosen_condition: &str) -> ProbeFindings {
    let run = &runs[index];
    ProbeFindings(run.methods.0.iter().map(|method| finding(method, run, runs, chosen_condition)).collect())
}

/// The same rows as [`ProbeFindings::repair_rows`], without the work of any probe.
pub fn repair_rows(run: &ProbedRun) -> Vec<RepairRow> {
    let repairs = run.methods.0.iter().filter(|method| method.is_repair());
    repairs.flat_map(|method| finding(method, run, &[], "").repair_rows).collect()
}

fn finding(
    method: &'static Method,
    run: &ProbedRun,
    all_runs: &[ProbedRun],
    chosen_condition: &str,
) -> ProbeFinding {
    let probe = declaration(method);
    let unavailable = ProbeFinding {
        method,
        available: false,
        finding: String::new(),
        how_to_read: probe.how_to_read,
        caveat: probe.caveat,
        sources: probe.sources,
        values: Value::Null,
        figure: None,
        tables: Vec::new(),
        repair_rows: Vec::new(),
    };
    match (probe.examine)(&ProbeInput { method_id: probe.id, run, all_runs, chosen_condition }) {
        Ok(output) => ProbeFinding {
            available: true,
            finding: output.statement + &omissions(run, method),
            values: output.values,
            figure: Some(output.chart),
            tables: output.tables,
            repair_rows: output.repair_rows,
            ..unavailable
        },
        Err(why) => ProbeFinding { finding: why, ..unavailable },
    }
}

/// Sentences, each after a space, on the conditions that a method which reads activations could not use.
fn omissions(run: &ProbedRun, method: &Method) -> String {
    let mut notes = String::new();
    if ![Need::Features, Need::Layers, Need::Angles].contains(&method.need) {
        return notes;
    }
    let conditions = 0..run.conditions.len();
    let is_too_small = |&condition: &usize| run.trials(condition, ProbedTrial::has_scores).len() < MIN_ITEMS;
    let too_small = conditions.clone().filter(is_too_small).count();
    if too_small > 0 {
        notes += &format!(
            " This leaves out {}, for lack of {MIN_ITEMS} items whose scores compare with the unchanged \
             ones.",
            count(too_small, "condition")
        );
    }
    let unseen = conditions.filter(|&condition| run.leaves_features_unchanged(condition)).count();
    if unseen > 0 {
        notes += &format!(
            " Under {} the model reads the same as before, so its features cannot show a change.",
            count(unseen, "condition")
        );
    }
    notes
}

impl ProbeFinding {
    /// The finding as a page shows it. `caption` says what was run.
    pub fn panel(self, caption: &str) -> Panel {
        Panel {
            id: self.method.id.into(),
            statement: self.finding,
            drawing: self.figure.map(|chart| chart.drawing(caption, self.how_to_read)),
            tables: self.tables,
            caveat: self.caveat.into(),
            sources: self.sources.iter().map(|paper| [paper.title, paper.url].map(String::from)).collect(),
        }
    }
}
