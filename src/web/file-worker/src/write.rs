//! Reports, sheets and the harness's task.

use std::io::{Cursor, Write};

use brittle_eval::export::Document;
use brittle_probes::{ProbedRun, repair_rows};
use brittle_text::item::Item;
use brittle_text::plan::TextPlan;
use brittle_text::{TextExperiment, TextRun, export, harness};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::Failure;

pub fn runs(
    document: Document,
    experiment: &TextExperiment,
    runs: &[TextRun],
    site: &str,
) -> Result<Vec<u8>, Failure> {
    let text = match document {
        Document::Report => export::write(experiment, runs, site)?,
        Document::Samples => export::samples(runs),
        Document::Conditions => {
            let has_repairs = experiment.methods().0.iter().any(|method| method.is_repair());
            let studies = if has_repairs { ProbedRun::of_text(runs)? } else { Vec::new() };
            export::results_csv(runs, &Vec::from_iter(studies.iter().map(repair_rows)))?
        }
        Document::Items => export::items_csv(runs),
        Document::Probes => crate::probes::json(&ProbedRun::of_text(runs)?),
    };
    Ok(text.into())
}

pub fn task(experiment: TextExperiment, items: &[Item], examples: &[Item]) -> Result<Vec<u8>, Failure> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in harness::export(&TextPlan::new(experiment)?.with_examples(examples), items)? {
        archive.start_file(format!("brittle-task/{name}"), SimpleFileOptions::default())?;
        archive.write_all(content.as_bytes())?;
    }
    Ok(archive.finish()?.into_inner())
}
