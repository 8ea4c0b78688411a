//! A verdict claims an effect that was planted, and seldom one that was not.

use std::ops::ControlFlow;

use brittle_pixels::Noise;
use brittle_transfer_train::Data;

use super::studies::{claims_of_method, claims_of_shift, drawn, finding};
use super::*;

#[test]
fn shift_and_optimism_are_claimed_where_they_were_planted() {
    let [none, inputs_differ, planted] = [(20, 0, 0), (10, 100, 0), (10, 0, 300)]
        .map(|(sets, covariate, concept)| claims_of_shift(sets, covariate, concept));
    assert!(none.concept_shift <= 2 && none.optimism <= 2, "{none:?}");
    assert!(inputs_differ.concept_shift <= 1, "{inputs_differ:?}");
    assert!(planted.concept_shift >= 9 && planted.optimism >= 9, "{planted:?}");
}

#[test]
fn having_fewer_rows_to_learn_from_is_not_taken_for_optimism() {
    // With 60 columns, a model of half the rows is clearly worse than one of four fifths.
    let run = |seed: u32| {
        let mut noise = Noise::new(seed, "verdicts", "wide");
        let header: String = (0..60).map(|column| format!("x{column},")).collect();
        let line = |row: usize| {
            let values = noise.normals(60);
            let cells: String = values.iter().map(|value| format!("{value:.2},")).collect();
            format!("{cells}{},{}\n", row % 2, usize::from(values.iter().sum::<f32>() > 0.0))
        };
        let text = format!("{header}clinic,ill\n{}", (0..300).map(line).collect::<String>());
        report(&sheet(&text).unwrap(), &study("x*")).unwrap()["optimism"].clone()
    };
    let results: Vec<_> = (0..10).map(run).collect();
    assert!(results.iter().map(|gap| number(&gap["mean"])).sum::<f64>() / 10.0 > 0.03, "{results:?}");
    assert!(results.iter().filter(|gap| gap["is_clear"] == true).count() <= 1, "{results:?}");
}

#[test]
fn a_best_method_is_claimed_where_one_was_planted() {
    assert!(claims_of_method(8, "logistic, mlp, mixup", false) <= 1);
    assert_eq!(claims_of_method(3, "logistic, mlp, mixup", true), 3);
}

#[test]
fn a_rule_that_two_domains_reverse_is_clear_for_them_and_open_for_others() {
    // Each clinic has a range of its own, so a random split can learn both rules.
    let line = |row: usize| {
        let size = 5.0 + (row % 7) as f64 / 10.0;
        let is_ill = row % 4 < 2;
        let sign = if is_ill { size } else { -size };
        let [a, b] = if row.is_multiple_of(2) { [sign, -sign / 3.0] } else { [-sign / 3.0, sign] };
        format!("{},{a:.1},{b:.1},{}\n", row % 2, usize::from(is_ill))
    };
    let text = format!("clinic,a,b,ill\n{}", (0..80).map(line).collect::<String>());
    let results = report(&sheet(&text).unwrap(), &study("a, b")).unwrap();
    // All 80 rows are lost, so the width is that of the two added rows: 1.96 × 1.2 × √2 / 80.
    assert_eq!(
        (number(&results["optimism"]["mean"]), number(&results["optimism"]["interval"][1])),
        (1.0, 1.0)
    );
    assert!((number(&results["optimism"]["interval"][0]) - 0.958_423).abs() < 1e-6);
    let said = finding(&results, "splits");
    assert!(
        said.contains("is too hopeful, by 100.0 points") && said.contains("With only 2 domains"),
        "{said}"
    );
}

#[test]
fn a_model_that_does_no_better_than_the_commonest_class_is_told_so() {
    let run = |is_ill: fn(usize, [f32; 3]) -> bool| {
        let text = drawn(0, 3, 60, is_ill);
        let analyses = list("matrix, groups, importance, new-samples, shrink, slices");
        let study = TransferStudy { analyses, subgroup: Some("b".into()), ..study("a, b") };
        (report(&sheet(&text).unwrap(), &study).unwrap(), text.matches(",0\n").count() as f64 / 180.0)
    };
    let (rare, share) = run(|_, [.., coin]| coin > 1.3);
    assert!(
        share > 0.85 && (number(&rare["majority"]) - share).abs() < 1e-12 && rare["beats_majority"] == false
    );
    assert!(
        finding(&rare, "splits").contains("does no better")
            && rare["warnings"].to_string().contains("does no better")
    );
    for (id, doubt) in [
        ("matrix", "no clear gap"),
        ("groups", "no group clearly"),
        ("new-samples", "no clear change"),
        ("slices", "could be chance"),
    ] {
        assert!(finding(&rare, id).contains(doubt), "{}", finding(&rare, id));
    }
    assert_eq!(rare["analyses"]["importance"]["values"]["columns"][0]["drop"]["is_clear"], false);

    let (learned, _) = run(|_, [a, b, coin]| if b > 0.7 { coin > 0.0 } else { a > 0.0 });
    assert!(learned["beats_majority"] == true && learned["warnings"] == serde_json::json!([]));
    assert!(
        !finding(&learned, "importance").contains("chance")
            && !finding(&learned, "slices").contains("chance")
    );
}

#[test]
fn the_result_is_also_given_without_a_column_that_gives_the_label_away() {
    let text = edited(|row, cells| {
        let discharge = if cells[6] == "1" { "treated" } else { "home" };
        cells.push(if row == 0 { "discharge" } else { discharge }.into());
    });
    let [with, without] = ["age, dose, discharge", "age, dose"]
        .map(|features| report(&sheet(&text).unwrap(), &study(features)).unwrap());
    let rerun = &with["without_leaks"][0];
    assert_eq!(
        (&with["mean"]["held_out"]["accuracy"], &rerun["columns"][0]),
        (&1.0.into(), &"discharge".into())
    );
    assert_eq!((&rerun["held_out"], &rerun["optimism"]), (&without["held_out"], &without["optimism"]));
    let honest = format!("{:.1}%", 100.0 * number(&without["mean"]["held_out"]["accuracy"]));
    assert!(finding(&with, "splits").split("Without “discharge”").nth(1).unwrap().contains(&honest));
}

#[test]
fn a_stopped_study_keeps_its_findings_and_says_that_it_is_unfinished() {
    let study = TransferStudy { analyses: list("matrix, atc"), ..study("age") };
    let data = Data::new(&sheet(&clinics()).unwrap(), &study, &Default::default()).unwrap();
    let stop = |_: &_, _: &_| ControlFlow::Break(());
    let stopped = brittle_transfer_train::run(&data, &study, cpu().device(), &|_, _| {}, &stop);
    let results = stopped.json(&data, &study, "");
    assert!(results["held_out"]["west"].is_object() && results["analyses"]["matrix"].is_null());
    assert!(results["warnings"][0].as_str().unwrap().contains("stopped after 1 of 3"));
}
