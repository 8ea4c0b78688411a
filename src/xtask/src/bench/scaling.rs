//! How time and memory grow with the number of items.

use anyhow::Result;
use brittle_base::model::{ModelCard, Precision};
use brittle_text::TextExperiment;
use brittle_text::data::Builtin;
use brittle_text::perturb::TextSpec;
use serde_json::{Value, json};

use super::runner::{Host, Runner};
use super::task::Task;

const SIZES: [usize; 2] = [1400, 14_000];

/// The built-in questions over and over, numbered so that no prompt repeats.
fn questions(count: usize) -> String {
    let items = Builtin::QUESTIONS.pinned().1;
    let line = |(number, item): (usize, &brittle_text::item::Item)| {
        let question = format!("{}. {}", 10_000 + number, item.question);
        format!("{}\n", json!({"question": question, "options": item.options, "gold": item.gold}))
    };
    items.iter().cycle().take(count).enumerate().map(line).collect()
}

/// Returns a row of figures for each size. It uses 8-bit weights, and `perturb` is as on the command line.
pub async fn measure(runner: &Runner, card: &ModelCard, perturb: &[String], gpu: bool) -> Result<Vec<Value>> {
    let perturbations = perturb.iter().map(|text| TextSpec::parse(text, &[])).collect::<Result<_, _>>()?;
    let experiment =
        TextExperiment { model: card.model.clone(), perturbations, limit: None, ..TextExperiment::default() };
    let fragment = experiment.with_precision(Precision::Int8).fragment();
    let task = |count| Task::Brittle {
        fragment: fragment.clone(),
        gpu,
        cores: None,
        photos: 0,
        file: Some(questions(count)),
    };
    runner.run(&task(1), Host::Plain).await?;
    let mut rows = Vec::new();
    for count in SIZES {
        eprintln!("Scoring {count} items");
        let outcome = runner.run(&task(count), Host::Plain).await?;
        rows.push(json!({
            "items": count,
            "prompts": outcome.samples.len(),
            "seconds": outcome.scoring,
            "prompts_per_second": outcome.prompts_per_second(),
            "peak_memory_mb": outcome.peak_bytes.map(|bytes| bytes as f64 / 1e6),
        }));
    }
    Ok(rows)
}
