//! Changes that would alter what a label names.

use brittle_eval::export::{items_csv, samples};
use brittle_image::export::classes_csv;
use brittle_image::guard::guards;
use brittle_image::report::{class_drops, worst_condition};
use brittle_image::run::NAMED_BY_LABEL;

use crate::*;

/// The labels whose images are left out under a perturbation.
fn left_out(labels: &str, perturbation: &str) -> String {
    let labels: Vec<_> = labels.split(',').map(String::from).collect();
    let guards = guards(&labels, &perturbed_conditions(&experiment(perturbation)).unwrap());
    guards.iter().flat_map(|guard| &guard.classes).map(|&class| &*labels[class]).collect::<Vec<_>>().join(",")
}

#[test]
fn labels_that_name_what_a_change_alters_are_left_out_under_it() {
    for (labels, perturbation, expected) in [
        ("red,green", "hue", "red,green"),
        ("Blue,Yellow,off", "greyscale", "Blue,Yellow"),
        ("red_light,green_light", "augment:family=colour", "red_light,green_light"),
        ("RedApple,GreenApple,banana,pear,plum", "saturate", "RedApple,GreenApple"),
        ("red car,blue truck", "band-noise", "red car,blue truck"),
        ("orange,red", "hue", "orange,red"),
        ("rot,grün", "hue", "rot,grün"),
        ("day,night", "exposure", "day,night"),
        ("turn left,turn right,stop", "rotation", "turn left,turn right"),
        ("small,large", "scale", "small,large"),
        ("ok,blurry", "defocus-blur", "ok,blurry"),
        ("clear,fog,rain", "fog", "clear,fog,rain"),
    ] {
        assert_eq!(left_out(labels, perturbation), expected, "{labels} under {perturbation}");
    }
}

#[test]
fn other_labels_and_other_changes_are_left_alone() {
    let everything = every_perturbation();
    for labels in [
        "cat,dog",
        "banana,lemon,orange",
        "red fox,zebra,snow leopard,traffic light",
        "0,1,2",
        "T-shirt/top,coat",
    ] {
        assert_eq!(left_out(labels, &everything), "", "{labels}");
    }
    assert_eq!(left_out("red_light,green_light", "fog rotation exposure augment:family=blur"), "");
}

#[test]
fn a_trial_that_is_left_out_is_in_no_figure_and_no_export() {
    let run_on = |labels: &[&str]| {
        let experiment =
            ImageExperiment { model: small_cnn().model, limit: None, ..experiment("hue:severity=5") };
        let plan = ImagePlan::new(&experiment, &small_cnn(), &album(labels, 120)).unwrap();
        // A turn of hue swaps the first two classes, as it should.
        carried_out(plan, |gold, id| if is_baseline(id) || gold > 1 { gold } else { 1 - gold })
    };
    let lights = run_on(&["red", "green"]);
    let summary = lights.summary(SITE);
    let hue = &summary.conditions[1];
    assert_eq!((hue.n, hue.accuracy, hue.left_out[&NAMED_BY_LABEL]), (0, None, 60));
    assert!(
        summary
            .finding
            .starts_with("The model scored 100% on 60 images. The labels tell images apart by colour")
    );
    assert_eq!((worst_condition(&summary.conditions), warning_ids(&lights)), (None, strings(&["left-out"])));
    let runs = [lights];
    for export in [items_csv(&runs), classes_csv(&runs), samples(&runs)] {
        assert!(!export.contains("hue/5"), "{export}");
    }
    let mixed = run_on(&["red", "green", "off"]);
    let off = mixed.scored().filter(|result| result.gold == Some(2)).count();
    let hue = mixed.summary(SITE).conditions.remove(1);
    assert_eq!((hue.n, hue.accuracy, class_drops(&mixed, 1).len()), (off, Some(1.0), 1));
}

#[test]
fn a_repair_that_mirrors_is_refused_for_left_and_right() {
    let experiment =
        ImageExperiment { model: small_cnn().model, repairs: strings(&["view-average"]), ..experiment("") };
    assert_fails(
        ImagePlan::new(&experiment, &small_cnn(), &album(&["left", "right"], 40)),
        "mirrors the images",
    );
    assert!(ImagePlan::new(&experiment, &small_cnn(), &album(&["cat", "dog"], 40)).is_ok());
}
