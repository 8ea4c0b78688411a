//! The labs' training, against PyTorch and closed forms, and `brittle lab`.

#[path = "../shared/lab_runs.rs"]
mod runs;

use std::fs;

use brittle_labs_spec::catalog::REGISTRY;
use brittle_labs_spec::history::SeedHistory;
use brittle_labs_spec::plan::LabPlan;
use brittle_labs_spec::record::LabRecord;
use brittle_labs_spec::report;
use brittle_labs_train::Devices;
use pollster::block_on;
use serde_json::{Value, json};

use self::runs::{assert_trains_and_draws, plan, train_at_once};
use crate::golden_labs::Trained;
use crate::support::{self, assert_refused, brittle, compute, printed, words};

fn train(plan: LabPlan) -> LabRecord {
    runs::train(plan, &compute())
}

/// The history of the first seed. `line` is a lab's id and its settings.
fn history(line: &str) -> SeedHistory {
    train(plan(line)).histories.remove(0).remove(0)
}

#[test]
fn every_lab_trains_and_draws() {
    let compute = compute();
    for lab in REGISTRY {
        assert_trains_and_draws(lab.id, &compute);
    }
}

#[test]
fn steps_and_traces_match_pytorch_and_golden_links_replay() {
    for trained in Trained::by_pytorch().into_iter().chain(Trained::golden()) {
        let record = train(LabPlan::open(&trained.link).unwrap());
        trained.assert_matches(&report::json(&record, "", "", None));
        let values = &record.histories[0][0].latest[0].values;
        let [validation, test] = ["validation_loss", "test_loss"].map(|key| values.get(key));
        assert!(test.is_none() || (validation.is_some() && validation != test), "{}", record.plan.lab);
    }
    let covered: Vec<_> =
        Trained::golden().iter().map(|trained| LabPlan::open(&trained.link).unwrap().lab).collect();
    for lab in REGISTRY {
        assert!(covered.contains(&lab.id.into()), "{} has no golden link", lab.id);
    }
}

#[test]
fn linear_grokking_follows_its_closed_form_through_a_change_of_rate() {
    let history = history("linear-grokking steps=600 rate@100=0.2");
    let beside_theory = |key: &str| -> Vec<_> {
        let theory = format!("{key}_theory");
        let steps = history.series(0, key).zip(history.series(0, &theory));
        steps.map(|((_, measured), (_, wanted))| [measured, wanted]).collect()
    };
    assert!(beside_theory("test_error").len() > 40);
    for [measured, wanted] in [beside_theory("train_error"), beside_theory("test_error")].concat() {
        assert!((measured - wanted).abs() < 2e-3 * wanted + 1e-10, "{measured} {wanted}");
    }
    // Four standard errors of 2,000 examples.
    for [measured, wanted] in beside_theory("test_accuracy") {
        assert!((measured - wanted).abs() < 0.045, "{measured} {wanted}");
    }
}

#[test]
fn double_descent_follows_its_expected_error_and_peaks_where_data_equals_weights() {
    let history = history("double-descent steps=1000");
    let [errors, theory] = ["error", "theory"].map(|key| history.profile(0, key));
    assert_eq!(errors.len(), 12);
    // Eight teachers leave this much to chance.
    for ([examples, error], [_, wanted]) in errors.iter().zip(theory) {
        assert!((error / wanted - 1.0).abs() < 0.25, "{examples}: {error} {wanted}");
    }
    let peak = theory.iter().max_by(|a, b| a[1].total_cmp(&b[1])).unwrap();
    assert!((95.0..=105.0).contains(&peak[0]), "{peak:?}");
}

#[test]
fn the_value_of_shifted_data_follows_the_papers_formula() {
    let history = history("ood-value steps=20");
    let [errors, theory] = ["error", "theory"].map(|key| history.profile(0, key));
    // SciPy: norm.cdf(-5 / (10 * sqrt(1.01))).
    assert!((theory[0][1] - 0.309_411_7).abs() < 1e-6 && errors.len() == 14, "{theory:?}");
    for ([examples, error], [_, wanted]) in errors.iter().zip(theory) {
        assert!((error - wanted).abs() < 3e-5, "{examples}: {error} {wanted}");
    }
}

#[test]
fn weak_to_strong_students_differ_only_in_the_filter_and_the_teacher_takes_their_test() {
    // So loose a filter passes every label.
    let history = history("weak-to-strong haze=0.1 agreement=0.3 steps=2");
    for key in ["train_loss", "test_loss"] {
        assert_eq!(history.last(0, key), history.last(1, key));
    }
    // A PyTorch copy's teacher gets about 85% on clear digits. Through its haze, this one would get 62%.
    let teacher = self::history("weak-to-strong seed=7 steps=1").last(3, "test_accuracy");
    assert!((0.8..0.9).contains(&teacher), "{teacher}");
}

#[test]
fn an_old_link_runs_the_corrected_lab_and_says_so() {
    let old = |line: &str| LabPlan { version: 1, ..plan(line) }.link("http://127.0.0.1:8080/");
    let [corrected, untouched] = ["linear-grokking steps=2", "ood-value steps=1"].map(old);
    let report = support::report(&format!("lab {corrected}"));
    assert_eq!(report["warnings"][0]["id"], "corrected");
    assert!(report["link"].as_str().unwrap().contains("#l2."));
    assert!(printed(&mut brittle(&["lab", &corrected])).contains("corrected what early stopping watches"));
    let report = support::report(&format!("lab {untouched}"));
    assert!(report["link"] == untouched && report["warnings"] == json!([]));
}

#[test]
fn charts_that_cannot_be_written_are_refused_beforehand_or_leave_the_results_printed() {
    let folder = tempfile::tempdir().unwrap();
    let lab = || brittle(&words("lab linear-grokking --set steps=2 --device cpu --charts"));
    fs::write(folder.path().join("file"), "").unwrap();
    assert_refused(lab().arg(folder.path().join("file/charts")), "Cannot write charts");

    fs::create_dir(folder.path().join("accuracy.svg")).unwrap();
    let output = lab().arg(folder.path()).output().unwrap();
    assert!(!output.status.success() && String::from_utf8_lossy(&output.stdout).contains("Seed 1: "));
}

#[test]
fn a_trial_depends_on_neither_its_neighbours_nor_when_it_is_measured() {
    let mut together = plan("simplicity-bias seed=2 seeds=2 steps=30 line@10=noise");
    together.runs.insert(0, plan("simplicity-bias").runs.remove(0));
    let together = train(together);
    let alone = train_at_once(plan("simplicity-bias seed=3 steps=30 line@10=noise"), &compute());
    let values = |history: &SeedHistory| history.latest[0].values.clone();
    assert_eq!(values(&alone.histories[0][0]), values(&together.histories[1][1]));
    assert_ne!(values(&together.histories[0][1]), values(&together.histories[1][1]));
    assert_ne!(values(&together.histories[1][0]), values(&together.histories[1][1]));
}

#[test]
fn a_diverging_run_stops_with_its_cause_and_leaves_its_neighbour_running() {
    let mut both = plan("linear-grokking steps=200 rate@50=3");
    both.runs.push(plan("linear-grokking").runs.remove(0));
    let record = train(both);
    assert!((51..100).contains(&record.histories[0][0].diverged.unwrap().step));
    assert!(record.verdict(0, 0).statement.contains("Lower the learning rate"));
    assert_eq!((record.step, record.histories[1][0].diverged), (Some(200), None));
    assert!(train(plan("linear-grokking rate=3")).step < Some(50));
}

#[test]
fn a_contest_between_devices_reports_both_times_and_changes_no_result() {
    let plan = plan("linear-grokking steps=5");
    let (mut session, device) = block_on(Devices::between(compute(), Some(compute())).start(&plan)).unwrap();
    assert_eq!(device.description.matches(" ms").count(), 2, "{}", device.description);
    let mut record = LabRecord::new(plan.clone());
    record.add(block_on(session.advance(&plan, 5)).unwrap());
    assert_eq!(record.histories[0][0].latest, train(plan).histories[0][0].latest);
}

#[test]
fn the_command_gives_curves_final_values_and_a_link_that_replays_them() {
    let report =
        support::report("lab random-labels --set seed=4 --set steps=12 --set rate@5=0.01 --set seeds=2");
    let curves = &report["curves"]["true"];
    assert_eq!(curves["step"].as_array().unwrap().len(), 13);
    assert_eq!(
        report["final"]["test_accuracy"].as_f64(),
        Some(curves["test_accuracy"][12].as_f64().unwrap())
    );
    assert_eq!((&report["seed"], &report["runs"][0]["seeds"][1]["seed"]), (&4.into(), &5.into()));
    let link = report["link"].as_str().unwrap();
    assert!(link.starts_with("http://127.0.0.1:8080/labs.html#l2."));
    assert_eq!(support::report(&format!("lab {link}")), report);

    let folder = tempfile::tempdir().unwrap();
    let text = printed(brittle(&["lab", link, "--device", "cpu", "--charts"]).arg(folder.path()));
    for words in [
        "The effect shows in 0 of 2 seeds.",
        "Seed 5: ",
        "Expected best",
        "Early stopping",
        "Method: Simplified",
        link,
    ] {
        assert!(text.contains(words), "{words}: {text}");
    }
    assert!(folder.path().join("layer-rotation.png").exists());
    let listed: Value = serde_json::from_str(&printed(&mut brittle(&["list", "--json"]))).unwrap();
    assert_eq!(listed["labs"][14]["id"], "chomsky");
}

/// Two seeds of two runs. The second run diverges, and the first has a change in mid-run.
fn eventful_link() -> String {
    let mut both = plan("linear-grokking steps=60 seeds=2 inputs=10 rate@5=0.2");
    both.runs.push(plan("linear-grokking inputs=10 rate=10").runs.remove(0));
    both.link("http://127.0.0.1:8080/")
}

#[test]
fn a_report_file_gives_the_same_text_json_and_csv_again() {
    let folder = tempfile::tempdir().unwrap();
    let [file, first_csv, second_csv] =
        ["lab.json", "first.csv", "second.csv"].map(|name| folder.path().join(name));
    let with_arms_and_stops = plan("random-labels steps=12 examples=100 width=16").link("");
    let with_profiles = LabPlan { version: 1, ..plan("length steps=1 longest=4") }.link("");
    for link in [eventful_link(), with_arms_and_stops, with_profiles] {
        let lab = || brittle(&["lab", &link, "--device", "cpu"]);
        let text = printed(lab().arg("--report").arg(&file).arg("--csv").arg(&first_csv));
        let head = "{\n  \"format\": 2,\n  \"subject\": \"lab\",\n";
        assert!(fs::read_to_string(&file).unwrap().starts_with(head));
        assert_eq!(printed(brittle(&["report"]).arg(&file).arg("--csv").arg(&second_csv)), text);
        assert_eq!(fs::read_to_string(&first_csv).unwrap(), fs::read_to_string(&second_csv).unwrap());
        assert_eq!(printed(brittle(&["report", "--json"]).arg(&file)), printed(lab().arg("--json")));
    }
}

#[test]
fn the_csv_has_each_curve_and_profile_and_a_report_draws_the_same_charts() {
    let folder = tempfile::tempdir().unwrap();
    let [file, csv, first, second] =
        ["lab.json", "curves.csv", "first", "second"].map(|name| folder.path().join(name));
    let mut lab = brittle(&words("lab ood-value --set steps=2 --set seed=7 --device cpu --json"));
    lab.arg("--report").arg(&file).arg("--csv").arg(&csv).arg("--charts").arg(&first);
    let report: Value = serde_json::from_str(&printed(&mut lab)).unwrap();

    let rows = fs::read_to_string(&csv).unwrap();
    assert!(rows.starts_with("\u{feff}lab,run,seed,arm,step,metric,x,value\r\n"));
    let best = &report["final"]["error_best"];
    let first_error = &report["profiles"]["model"]["error"][0][1];
    for ending in [format!("2,\"error_best\",,{best}"), format!("2,\"error\",0,{first_error}")] {
        assert!(rows.contains(&format!("\n\"ood-value\",1,7,\"model\",{ending}\r\n")), "{ending}: {rows}");
    }
    printed(brittle(&["report"]).arg(&file).arg("--charts").arg(&second));
    let [drawn, redrawn] =
        [first, second].map(|charts| fs::read(charts.join("the-estimates-so-far.svg")).unwrap());
    assert_eq!(drawn, redrawn);
}

#[test]
fn bad_outputs_other_flags_and_damaged_reports_are_refused() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("lab.json");
    let lab = || brittle(&["lab", &eventful_link(), "--device", "cpu", "--report"]);
    assert_refused(lab().arg(folder.path().join("missing/lab.json")), "Cannot write");
    assert_refused(lab().arg(&file).arg("--csv").arg(&file), "would overwrite");
    printed(lab().arg(&file));

    let open = || brittle(&["report", file.to_str().unwrap()]);
    assert_refused(open().arg("--csv").arg(&file), "would overwrite");
    assert_refused(open().args(["--slice", "seed"]), "--slice does not apply to a report on a lab");
    assert_refused(open().arg(&file), "cannot be compared");

    let text = fs::read_to_string(&file).unwrap();
    for (pointer, value, expected) in [
        ("/format", json!(3), "newer version of Brittle"),
        ("/plan/lab", json!("nothing"), "has no lab “nothing”"),
        ("/plan/seeds", json!(3), "not those of its plan"),
        ("/plan/steps", json!(10), "past the end of its plan"),
        ("/diverged_arms/2", json!(5), "do not fit its lab"),
        ("/runs/0/seeds/1/curves/model/step/3", json!(1), "do not fit its lab"),
        ("/runs/0/seeds/0/curves/model/test_error", json!([0.5]), "do not fit its lab"),
        ("/runs/0/seeds/0/curves/model/test_error/0", json!(1e308), "do not fit its lab"),
    ] {
        let mut damaged: Value = serde_json::from_str(&text).unwrap();
        *damaged.pointer_mut(pointer).unwrap() = value;
        fs::write(&file, damaged.to_string()).unwrap();
        assert_refused(&mut open(), expected);
    }
    fs::write(&file, &text[..text.len() / 2]).unwrap();
    assert_refused(&mut open(), "it is damaged");
}

#[test]
fn the_command_names_what_is_wrong() {
    for (line, expected) in [
        ("lab groking", "It has: grokking, "),
        ("lab grokking --set speed=2", "Its settings: seed, seeds, steps, model"),
        ("lab grokking --set rate=fast", "rate must be a number from 0.0001 to 10"),
        ("lab grokking --set width@5=32", "width cannot change in mid-run"),
        ("lab grokking --set seeds=9", "from 1 to 8"),
        ("lab grokking --set rate", "key=value"),
        ("lab #l1.eJw", "cut short or damaged"),
    ] {
        assert_refused(&mut brittle(&words(line)), expected);
    }
}
