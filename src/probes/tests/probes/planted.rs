//! Each probe finds what was put there.

use brittle_base::draw::Draws;
use brittle_probes::ProbedRun;
use brittle_probes::maths::statistics::{from_probit, spearman};

use crate::{SWEEP, WIDTH, finding, normal, numbers, study, uniform, values};

#[test]
fn the_layer_probe_finds_which_layer_holds_the_label_and_which_loses_it() {
    let found = values(&[study(200, 4, &[6.0, 0.0], 0)], "layer-probe");
    let holds = |value| Vec::from_iter(numbers(value).into_iter().map(|own| (own > 0.95, own < 0.37)));
    let (yes, no) = ((true, false), (false, true));
    assert_eq!(holds(&found["conditions"][0]["accuracy"]), [no, yes, yes]);
    assert_eq!(holds(&found["conditions"][1]["accuracy"]), [no, yes, no]);
    assert!(numbers(&found["control"]).iter().all(|&own| own < 0.5), "{found}");
    assert_eq!(holds(&found["conditions"][1]["cka"]), [yes, yes, no]);
    assert!(finding(&[study(200, 4, &[0.0], 0)], "layer-probe").finding.contains("no clear difference"));
}

/// Every class is a sphere in `dimension` directions of its own, or with `shared` all are in the same ones.
fn spheres(dimension: usize, shared: bool) -> ProbedRun {
    let (mut study, random) = (study(100, 2, &[1.0], 0), &mut Draws::new(0, "", ""));
    for trial in study.conditions[0].trials.iter_mut().flatten() {
        let (class, mut point) = (trial.gold.unwrap(), vec![0.0; WIDTH]);
        let along: Vec<_> = (0..dimension).map(|_| normal(random) as f32).collect();
        let length = along.iter().map(|own| own * own).sum::<f32>().sqrt();
        point[2 + if shared { 0 } else { 4 * class }..]
            .iter_mut()
            .zip(along)
            .for_each(|(to, own)| *to = own / length);
        point[class] = 0.05;
        trial.layers[2] = point;
    }
    study
}

#[test]
fn geometry_recovers_a_known_dimension() {
    for dimension in [2, 3, 4] {
        let ratio = &values(&[spheres(dimension, true)], "geometry")["conditions"][0]["participation_ratio"];
        let manifold = &values(&[spheres(dimension, false)], "geometry")["manifolds"]["c0"]["dimension"];
        for found in [ratio, manifold] {
            assert!(
                (found.as_f64().unwrap() / dimension as f64 - 1.0).abs() < 0.2,
                "{found} for {dimension}"
            );
        }
    }
}

#[test]
fn calibration_tells_a_calibrated_model_from_an_overconfident_one() {
    let mut own = study(2000, 4, &[1.0, 1.0], 0);
    own.conditions[1]
        .trials
        .iter_mut()
        .flatten()
        .flat_map(|trial| &mut trial.scores)
        .for_each(|score| *score *= 5.0);
    let found = values(&[own], "calibration");
    let [honest, bold] = [0, 1].map(|place| found["conditions"][place]["ece"].as_f64().unwrap());
    assert!(honest < 0.04 && bold > 0.25, "{found}");
}

#[test]
fn estimates_follow_a_falling_accuracy() {
    let all = [study(400, 4, &SWEEP, 0)];
    for (id, estimate, sign) in [
        ("atc", "atc", 1.0),
        ("atc", "confidence", 1.0),
        ("gdscore", "entropy", -1.0),
        ("gdscore", "gdscore", -1.0),
    ] {
        let found = &values(&all, id)["estimates"][estimate];
        assert!(sign * found["spearman"].as_f64().unwrap() > 0.9, "{estimate}: {found}");
    }
    assert!(values(&all, "atc")["estimates"]["confidence"]["mean_error"].as_f64().unwrap() < 0.03);
    assert_eq!(values(&all, "null-space")["spearman"], 1.0);
}

#[test]
fn the_map_measures_a_known_move() {
    let mut own = study(40, 2, &[1.0, 1.0], 0);
    for (place, condition) in own.conditions.iter_mut().enumerate() {
        for (item, trial) in condition.trials.iter_mut().flatten().enumerate() {
            // The corners of a simplex, √2 apart, which all move by 3·√2.
            trial.layers[2] = (0..41)
                .map(|at| if at == 40 { place as f32 * 18_f32.sqrt() } else { f32::from(at == item) })
                .collect();
        }
    }
    assert!((values(&[own], "embedding-map")["mean_move"].as_f64().unwrap() - 3.0).abs() < 1e-4);
}

#[test]
fn sage_sets_aside_strange_items_that_the_model_is_sure_of() {
    let mut own = study(100, 4, &[4.0, 4.0], 0);
    for trial in own.conditions[1].trials.iter_mut().flatten() {
        trial.layers[2][4..].iter_mut().for_each(|value| *value *= 6.0);
        trial.is_right = Some(false);
    }
    let found = values(&[own], "sage");
    let [by_sage, by_confidence] =
        ["kept_by_sage", "kept_by_confidence"].map(|name| numbers(&found[name][4])[1]);
    assert!(by_sage > 0.9 && by_confidence < 0.55, "{found}");
}

#[test]
fn held_out_classes_are_found_only_where_the_features_hold_them() {
    let found = values(&[study(300, 6, &[6.0, 0.01], 0)], "open-set");
    for score in ["softmax", "energy", "nearest_neighbour"] {
        let [clear, blurred] = [0, 1].map(|place| found["conditions"][place][score].as_f64().unwrap());
        assert!(clear > 0.95 && (blurred - 0.5).abs() < 0.1, "{score}: {found}");
    }
}

/// A model that is right wherever `is_right` says, given a condition's place and an item.
fn solver(seed: u32, conditions: usize, mut is_right: impl FnMut(usize, usize) -> bool) -> ProbedRun {
    let mut own = study(200, 2, &vec![3.0; conditions], seed);
    for (place, condition) in own.conditions.iter_mut().enumerate() {
        condition
            .trials
            .iter_mut()
            .flatten()
            .enumerate()
            .for_each(|(item, trial)| trial.is_right = Some(is_right(place, item)));
    }
    own
}

#[test]
fn difficulty_recovers_known_difficulties_and_abilities() {
    let random = &mut Draws::new(0, "", "");
    let planted: Vec<_> = (0..200).map(|_| 1.5 * normal(random)).collect();
    let model = |seed: u32| {
        solver(seed, 10, |_, item| {
            uniform(random) < 1.0 / (1.0 + (planted[item] - f64::from(seed) + 1.5).exp())
        })
    };
    let found = values(&Vec::from_iter((0..4).map(model)), "difficulty");
    let column = |list: &str, name: &str| {
        Vec::from_iter(found[list].as_array().unwrap().iter().flat_map(|own| numbers(&own[name])))
    };
    for name in ["rasch", "glicko"] {
        assert!(spearman(&column("items", name), &planted).unwrap() > 0.9, "{name}");
        assert!(column("models", name).is_sorted(), "{name}");
    }
    assert!(column("models", "accuracy").chunks(3).all(|bins| bins[0] > bins[1] && bins[1] > bins[2]));
    assert!(
        numbers(&found["head"]).iter().all(|&own| own > 0.85),
        "the label is as easy to read in every bin"
    );
}

#[test]
fn a_model_that_was_put_above_the_line_is_found_there() {
    let model = |(seed, (level, gain)): (u32, (f64, f64))| {
        solver(seed, 2, |place, item| {
            (item as f64) < 200.0 * from_probit(if place == 0 { level } else { 0.8 * level - 0.5 + gain })
        })
    };
    let line = |gain| {
        values(
            &Vec::from_iter(
                (0..).zip([(-0.5, 0.0), (0.0, 0.0), (0.5, gain), (1.0, 0.0), (1.5, 0.0)]).map(model),
            ),
            "on-the-line",
        )
    };
    let straight = line(0.0);
    assert!(
        (numbers(&straight["slope"])[0] - 0.8).abs() < 0.02
            && (numbers(&straight["intercept"])[0] + 0.5).abs() < 0.02
    );
    assert!(numbers(&line(0.5)["models"][2]["effective_robustness"])[0] > 0.12);
}

#[test]
fn a_repair_that_hurts_is_said_to_and_adanpc_mends_a_broken_output_layer() {
    let mut own = study(100, 4, &[6.0, 5.9], 0);
    own.conditions[1]
        .trials
        .iter_mut()
        .flatten()
        .for_each(|trial| (trial.answer, trial.is_right) = (0, Some(trial.gold == Some(0))));
    let all = [own];
    let tent = finding(&all, "tent");
    assert!(
        tent.finding.contains("On unchanged images it hurts") && tent.tables[0].rows[0][7] == "Hurts",
        "{}",
        tent.finding
    );
    let row = &values(&all, "adanpc")["conditions"][1];
    assert!(
        row["unrepaired"] == 0.25 && row["repaired"] == 1.0 && numbers(&row["interval"])[0] > 0.6,
        "{row}"
    );
}
