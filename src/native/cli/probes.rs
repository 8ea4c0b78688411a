//! What probes and test-time repairs add to a command's output.

use anyhow::{Context, Result};
use brittle_eval::experiment::Subject;
use brittle_eval::probe::{METHODS, Method};
use brittle_image::Images;
use brittle_probes::{ProbeFinding, ProbeFindings, ProbedRun, examine};
use brittle_text::Text;
use serde_json::{Value, json};

use crate::charts::ChartFolder;
use crate::terminal::titled;

/// Those of each study, of which there are none if no run has a probe or a test-time repair. `under` is the
/// id of the condition to look at closest.
pub fn findings(studies: &[ProbedRun], under: Option<&str>) -> Result<Vec<ProbeFindings>> {
    if let Some(under) = under {
        let first = studies.first().context("--under needs a run with probes.")?;
        let ids: Vec<_> = first.conditions[1..].iter().map(|condition| condition.id.as_str()).collect();
        if !ids.contains(&under) {
            eprintln!("Note: --under names none of the conditions {}, so it is passed over.", ids.join(", "));
        }
    }
    Ok((0..studies.len()).map(|index| examine(studies, index, under.unwrap_or_default())).collect())
}

pub fn draw(findings: &ProbeFindings, prefix: &str, caption: &str, folder: &mut ChartFolder) -> Result<()> {
    let mut charts = findings.0.iter().filter_map(|finding| Some((finding, finding.figure.as_ref()?)));
    charts.try_for_each(|(finding, chart)| {
        folder.add(prefix, finding.method.id, chart.svg(caption, finding.how_to_read))
    })
}

pub fn text(findings: &ProbeFindings) -> impl Iterator<Item = String> {
    findings.0.iter().flat_map(
        |ProbeFinding { method, available, finding, caveat, sources, tables, .. }| {
            let sources: String = sources.iter().map(|paper| format!(" {}", paper.url)).collect();
            let method_note = available.then(|| format!("Method: {caveat}{sources}"));
            [format!("== {} ==\n{finding}", method.label)]
                .into_iter()
                .chain(tables.iter().map(titled))
                .chain(method_note)
        },
    )
}

fn subjects(method: &Method) -> Vec<&'static str> {
    let subjects = [(Text::ID, Text::offers(method)), (Images::ID, Images::offers(method))];
    subjects.into_iter().filter_map(|(id, is_offered)| is_offered.then_some(id)).collect()
}

/// The probes, or else the test-time repairs, for `brittle list --json`.
pub fn catalogue(repairs: bool) -> Vec<Value> {
    let entry = |method: &'static Method| {
        json!({
            "id": method.id,
            "label": method.label,
            "help": method.help,
            "applies_to": subjects(method).join(" and "),
            "paper": brittle_probes::sources(method)[0],
        })
    };
    METHODS.iter().filter(|method| method.is_repair() == repairs).map(entry).collect()
}

pub fn help() -> String {
    let list = |repairs: bool| -> String {
        let entry = |method: &'static Method| {
            format!("  {} ({})\n      {}\n", method.id, subjects(method).join(", "), method.help)
        };
        METHODS.iter().filter(|method| method.is_repair() == repairs).map(entry).collect()
    };
    format!("Probes, for --probe:\n{}\nTest-time repairs, for --repair:\n{}", list(false), list(true))
}
