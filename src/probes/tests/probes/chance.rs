//! Over 100 seeded data sets, a verdict claims an effect in about five at most where there is none, and in
//! nearly all where a large one is planted. `--nocapture` prints the counts.

use brittle_base::draw::Draws;
use brittle_eval::probe::{Classes, Effect};
use brittle_probes::{ProbedCondition, ProbedItem, ProbedRun, ProbedTrial, repair_rows};

use crate::{finding, normal, uniform};

const DATA_SETS: u32 = 100;
const ITEMS: usize = 40;

/// `item` gives one item's trial under each condition, the baseline's first.
fn drawn(seed: u32, items: usize, item: impl Fn(&mut Draws) -> Vec<ProbedTrial>) -> ProbedRun {
    let rng = &mut Draws::new(seed, "", "chance");
    let trials_by_item: Vec<_> = (0..items).map(|_| item(rng)).collect();
    let condition = |index: usize| ProbedCondition {
        id: format!("c{index}"),
        title: format!("Condition {index}"),
        trials: trials_by_item.iter().map(|trials| Some(trials[index].clone())).collect(),
    };
    ProbedRun {
        checkpoint: seed.to_string(),
        noun: "image",
        classes: Classes::Named,
        items: (0..items).map(|item| ProbedItem { id: item.to_string(), ..ProbedItem::default() }).collect(),
        conditions: (0..trials_by_item[0].len()).map(condition).collect(),
        ..ProbedRun::default()
    }
}

fn answered(is_right: bool) -> ProbedTrial {
    ProbedTrial { gold: Some(1), is_right: Some(is_right), answer: is_right.into(), ..ProbedTrial::default() }
}

#[track_caller]
fn assert_claims(name: &str, is_planted: bool, claims: impl Fn(u32) -> bool) {
    let count = (0..DATA_SETS).filter(|&seed| claims(seed)).count();
    println!("{name}, {}: {count} of {DATA_SETS}", if is_planted { "planted" } else { "no effect" });
    assert!(if is_planted { count >= 95 } else { count <= 5 }, "{name}: {count} of {DATA_SETS}");
}

/// The model and its repair are each right with their own chance, independently.
fn repaired_run(seed: u32, items: usize, conditions: usize, [unrepaired, repaired]: [f64; 2]) -> ProbedRun {
    let mut run = drawn(seed, items, |rng| {
        // An item keeps its luck under most conditions, as real ones do.
        let lasting = [uniform(rng), uniform(rng)];
        let trial = |_| {
            let luck = if rng.chance(0.7) { lasting } else { [uniform(rng), uniform(rng)] };
            let answer = usize::from(luck[1] < repaired);
            ProbedTrial { repaired: [("tent".into(), answer)].into(), ..answered(luck[0] < unrepaired) }
        };
        (0..conditions).map(trial).collect()
    });
    run.methods = brittle_eval::probe::ChosenMethods::new(&[], &["tent".into()]);
    run
}

#[test]
fn a_repair_is_said_to_help_or_hurt_only_where_it_does() {
    for conditions in [2, 6] {
        let claims = |chances: [f64; 2], seed: u32| {
            let text = finding(&[repaired_run(seed, ITEMS, conditions, chances)], "tent").finding;
            text.contains("helps") || text.contains("hurts")
        };
        let name = format!("A repair under {conditions} conditions");
        assert_claims(&name, false, |seed| claims([0.5, 0.5], seed));
        assert_claims(&name, true, |seed| claims([0.3, 0.8], seed));
    }
}

#[test]
fn a_repairs_sentence_table_and_exports_give_one_verdict() {
    let mut seen = Vec::new();
    for seed in 0..DATA_SETS {
        let runs = [repaired_run(seed, 24, 2 + seed as usize % 3, [0.4, 0.7])];
        let tent = finding(&runs, "tent");
        let rows = repair_rows(&runs[0]);
        let perturbed = (rows.len() - 1, "perturbed", &tent.values["perturbed"]);
        for (index, which, value) in [(0, "unchanged", &tent.values["conditions"][0]), perturbed] {
            let verdict = rows[index].verdict.unwrap();
            let words = verdict.label().to_lowercase().replace("no clear", "has no clear");
            assert!(tent.finding.contains(&format!("On {which} images it {words}:")), "{}", tent.finding);
            assert_eq!(tent.tables[0].rows[index][7], verdict.label());
            assert_eq!(value["verdict"], serde_json::json!(verdict));
            assert_eq!(verdict == Effect::Unclear, value["p_holm"].as_f64().unwrap() >= 0.05);
            seen.push(verdict);
        }
    }
    assert!(seen.contains(&Effect::Helps) && seen.contains(&Effect::Unclear));
}

/// A sweep of five strengths, each of which adds edits to the one before. With each, an item's margin for
/// the right answer falls by `harm` and its angle by `drift`, and both take a random step.
fn sweep(seed: u32, items: usize, [harm, drift]: [f64; 2]) -> ProbedRun {
    drawn(seed, items, |rng| {
        let mut margin = 3.0 * harm + normal(rng);
        let mut angle = 45.0 + normal(rng);
        let trial = |_| {
            let trial = ProbedTrial { null_angle: Some(angle), ..answered(margin > 0.0) };
            margin += 0.7 * normal(rng) - harm;
            angle += normal(rng) - drift;
            trial
        };
        (0..6).map(trial).collect()
    })
}

#[test]
fn a_sweeps_correlation_is_claimed_only_where_both_sides_really_move() {
    let claims = |items: usize, trends: [f64; 2], seed: u32| {
        let text = finding(&[sweep(seed, items, trends)], "null-space").finding;
        text.contains("rank correlation") && !text.contains("could be chance")
    };
    assert_claims("A correlation where nothing moves", false, |seed| claims(ITEMS, [0.0, 0.0], seed));
    assert_claims("A correlation where only the measure moves", false, |seed| {
        claims(ITEMS, [0.0, 1.0], seed)
    });
    assert_claims("A correlation where only accuracy moves", false, |seed| claims(ITEMS, [0.7, 0.0], seed));
    assert_claims("A correlation", true, |seed| claims(100, [0.7, 1.0], seed));
}

/// A model whose confidence is from 50% to 100%, and which is right with the chance that
/// `accuracy` makes of it.
fn confident(seed: u32, items: usize, accuracy: fn(f64) -> f64) -> ProbedRun {
    drawn(seed, items, |rng| {
        let confidence = 0.5 + 0.499 * uniform(rng);
        let features = (0..4).map(|_| normal(rng) as f32).collect();
        let scores = vec![confidence.ln(), (1.0 - confidence).ln()];
        vec![ProbedTrial { scores, layers: vec![features], ..answered(rng.chance(accuracy(confidence))) }; 2]
    })
}

#[test]
fn overconfidence_and_the_use_of_confidence_are_claimed_only_where_they_are() {
    let says =
        |id: &str, accuracy: fn(f64) -> f64, seed: u32| finding(&[confident(seed, 60, accuracy)], id).finding;
    assert_claims("Miscalibration", false, |seed| {
        says("calibration", |confidence| confidence, seed).contains("rconfident")
    });
    assert_claims("Miscalibration", true, |seed| {
        says("calibration", |_| 0.4, seed).contains("overconfident")
    });
    let gains = |accuracy, seed| says("sage", accuracy, seed).matches("could be chance").count() < 2;
    assert_claims("A gain from setting items aside", false, |seed| gains(|_| 0.5, seed));
    assert_claims("A gain from setting items aside", true, |seed| {
        gains(|confidence| 4.0 * confidence - 2.5, seed)
    });
}

#[test]
fn a_model_is_put_above_the_line_only_where_it_is() {
    let claims = |gain: f64, seed: u32| {
        let model = |(model, level): (u32, f64)| {
            let lift = if model == 2 { gain } else { 0.0 };
            drawn(5 * seed + model, 100, |rng| {
                [level, level - 0.5 + lift].map(|probit| answered(normal(rng) < probit)).into()
            })
        };
        let models: Vec<_> = (0..).zip([-0.4, 0.0, 0.3, 0.6, 1.0]).map(model).collect();
        let text = finding(&models, "on-the-line").finding;
        !text.split_once("furthest above").unwrap().1.contains("could be chance")
    };
    assert_claims("A model above the line", false, |seed| claims(0.0, seed));
    assert_claims("A model above the line", true, |seed| claims(1.5, seed));
}
