//! Each probe finds what was put there.

use brittle_base::draw::Draws;
use brittle_probes::ProbedRun;
use brittle_probes::maths::statistics::{from_probit, spearman};

use crate::{
    SWEEP, WIDTH, edit_trials, finding, normal, numbers, simulated_run, trials_mut, uniform, values,
};

#[test]
fn the_layer_probe_finds_which_layer_holds_the_label_and_which_loses_it() {
    let measured = values(&[simulated_run(200, 4, &[6.0, 0.0], 0)], "layer-probe");
    // Whether each number is near 1, and whether it is near chance.
    let holds =
        |value| numbers(value).into_iter().map(|share| (share > 0.95, share < 0.37)).collect::<Vec<_>>();
    let yes = (true, false);
    let no = (false, true);
    assert_eq!(holds(&measured["conditions"][0]["accuracy"]), [no, yes, yes]);
    assert_eq!(holds(&measured["conditions"][1]["accuracy"]), [no, yes, no]);
    assert!(numbers(&measured["control"]).iter().all(|&accuracy| accuracy < 0.5), "{measured}");
    assert_eq!(holds(&measured["conditions"][1]["cka"]), [yes, yes, no]);
    assert!(
        finding(&[simulated_run(200, 4, &[0.0], 0)], "layer-probe").finding.contains("no clear difference")
    );
}

/// Every class is a sphere in `dimension` directions of its own, or with `shared` all are in the same ones.
fn spheres(dimension: usize, shared: bool) -> ProbedRun {
    let mut run = simulated_run(100, 2, &[1.0], 0);
    let mut rng = Draws::new(0, "", "");
    for trial in trials_mut(&mut run, 0) {
        let class = trial.gold.unwrap();
        let direction: Vec<_> = (0..dimension).map(|_| normal(&mut rng) as f32).collect();
        let length = direction.iter().map(|value| value * value).sum::<f32>().sqrt();
        let first_feature = 2 + if shared { 0 } else { 4 * class };
        let mut point = vec![0.0; WIDTH];
        for (feature, value) in point[first_feature..].iter_mut().zip(direction) {
            *feature = value / length;
        }
        point[class] = 0.05;
        trial.layers[2] = point;
    }
    run
}

#[test]
fn geometry_recovers_a_known_dimension() {
    for dimension in [2, 3, 4] {
        let ratio = &values(&[spheres(dimension, true)], "geometry")["conditions"][0]["participation_ratio"];
        let manifold = &values(&[spheres(dimension, false)], "geometry")["manifolds"]["c0"]["dimension"];
        for measured in [ratio, manifold] {
            assert!(
                (measured.as_f64().unwrap() / dimension as f64 - 1.0).abs() < 0.2,
                "{measured} for {dimension}"
            );
        }
    }
}

#[test]
fn calibration_tells_a_calibrated_model_from_an_overconfident_one() {
    let mut run = simulated_run(2000, 4, &[1.0, 1.0], 0);
    trials_mut(&mut run, 1).flat_map(|trial| &mut trial.scores).for_each(|score| *score *= 5.0);
    let measured = values(&[run], "calibration");
    let [honest, bold] = [0, 1].map(|condition| measured["conditions"][condition]["ece"].as_f64().unwrap());
    assert!(honest < 0.04 && bold > 0.25, "{measured}");
}

#[test]
fn estimates_follow_a_falling_accuracy() {
    let runs = [simulated_run(400, 4, &SWEEP, 0)];
    for (id, estimate, sign) in [
        ("atc", "atc", 1.0),
        ("atc", "confidence", 1.0),
        ("gdscore", "entropy", -1.0),
        ("gdscore", "gdscore", -1.0),
    ] {
        let measured = &values(&runs, id)["estimates"][estimate];
        assert!(sign * measured["spearman"].as_f64().unwrap() > 0.9, "{estimate}: {measured}");
    }
    assert!(values(&runs, "atc")["estimates"]["confidence"]["mean_error"].as_f64().unwrap() < 0.03);
    assert_eq!(values(&runs, "null-space")["spearman"], 1.0);
}

#[test]
fn the_map_measures_a_known_move() {
    let mut run = simulated_run(40, 2, &[1.0, 1.0], 0);
    // The items are the corners of a simplex, √2 apart, and the last feature moves them all by 3·√2.
    edit_trials(&mut run, |condition, item, trial| {
        trial.layers[2] = (0..40).map(|feature| f32::from(feature == item)).collect();
        trial.layers[2].push(condition as f32 * 18_f32.sqrt());
    });
    assert!((values(&[run], "embedding-map")["mean_move"].as_f64().unwrap() - 3.0).abs() < 1e-4);
}

#[test]
fn sage_sets_aside_strange_items_that_the_model_is_sure_of() {
    let mut run = simulated_run(100, 4, &[4.0, 4.0], 0);
    for trial in trials_mut(&mut run, 1) {
        trial.layers[2][4..].iter_mut().for_each(|value| *value *= 6.0);
        trial.is_right = Some(false);
    }
    let measured = values(&[run], "sage");
    let [by_sage, by_confidence] =
        ["kept_by_sage", "kept_by_confidence"].map(|name| numbers(&measured[name][4])[1]);
    assert!(by_sage > 0.9 && by_confidence < 0.55, "{measured}");
}

#[test]
fn held_out_classes_are_found_only_where_the_features_hold_them() {
    let measured = values(&[simulated_run(300, 6, &[6.0, 0.01], 0)], "open-set");
    for score in ["softmax", "energy", "nearest_neighbour"] {
        let [clear, blurred] =
            [0, 1].map(|condition| measured["conditions"][condition][score].as_f64().unwrap());
        assert!(clear > 0.95 && (blurred - 0.5).abs() < 0.1, "{score}: {measured}");
    }
}

/// A model that is right wherever `is_right` says, given a condition and an item.
fn solver(seed: u32, conditions: usize, mut is_right: impl FnMut(usize, usize) -> bool) -> ProbedRun {
    let mut run = simulated_run(200, 2, &vec![3.0; conditions], seed);
    edit_trials(&mut run, |condition, item, trial| trial.is_right = Some(is_right(condition, item)));
    run
}

#[test]
fn difficulty_recovers_known_difficulties_and_abilities() {
    let rng = &mut Draws::new(0, "", "");
    let planted: Vec<_> = (0..200).map(|_| 1.5 * normal(rng)).collect();
    let model = |seed: u32| {
        solver(seed, 10, |_, item| uniform(rng) < 1.0 / (1.0 + (planted[item] - f64::from(seed) + 1.5).exp()))
    };
    let measured = values(&(0..4).map(model).collect::<Vec<_>>(), "difficulty");
    let column = |list: &str, name: &str| {
        measured[list].as_array().unwrap().iter().flat_map(|row| numbers(&row[name])).collect::<Vec<_>>()
    };
    for name in ["rasch", "glicko"] {
        assert!(spearman(&column("items", name), &planted).unwrap() > 0.9, "{name}");
        assert!(column("models", name).is_sorted(), "{name}");
    }
    assert!(column("models", "accuracy").chunks(3).all(|bins| bins[0] > bins[1] && bins[1] > bins[2]));
    assert!(
        numbers(&measured["head"]).iter().all(|&accuracy| accuracy > 0.85),
        "the label is as easy to read in every bin"
    );
}

#[test]
fn a_model_that_was_put_above_the_line_is_found_there() {
    let model = |(seed, (level, gain)): (u32, (f64, f64))| {
        solver(seed, 2, |condition, item| {
            (item as f64) < 200.0 * from_probit(if condition == 0 { level } else { 0.8 * level - 0.5 + gain })
        })
    };
    let line = |gain| {
        let levels_and_gains = [(-0.5, 0.0), (0.0, 0.0), (0.5, gain), (1.0, 0.0), (1.5, 0.0)];
        let runs: Vec<_> = (0..).zip(levels_and_gains).map(model).collect();
        values(&runs, "on-the-line")
    };
    let straight = line(0.0);
    assert!((numbers(&straight["slope"])[0] - 0.8).abs() < 0.02);
    assert!((numbers(&straight["intercept"])[0] + 0.5).abs() < 0.02);
    assert!(numbers(&line(0.5)["models"][2]["effective_robustness"])[0] > 0.12);
}

#[test]
fn a_repair_that_hurts_is_said_to_and_adanpc_mends_a_broken_output_layer() {
    let mut run = simulated_run(100, 4, &[6.0, 5.9], 0);
    for trial in trials_mut(&mut run, 1) {
        trial.answer = 0;
        trial.is_right = Some(trial.gold == Some(0));
    }
    let runs = [run];
    let tent = finding(&runs, "tent");
    assert!(
        tent.finding.contains("On unchanged images it hurts") && tent.tables[0].rows[0][7] == "Hurts",
        "{}",
        tent.finding
    );
    let row = &values(&runs, "adanpc")["conditions"][1];
    assert!(
        row["unrepaired"] == 0.25 && row["repaired"] == 1.0 && numbers(&row["interval"])[0] > 0.6,
        "{row}"
    );
}
