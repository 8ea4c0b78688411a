//! What probes and test-time repairs add to a command's output.

use anyhow::Result;
use brittle_core::probe::{METHODS, Medium, Method};
use brittle_probes::{Finding, Findings, Study, examine};
use serde_json::{Value, json};

use crate::output::Draw;
use crate::text::titled;

/// Those of each run. `studies` is not called unless one `has_methods`.
pub fn findings(
    has_methods: &[bool],
    under: Option<&str>,
    studies: impl FnOnce() -> Result<Vec<Study>>,
) -> Result<Vec<Findings>> {
    if !has_methods.contains(&true) {
        anyhow::ensure!(under.is_none(), "--under needs a run with probes.");
        return Ok(has_methods.iter().map(|_| Findings::default()).collect());
    }
    let studies = studies()?;
    let ids: Vec<_> = studies[0].conditions[1..].iter().map(|own| &own.id[..]).collect();
    if under.is_some_and(|id| !ids.contains(&id)) {
        eprintln!("Note: --under names none of the conditions {}, so it is passed over.", ids.join(", "));
    }
    Ok((0..studies.len()).map(|place| examine(&studies, place, under.unwrap_or_default())).collect())
}

pub fn draw(findings: &Findings, prefix: &str, caption: &str, draw: &mut impl Draw) -> Result<()> {
    let mut charts = findings.0.iter().filter_map(|own| Some((own, own.figure.as_ref()?)));
    charts.try_for_each(|(own, chart)| draw(prefix, own.method.id, chart.svg(caption, own.how_to_read)))
}

pub fn text(findings: &Findings) -> impl Iterator<Item = String> {
    findings.0.iter().flat_map(|Finding { method, available, finding, caveat, sources, tables, .. }| {
        let sources: String = sources.iter().map(|paper| format!(" {}", paper.url)).collect();
        let method_note = available.then(|| format!("Method: {caveat}{sources}"));
        [format!("== {} ==\n{finding}", method.label)]
            .into_iter()
            .chain(tables.iter().map(titled))
            .chain(method_note)
    })
}

fn media(method: &Method) -> Vec<&'static str> {
    let all = [(Medium::Text, "text"), (Medium::Images, "images")];
    all.into_iter().filter(|&(medium, _)| method.suits(medium)).map(|(_, name)| name).collect()
}

/// The probes, or else the test-time repairs, for `brittle list --json`.
pub fn catalogue(repairs: bool) -> Vec<Value> {
    let entry = |method: &'static Method| json!({"id": method.id, "label": method.label, "help": method.help, "applies_to": media(method).join(" and "), "paper": brittle_probes::sources(method)[0]});
    METHODS.iter().filter(|own| own.is_repair() == repairs).map(entry).collect()
}

pub fn help() -> String {
    let list = |repairs: bool| -> String {
        let entry = |method: &'static Method| {
            format!("  {} ({})\n      {}\n", method.id, media(method).join(", "), method.help)
        };
        METHODS.iter().filter(|own| own.is_repair() == repairs).map(entry).collect()
    };
    format!("Probes, for --probe:\n{}\nTest-time repairs, for --repair:\n{}", list(false), list(true))
}
