//! `brittle export` and `brittle import`, for runs that lm-evaluation-harness makes.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use brittle_base::format::count;
use brittle_eval::experiment::Subject;
use brittle_eval::report_file::ReportFile;
use brittle_text::experiment::select;
use brittle_text::{Text, harness};

use super::{TextFlags, checked_plan};
use crate::driver::{Outputs, Registered, Results, SetUp, Setup, deliver, registry, set_up, tag_names};
use crate::files_in::read_report;
use crate::files_out::{self, Failures, write};
use crate::terminal::harmless;

#[derive(clap::Args)]
pub struct ExportArgs {
    /// The folder to write the task into
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    #[command(flatten)]
    setup: Setup,
    #[command(flatten)]
    flags: TextFlags,
}

#[derive(clap::Args)]
pub struct ImportArgs {
    /// The files that the harness wrote for --log_samples
    #[arg(value_name = "SAMPLES", required = true)]
    logs: Vec<PathBuf>,
    /// The model that the harness ran
    #[arg(long, value_name = "ID[@REVISION]")]
    model: String,
    #[command(flatten)]
    outputs: Outputs,
}

pub fn export(subjects: &[Registered], ExportArgs { folder, setup, flags }: &ExportArgs) -> Result<String> {
    let subject = registry::of_setup(subjects, setup, &[])?.id();
    ensure!(subject == Text::ID, "lm-evaluation-harness takes text, and this experiment is on {subject}.");
    ensure!(
        setup.data.len() <= 1,
        "A task for the harness has one data set. Export each into a folder of its own."
    );
    let SetUp { experiment, data, correction } =
        set_up::<Text>(setup, setup.data.first().map(String::as_str), flags)?;
    for note in correction.iter().chain(data.warnings.iter().map(|warning| &warning.message)) {
        eprintln!("Note: {}", harmless(note));
    }
    let experiment = experiment.versioned().each().next().expect("an experiment has a model");
    let items = select(&experiment, &data.data);
    let files = harness::export(&checked_plan(&experiment, &data.data)?, &items)?;
    let readme = folder.join("README.md");
    ensure!(
        !readme.exists() || folder.join("brittle_task.py").exists(),
        "That would overwrite {}. Name another folder.",
        readme.display()
    );
    fs::create_dir_all(folder).with_context(|| format!("Cannot create {}", folder.display()))?;
    let paths: Vec<_> = files.iter().map(|(name, _)| folder.join(name)).collect();
    files_out::check(
        &paths,
        None,
        data.files.iter().cloned().chain(setup.experiment.iter().map(PathBuf::from)),
    )?;
    files.iter().try_for_each(|(name, content)| write(&folder.join(name), content))?;
    Ok(format!(
        "Wrote a task of {} to {}. Its README.md has the command that runs it.\n",
        count(items.len(), "question"),
        folder.display()
    ))
}

pub fn import(ImportArgs { logs, model, outputs }: &ImportArgs) -> Result<String> {
    outputs.check::<Text>(logs)?;
    let logs = logs.iter().map(|path| read_report(path)).collect::<Result<Vec<_>>>()?;
    let run = harness::import(&logs.iter().map(Vec::as_slice).collect::<Vec<_>>(), model)?;
    outputs.check_slice(&tag_names(run.results().map(|result| &result.tags)))?;
    let report = ReportFile::of_one(run.experiment.clone(), vec![run]);
    deliver(outputs, Results::Report(report), None, Failures::default())
}
