//! The labs' training, against PyTorch and closed forms, and `brittle lab`.

use brittle_labs_spec::catalog::REGISTRY;
use brittle_labs_spec::plan::LabPlan;
use brittle_labs_spec::record::LabRecord;
use brittle_labs_spec::setting::Values;
use brittle_labs_spec::trail::Trail;
use brittle_labs_spec::{figures, report};
use brittle_labs_train::{Devices, Session};
use pollster::block_on;
use serde_json::Value;

use crate::golden_labs::Trained;
use crate::support::{self, assert_refused, brittle, compute, printed, words};

/// From a lab's id and its settings, with spaces between.
fn plan(line: &str) -> LabPlan {
    let mut plan = LabPlan::open(words(line)[0]).unwrap();
    words(line)[1..].iter().for_each(|setting| plan.set(0, setting).unwrap());
    plan
}

fn train(plan: LabPlan) -> LabRecord {
    let (mut session, mut record) =
        (block_on(Session::start(&plan, &compute())).unwrap(), LabRecord::new(plan));
    while let Some(step) = record.next_step() {
        record.add(block_on(session.advance(&record.plan, step)).unwrap());
    }
    record
}

fn trail(line: &str) -> Trail {
    train(plan(line)).trails.remove(0).remove(0)
}

#[test]
fn steps_and_traces_match_pytorch_and_golden_links_replay() {
    for trained in Trained::by_pytorch().into_iter().chain(Trained::golden()) {
        let record = train(LabPlan::open(&trained.link).unwrap());
        trained.assert_matches(&report::json(&record, "", "", None));
        let values = &record.trails[0][0].latest[0].values;
        let [validation, test] = ["validation_loss", "test_loss"].map(|key| values.get(key));
        assert!(test.is_none() || validation.is_some() && validation != test, "{}", record.plan.lab);
    }
    let covered: Vec<_> = Trained::golden().iter().map(|own| LabPlan::open(&own.link).unwrap().lab).collect();
    REGISTRY
        .iter()
        .for_each(|lab| assert!(covered.contains(&lab.id.into()), "{} has no golden link", lab.id));
}

#[test]
fn every_lab_trains_and_draws_at_each_choice_and_at_both_ends_of_each_range() {
    let compute = compute();
    for lab in REGISTRY {
        for setting in lab.settings {
            let mut values = Vec::from_iter(setting.offers(setting.default).into_iter().map(|[id, _]| id));
            if !matches!(setting.values, Values::Choice(_)) {
                values.drain(1..values.len() - 1);
            }
            for value in values {
                let needs = setting.needs.map(|[id, value]| format!(" {id}={value}")).unwrap_or_default();
                let line = format!("{} steps=1 {}={value}{needs}", lab.id, setting.id);
                let mut record = LabRecord::new(plan(&line));
                let mut session = block_on(Session::start(&record.plan, &compute)).unwrap();
                record.add(block_on(session.advance(&record.plan, 1)).unwrap());
                let charts = [figures::charts(&record, 0), figures::traces(&record, 0)].concat();
                assert!(!charts.is_empty() || setting.id == "rate" && record.has_diverged(), "{line}");
                let shown = charts.iter().map(|chart| chart.svg("")).collect::<String>()
                    + &record.verdict(0, 0).statement;
                assert!(!shown.contains("NaN") && !shown.contains("inf "), "{line}");
                for picture in record.trails[0][0].latest.iter().flat_map(|reading| &reading.picture) {
                    assert!(picture.width > 0 && picture.cells.len() % picture.width == 0, "{line}");
                }
            }
        }
    }
}

#[test]
fn linear_grokking_follows_its_closed_form_through_a_change_of_rate() {
    let trail = trail("linear-grokking steps=600 rate@100=0.2");
    let gaps = |key: &str| {
        let theory = format!("{key}_theory");
        Vec::from_iter(
            trail.series(0, key).zip(trail.series(0, &theory)).map(|((_, own), (_, wanted))| [own, wanted]),
        )
    };
    assert!(gaps("test_error").len() > 40);
    for [own, wanted] in [gaps("train_error"), gaps("test_error")].concat() {
        assert!((own - wanted).abs() < 2e-3 * wanted + 1e-10, "{own} {wanted}");
    }
    // Four standard errors of 2,000 examples.
    gaps("test_accuracy")
        .iter()
        .for_each(|[own, wanted]| assert!((own - wanted).abs() < 0.045, "{own} {wanted}"));
}

#[test]
fn double_descent_follows_its_expected_error_and_peaks_where_data_equals_weights() {
    let trail = trail("double-descent steps=1000");
    let (errors, theory) = (trail.profile(0, "error"), trail.profile(0, "theory"));
    assert_eq!(errors.len(), 12);
    // Eight teachers leave this much to chance.
    errors
        .iter()
        .zip(theory)
        .for_each(|(own, wanted)| assert!((own[1] / wanted[1] - 1.0).abs() < 0.25, "{own:?} {wanted:?}"));
    let peak = theory.iter().max_by(|a, b| a[1].total_cmp(&b[1])).unwrap();
    assert!((95.0..=105.0).contains(&peak[0]), "{peak:?}");
}

#[test]
fn the_value_of_shifted_data_follows_the_papers_formula() {
    let trail = trail("ood-value steps=20");
    let (errors, theory) = (trail.profile(0, "error"), trail.profile(0, "theory"));
    // SciPy: norm.cdf(-5 / (10 * sqrt(1.01))).
    assert!((theory[0][1] - 0.309_411_7).abs() < 1e-6 && errors.len() == 14, "{theory:?}");
    errors
        .iter()
        .zip(theory)
        .for_each(|(own, wanted)| assert!((own[1] - wanted[1]).abs() < 3e-5, "{own:?} {wanted:?}"));
}

#[test]
fn grokking_comes_long_after_the_fit_and_goes_with_the_data() {
    let trail = trail("grokking share@1000=0.1 steps=3500");
    let [fit, understood] =
        ["train_accuracy", "test_accuracy"].map(|key| trail.reaches(0, key, 0.95).unwrap());
    assert!(understood > 10 * fit && understood < 1000, "{fit} {understood}");
    assert!(trail.last(0, "test_accuracy") < 0.5 && trail.last(0, "train_accuracy") > 0.99);
}

#[test]
fn weak_to_strong_students_differ_only_in_the_filter_and_the_teacher_takes_their_test() {
    // So loose a filter passes every label.
    let trail = trail("weak-to-strong haze=0.1 agreement=0.3 steps=2");
    for key in ["train_loss", "test_loss"] {
        assert_eq!(trail.last(0, key), trail.last(1, key));
    }
    // A PyTorch copy's teacher gets about 85% on clear digits. Through its haze, this one would get 62%.
    let teacher = self::trail("weak-to-strong seed=7 steps=1").last(3, "test_accuracy");
    assert!((0.8..0.9).contains(&teacher), "{teacher}");
}

#[test]
fn an_old_link_runs_the_corrected_lab_and_says_so() {
    let old = |line: &str| LabPlan { version: 1, ..plan(line) }.link("http://127.0.0.1:8080/");
    let (corrected, untouched) = (old("linear-grokking steps=2"), old("ood-value steps=1"));
    let report = support::report(&format!("lab {corrected}"));
    assert_eq!(report["warnings"][0]["id"], "corrected");
    assert!(report["link"].as_str().unwrap().contains("#l2."));
    assert!(printed(&mut brittle(&["lab", &corrected])).contains("corrected what early stopping watches"));
    let report = support::report(&format!("lab {untouched}"));
    assert!(report["link"] == untouched && report["warnings"] == serde_json::json!([]));
}

#[test]
fn charts_that_cannot_be_written_are_refused_beforehand_or_leave_the_results_printed() {
    let folder = tempfile::tempdir().unwrap();
    let lab = || brittle(&words("lab linear-grokking --set steps=2 --device cpu --charts"));
    std::fs::write(folder.path().join("file"), "").unwrap();
    assert_refused(lab().arg(folder.path().join("file/charts")), "Cannot write charts");

    std::fs::create_dir(folder.path().join("accuracy.svg")).unwrap();
    let output = lab().arg(folder.path()).output().unwrap();
    assert!(!output.status.success() && String::from_utf8_lossy(&output.stdout).contains("Seed 1: "));
}

#[test]
fn a_trial_depends_on_neither_its_neighbours_nor_when_it_is_measured() {
    let mut together = plan("simplicity-bias seed=2 seeds=2 steps=30 line@10=noise");
    together.runs.insert(0, plan("simplicity-bias").runs.remove(0));
    let (together, alone) = (train(together), plan("simplicity-bias seed=3 steps=30 line@10=noise"));
    let mut session = block_on(Session::start(&alone, &compute())).unwrap();
    let mut record = LabRecord::new(alone);
    record.add(block_on(session.advance(&record.plan, 30)).unwrap());
    let values = |trail: &Trail| trail.latest[0].values.clone();
    assert_eq!(values(&record.trails[0][0]), values(&together.trails[1][1]));
    assert_ne!(values(&together.trails[0][1]), values(&together.trails[1][1]));
    assert_ne!(values(&together.trails[1][0]), values(&together.trails[1][1]));
}

#[test]
fn a_diverging_run_stops_with_its_cause_and_leaves_its_neighbour_running() {
    let mut both = plan("linear-grokking steps=200 rate@50=3");
    both.runs.push(plan("linear-grokking").runs.remove(0));
    let record = train(both);
    assert!((51..100).contains(&record.trails[0][0].diverged.unwrap().0));
    assert!(record.verdict(0, 0).statement.contains("Lower the learning rate"));
    assert_eq!((record.step, record.trails[1][0].diverged), (Some(200), None));
    assert!(train(plan("linear-grokking rate=3")).step < Some(50));
}

#[test]
fn a_contest_between_devices_reports_both_times_and_changes_no_result() {
    let plan = plan("linear-grokking steps=5");
    let (mut session, device) = block_on(Devices::between(compute(), Some(compute())).start(&plan)).unwrap();
    assert_eq!(device.description.matches(" ms").count(), 2, "{}", device.description);
    let mut record = LabRecord::new(plan.clone());
    record.add(block_on(session.advance(&plan, 5)).unwrap());
    assert_eq!(record.trails[0][0].latest, train(plan).trails[0][0].latest);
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
