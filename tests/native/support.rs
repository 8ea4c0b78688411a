//! Builders that several test modules use.

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output};

use brittle_base::device::DeviceChoice;
use brittle_engine::TextModel;
use brittle_engine::device::Compute;
use brittle_engine::files::Folder;
use brittle_text::TextExperiment;
use brittle_text::item::Item;
use brittle_text::perturb::TextSpec;
use brittle_text::plan::TextPlan;
use pollster::block_on;
use proptest::test_runner::{Config, RngSeed};

use crate::golden::fixture;

/// Property tests are seeded, so that a failure repeats.
pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

pub fn item(question: &str, options: &[&str], gold: usize) -> Item {
    Item {
        id: question.into(),
        question: question.into(),
        options: options.iter().map(|&option| option.into()).collect(),
        gold,
        ..Item::default()
    }
}

pub fn plan(perturbations: &[&str]) -> TextPlan {
    let perturbations = perturbations.iter().map(|text| TextSpec::parse(text, &[]).unwrap()).collect();
    TextPlan::new(TextExperiment { perturbations, ..TextExperiment::default() }).unwrap()
}

/// The folder of a fixture model, or of a catalogue model after downloading it.
pub fn model_folder(model: &str) -> PathBuf {
    static ONE_DOWNLOAD: std::sync::Mutex<()> = std::sync::Mutex::new(());
    if model.starts_with("models/") {
        return fixture(model);
    }
    let _turn = ONE_DOWNLOAD.lock();
    brittle_net::fetch(&brittle_net::find(model).unwrap().0).unwrap()
}

/// A copy of a fixture model with one of its files changed.
pub fn copy_of_model(model: &str, name: &str, change: impl FnOnce(Vec<u8>) -> Vec<u8>) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for entry in fs::read_dir(fixture(&format!("models/{model}"))).unwrap().map(Result::unwrap) {
        fs::copy(entry.path(), folder.path().join(entry.file_name())).unwrap();
    }
    let path = folder.path().join(name);
    fs::write(&path, change(fs::read(&path).unwrap())).unwrap();
    folder
}

/// The CPU, or with `BRITTLE_TEST_GPU` set this machine's GPU.
pub fn compute() -> Compute {
    let device =
        if std::env::var_os("BRITTLE_TEST_GPU").is_some() { DeviceChoice::Gpu } else { DeviceChoice::Cpu };
    block_on(Compute::open(device)).unwrap()
}

pub fn load(folder: PathBuf) -> brittle_engine::Result<TextModel> {
    block_on(async { TextModel::load(&Folder(folder), &Compute::open(DeviceChoice::Cpu).await?).await })
}

/// The `brittle` command, in the fixtures' folder.
pub fn brittle(arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_brittle"));
    command.args(arguments).current_dir(fixture(""));
    command
}

pub fn words(line: &str) -> Vec<&str> {
    line.split(' ').collect()
}

/// The JSON report of a run on the CPU.
pub fn report(line: &str) -> serde_json::Value {
    serde_json::from_str(&printed(brittle(&words(line)).args(["--json", "--device", "cpu"]))).unwrap()
}

/// What a command prints when it succeeds.
pub fn printed(command: &mut Command) -> String {
    let Output { status, stdout, stderr } = command.output().unwrap();
    assert!(status.success(), "{command:?}: {}", String::from_utf8_lossy(&stderr));
    String::from_utf8(stdout).unwrap()
}

/// Checks that a command fails cleanly, with `expected` in its message.
pub fn assert_refused(command: &mut Command, expected: &str) {
    let Output { status, stdout, stderr } = command.output().unwrap();
    let message = String::from_utf8(stderr).unwrap();
    assert!(!status.success() && stdout.is_empty(), "{command:?} did not fail");
    assert!(message.contains(expected) && !message.contains("panicked"), "{command:?}: {message}");
}
