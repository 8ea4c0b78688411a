//! `brittle report`, `export` and `import`: results that were, or will be, made elsewhere.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use brittle_core::export::{self, Opened, harness};
use brittle_core::format::count;
use brittle_core::plan::Plan;

use crate::data::read_capped;
use crate::files_out::{self, Failures, write};
use crate::images;
use crate::output::Outputs;
use crate::resolve::{Resolved, Setup};
use crate::text::harmless;

#[derive(clap::Args)]
pub struct ReportArgs {
    /// Report files, from `run --report` or from the page; several are compared
    #[arg(value_name = "FILE", required = true)]
    pub files: Vec<PathBuf>,
    #[command(flatten)]
    pub outputs: Outputs,
}

#[derive(clap::Args)]
pub struct ExportArgs {
    /// The folder to write the task into
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    #[command(flatten)]
    setup: Setup,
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

pub fn read(path: &Path) -> Result<Vec<u8>> {
    read_capped(path, export::MAX_BYTES as u64).with_context(|| format!("Cannot read {}", path.display()))
}

pub fn report(ReportArgs { files, outputs }: &ReportArgs) -> Result<String> {
    outputs.check_for_text(files.iter())?;
    let (mut whole, mut runs) = (None, Vec::new());
    for path in files {
        match export::open(&read(path)?).with_context(|| format!("Cannot open {}", path.display()))? {
            Opened::Runs(experiment, own) => {
                whole = Some(experiment).filter(|_| files.len() == 1);
                runs.extend(own);
            }
            Opened::Experiment(_) => {
                bail!("{} holds no results. Run it with `brittle run`, and add --report.", path.display())
            }
        }
    }
    outputs.check_slice(runs.iter().flat_map(|run| &run.results).map(|result| &result.tags))?;
    outputs.deliver(whole.as_deref(), &runs, Failures::default())
}

pub fn export(ExportArgs { folder, setup }: &ExportArgs) -> Result<String> {
    ensure!(
        !images::is_asked_for(setup),
        "lm-evaluation-harness takes text, and this experiment is on images."
    );
    let Resolved { experiment, items: all_items, warnings } = setup.resolve()?;
    warnings.iter().for_each(|warning| eprintln!("Note: {}", harmless(&warning.message)));
    let (own, items) =
        (experiment.each().next().expect("an experiment has a model"), experiment.select(&all_items));
    let files = harness::export(&Plan::new(own)?.with_examples(&all_items), &items)?;
    let readme = folder.join("README.md");
    ensure!(
        !readme.exists() || folder.join("brittle_task.py").exists(),
        "That would overwrite {}. Name another folder.",
        readme.display()
    );
    fs::create_dir_all(folder).with_context(|| format!("Cannot create {}", folder.display()))?;
    let paths: Vec<_> = files.iter().map(|(name, _)| folder.join(name)).collect();
    files_out::check(&paths, None, setup.inputs())?;
    files.iter().try_for_each(|(name, content)| write(&folder.join(name), content))?;
    Ok(format!(
        "Wrote a task of {} to {}. Its README.md has the command that runs it.\n",
        count(items.len(), "question"),
        folder.display()
    ))
}

pub fn import(ImportArgs { logs, model, outputs }: &ImportArgs) -> Result<String> {
    outputs.check_for_text(logs.iter())?;
    let logs = logs.iter().map(|path| read(path)).collect::<Result<Vec<_>>>()?;
    let run = harness::import(&logs.iter().map(Vec::as_slice).collect::<Vec<_>>(), model)?;
    outputs.check_slice(run.results.iter().map(|result| &result.tags))?;
    outputs.deliver(Some(&run.experiment.clone()), &[run], Failures::default())
}
