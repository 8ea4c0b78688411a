//! The findings of probes, test-time repairs and comparisons.

use brittle_base::figure::{Chart, Figure, Panel, Table};
use brittle_probes::{ProbeFindings, ProbedRun, examine};
use serde::Serialize;

/// `caption` says what the study at `place` ran.
pub fn panels(studies: &[ProbedRun], place: usize, under: &str, caption: &str) -> Vec<Panel> {
    examine(studies, place, under).0.into_iter().map(|finding| finding.panel(caption)).collect()
}

pub fn comparison(statement: String, figure: Figure, notes: &[String], tables: Vec<Table>) -> [Panel; 1] {
    let (id, note) = (figure.id.clone(), figure.note.clone());
    let drawing = Some(Chart::Shares(figure).drawing(&format!("{statement} {}", notes.join(" ")), &note));
    [Panel { id, statement, drawing, tables, caveat: notes.join("\n"), sources: Vec::new() }]
}

/// A list with each run's name and findings.
pub fn json(studies: &[ProbedRun]) -> String {
    #[derive(Serialize)]
    struct Named<'a> {
        model: &'a str,
        #[serde(flatten)]
        findings: ProbeFindings,
    }
    let named = |place: usize| Named { model: &studies[place].name, findings: examine(studies, place, "") };
    serde_json::to_string_pretty(&Vec::from_iter((0..studies.len()).map(named)))
        .expect("a finding is plain data")
}
