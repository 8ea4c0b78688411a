//! Each lab's defaults through the command, on five seeds that had no part in choosing them, and its control.
//!
//! The defaults were chosen on seeds from 100 up. Failures among seeds 1 to 5 led to the set-ups of
//! `xor-overfitting` and `length`, so those two are tested on seeds 6 to 10. A control takes the effect's
//! cause away. Where no setting does that, the control is one of the lab's arms.

use std::process::Command;

use brittle_labs_spec::catalog::REGISTRY;
use brittle_labs_spec::setting::Allowed;
use serde_json::Value;

use crate::lab_runs::{assert_trains_and_draws, plan, train};
use crate::transfer_studies::{cpu, number};

/// What the command printed, and each seed's part of its report file.
struct Outcome {
    printed: String,
    seeds: Vec<Value>,
}

/// `line` is a lab's id and its settings, with spaces between them.
fn run(line: &str) -> Outcome {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("report.json");
    let mut words = line.split(' ');
    let output = Command::new(env!("CARGO_BIN_EXE_brittle"))
        .args(["lab", words.next().unwrap(), "--device", "cpu", "--report"])
        .arg(&file)
        .args(words.flat_map(|setting| ["--set", setting]))
        .output()
        .unwrap();
    assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
    let report: Value = serde_json::from_slice(&std::fs::read(file).unwrap()).unwrap();
    let seeds = report["runs"][0]["seeds"].as_array().unwrap().clone();
    Outcome { printed: String::from_utf8(output.stdout).unwrap(), seeds }
}

impl Outcome {
    #[track_caller]
    fn assert_says(&self, sentence: &str) {
        assert!(self.printed.contains(sentence), "It does not say “{sentence}”:\n{}", self.printed);
    }

    /// An arm's last value in the first seed.
    fn last(&self, arm: &str, key: &str) -> f64 {
        number(&self.seeds[0]["final"]["arms"][arm][key])
    }
}

/// Runs five seeds, and checks in how many the effect shows, by the report and by the printed sentence.
#[track_caller]
fn assert_shows_in(expected: usize, line: &str) -> Outcome {
    let outcome = run(&format!("{line} seeds=5"));
    outcome.assert_says(&format!("The effect shows in {expected} of 5 seeds."));
    assert_eq!(outcome.seeds.iter().filter(|seed| seed["verdict"]["shown"] == true).count(), expected);
    outcome
}

/// Runs one seed, which must train to its end without the effect.
#[track_caller]
fn assert_does_not_show(line: &str) -> Outcome {
    let outcome = run(line);
    outcome.assert_says("The effect did not show in this run.");
    assert!(outcome.seeds[0]["verdict"]["shown"] == false && outcome.seeds[0]["diverged"].is_null());
    outcome
}

#[test]
fn grokking_shows_and_needs_weight_decay() {
    assert_shows_in(5, "grokking");
    let control = assert_does_not_show("grokking decay=0");
    assert!(control.last("model", "train_accuracy") > 0.99 && control.last("model", "test_accuracy") < 0.5);
}

#[test]
fn grokking_comes_long_after_the_fit_and_goes_with_the_data() {
    let record = train(plan("grokking share@1000=0.1 steps=3500"), &cpu());
    let history = &record.histories[0][0];
    let [fit, understood] =
        ["train_accuracy", "test_accuracy"].map(|key| history.reaches(0, key, 0.95).unwrap());
    assert!(understood > 10 * fit && understood < 1000, "{fit} {understood}");
    assert!(history.last(0, "test_accuracy") < 0.5 && history.last(0, "train_accuracy") > 0.99);
}

#[test]
fn linear_grokking_shows_and_has_no_delay_with_few_inputs() {
    assert_shows_in(5, "linear-grokking");
    assert!(assert_does_not_show("linear-grokking inputs=10").last("model", "test_accuracy") > 0.95);
}

#[test]
fn xor_overfitting_shows_in_four_seeds_and_needs_distant_clusters() {
    assert_shows_in(4, "xor-overfitting seed=6");
    assert!(assert_does_not_show("xor-overfitting seed=6 signal=1").last("model", "train_accuracy") > 0.99);
}

#[test]
fn random_labels_shows_and_the_arms_are_alike_if_no_label_is_redrawn() {
    assert_shows_in(5, "random-labels");
    let control = assert_does_not_show("random-labels redrawn=0");
    assert!((control.last("random", "test_accuracy") - control.last("true", "test_accuracy")).abs() < 0.02);
}

#[test]
fn simplicity_bias_shows_and_the_slabs_are_learned_without_the_line() {
    assert_shows_in(5, "simplicity-bias");
    let control = assert_does_not_show("simplicity-bias line=noise");
    assert!(control.last("model", "test_accuracy") > 0.95 && control.last("model", "slabs_shuffled") < 0.6);
}

#[test]
fn spurious_memorization_shows_and_needs_noise_to_memorize_by() {
    assert_shows_in(5, "spurious-memorization");
    assert!(assert_does_not_show("spurious-memorization features=0").last("plain", "test_exceptions") > 0.95);
}

#[test]
fn large_batch_shows_as_underfitting_which_equal_updates_remove() {
    let outcome = assert_shows_in(5, "large-batch");
    outcome.assert_says("The large batch is underfitting");
    assert!(outcome.last("large", "train_accuracy") < 0.8 && outcome.last("equal", "train_accuracy") > 0.99);
}

#[test]
fn warm_start_shows_in_four_seeds_and_not_with_plenty_of_data() {
    assert_shows_in(4, "warm-start");
    assert!(assert_does_not_show("warm-start examples=1000").last("warm", "test_accuracy") > 0.99);
}

/// The fresh arm starts from other weights than the warm one, so one seed's gap can be the luck of those.
#[test]
fn warm_start_can_show_even_when_no_data_is_held_back() {
    run("warm-start first=1").assert_says("The effect shows.");
    assert_does_not_show("warm-start first=1 seed=2");
}

#[test]
fn double_descent_shows_and_a_ridge_penalty_removes_the_peak() {
    assert_shows_in(5, "double-descent");
    assert_does_not_show("double-descent ridge=1");
}

#[test]
fn ood_value_shows_and_unshifted_data_only_helps() {
    assert_shows_in(5, "ood-value");
    let control = assert_does_not_show("ood-value shift=0");
    assert!(control.last("model", "error_most") < control.last("model", "error_alone"));
}

#[test]
fn flatness_shows_and_every_method_is_sgd_without_its_penalty() {
    assert_shows_in(5, "flatness");
    let control = assert_does_not_show("flatness radius=0 penalty=0");
    for arm in ["sparse-sam", "sparse-penalty"] {
        assert!((control.last(arm, "test_error") - control.last("sparse-sgd", "test_error")).abs() < 0.002);
    }
}

#[test]
fn redshift_shows_and_layer_norm_removes_it() {
    assert_shows_in(5, "redshift");
    let control = assert_does_not_show("redshift extra=norm");
    assert!((control.last("sine", "largest") - control.last("sine", "usual")).abs() < 0.02);
}

#[test]
fn weak_to_strong_does_not_show_although_true_labels_beat_the_teacher() {
    let outcome = assert_shows_in(0, "weak-to-strong");
    let denial = "The student does not pass its teacher. Filtering has no clear effect.";
    assert_eq!(outcome.printed.matches(denial).count(), 5, "{}", outcome.printed);
    assert!(outcome.last("ceiling", "test_accuracy") - outcome.last("teacher", "test_accuracy") >= 0.05);
}

#[test]
fn length_shows_and_index_hints_carry_further() {
    assert_shows_in(5, "length seed=6").assert_says("position vectors that were never trained");
    let control = assert_does_not_show("length seed=6 positions=none format=hints");
    assert!(control.last("model", "train_accuracy") >= 0.9 && control.last("model", "test_accuracy") >= 0.2);
}

#[test]
fn length_misses_at_its_default_seed() {
    assert_does_not_show("length").assert_says("It falls short of 90% at length 6");
}

/// The control is the length that was trained. In the first seed the transformer fails there too.
#[test]
fn chomsky_shows_but_the_transformer_may_not_have_learned_the_task_at_all() {
    let outcome = assert_shows_in(5, "chomsky");
    assert!(
        outcome.last("rnn", "train_accuracy") >= 0.9 && outcome.last("transformer", "train_accuracy") < 0.9
    );
    outcome.assert_says("The transformer has not solved even that length");
}

#[test]
fn every_lab_trains_and_draws_at_each_choice_and_at_both_ends_of_each_range() {
    let compute = cpu();
    for lab in REGISTRY {
        for setting in lab.settings {
            let mut values = setting.suggestions(setting.default);
            if !matches!(setting.values, Allowed::Choice(_)) {
                values.drain(1..values.len() - 1);
            }
            let needs = setting.needs.map(|[id, value]| format!(" {id}={value}")).unwrap_or_default();
            for [value, _] in values {
                assert_trains_and_draws(&format!("{} {}={value}{needs}", lab.id, setting.id), &compute);
            }
        }
    }
}
