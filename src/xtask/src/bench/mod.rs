//! `cargo xtask bench`: the same stress test in Brittle and in its peer, in the same Chromium. The peer is
//! transformers.js for text, and the onnxruntime-web within it for images.

mod lab;
mod peer;
mod pictures;
mod report;
mod scaling;
mod task;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use brittle_base::model::{ModelCard, Precision};
use brittle_text::TextExperiment;
use brittle_text::data::builtin_items;
use brittle_text::perturb::TextSpec;
use clap::value_parser;

use self::lab::{Host, Lab};
use self::report::{Comparison, Figures, Report};
use self::task::{Outcome, Task};
use crate::cargo::target_folder;
use crate::{root, site};

/// How far the peer's log-likelihoods may be from Brittle's. Only a near tie can then change an answer.
const TOLERANCE: f64 = 0.005;
const CPU_BATCHES: [usize; 5] = [1, 4, 8, 16, 32];
const GPU_BATCHES: [usize; 6] = [8, 16, 32, 64, 128, 256];

/// What to measure.
#[derive(clap::Args)]
pub struct Options {
    /// Where both tools run
    #[arg(long, default_value = "cpu", value_parser = ["cpu", "gpu"])]
    device: String,
    /// Print the figures as JSON
    #[arg(long)]
    json: bool,
    /// A catalogue model, or with --scaling a folder; may be repeated
    #[arg(long = "model", value_name = "ID", default_values = ["flan-t5-small", "SmolLM2-135M-Instruct", "resnet18.a1_in1k"])]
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

/// The folder of the benchmark's page and scripts.
fn sources() -> PathBuf {
    root().join("src/xtask/bench")
}

/// Runs the benchmark, and returns what to print.
pub async fn run(options: &Options) -> Result<String> {
    let (browser, gpu) = (lab::browser_version()?, options.device == "gpu");
    let folder = target_folder()?.join("bench");
    let names = &options.models[..if options.scaling { 1 } else { options.models.len() }];
    let cards: Vec<_> = names.iter().map(|name| Ok(brittle_net::find(name)?.0)).collect::<Result<_>>()?;
    ensure!(
        options.scaling || cards.iter().all(|card| !card.model.is_folder()),
        "Only --scaling takes a folder."
    );
    site::build(&folder.join("site"), names, brittle_base::model::HUB)?;
    let lab = Lab::open(&folder).await?;
    if options.scaling {
        return Ok(serde_json::to_string_pretty(
            &scaling::measure(&lab, &cards[0], &options.perturb, gpu).await?,
        )?);
    }

    let peer = peer::install(&folder)?;
    cards.iter().try_for_each(|card| peer::export(&folder, card))?;
    let mut models = Vec::new();
    for card in &cards {
        models.push(compare(&lab, &folder, card, options, gpu).await.with_context(|| card.model.id.clone())?);
    }
    let report = Report {
        ratio: models[0].ratio,
        device: if gpu { "gpu" } else { "cpu" },
        software_adapter: models[0].contenders[0].device.contains("software"),
        browser,
        peer,
        cores: std::thread::available_parallelism()?.get(),
        questions: options.questions,
        models,
    };
    Ok(if options.json { serde_json::to_string_pretty(&report)? } else { report.to_string() })
}

async fn compare(
    lab: &Lab,
    folder: &Path,
    card: &ModelCard,
    options: &Options,
    gpu: bool,
) -> Result<Comparison> {
    let items = builtin_items(&TextExperiment::default().data)?;
    let perturbations = vec![TextSpec::parse("option-length", &items)?, TextSpec::parse("boolean", &items)?];
    let experiment = TextExperiment { model: card.model.clone(), perturbations, ..TextExperiment::default() };
    let ours = |count, precision, cores| {
        let experiment =
            TextExperiment { limit: Some(count), ..experiment.clone() }.with_precision(precision);
        let (fragment, photos) =
            if card.images { (pictures::fragment(card), count) } else { (experiment.fragment(), 0) };
        Task::Brittle { fragment, gpu, cores, file: None, photos }
    };
    let count =
        if card.images { options.photos.unwrap_or(if gpu { 64 } else { 8 }) } else { options.questions };
    let mut contenders = vec![("brittle", ours(count, Precision::Exact, None), Host::Plain)];

    eprintln!("{}: filling the browser’s cache", card.model.name());
    if card.images {
        pictures::write_photos(folder, count)?;
    } else {
        // The packed weights first: the page would pack cached exact ones rather than fetch them.
        lab.run(&ours(1, Precision::Int8, None), Host::Plain).await?;
    }
    lab.run(&ours(1, Precision::Exact, None), Host::Plain).await?;
    let first = measure(lab, &contenders[0]).await?;
    let (exact, images) = (first.samples.clone(), card.images);
    if images {
        pictures::write_finished(folder, &exact)?;
    }
    let theirs =
        |batches| Task::Peer { model: card.model.id.clone(), gpu, images, samples: exact.clone(), batches };
    for (id, host) in [("peer", Host::Plain), ("peer-threads", Host::Isolated)] {
        if host == Host::Plain || !gpu {
            eprintln!("{id}: finding its best batch size");
            let mut sizes: Vec<usize> = if gpu { GPU_BATCHES.into() } else { CPU_BATCHES.into() };
            sizes.dedup_by_key(|size| exact.len().min(*size));
            contenders.push((
                id,
                theirs(lab.run(&theirs(sizes), host).await?.batch.into_iter().collect()),
                host,
            ));
        }
    }
    contenders.extend((!images).then(|| ("brittle-int8", ours(count, Precision::Int8, None), Host::Plain)));
    if !gpu {
        contenders.insert(2, ("brittle-one-worker", ours(count, Precision::Exact, Some(1)), Host::Plain));
    }

    let mut outcomes: Vec<Vec<Outcome>> = contenders.iter().map(|_| Vec::new()).collect();
    outcomes[0].push(first);
    for turn in 1..options.rounds as usize * contenders.len() {
        let index = turn % contenders.len();
        outcomes[index].push(measure(lab, &contenders[index]).await?);
    }
    let contenders: Vec<_> =
        contenders.iter().zip(&outcomes).map(|((id, ..), rounds)| Figures::new(id, rounds, &exact)).collect();
    for Figures { id, largest_score_difference: difference, .. } in &contenders {
        ensure!(
            *id == "brittle-int8" || *difference <= TOLERANCE,
            "{id}’s scores differ by up to {difference}"
        );
    }
    let ratio_to = |id: &str| {
        let other = contenders.iter().find(|figures| figures.id == id)?;
        Some(contenders[0].prompts_per_second / other.prompts_per_second)
    };
    Ok(Comparison {
        model: card.model.id.clone(),
        prompts: exact.len(),
        ratio: ratio_to("peer").expect("the peer always runs"),
        ratio_to_threads: ratio_to("peer-threads"),
        contenders,
    })
}

async fn measure(lab: &Lab, (id, task, host): &(&str, Task, Host)) -> Result<Outcome> {
    let outcome = lab.run(task, *host).await?;
    if let Task::Peer { samples, .. } = task {
        let scores = |samples: &[task::Sample]| {
            samples.iter().map(|sample| sample.loglikelihoods.len()).sum::<usize>()
        };
        ensure!(scores(&outcome.samples) == scores(samples), "{id} left prompts unscored");
    }
    eprintln!(
        "{id}: {:.2} inputs a second, first result after {:.1} s",
        outcome.prompts_per_second(),
        outcome.first
    );
    Ok(outcome)
}
