//! A run that is stopped and resumed equals an unbroken one.

use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::support::{assert_refused, brittle, printed, report, words};

/// Cuts a report file back to what it held when its last run had `finished` results, and `dropped` further
/// runs had not started.
fn cut_back(path: &Path, dropped: usize, finished: usize) {
    let mut file: Value = serde_json::from_slice(&fs::read(path).unwrap()).unwrap();
    let others = file["others"].as_array_mut().unwrap();
    others.truncate(others.len() - dropped);
    let last = if others.is_empty() { &mut file } else { others.last_mut().unwrap() };
    last["results"].as_array_mut().unwrap().truncate(finished);
    fs::write(path, file.to_string()).unwrap();
}

/// A cut in the middle of a batch gives the rest other batches, whose sums are rounded differently. A real
/// stop comes between two batches.
fn assert_same_but_for_rounding(resumed: &str, unbroken: &str) {
    let separators = [',', ':', '[', ']', '}'];
    assert_eq!(resumed.split(separators).count(), unbroken.split(separators).count());
    for (ours, theirs) in resumed.split(separators).zip(unbroken.split(separators)) {
        match (ours.parse::<f64>(), theirs.parse::<f64>()) {
            (Ok(ours), Ok(theirs)) => assert!((ours - theirs).abs() < 1e-4, "{ours} is not {theirs}"),
            _ => assert_eq!(ours, theirs),
        }
    }
}

/// `pinned` gives the user's folders and files, and `setup` the rest of the experiment.
fn assert_resumes(pinned: &str, setup: &str, dropped: usize, finished: usize) {
    let folder = tempfile::tempdir().unwrap();
    let [saved, samples] = ["run.json", "samples.jsonl"].map(|name| folder.path().join(name));
    let written = || [&saved, &samples].map(|path| fs::read_to_string(path).unwrap());
    let common = format!("{pinned} --samples {}", samples.display());
    let unbroken = report(&format!("run {common} {setup} --report {}", saved.display()));
    let unbroken_files = written();

    cut_back(&saved, dropped, finished);
    assert_eq!(report(&format!("run {common} --resume {}", saved.display())), unbroken, "{setup}");
    for (resumed, unbroken) in written().iter().zip(&unbroken_files) {
        assert_same_but_for_rounding(resumed, unbroken);
    }
}

#[test]
fn text_resumes_with_its_examples_repairs_and_probes_and_starts_the_models_that_are_left() {
    let models = "--model models/tiny-llama --model models/tiny-t5";
    let setup = "--perturb typos --repair calibrate --shots 1 --probe calibration --limit 21";
    assert_resumes(models, setup, 1, 5);
}

#[test]
fn images_resume_from_the_start_of_a_group_that_a_repair_pools() {
    let setup = "--data scenes --perturb fog:severity=3 --repair batch-statistics --limit 26";
    assert_resumes("--model models/tiny-resnet", setup, 0, 19);
}

#[test]
fn several_data_sets_and_seeds_resume_where_they_stopped() {
    let pinned = "--model models/tiny-llama --data stories --data data/quiz.csv";
    assert_resumes(pinned, "--perturb typos --limit 3 --seeds 2", 2, 1);
}

#[cfg(unix)]
#[test]
fn a_run_that_a_signal_stopped_resumes_to_the_same_report() {
    use std::io::{BufRead, BufReader, copy, sink};
    use std::process::{Command, Stdio};

    let saved = tempfile::NamedTempFile::new().unwrap();
    let line = "run --model models/tiny-t5 --perturb typos --perturb boolean";
    // The samples come through a pipe, which holds the run back until they are read.
    let mut command = brittle(&words(&format!("{line} --device cpu --samples /dev/stdout --report")));
    let mut run = command.arg(saved.path()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut samples = BufReader::new(run.stdout.take().unwrap());
    samples.read_line(&mut String::new()).unwrap();
    assert!(Command::new("kill").args(["-INT", &run.id().to_string()]).status().unwrap().success());
    copy(&mut samples, &mut sink()).unwrap();
    let advice = String::from_utf8(run.wait_with_output().unwrap().stderr).unwrap();
    assert!(advice.contains("brittle run --resume") && advice.contains("finished only"), "{advice}");

    let resumed = report(&format!("run --model models/tiny-t5 --resume {}", saved.path().display()));
    let unbroken = tempfile::NamedTempFile::new().unwrap();
    assert_eq!(resumed, report(&format!("{line} --report {}", unbroken.path().display())));
    assert!(fs::read(saved).unwrap() == fs::read(unbroken).unwrap(), "the report files differ");
}

#[test]
fn what_would_mix_two_experiments_is_refused_and_the_report_is_left_alone() {
    let saved = tempfile::NamedTempFile::new().unwrap();
    let path = saved.path().display();
    report(&format!("run --model models/tiny-t5 --data data/quiz.csv --report {path}"));
    cut_back(saved.path(), 0, 1);
    let before = fs::read(&saved).unwrap();
    for (flags, expected) in [
        ("--model models/tiny-t5", "Give that file with --data"),
        ("--model models/tiny-t5 --data stories", "hashes differ"),
        ("--data data/quiz.csv", "Give that folder with --model"),
        ("--data data/quiz.csv --model models/tiny-t5 --model models/tiny-llama", "not made with the model"),
        ("--data data/quiz.csv --data stories --model models/tiny-t5", "not made with the data"),
        ("--seed 1", "cannot be used with"),
        ("--shots 1", "takes from the report"),
        (&format!("--data data/quiz.csv --model models/tiny-t5 --csv {path}"), "would overwrite"),
    ] {
        assert_refused(&mut brittle(&words(&format!("run --resume {path} {flags}"))), expected);
    }
    assert_eq!(fs::read(&saved).unwrap(), before);

    fs::write(&saved, printed(&mut brittle(&words(&format!("report {path} --json"))))).unwrap();
    assert_refused(brittle(&["run", "--resume"]).arg(saved.path()), "holds no results");
}

#[test]
fn a_run_on_built_in_data_is_not_resumed_with_a_file() {
    let saved = tempfile::NamedTempFile::new().unwrap();
    let path = saved.path().display();
    report(&format!("run --model models/tiny-t5 --limit 2 --report {path}"));
    let line = format!("run --model models/tiny-t5 --resume {path} --data data/quiz.csv");
    assert_refused(&mut brittle(&words(&line)), "not made with the data");
}

#[test]
fn a_stopped_batch_says_what_is_missing_and_starting_it_again_does_not_throw_it_away() {
    let saved = tempfile::NamedTempFile::new().unwrap();
    let line = format!("run --model models/tiny-t5 --limit 2 --seeds 3 --report {}", saved.path().display());
    assert_eq!(report(&line), report(&line));
    cut_back(saved.path(), 2, 2);
    assert!(printed(brittle(&["report"]).arg(saved.path())).contains("Only 1 of 3 runs were started"));
    assert_refused(&mut brittle(&words(&line)), "Finish it with --resume");
}

#[test]
fn results_of_a_method_that_has_been_corrected_are_never_continued() {
    let mut command = brittle(&words("run --resume golden/report-1-tiny-gpt2.json --model models/tiny-gpt2"));
    assert_refused(command.args(["--report", "/dev/null"]), "cannot be mixed");
}
