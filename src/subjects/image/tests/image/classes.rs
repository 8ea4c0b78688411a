//! Matching the data's labels with a model's classes.

use brittle_image::classes::{self, ClassError, Meanings, names, readable};

use crate::*;

fn find(card_classes: &[String], labels: &[String]) -> Result<Vec<Vec<usize>>, ClassError> {
    classes::find(card_classes, labels, &Meanings::new())
}

fn imagenet(labels: &[&str]) -> Result<Vec<Vec<usize>>, ClassError> {
    find(&[], &strings(labels))
}

#[test]
fn imagenet_has_a_thousand_names_that_each_find_their_class() {
    let mut names = names(&[]);
    assert_eq!((names.len(), &*names[0], &*names[999]), (1000, "tench", "toilet tissue"));
    assert_eq!(find(&[], &names).unwrap().concat(), (0..1000).collect::<Vec<_>>());
    assert_eq!(classes::names(&names), names);
    names.reverse();
    assert_eq!(find(&[], &names).unwrap().concat(), (0..1000).rev().collect::<Vec<_>>());
}

#[test]
fn a_class_is_found_by_its_id_its_names_or_its_index() {
    let labels = ["n01440764", "N01443537_goldfish", "Great_White_Shark", "Galeocerdo cuvieri", "hens"];
    assert_eq!(imagenet(&labels).unwrap(), [[0], [1], [2], [3], [8]]);
    assert_eq!(imagenet(&["tench, Tinca tinca", "chainsaw"]).unwrap(), [[0], [491]]);
    assert_eq!(imagenet(&["0", "217", "999"]).unwrap(), [[0], [217], [999]]);
    assert_eq!(
        ["n01440764", "n99999999", "größerer Hund"].map(readable),
        ["tench", "n99999999", "größerer Hund"]
    );
}

#[test]
fn the_known_sets_match_imagenet() {
    let outputs_of = |labels: &str| imagenet(&labels.split(',').collect::<Vec<_>>()).unwrap();
    let imagenette = outputs_of(
        "tench,English springer,cassette player,chain saw,church,French horn,garbage truck,gas pump,golf \
         ball,parachute",
    );
    assert_eq!(imagenette.concat(), [0, 217, 482, 491, 497, 566, 569, 571, 574, 701]);
    let cifar = outputs_of("airplane,automobile,bird,cat,deer,dog,frog,horse,ship,truck");
    assert_eq!((&cifar[4][..], cifar[5].len()), (&[351, 352, 353][..], 118));
    assert_eq!(outputs_of("plane,car,bird,cat,deer,dog,frog,horse,ship,truck"), cifar);
    assert_eq!(
        outputs_of("T-shirt/top,Trouser,Pullover,Dress,Coat,Sandal,Shirt,Sneaker,Bag,Ankle boot")[9],
        [514]
    );
    let cues = outputs_of(
        "airplane,bear,bicycle,bird,boat,bottle,car,cat,chair,clock,dog,elephant,keyboard,knife,oven,truck",
    );
    assert_eq!(cues.concat().len(), 207);
}

#[test]
fn a_broad_label_takes_the_classes_that_no_narrower_one_names() {
    assert_eq!(
        imagenet(&["Cats", "Dogs"]).unwrap(),
        [(281..=285).collect::<Vec<_>>(), (151..=268).collect::<Vec<_>>()]
    );
    let outputs = imagenet(&["dog", "pug"]).unwrap();
    assert_eq!((outputs[0].len(), outputs[0].contains(&254), &outputs[1][..]), (117, false, &[254][..]));
    assert_eq!(imagenet(&["airplane", "hammer"]).unwrap(), [vec![404, 895], vec![587]]);
    assert_eq!(imagenet(&["plane", "dog"]).unwrap()[0], [404, 895]);
}

#[test]
fn labels_that_do_not_match_are_refused_by_name() {
    assert_fails(imagenet(&["cat", "unicorn"]), "no class for “unicorn”.");
    assert_fails(imagenet(&["cat", "deer"]), "no class for “deer”");
    assert_fails(imagenet(&["q1", "q2", "q3", "q4", "q5", "q6", "q7"]), "“q5” or 2 more");
    assert_fails(imagenet(&["5", "1000"]), "no class for “1000”");
    assert_fails(imagenet(&["0", "1", "2"]), "just the numbers 0 to 2");
    assert_fails(imagenet(&["2", "1"]), "just the numbers 1 to 2");
    assert_fails(imagenet(&["tench", "n01440764"]), "mean the same");
    assert_fails(imagenet(&["cardigan", "tench", ""]), "no class for “”");
    assert_fails(imagenet(&["Cardigan", "tench"]), "may mean");
    assert_eq!(imagenet(&[]), Ok(Vec::new()));
}

#[test]
fn a_model_with_its_own_classes_is_matched_by_them() {
    let card_classes = strings(&["Cat", "dog, hound", "crane", "crane", ""]);
    assert_eq!(names(&card_classes), ["Cat", "dog", "crane (2)", "crane (3)", "class 4"]);
    let outputs_of = |labels: &[&str]| find(&card_classes, &strings(labels));
    assert_eq!(outputs_of(&["hound", "cats", "crane (3)"]).unwrap(), [[1], [0], [3]]);
    assert_eq!(outputs_of(&["0", "1", "2", "3", "4"]).unwrap().concat(), [0, 1, 2, 3, 4]);
    assert_fails(outputs_of(&["crane", "cat"]), "may mean “crane (2)” or “crane (3)”");
    assert_fails(outputs_of(&["tench", "cat"]), "no class for “tench”");
    assert_eq!(find(&strings(&["2", "1", "0"]), &strings(&["0", "1"])).unwrap(), [[2], [1]]);
}

#[test]
fn a_word_with_another_common_meaning_is_asked_about() {
    let asked = |labels: &[&str]| match imagenet(labels) {
        Err(ClassError::Ambiguous(questions)) => {
            questions.into_iter().map(|question| question.label).collect()
        }
        other => other.map(|_| Vec::new()).unwrap(),
    };
    assert_eq!(asked(&["kite", "mouse"]), ["kite", "mouse"]);
    assert_eq!(asked(&["plane", "hammer"]), ["plane"]);
    assert_eq!(asked(&["Mouse", "zebra", "hamster"]), ["Mouse"]);
    assert_eq!(asked(&["sweet_potato", "broccoli"]), ["sweet_potato"]);
    assert_eq!(asked(&["crane", "tanks", "tench"]), ["crane", "tanks"]);
    for plain in [
        &["jaguar", "leopard", "cheetah"][..],
        &["mouse", "laptop", "printer"],
        &["computer mouse", "n01608432"],
    ] {
        assert!(asked(plain).is_empty(), "{plain:?}");
    }
    let meanings =
        [("kite", "kite"), ("mouse", "hamster")].map(|(label, class)| (label.into(), class.into()));
    assert_eq!(classes::find(&[], &strings(&["kite", "mouse"]), &meanings.into()).unwrap(), [[21], [333]]);
    assert_eq!(find(&strings(&["mouse", "kite"]), &strings(&["kite", "mouse"])).unwrap(), [[1], [0]]);
}

#[test]
fn every_homonym_names_a_class() {
    for line in include_str!("../../data/homonyms.txt").lines().filter(|line| !line.starts_with('#')) {
        let word = line.trim_start_matches('*').split('|').next().unwrap();
        assert_fails(imagenet(&[word, "n01440764"]), "may mean");
    }
}
