//! Against NumPy, SciPy and scikit-learn, by `tests/fixtures/make_probes.py`.

use std::sync::LazyLock;

use brittle_probes::maths::difficulty::{glicko, rasch};
use brittle_probes::maths::estimators::{atc, atc_threshold, gdscore};
use brittle_probes::maths::geometry::manifolds;
use brittle_probes::maths::linear::{
    Principal, Ridge, Vectors, centred_gram, cka, cka_by_chance, participation_ratio,
};
use brittle_probes::maths::neighbours::{Familiar, adanpc, nearest_distances, sage};
use brittle_probes::maths::null_space::OutputLayer;
use brittle_probes::maths::significance::*;
use brittle_probes::maths::statistics::*;
use brittle_probes::maths::styles::Domains;
use serde_json::Value;

use crate::numbers;

static FIXTURE: LazyLock<Value> =
    LazyLock::new(|| serde_json::from_str(include_str!("../../../../tests/fixtures/probes.json")).unwrap());

fn rows(name: &str) -> Vec<Vec<f64>> {
    FIXTURE[name].as_array().unwrap().iter().map(numbers).collect()
}

fn matrix(name: &str) -> Vectors {
    Vectors::from_vec(rows(name)[0].len(), rows(name).len(), numbers(&FIXTURE[name]))
}

fn labels() -> Vec<usize> {
    numbers(&FIXTURE["labels"]).into_iter().map(|own| own as usize).collect()
}

fn single(values: &[f64]) -> Vec<f32> {
    values.iter().map(|&own| own as f32).collect()
}

#[track_caller]
fn check(name: &str, ours: impl IntoIterator<Item = f64>) {
    let (ours, theirs) = (Vec::from_iter(ours), numbers(&FIXTURE[name]));
    let is_close = ours.iter().zip(&theirs).all(|(a, b)| (a - b).abs() <= 1e-4 * (1.0 + b.abs()));
    assert!(is_close && ours.len() == theirs.len(), "{name}: {ours:?}, but the reference has {theirs:?}");
}

#[test]
fn statistics_and_estimators_match() {
    let shares: Vec<_> = rows("logits").iter().map(|own| probabilities(own)).collect();
    let (sure, doubt): (Vec<_>, Vec<_>) = shares.iter().map(|own| (own[argmax(own)], entropy(own))).unzip();
    let right: Vec<_> = numbers(&FIXTURE["right"]).into_iter().map(|own| own > 0.0).collect();
    let tied: Vec<_> = sure.iter().map(|own| (own * 10.0).round()).collect();
    let (line, bins) = (Line::fit(&sure, &doubt).unwrap(), reliability(&sure, &right));
    check("entropy", doubt.clone());
    check("log_sum_exp", rows("logits").iter().map(|own| log_sum_exp(own)));
    check("line", [line.slope, line.intercept, line.r_squared().unwrap()]);
    check("tied_spearman", spearman(&tied, &doubt));
    check("tied_auroc", auroc(&tied, &right));
    check("bin_accuracy", bins.iter().filter(|bin| bin.n > 0).map(|bin| bin.right as f64 / bin.n as f64));
    check("ece", [calibration_error(&bins)]);
    check(
        "atc",
        [atc(&sure[100..], atc_threshold(&sure[..100], right[..100].iter().filter(|&&own| !own).count()))],
    );
    check("ece_by_chance", [calibration_error_by_chance(&sure)]);
    check("mann_whitney_p", [mann_whitney_p(&tied, &right)]);
    let successes = right[..60].iter().filter(|&&is_right| is_right).count();
    check("poisson_binomial_p", [poisson_binomial_p(successes, &sure[..60])]);
    check("mean_interval", mean_interval(&sure[..25]).unwrap());
    check("probit", [0.0, 0.3, 1.0].map(|own| probit(own, 100)));
    let features = matrix("clean").select_columns(&Vec::from_iter((0..150).map(|item| item % 36)));
    check("gdscore", [gdscore(&shares, &features, &Vec::from_iter((0..150).map(|item| item % 4)))]);
}

#[test]
fn tests_of_chance_match_scipy() {
    let [x, y] = ["clean", "moved"].map(|name| Vec::from_iter(rows(name).iter().map(|row| row[0])));
    check("exact_permutation_p", [permutation_p(&x[..7], &y[..7])]);
    let (sampled, wanted) =
        (permutation_p(&x[..12], &y[..12]), numbers(&FIXTURE["sampled_permutation_p"])[0]);
    assert!((sampled - wanted).abs() < 4.0 * (wanted / 2000.0).sqrt(), "{sampled} for {wanted}");
    // A rank correlation of 0.9 on five points, to which Student's t would give 0.037.
    assert_eq!(permutation_p(&[1.0, 2.0, 3.0, 4.0, 5.0], &[2.0, 1.0, 3.0, 4.0, 5.0]), 10.0 / 120.0);

    let gains = numbers(&FIXTURE["gains"]);
    check("sign_flip_p", [sign_flip_p(&gains)]);
    assert_eq!(sign_flip_p(&[0.0; 9]), 1.0);
    // For a mean, the jackknife is Student's test.
    let without_each = gains.iter().map(|gain| (gains.iter().sum::<f64>() - gain) / (gains.len() - 1) as f64);
    check("jackknife_p", [jackknife_p(&Vec::from_iter(without_each))]);
}

#[test]
fn cka_by_chance_is_the_mean_over_all_pairings() {
    let (first, second) = (centred_gram(&matrix("clean").select_columns(&[0, 1, 2])), matrix("moved"));
    let orders = [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]];
    let grams = orders.map(|order| centred_gram(&second.select_columns(&order)));
    let wanted = mean(grams.iter().filter_map(|gram| cka(&first, gram))).unwrap();
    assert!((cka_by_chance(&first, &grams[0]).unwrap() - wanted).abs() < 1e-5);
}

#[test]
fn adanpc_lets_no_large_class_outvote_the_nearest_and_remembers_no_doubtful_answer() {
    let at = |degrees: &[f64]| {
        let places = degrees.iter().flat_map(|angle| [angle.to_radians().cos(), angle.to_radians().sin()]);
        Vectors::from_iterator(2, degrees.len(), places)
    };
    let (memory, labels) = ([&[0.0; 4][..], &[20.0; 16]].concat(), [&[0; 4][..], &[1; 16]].concat());
    assert_eq!(adanpc(&at(&memory), &labels, &at(&[0.0])), [0]);
    // Had the first two joined on their narrow votes, they would be the voters of the third.
    assert_eq!(adanpc(&at(&[0.0, 90.0, 180.0, 270.0]), &[0, 1, 0, 1], &at(&[44.0, 44.0, 50.0])), [0, 0, 1]);
}

#[test]
fn linear_algebra_matches() {
    let (clean, moved) = (matrix("clean"), matrix("moved"));
    check("cka", cka(&centred_gram(&clean), &centred_gram(&moved)));
    check("participation_ratio", participation_ratio(&centred_gram(&clean)));
    let ridge = Ridge::fit(&clean.columns(5, 31).into(), &[&labels()[5..]], 3);
    check("ridge", ridge.predict(0, &moved).into_iter().map(|own| own as f64));
    let principal = Principal::fit(&clean, 2).unwrap();
    check("pca", principal.encode(&moved).0.iter().copied());
    check("pca_shares", principal.shares);
}

#[test]
fn angles_match_even_if_a_row_repeats() {
    let (features, moved) = (single(&rows("clean")[0]), matrix("moved"));
    let angles =
        |rows: &[usize]| OutputLayer::new(moved.select_columns(rows)).unwrap().angles(&features).unwrap();
    let plain = angles(&[0, 1, 2, 3]);
    check("null_angle", [plain.null]);
    check("row_angles", plain.rows);
    check("others_angles", plain.others);
    check("null_angle", [angles(&[0, 1, 1, 2, 3]).null]);
    assert!(OutputLayer::new(moved).is_none(), "36 rows leave 14 features no null space");
}

#[test]
fn manifolds_match_scipys_least_squares() {
    let draws: Vec<_> = rows("directions").into_iter().map(Into::into).zip(rows("signs")).collect();
    let found = manifolds(&matrix("clean"), &draws).unwrap();
    check("manifolds", [found.dimension, found.utility, found.radius, found.capacity]);
}

#[test]
fn neighbours_match() {
    let (clean, moved) = (matrix("clean"), matrix("moved"));
    check("adanpc", adanpc(&clean, &labels(), &moved).into_iter().map(|own| own as f64));
    check("nearest", nearest_distances(&clean, &moved));
    check("strangeness", Familiar::fit(&clean).unwrap().strangeness(&moved).into_flattened());
    let measures = |name| Vec::from_iter(rows(name).iter().map(|own| [own[0], own[1], own[2]]));
    check("sage", measures("moved").into_iter().map(|own| sage(own, &measures("clean"))));
}

#[test]
fn only_far_styles_are_shifted_and_to_scikit_learns_clusters() {
    let source: Vec<_> = rows("source_styles").iter().map(|own| single(own)).collect();
    let domains = Domains::cluster(source.iter().map(Vec::as_slice));
    let shifted: Vec<_> = rows("tested_styles").iter().map(|own| domains.shift(&single(own))).collect();
    assert!(shifted.iter().map(Option::is_none).eq(rows("shifted").iter().map(Vec::is_empty)));
    check("shifted", shifted.into_iter().flatten().flatten().map(f64::from));
}

#[test]
fn rasch_and_glicko_match() {
    let solved = numbers(&FIXTURE["solved"]).into_iter().enumerate();
    let attempts: Vec<_> = solved.map(|(at, own)| (at / 12, at % 12, own > 0.0)).collect();
    for (name, found) in [("rasch", rasch(&attempts, [5, 12])), ("glicko", glicko(&attempts, [5, 12]))] {
        check(name, found.solvers.into_iter().chain(found.items));
    }
}
