//! The command line loses no finished work, and writes over no input.

use std::fs;
use std::process::Command;

use serde_json::Value;

use crate::golden::fixture;
use crate::support::{assert_refused, brittle, copy_of_model, printed, words};

const TEXT: &str = "run --model models/tiny-t5 --limit 2 --device cpu";
const IMAGES: &str = "run --model models/tiny-resnet --data scenes --limit 2 --perturb none --device cpu";

fn with(line: &str, flag: &str, path: impl AsRef<std::ffi::OsStr>) -> Command {
    let mut command = brittle(&words(line));
    command.arg(flag).arg(path);
    command
}

#[test]
fn an_output_that_cannot_be_written_is_refused_before_the_run() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("file"), "").unwrap();
    let mut places =
        ["missing/", "missing/dir/", "file/report.json"].map(|name| folder.path().join(name)).to_vec();
    // Not even root can make a file there.
    places.extend(cfg!(target_os = "linux").then(|| "/proc/report.json".into()));
    for (line, flag) in [(TEXT, "--report"), (TEXT, "--samples"), (IMAGES, "--csv")] {
        places.iter().for_each(|place| assert_refused(&mut with(line, flag, place), "Cannot write"));
    }
    for line in [TEXT, IMAGES, "lab grokking --set steps=10", "transfer"] {
        assert_refused(&mut with(line, "--charts", places.last().unwrap()), "Cannot write charts");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn results_are_printed_and_other_files_written_when_one_write_fails() {
    for line in [TEXT, IMAGES] {
        for flag in ["--report", "--samples"] {
            let sheet = tempfile::NamedTempFile::new().unwrap();
            let output =
                with(line, flag, "/dev/full").arg("--json").arg("--csv").arg(sheet.path()).output().unwrap();
            assert!(!output.status.success());
            assert!(String::from_utf8(output.stderr).unwrap().contains("Cannot write /dev/full"));
            assert_eq!(serde_json::from_slice::<Value>(&output.stdout).unwrap()["finished"], 2);
            assert!(fs::read_to_string(sheet.path()).unwrap().contains("baseline"));
        }
    }
}

#[cfg(unix)]
#[test]
fn a_write_that_is_cut_short_leaves_the_old_file_whole() {
    let folder = tempfile::tempdir().unwrap();
    let report = folder.path().join("report.json");
    fs::write(&report, "the old report").unwrap();
    // A limit on the size of files stands in for a full disk.
    let script = format!("trap '' XFSZ; ulimit -f 1; exec \"$0\" {TEXT} --report \"$1\"");
    let mut command = Command::new("sh");
    command.args(["-c", &script, env!("CARGO_BIN_EXE_brittle")]).arg(&report).current_dir(fixture(""));
    let output = command.output().unwrap();
    assert!(!output.status.success() && String::from_utf8(output.stdout).unwrap().contains("tiny-t5"));
    assert_eq!(fs::read_to_string(&report).unwrap(), "the old report");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn a_models_file_and_a_hard_link_of_the_data_are_not_written_over() {
    for (model, rest) in [("tiny-t5", "--limit 2"), ("tiny-resnet", "--data scenes --limit 2")] {
        let copy = copy_of_model(model, "config.json", |bytes| bytes);
        let mut command = with(&format!("run {rest}"), "--model", copy.path());
        assert_refused(command.arg("--report").arg(copy.path().join("config.json")), "would overwrite");
    }
    let folder = tempfile::tempdir().unwrap();
    let [data, twin] = ["quiz.csv", "twin.csv"].map(|name| folder.path().join(name));
    fs::copy(fixture("data/quiz.csv"), &data).unwrap();
    fs::hard_link(&data, &twin).unwrap();
    assert_refused(with(TEXT, "--data", &data).arg("--csv").arg(&twin), "would overwrite");
}

#[cfg(unix)]
#[test]
fn a_signal_leaves_a_report_of_the_finished_items_of_every_model() {
    use std::io::{BufRead, BufReader, Read};
    use std::process::Stdio;

    let text = "--model models/tiny-t5 --model models/tiny-llama --perturb typos --perturb boolean";
    let images =
        "--model models/tiny-resnet --model models/tiny-vit --data scenes --limit 400 --perturb none";
    for (signal, setup, second) in [("-INT", text, "tiny-llama"), ("-TERM", images, "tiny-vit")] {
        let report = tempfile::NamedTempFile::new().unwrap();
        // The samples come through a pipe, which holds the run back until they are read.
        let mut command =
            with(&format!("run {setup} --device cpu --samples /dev/stdout"), "--report", report.path());
        let mut run = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let mut samples = BufReader::new(run.stdout.take().unwrap());
        assert!(samples.by_ref().lines().any(|line| line.unwrap().contains(second)));
        assert!(Command::new("kill").args([signal, &run.id().to_string()]).status().unwrap().success());
        std::io::copy(&mut samples, &mut std::io::sink()).unwrap();
        assert_eq!(run.wait().unwrap().code(), Some(1));

        let opened: Value =
            serde_json::from_str(&printed(brittle(&["report", "--json"]).arg(report.path()))).unwrap();
        let stopped = &opened["others"][0];
        assert_eq!(opened["finished"], opened["planned"]);
        assert!((1..stopped["planned"].as_u64().unwrap()).contains(&stopped["finished"].as_u64().unwrap()));
        assert!(stopped["warnings"].as_array().unwrap().iter().any(|warning| warning["id"] == "unfinished"));
    }
}

#[test]
fn a_folder_of_questions_still_loads_with_a_runs_outputs_in_it() {
    let folder = tempfile::tempdir().unwrap();
    fs::copy(fixture("data/quiz.csv"), folder.path().join("quiz.csv")).unwrap();
    let read = || printed(brittle(&["data", "--json"]).arg(folder.path()));
    let before = read();
    for _again in [false, true] {
        let mut run = with("run --model models/tiny-llama --device cpu", "--data", folder.path());
        for (flag, name) in
            [("--report", "a.json"), ("--samples", "b.jsonl"), ("--csv", "c.csv"), ("--items-csv", "d.csv")]
        {
            run.arg(flag).arg(folder.path().join(name));
        }
        printed(&mut run);
        assert_eq!(read(), before);
    }
}
