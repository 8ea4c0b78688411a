//! A verdict claims an effect that was planted, and seldom one that was not.

use brittle_pixels::Noise;
use brittle_transfer_spec::synthetic::Synthetic;

use super::*;

fn hospitals(data: Synthetic, analyses: &str) -> Value {
    let study = TransferStudy {
        data: TableSource::Synthetic(data),
        analyses: list(analyses),
        seed: data.seed,
        ..TransferStudy::default()
    };
    report(&data.sheet(), &study).unwrap()
}

/// Rows of `clinic`, `a`, `b` and `ill`, where `is_ill` gets the clinic, both measurements and a normal draw.
fn drawn(seed: u32, clinics: usize, rows: usize, is_ill: impl Fn(usize, [f32; 3]) -> bool) -> String {
    let mut noise = Noise::new(seed, "verdicts", "");
    let line = |row: usize| {
        let draws @ [a, b, _] = noise.normals(3).try_into().unwrap();
        format!("{},{a:.2},{b:.2},{}\n", row % clinics, usize::from(is_ill(row % clinics, draws)))
    };
    format!("clinic,a,b,ill\n{}", String::from_iter((0..clinics * rows).map(line)))
}

fn finding<'a>(report: &'a Value, id: &str) -> &'a str {
    report["analyses"][id]["finding"].as_str().unwrap()
}

/// Of this many data sets, how many claim concept shift and how many optimism. Sentence and JSON must agree.
fn claims_of_shift(sets: u32, covariate: u32, concept: u32) -> [u32; 2] {
    let mut claims = [0; 2];
    for seed in 0..sets {
        let found = hospitals(Synthetic { covariate, concept, sites: 3, rows: 100, seed }, "shift");
        let pairs = found["analyses"]["shift"]["values"]["pairs"].as_array().unwrap();
        let has_shift = pairs.iter().any(|pair| pair["concept"][0].as_f64() > Some(0.0));
        let is_hopeful = number(&found["optimism"]["interval"][0]) > 0.0;
        assert_eq!(finding(&found, "shift").contains("beyond chance"), has_shift);
        assert_eq!(finding(&found, "splits").contains("is too hopeful"), is_hopeful);
        claims = [claims[0] + u32::from(has_shift), claims[1] + u32::from(is_hopeful)];
    }
    claims
}

/// Of this many data sets, how many name a best method without doubt. No line parts the planted classes.
fn claims_of_method(sets: u32, methods: &str, is_planted: bool) -> u32 {
    let claims = |&seed: &u32| {
        let text = drawn(seed, 2, 60, |_, [a, b, coin]| if is_planted { a * b > 0.0 } else { coin > 0.0 });
        let study = TransferStudy { methods: list(methods), seed, seeds: 1, ..study("a, b") };
        let found = report(&sheet(&text).unwrap(), &study).unwrap();
        let values = &found["analyses"]["methods"]["values"];
        let is_clear = values["methods"][values["best"].as_str().unwrap()]["gain"]["is_clear"] == true;
        let sentence = finding(&found, "methods").split(". ").nth(1).unwrap();
        assert_eq!(sentence.starts_with("The best is") && !sentence.contains("could be chance"), is_clear);
        is_clear
    };
    (0..sets).filter(claims).count() as u32
}

#[test]
fn shift_and_optimism_are_claimed_where_they_were_planted() {
    let [none, inputs_differ, planted] = [(20, 0, 0), (10, 100, 0), (10, 0, 300)]
        .map(|(sets, covariate, concept)| claims_of_shift(sets, covariate, concept));
    assert!(none[0] <= 2 && none[1] <= 2 && inputs_differ[0] <= 1, "{none:?} {inputs_differ:?}");
    assert!(planted[0] >= 9 && planted[1] >= 9, "{planted:?}");
}

#[test]
fn having_fewer_rows_to_learn_from_is_not_taken_for_optimism() {
    // With 60 columns, a model of half the rows is clearly worse than one of four fifths.
    let run = |seed: u32| {
        let mut noise = Noise::new(seed, "verdicts", "wide");
        let header = String::from_iter((0..60).map(|column| format!("x{column},")));
        let line = |row: usize| {
            let values = noise.normals(60);
            let cells = String::from_iter(values.iter().map(|value| format!("{value:.2},")));
            format!("{cells}{},{}\n", row % 2, usize::from(values.iter().sum::<f32>() > 0.0))
        };
        let text = format!("{header}clinic,ill\n{}", String::from_iter((0..300).map(line)));
        report(&sheet(&text).unwrap(), &study("x*")).unwrap()["optimism"].clone()
    };
    let found = Vec::from_iter((0..10).map(run));
    assert!(found.iter().map(|gap| number(&gap["mean"])).sum::<f64>() / 10.0 > 0.03, "{found:?}");
    assert!(found.iter().filter(|gap| gap["is_clear"] == true).count() <= 1, "{found:?}");
}

#[test]
fn a_best_method_is_claimed_where_one_was_planted() {
    assert!(claims_of_method(8, "logistic, mlp, mixup", false) <= 1);
    assert_eq!(claims_of_method(3, "logistic, mlp, mixup", true), 3);
}

#[test]
#[ignore = "it takes minutes"]
fn over_a_hundred_data_sets_shift_and_optimism_are_seldom_wrong() {
    let [none, inputs_differ, planted] =
        [(0, 0), (100, 0), (0, 300)].map(|(covariate, concept)| claims_of_shift(100, covariate, concept));
    println!(
        "Concept shift and optimism: {none:?} with no shift, {inputs_differ:?} with covariate shift, {planted:?} planted"
    );
    assert!(none[0] <= 7 && none[1] <= 7 && inputs_differ[0] <= 7 && planted[0] >= 95 && planted[1] >= 95);
}

#[test]
#[ignore = "it takes minutes"]
fn over_a_hundred_data_sets_the_best_method_is_seldom_wrong() {
    let methods = "logistic, mlp, irm, mixup, pseudo-domains";
    let [none, planted] = [false, true].map(|is_planted| claims_of_method(100, methods, is_planted));
    println!("The best method: {none} with coin flips, {planted} planted");
    assert!(none <= 7 && planted >= 95);
}

#[test]
fn a_rule_that_two_domains_reverse_is_clear_for_them_and_open_for_others() {
    // Each clinic has a range of its own, so a random split can learn both rules.
    let line = |row: usize| {
        let (size, is_ill) = (5.0 + (row % 7) as f64 / 10.0, row % 4 < 2);
        let sign = if is_ill { size } else { -size };
        let [a, b] = if row.is_multiple_of(2) { [sign, -sign / 3.0] } else { [-sign / 3.0, sign] };
        format!("{},{a:.1},{b:.1},{}\n", row % 2, usize::from(is_ill))
    };
    let text = format!("clinic,a,b,ill\n{}", String::from_iter((0..80).map(line)));
    let found = report(&sheet(&text).unwrap(), &study("a, b")).unwrap();
    // All 80 rows are lost, so the width is that of the two added rows: 1.96 × 1.2 × √2 / 80.
    assert_eq!((number(&found["optimism"]["mean"]), number(&found["optimism"]["interval"][1])), (1.0, 1.0));
    assert!((number(&found["optimism"]["interval"][0]) - 0.958_423).abs() < 1e-6);
    let said = finding(&found, "splits");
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
        cells.push(
            if row == 0 {
                "discharge"
            } else if cells[6] == "1" {
                "treated"
            } else {
                "home"
            }
            .into(),
        )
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
    let found =
        brittle_transfer_train::run(
            &data,
            &study,
            cpu().device(),
            &|_, _| {},
            &|_, _| ControlFlow::Break(()),
        )
        .json(&data, &study, "");
    assert!(found["held_out"]["west"].is_object() && found["analyses"]["matrix"].is_null());
    assert!(found["warnings"][0].as_str().unwrap().contains("stopped after 1 of 3"));
}
