//! `brittle run`: checks every run, downloads the models, and then evaluates each run in turn.
#![expect(clippy::disallowed_methods, reason = "`Instant` panics only in a browser")]

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use brittle_base::format::count;
use brittle_engine::device::Compute;
use brittle_eval::compare::names;
use brittle_eval::condition::Outcome;
use brittle_eval::experiment::Experiment;
use brittle_eval::report_file::ReportFile;
use brittle_eval::run::Run;

use super::args::{Outputs, RunArgs};
use super::models::FoundModel;
use super::output::{Results, deliver};
use super::prepare::{self, Prepared};
use super::subject::{Driver, Evaluator, Planned, RunContext};
use crate::files_in::read_report;
use crate::files_out::{self, Failures, Stream};
use crate::{interrupt, terminal};

/// How often the report file is brought up to date, so that a run that is killed can be resumed too.
const SAVE_EVERY: Duration = Duration::from_secs(60);
/// A large report is saved less often, so that saving takes at most one part in this many of the time.
const WORK_PER_SAVE: u32 = 20;

/// Runs what the flags ask for, and returns the report to print.
pub async fn run<S: Driver>(mut args: RunArgs, flags: &S::Flags) -> Result<String> {
    let mut inputs = Vec::from_iter(args.setup.experiment.as_ref().map(PathBuf::from));
    let (prepared, earlier_runs, correction) = match &args.resume {
        Some(path) => {
            let report = ReportFile::<S>::open(&read_report(path)?)
                .with_context(|| format!("Cannot resume {}", path.display()))?;
            ensure!(!report.runs.is_empty(), "{} holds no results. Run it without --resume.", path.display());
            let target = args.outputs.report.get_or_insert_with(|| path.clone());
            if !same_file::is_same_file(target, path).unwrap_or(false) {
                inputs.push(path.clone());
            }
            (prepare::from_report(&report, &args)?, report.runs, None)
        }
        None => {
            let (prepared, correction) = prepare::from_flags::<S>(&args, flags)?;
            (prepared, Vec::new(), correction)
        }
    };
    let RunArgs { device, mut outputs, .. } = args;
    check_outputs(&outputs, &prepared, inputs)?;
    let runs = plan_all(&prepared, &earlier_runs, &outputs)?;

    // A model with its experiment, for each of the runs.
    let turns: Vec<_> =
        prepared.iter().flat_map(|one| one.models.iter().map(move |model| (one, model))).collect();
    let compute = Compute::open(device).await?;
    // All downloads come first, while a failure or a stop loses nothing.
    let folders =
        fetch_models(turns.iter().zip(&runs).filter(|(_, run)| !run.is_complete()).map(|(turn, _)| turn.1))?;

    let mut progress = Progress::new(&prepared, runs, &mut outputs);
    let mut failures = Failures::default();
    for (index, (prepared, model)) in turns.into_iter().enumerate() {
        let Some((_, folder)) = folders.iter().find(|(fetched, _)| fetched.card == model.card) else {
            continue;
        };
        let outcome = progress.evaluate(index, prepared, model, folder, &compute).await;
        if progress.runs.iter().all(|run| run.results.is_empty()) {
            return outcome.map(|()| String::new());
        } else if failures.note(outcome.with_context(|| progress.how_far(index))).is_none() {
            break;
        }
    }
    let report = progress.report();
    if let Some(path) = outputs.report.as_ref().filter(|_| progress.runs.iter().any(|run| !run.is_complete()))
    {
        eprintln!("To finish, run: brittle run --resume {}", path.display());
    }
    failures.note(progress.samples.finish());
    failures.note(report.runs.iter().try_for_each(has_answers));
    deliver(&outputs, Results::Report(report), correction, failures)
}

fn check_outputs<S: Driver>(
    outputs: &Outputs,
    prepared: &[Prepared<S>],
    mut inputs: Vec<PathBuf>,
) -> Result<()> {
    for same_data in prepared.chunk_by(|a, b| a.experiment.data == b.experiment.data) {
        let Prepared { data, models, .. } = &same_data[0];
        data.picture_folder.iter().try_for_each(|folder| outputs.check_charts_outside(folder))?;
        inputs.extend(data.files.iter().cloned().chain(models.iter().flat_map(FoundModel::user_files)));
    }
    outputs.check::<S>(inputs)
}

fn plan<S: Driver>(single: Experiment<S>, prepared: &Prepared<S>, model: &FoundModel) -> Result<Planned<S>> {
    brittle_net::check_memory(&model.card, single.precision)?;
    let mut planned = S::plan(single, &model.card, &prepared.data.data)?;
    planned.run.data_warnings.clone_from(&prepared.data.warnings);
    Ok(planned)
}

/// The run of every model of every experiment, each with its results among the `earlier` ones. Whatever would
/// refuse a run does so here. The plans themselves are not kept, since each may hold a copy of the data.
fn plan_all<S: Driver>(
    prepared: &[Prepared<S>],
    earlier: &[Run<S>],
    outputs: &Outputs,
) -> Result<Vec<Run<S>>> {
    let (mut runs, mut notes) = (Vec::new(), Vec::new());
    for one in prepared {
        let plans = one.experiment.each().zip(&one.models).map(|(single, model)| plan(single, one, model));
        let plans = plans.collect::<Result<Vec<_>>>()?;
        outputs.check_slice(&plans[0].columns)?;
        for note in S::shortfalls(&one.experiment, &plans).iter().map(ToString::to_string) {
            if !notes.contains(&note) {
                eprintln!("Note: {note}");
                notes.push(note);
            }
        }
        for planned in plans {
            runs.push(match earlier.iter().find(|run| run.experiment == planned.run.experiment) {
                Some(earlier) => resumed(planned, earlier)?,
                None => planned.run,
            });
        }
    }
    Ok(runs)
}

/// A planned run with the results that it had when it was stopped.
fn resumed<S: Driver>(planned: Planned<S>, earlier: &Run<S>) -> Result<Run<S>> {
    let is_start_of_plan = earlier.planned == planned.run.planned
        && earlier.results().zip(&planned.item_ids).all(|(result, id)| S::item_id(result) == id);
    ensure!(
        is_start_of_plan,
        "The report’s results are not those of the first {}s of its experiment.",
        S::NOUN
    );
    let mut run = Run { device: earlier.device.clone(), results: earlier.results.clone(), ..planned.run };
    if !run.is_complete() {
        // Some repairs answer a group of items together, so a run goes on from the start of a group.
        let group = run.experiment.methods().grain();
        run.results.truncate(run.results.len() / group * group);
    }
    ensure!(run.check().is_ok(), "The report’s results do not fit its model and its data.");
    Ok(run)
}

/// Each of these models once, with the folder of its files.
fn fetch_models<'a>(models: impl Iterator<Item = &'a FoundModel>) -> Result<Vec<(&'a FoundModel, PathBuf)>> {
    let mut folders: Vec<(&FoundModel, PathBuf)> = Vec::new();
    for model in models {
        if folders.iter().all(|(fetched, _)| fetched.card != model.card) {
            folders.push((model, model.fetch()?));
        }
    }
    Ok(folders)
}

/// Fails if the model could be asked about none of the items.
fn has_answers<S: Driver>(run: &Run<S>) -> Result<()> {
    let refusal = |result| match S::outcome(run, result, 0, run.metric()) {
        Outcome::LeftOut(reason) => Some(reason),
        _ => None,
    };
    let Some(&[first, ..]) = run.results().map(refusal).collect::<Option<Vec<_>>>().as_deref() else {
        return Ok(());
    };
    let model = run.experiment.model.name();
    bail!("{model} scored no {}. The first was left out because {}.", S::NOUN, first.because)
}

/// The runs of one command as they fill, and the files that are written meanwhile.
struct Progress<S: Driver> {
    experiments: Vec<Experiment<S>>,
    runs: Vec<Run<S>>,
    /// One for each run.
    names: Vec<String>,
    samples: Stream,
    report_path: Option<PathBuf>,
    site: String,
    next_save: Instant,
}

impl<S: Driver> Progress<S> {
    /// Takes the samples file from `outputs`, since it is written as the results come.
    fn new(prepared: &[Prepared<S>], runs: Vec<Run<S>>, outputs: &mut Outputs) -> Self {
        let mut progress = Self {
            experiments: prepared.iter().map(|one| one.experiment.clone()).collect(),
            names: names(&runs),
            runs,
            samples: Stream::new(outputs.samples.take()),
            report_path: outputs.report.clone().filter(|path| !files_out::is_device(path)),
            site: outputs.site.clone(),
            next_save: Instant::now() + SAVE_EVERY,
        };
        progress.samples.continue_after(|| brittle_eval::export::samples(&progress.runs));
        progress
    }

    /// The runs that have any results.
    fn report(&self) -> ReportFile<S> {
        let runs = self.runs.iter().filter(|run| !run.results.is_empty()).cloned().collect();
        ReportFile { experiments: self.experiments.clone(), runs }
    }

    fn how_far(&self, index: usize) -> String {
        let run = &self.runs[index];
        format!(
            "{} finished only {} of {}",
            self.names[index],
            run.results.len(),
            count(run.planned, S::NOUN)
        )
    }

    /// Gives the run at `index` the rest of its results.
    async fn evaluate(
        &mut self,
        index: usize,
        prepared: &Prepared<S>,
        model: &FoundModel,
        model_folder: &Path,
        compute: &Compute,
    ) -> Result<()> {
        let run = &self.runs[index];
        if run.is_complete() {
            return Ok(());
        }
        let (first, name) = (run.results.len(), self.names[index].clone());
        let work = plan(run.experiment.clone(), prepared, model)?.work;
        let mut evaluator =
            S::evaluator(work, RunContext { model_folder, data: &prepared.data.data, compute, first })
                .await?;
        interrupt::catch()?;
        eprintln!("Running {name} on {}.", compute.info().description);
        let bar = terminal::progress(run.planned, &format!("{}s", S::NOUN))?.with_position(first as u64);
        let name_in_samples = (self.runs.len() > 1).then_some(name.as_str());
        while !self.runs[index].is_complete() {
            interrupt::check()?;
            let results = evaluator.step().await?.context("The model gave no more results")?;
            let run = &mut self.runs[index];
            for result in results {
                self.samples.append(|| evaluator.sample_lines(run, &result, name_in_samples));
                run.results.push(Arc::new(result));
                run.device = Some(compute.info().clone().after(run.device.take()));
                bar.inc(1);
            }
            self.save_if_due();
        }
        bar.finish_and_clear();
        Ok(())
    }

    /// A failure here does not stop the run. The last write reports it, if it lasts.
    fn save_if_due(&mut self) {
        let started = Instant::now();
        let Some(path) = self.report_path.as_ref().filter(|_| started >= self.next_save) else { return };
        let report = self.report();
        if !report.runs.is_empty() {
            files_out::write(path, report.write(&self.site)).ok();
        }
        self.next_save = Instant::now() + SAVE_EVERY.max(started.elapsed() * WORK_PER_SAVE);
    }
}
