//! `cargo xtask bench`: the same stress test in Brittle and in its peer, in the same Chromium. The peer is
//! transformers.js for text, and the onnxruntime-web within it for images.

mod compare;
mod peer;
mod pictures;
mod report;
mod runner;
mod scaling;
mod task;

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use brittle_base::model::HUB;
use clap::value_parser;

use self::report::Report;
use self::runner::Runner;
use crate::cargo::target_folder;
use crate::{root, site};

const DEFAULT_MODELS: [&str; 3] = ["flan-t5-small", "SmolLM2-135M-Instruct", "resnet18.a1_in1k"];

/// What to measure.
#[derive(clap::Parser)]
#[command(
    bin_name = "cargo xtask bench",
    about = "Time Brittle against transformers.js and onnxruntime-web in Chromium; needs npm and Python"
)]
pub struct Options {
    /// Where both tools run
    #[arg(long, default_value = "cpu", value_parser = ["cpu", "gpu"])]
    device: String,
    /// Print the figures as JSON
    #[arg(long)]
    json: bool,
    /// A catalogue model, or with --scaling a folder; may be repeated
    #[arg(long = "model", value_name = "ID", default_values = DEFAULT_MODELS)]
    models: Vec<String>,
    /// How many of the built-in questions to use
    #[arg(long, default_value_t = 100, value_parser = value_parser!(u32).range(1..=240))]
    questions: u32,
    /// How many photos a model of images gets, each under 31 conditions [default: 8, or on a GPU 64]
    #[arg(long, value_parser = value_parser!(u32).range(1..=200))]
    photos: Option<u32>,
    /// How often each tool runs, in turn
    #[arg(long, default_value_t = 2, value_parser = value_parser!(u32).range(1..))]
    rounds: u32,
    /// Instead, time Brittle alone on 1,400 and 14,000 items, with the first model
    #[arg(long)]
    scaling: bool,
    /// A perturbation for --scaling, which otherwise has one prompt an item; may be repeated
    #[arg(long, value_name = "ID[:key=value,…]", requires = "scaling")]
    perturb: Vec<String>,
}

impl Options {
    fn uses_gpu(&self) -> bool {
        self.device == "gpu"
    }
}

/// The folder of the benchmark's page and scripts.
fn sources() -> PathBuf {
    root().join("src/xtask/bench")
}

/// Runs the benchmark, and returns what to print.
pub async fn run(options: &Options) -> Result<String> {
    let browser = runner::browser_version()?;
    let folder = target_folder()?.join("bench");
    let names = if options.scaling { &options.models[..1] } else { &options.models[..] };
    let cards: Vec<_> = names.iter().map(|name| Ok(brittle_net::find(name)?.0)).collect::<Result<_>>()?;
    ensure!(
        options.scaling || cards.iter().all(|card| !card.model.is_folder()),
        "Only --scaling takes a folder."
    );
    site::build(&folder.join("site"), names, HUB)?;
    let runner = Runner::open(&folder).await?;
    if options.scaling {
        let rows = scaling::measure(&runner, &cards[0], &options.perturb, options.uses_gpu()).await?;
        return Ok(serde_json::to_string_pretty(&rows)?);
    }

    let peer = peer::install(&folder)?;
    for card in &cards {
        peer::export(&folder, card)?;
    }
    let mut models = Vec::new();
    for card in &cards {
        let comparison = compare::with_peer(&runner, &folder, card, options).await;
        models.push(comparison.with_context(|| card.model.id.clone())?);
    }
    let report = Report {
        ratio: models[0].ratio,
        ratio_best: models[0].ratio_best,
        device: options.device.clone(),
        software_adapter: models[0].contenders[0].device.contains("software"),
        browser,
        peer,
        cores: std::thread::available_parallelism()?.get(),
        questions: options.questions,
        models,
    };
    Ok(if options.json { serde_json::to_string_pretty(&report)? } else { report.to_string() })
}
