//! Times one model in Brittle and in its peers in Chromium, each set up in several ways.

use std::path::Path;

use anyhow::{Result, ensure};
use brittle_base::model::{ModelCard, Precision};
use brittle_text::TextExperiment;
use brittle_text::data::builtin_items;
use brittle_text::perturb::TextSpec;

use super::report::{Comparison, Figures};
use super::runner::{Host, Runner};
use super::task::{Outcome, Task};
use super::{Options, native, peer, pictures};

/// How far the peer's log-likelihoods may be from Brittle's. Only a near tie can then change an answer.
const TOLERANCE: f64 = 0.005;
const CPU_BATCHES: [usize; 5] = [1, 4, 8, 16, 32];
const GPU_BATCHES: [usize; 6] = [8, 16, 32, 64, 128, 256];

const PEER: &str = "peer";
const PEER_WITH_THREADS: &str = "peer-threads";

#[derive(Clone, Copy, PartialEq)]
enum Tool {
    Brittle {
        precision: Precision,
        cores: Option<usize>,
    },
    /// transformers.js, or for images onnxruntime-web.
    Peer {
        quantized: bool,
    },
    Wllama,
}

/// A tool with its settings, as one row of the results.
#[derive(Clone, Copy)]
struct Row {
    id: &'static str,
    tool: Tool,
    host: Host,
}

const fn brittle(precision: Precision) -> Tool {
    Tool::Brittle { precision, cores: None }
}

/// The first row gives the inputs for the peers, and the scores that all are compared with.
const ROWS: [Row; 10] = [
    Row { id: "brittle", tool: brittle(Precision::Exact), host: Host::Plain },
    Row { id: PEER, tool: Tool::Peer { quantized: false }, host: Host::Plain },
    Row { id: "brittle-int8", tool: brittle(Precision::Int8), host: Host::Plain },
    Row { id: PEER_WITH_THREADS, tool: Tool::Peer { quantized: false }, host: Host::Isolated },
    Row {
        id: "brittle-one-worker",
        tool: Tool::Brittle { precision: Precision::Exact, cores: Some(1) },
        host: Host::Plain,
    },
    Row { id: "peer-int8", tool: Tool::Peer { quantized: true }, host: Host::Plain },
    Row { id: "brittle-fast", tool: brittle(Precision::Fast), host: Host::Plain },
    Row { id: "peer-int8-threads", tool: Tool::Peer { quantized: true }, host: Host::Isolated },
    Row { id: "brittle-fast-shared", tool: brittle(Precision::Fast), host: Host::Isolated },
    Row { id: "wllama-threads", tool: Tool::Wllama, host: Host::Isolated },
];
/// The later rows differ in their threads or their integers, which are for the CPU.
const GPU_ROWS: usize = 3;

impl Row {
    fn is_peer(self) -> bool {
        !matches!(self.tool, Tool::Brittle { .. })
    }

    /// Whether its weights are as published.
    fn is_exact(self) -> bool {
        matches!(
            self.tool,
            Tool::Brittle { precision: Precision::Exact, .. } | Tool::Peer { quantized: false }
        )
    }
}

/// `folder` is the one that the runner serves.
pub async fn with_peers(
    runner: &Runner,
    folder: &Path,
    card: &ModelCard,
    options: &Options,
) -> Result<Comparison> {
    let gpu = options.uses_gpu();
    let item_count =
        if card.images { options.photos.unwrap_or(if gpu { 64 } else { 8 }) } else { options.questions };
    let mut rows = ROWS[..if gpu { GPU_ROWS } else { ROWS.len() }].to_vec();
    rows.retain(|row| row.id == ROWS[0].id || options.wants(row.id));
    rows.retain(|row| row.tool != Tool::Wllama || peer::gguf(folder, card).is_some());

    eprintln!("{}: filling the browser’s cache", card.model.name());
    if card.images {
        pictures::write_photos(folder, item_count)?;
    }
    // The 8-bit weights come first: the page would pack cached exact ones rather than fetch them.
    for (precision, host) in
        [(Precision::Fast, Host::Isolated), (Precision::Fast, Host::Plain), (Precision::Exact, Host::Plain)]
    {
        if host == Host::Plain || !gpu {
            runner.run(&brittle_task(card, 1, precision, gpu, None)?, host).await?;
        }
    }

    let first_round =
        measure(runner, rows[0], &brittle_task(card, item_count, Precision::Exact, gpu, None)?).await?;
    let exact = first_round.samples.clone();
    if card.images {
        pictures::write_finished(folder, &exact)?;
    }
    let mut tasks = Vec::new();
    for row in &rows {
        let (model, samples) = (card.model.id.clone(), exact.clone());
        tasks.push(match row.tool {
            Tool::Brittle { precision, cores } => brittle_task(card, item_count, precision, gpu, cores)?,
            Tool::Wllama => Task::Wllama { model, samples },
            Tool::Peer { quantized } => {
                let (model, images) = (&model, card.images);
                let task = |batches| Task::Peer {
                    model: model.clone(),
                    gpu,
                    images,
                    quantized,
                    samples: samples.clone(),
                    batches,
                };
                eprintln!("{}: finding its best batch size", row.id);
                let fastest = runner.run(&task(batch_sizes(gpu, exact.len())), row.host).await?.batch;
                task(fastest.into_iter().collect())
            }
        });
    }

    // They take turns, so that a slow spell of the machine does not fall on one of them alone.
    let mut rounds: Vec<Vec<Outcome>> = rows.iter().map(|_| Vec::new()).collect();
    rounds[0].push(first_round);
    for turn in 1..options.rounds as usize * rows.len() {
        let index = turn % rows.len();
        rounds[index].push(measure(runner, rows[index], &tasks[index]).await?);
    }
    let figures = rows.iter().zip(&rounds).map(|(row, rounds)| Figures::new(row.id, rounds, &exact));
    let mut comparison = comparison(card, exact.len(), &rows, figures.collect())?;
    if !gpu {
        (comparison.native, comparison.writing) = native::compare(folder, card, &exact, options)?;
    }
    Ok(comparison)
}

fn brittle_task(
    card: &ModelCard,
    item_count: u32,
    precision: Precision,
    gpu: bool,
    cores: Option<usize>,
) -> Result<Task> {
    if card.images {
        let fragment = pictures::fragment(card, precision);
        return Ok(Task::Brittle { fragment, gpu, cores, file: None, photos: item_count });
    }
    let default = TextExperiment::default();
    let items = builtin_items(&default.data)?;
    let experiment = TextExperiment {
        model: card.model.clone(),
        perturbations: vec![TextSpec::parse("option-length", &items)?, TextSpec::parse("boolean", &items)?],
        limit: Some(item_count),
        ..default
    };
    let fragment = experiment.with_precision(precision).fragment();
    Ok(Task::Brittle { fragment, gpu, cores, file: None, photos: 0 })
}

/// The batch sizes that the peer tries.
fn batch_sizes(gpu: bool, sample_count: usize) -> Vec<usize> {
    let mut sizes: Vec<usize> = if gpu { GPU_BATCHES.into() } else { CPU_BATCHES.into() };
    // All sizes that hold every sample behave alike.
    sizes.dedup_by_key(|size| sample_count.min(*size));
    sizes
}

async fn measure(runner: &Runner, Row { id, host, .. }: Row, task: &Task) -> Result<Outcome> {
    let outcome = runner.run(task, host).await?;
    ensure!(outcome.samples.iter().all(|sample| sample.answer().is_some()), "{id} left prompts unscored");
    eprintln!("{id}: {:.2} inputs a second", outcome.prompts_per_second());
    Ok(outcome)
}

/// Fails unless all rows with exact weights gave the same scores.
fn comparison(card: &ModelCard, prompts: usize, rows: &[Row], figures: Vec<Figures>) -> Result<Comparison> {
    let measured = || rows.iter().zip(&figures);
    for (row, figures) in measured().filter(|(row, _)| row.is_exact()) {
        let difference = figures.largest_score_difference.unwrap_or(f64::INFINITY);
        ensure!(difference <= TOLERANCE, "{}’s scores differ by up to {difference}", row.id);
    }
    let best_rate = |is_counted: &dyn Fn(&Row) -> bool| {
        measured()
            .filter(|(row, _)| is_counted(row))
            .map(|(_, figures)| figures.prompts_per_second)
            .reduce(f64::max)
    };
    let ratio_to = |id: &str| Some(figures[0].prompts_per_second / best_rate(&|row| row.id == id)?);
    let best_of_brittle = best_rate(&|row| !row.is_peer() && row.host == Host::Plain);
    Ok(Comparison {
        model: card.model.id.clone(),
        prompts,
        ratio: ratio_to(PEER),
        ratio_to_threads: ratio_to(PEER_WITH_THREADS),
        ratio_best: best_of_brittle.zip(best_rate(&|row| row.is_peer())).map(|(ours, theirs)| ours / theirs),
        contenders: figures,
        native: Vec::new(),
        writing: Vec::new(),
    })
}
