//! Times one model in Brittle and in the peer, each set up in several ways.

use std::path::Path;

use anyhow::{Result, ensure};
use brittle_base::model::{ModelCard, Precision};
use brittle_text::TextExperiment;
use brittle_text::data::builtin_items;
use brittle_text::perturb::TextSpec;

use super::report::{Comparison, Figures};
use super::runner::{Host, Runner};
use super::task::{Outcome, Sample, Task};
use super::{Options, pictures};

/// How far the peer's log-likelihoods may be from Brittle's. Only a near tie can then change an answer.
const TOLERANCE: f64 = 0.005;
const CPU_BATCHES: [usize; 5] = [1, 4, 8, 16, 32];
const GPU_BATCHES: [usize; 6] = [8, 16, 32, 64, 128, 256];

const PEER: &str = "peer";
const PEER_WITH_THREADS: &str = "peer-threads";

/// A tool with its settings.
struct Contender {
    id: &'static str,
    task: Task,
    host: Host,
    /// Whether its weights are as published.
    is_exact: bool,
}

impl Contender {
    fn is_peer(&self) -> bool {
        matches!(self.task, Task::Peer { .. })
    }
}

/// `folder` is the one that the runner serves.
pub async fn with_peer(
    runner: &Runner,
    folder: &Path,
    card: &ModelCard,
    options: &Options,
) -> Result<Comparison> {
    let gpu = options.uses_gpu();
    let item_count =
        if card.images { options.photos.unwrap_or(if gpu { 64 } else { 8 }) } else { options.questions };
    let brittle = |id, precision: Precision, cores| -> Result<Contender> {
        let task = brittle_task(card, item_count, precision, gpu, cores)?;
        Ok(Contender { id, task, host: Host::Plain, is_exact: precision.is_exact() })
    };

    eprintln!("{}: filling the browser’s cache", card.model.name());
    if card.images {
        pictures::write_photos(folder, item_count)?;
    } else {
        // The 8-bit weights come first: the page would pack cached exact ones rather than fetch them.
        runner.run(&brittle_task(card, 1, Precision::Int8, gpu, None)?, Host::Plain).await?;
    }
    runner.run(&brittle_task(card, 1, Precision::Exact, gpu, None)?, Host::Plain).await?;

    // Brittle's first round gives the inputs for the peer, and the scores that all must match.
    let mut contenders = vec![brittle("brittle", Precision::Exact, None)?];
    let first_round = measure(runner, &contenders[0]).await?;
    let exact = first_round.samples.clone();
    if card.images {
        pictures::write_finished(folder, &exact)?;
    }
    let peer = async |id, host, quantized| {
        let task = |batches| Task::Peer {
            model: card.model.id.clone(),
            gpu,
            images: card.images,
            quantized,
            samples: exact.clone(),
            batches,
        };
        eprintln!("{id}: finding its best batch size");
        let fastest = runner.run(&task(batch_sizes(gpu, exact.len())), host).await?.batch;
        anyhow::Ok(Contender { id, task: task(fastest.into_iter().collect()), host, is_exact: !quantized })
    };
    contenders.push(peer(PEER, Host::Plain, false).await?);
    if !gpu {
        contenders.push(brittle("brittle-one-worker", Precision::Exact, Some(1))?);
        contenders.push(peer(PEER_WITH_THREADS, Host::Isolated, false).await?);
    }
    if !card.images {
        contenders.push(brittle("brittle-int8", Precision::Int8, None)?);
    }
    // Integer arithmetic is for the CPU, in both tools.
    if !card.images && !gpu {
        contenders.push(peer("peer-int8", Host::Plain, true).await?);
        contenders.push(brittle("brittle-fast", Precision::Fast, None)?);
        contenders.push(peer("peer-int8-threads", Host::Isolated, true).await?);
    }

    // They take turns, so that a slow spell of the machine does not fall on one of them alone.
    let mut rounds: Vec<Vec<Outcome>> = contenders.iter().map(|_| Vec::new()).collect();
    rounds[0].push(first_round);
    for turn in 1..options.rounds as usize * contenders.len() {
        let index = turn % contenders.len();
        rounds[index].push(measure(runner, &contenders[index]).await?);
    }
    let figures =
        contenders.iter().zip(&rounds).map(|(contender, rounds)| Figures::new(contender.id, rounds, &exact));
    comparison(card, exact.len(), &contenders, figures.collect())
}

fn brittle_task(
    card: &ModelCard,
    item_count: u32,
    precision: Precision,
    gpu: bool,
    cores: Option<usize>,
) -> Result<Task> {
    if card.images {
        let fragment = pictures::fragment(card);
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

async fn measure(runner: &Runner, Contender { id, task, host, .. }: &Contender) -> Result<Outcome> {
    let outcome = runner.run(task, *host).await?;
    if let Task::Peer { samples, .. } = task {
        let score_count =
            |samples: &[Sample]| samples.iter().map(|sample| sample.loglikelihoods.len()).sum::<usize>();
        ensure!(score_count(&outcome.samples) == score_count(samples), "{id} left prompts unscored");
    }
    eprintln!(
        "{id}: {:.2} inputs a second, first result after {:.1} s",
        outcome.prompts_per_second(),
        outcome.first
    );
    Ok(outcome)
}

/// Fails unless all contenders with exact weights gave the same scores. The first contender is Brittle.
fn comparison(
    card: &ModelCard,
    prompts: usize,
    contenders: &[Contender],
    figures: Vec<Figures>,
) -> Result<Comparison> {
    let rows = || contenders.iter().zip(&figures);
    for (contender, Figures { id, largest_score_difference: difference, .. }) in rows() {
        ensure!(
            !contender.is_exact || *difference <= TOLERANCE,
            "{id}’s scores differ by up to {difference}"
        );
    }
    let ratio_to = |id: &str| {
        let other = figures.iter().find(|figures| figures.id == id)?;
        Some(figures[0].prompts_per_second / other.prompts_per_second)
    };
    let best_rate = |of_peer: bool| {
        let tool_rows = rows().filter(|(contender, _)| contender.is_peer() == of_peer);
        tool_rows.map(|(_, figures)| figures.prompts_per_second).fold(0.0, f64::max)
    };
    Ok(Comparison {
        model: card.model.id.clone(),
        prompts,
        ratio: ratio_to(PEER).expect("the peer always runs"),
        ratio_to_threads: ratio_to(PEER_WITH_THREADS),
        ratio_best: best_rate(false) / best_rate(true),
        contenders: figures,
    })
}
