//! Which images are tested and trained on, where the data has splits.

use std::collections::BTreeSet;

use crate::*;

/// Twenty images of two classes in each split. An empty name leaves them in none.
fn divided(splits: &[&str]) -> Album {
    let mut album = album(&["cat", "dog"], 20 * splits.len());
    for (photos, &name) in album.photos.chunks_mut(20).zip(splits).filter(|(_, name)| !name.is_empty()) {
        photos.iter_mut().for_each(|photo| photo.tags = [("split".into(), name.into())].into());
    }
    album
}

/// The splits that the small CNN is tested on, and those that it trains on.
fn splits_used(album: &Album, split: Option<&str>) -> Result<[String; 2], ImagePlanError> {
    let mut experiment = ImageExperiment { model: small_cnn().model, limit: None, ..experiment("") };
    experiment.options.split = split.map(String::from);
    let plan = ImagePlan::new(&experiment, &small_cnn(), album)?;
    let names = |photos: &[Photo]| {
        let splits: BTreeSet<_> = photos.iter().map(Photo::split).collect();
        splits.into_iter().collect::<Vec<_>>().join(" ")
    };
    Ok([names(&plan.photos), names(&plan.training.unwrap().photos)])
}

#[test]
fn a_model_is_tested_on_the_test_split_and_trained_on_the_training_split() {
    for (splits, expected) in [
        (&["train", "test"][..], ["test", "train"]),
        (&["Training", "valid", "Testing"], ["Testing", "Training"]),
        (&["train2017", "val2017"], ["val2017", "train2017"]),
        (&["Training", "PublicTest", "PrivateTest"], ["PrivateTest PublicTest", "Training"]),
        (&["val", "test"], ["test", "val"]),
        (&["train", "query"], ["query", "train"]),
        (&["", "test"], ["test", "rest"]),
        (&["train", ""], ["rest", "train"]),
    ] {
        assert_eq!(splits_used(&divided(splits), None).unwrap(), expected, "{splits:?}");
    }
    let run = plan(&resnet(), &divided(&["train", "test"]), Among::Model).unwrap().run;
    assert_eq!(run.planned, 20);
    assert!(run.summary(SITE).caption.contains("split “test”, 20 images"));
}

#[test]
fn the_user_may_choose_another_split_and_must_where_their_names_say_nothing() {
    let album = divided(&["train", "valid", "test"]);
    assert_eq!(splits_used(&album, Some("val")).unwrap(), ["valid", "train"]);
    assert_eq!(splits_used(&album, Some("train")).unwrap(), ["train", "test valid"]);
    assert_eq!(splits_used(&album, Some("all")).unwrap(), ["test train valid"; 2]);
    assert_fails(splits_used(&album, Some("extra")), "no split “extra”");
    let numbered = divided(&["0", "1", "2"]);
    assert_fails(splits_used(&numbered, None), "not clear which of them is for testing");
    assert_eq!(splits_used(&numbered, Some("2")).unwrap(), ["2", "0 1"]);
}

#[test]
fn a_limit_is_shown_beside_what_it_was_drawn_from() {
    let experiment = ImageExperiment { limit: Some(30), ..experiment("") };
    let caption = ImagePlan::new(&experiment, &resnet(), &album(&[], 250)).unwrap().run.summary(SITE).caption;
    assert!(caption.contains("30 of 250 images"), "{caption}");
}

#[test]
fn a_split_that_shares_no_class_with_the_training_split_must_be_chosen() {
    let mut album = divided(&["train", "test"]);
    album.classes.push("unknown".into());
    album.photos[20..].iter_mut().for_each(|photo| photo.label = Some(2));
    assert_fails(album.tested_splits(None), "not clear which of them is for testing");
    assert_eq!(album.tested_splits(Some("test")).unwrap(), ["test"]);
    album.photos[20].label = Some(0);
    assert_eq!(album.tested_splits(None).unwrap(), ["test"]);
}
