//! Links and reports from before a method was corrected.

use brittle_base::data::Source;
use brittle_image::corrections::{notice_for, versioned_for};
use brittle_image::experiment::ImageOptions;

use crate::*;

/// What an old link of these perturbations says once its images are there, and its version when it is run.
fn opened(perturbations: &str, album: &Album) -> (Option<String>, u32) {
    let data = album.pin(Source::File, "photos", Default::default());
    let fragment = ImageExperiment { data: data.clone(), ..experiment(perturbations) }.fragment();
    let old = ImageExperiment::from_link(&fragment).unwrap();
    assert_eq!((old.fragment(), old.correction()), (fragment, None));
    let as_run = ImageExperiment::from_link(&versioned_for(old.clone(), album, &data).fragment()).unwrap();
    assert_eq!(notice_for(&as_run, album, &data), None);
    (notice_for(&old, album, &data), as_run.version)
}

#[test]
fn an_old_link_says_so_exactly_when_a_correction_touches_its_data() {
    let pets = album(&["cat", "dog"], 4);
    let lights = album(&["red", "green"], 4);
    let mut divided = pets.clone();
    divided.photos[0].tags.insert("split".into(), "test".into());
    assert_eq!([opened("hue", &pets), opened("fog", &lights)], [(None, 1), (None, 1)]);
    for ((notice, version), expected) in
        [(opened("hue", &lights), "leaves out"), (opened("fog", &divided), "splits")]
    {
        assert!(notice.unwrap().contains(expected) && version == 3);
    }
}

#[test]
fn an_old_link_with_a_corrected_method_keeps_its_version_until_it_is_run() {
    let vote = ImageExperiment { version: 2, repairs: strings(&["adanpc"]), ..experiment("fog") };
    let outside = of_model("owner/resnet", failing("fog", 0, |_| 0)).experiment;
    for (old, expected) in [(vote, "AdaNPC"), (outside, "outside the catalogue")] {
        let decoded = ImageExperiment::from_link(&old.fragment()).unwrap();
        assert_eq!(decoded, old);
        assert!(decoded.correction().unwrap().contains(expected));
        let as_run = decoded.versioned();
        assert!(as_run.fragment().starts_with("i3.") && as_run.correction().is_none());
    }
    assert!(ImageExperiment::default().versioned().fragment().starts_with("i1."));
}

#[test]
fn a_new_field_takes_the_new_version() {
    let with_split = ImageOptions { split: Some("val".into()), ..ImageOptions::default() };
    let with_meanings =
        ImageOptions { meanings: [("kite".into(), "-".into())].into(), ..ImageOptions::default() };
    for options in [with_split, with_meanings] {
        let new = ImageExperiment { options, ..experiment("") }.versioned();
        assert_eq!((new.version, ImageExperiment::from_link(&new.fragment()).unwrap()), (3, new));
    }
}

#[test]
fn an_old_report_keeps_its_figures_and_says_what_was_corrected() {
    let mut old = failing("hue:severity=5", 20, |id| if is_baseline(id) { 0 } else { 20 });
    old.details.answers[0] = "red".into();
    assert_eq!(old.summary(SITE).conditions[1].accuracy, Some(0.0));
    assert_eq!(warning_ids(&old), ["corrected"]);
}
