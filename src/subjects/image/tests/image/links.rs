//! Experiments, their links, and what makes one invalid.

use brittle_base::data::Source;
use brittle_base::model::{ModelRef, Precision};
use brittle_eval::experiment::Subject;
use brittle_image::spec::ImageCondition;
use brittle_pixels::perturb::REGISTRY;
use proptest::prelude::*;
use proptest::sample::{Index, select, subsequence};

use crate::*;

#[test]
fn a_link_has_room_for_every_level_of_every_perturbation() {
    let specs = REGISTRY.iter().flat_map(|perturbation| {
        perturbation.levels.iter().map(|level| ImageSpec::new(perturbation, Some(level)))
    });
    let experiment = ImageExperiment { perturbations: specs.collect(), ..experiment("") };
    assert_eq!(ImageExperiment::from_link(&experiment.link(SITE)).unwrap(), experiment);
    for condition in perturbed_conditions(&experiment).unwrap() {
        assert_eq!(ImageCondition::find(&condition.id()).unwrap().title(), condition.title());
    }
}

#[test]
fn a_link_leads_to_the_page_for_images() {
    let page = |site: &str| experiment("").link(site).split_once("#i1.").unwrap().0.to_owned();
    for end in ["", "/", "/index.html", "/images.html", "/#v1.old", "/images.html#i1.old"] {
        assert_eq!(page(&format!("https://example.org/brittle{end}")), format!("{SITE}images.html"));
    }
    assert_eq!(page("https://example.org/images"), "https://example.org/images");
    assert_eq!(page("https://example.org"), "https://example.org/images.html");
    assert_eq!(page(&format!("{SITE}?a=b/c")), format!("{SITE}images.html?a=b/c"));
}

#[test]
fn links_to_text_and_to_images_are_told_apart() {
    let link = ImageExperiment::default().link(SITE);
    let text = brittle_text::TextExperiment::default().link(SITE);
    assert!(ImageExperiment::is_link(&link) && ImageExperiment::is_link(&link[..link.len() - 9]));
    assert!(!ImageExperiment::is_link(&text) && !ImageExperiment::is_link(SITE));
    assert_fails(ImageExperiment::from_link(&text), "should start with “i”");
    assert_fails(ImageExperiment::from_link(&link[..link.len() - 9]), "cut short");
    assert_fails(ImageExperiment::from_link(&link.replace("#i1.", "#i99.")), "newer version");
}

#[test]
fn perturbations_are_read_from_text() {
    let count = |text| perturbed_conditions(&experiment(text)).unwrap().len();
    let texts = ["fog", "fog:severity=2", "fog:severity=sweep", "imagenet-c", "imagenet-c:severity=3"];
    assert_eq!(texts.map(count), [5, 1, 5, 75, 15]);
    assert_eq!(perturbed_conditions(&ImageExperiment::default()).unwrap().len(), 15);
    assert_fails(ImageSpec::parse("mist"), "no perturbation of images called “mist”");
    for text in ["fog:severity=6", "fog:strength=1", "fog:3", "fog:severity=1,2"] {
        assert_fails(ImageSpec::parse(text), "must be one of: 1, 2, 3, 4, 5, sweep");
    }
    for has_scenes in [false, true] {
        let full = ImageExperiment { perturbations: ImageSpec::all(has_scenes), ..experiment("") };
        let conditions = perturbed_conditions(&full).unwrap();
        assert_eq!(conditions.iter().any(|condition| condition.perturbation.id == "uncommon"), has_scenes);
    }
}

#[test]
fn an_invalid_experiment_is_refused() {
    let refused = |edit: fn(&mut ImageExperiment), expected| {
        let mut invalid = experiment("fog");
        edit(&mut invalid);
        assert_fails(invalid.conditions(), expected);
        assert_fails(ImageExperiment::from_link(&invalid.fragment()), expected);
    };
    refused(|invalid| invalid.limit = Some(0), "at least 1");
    refused(
        |invalid| invalid.perturbations.extend(ImageSpec::parse("fog:severity=2").unwrap()),
        "fog/2 is given twice",
    );
    refused(|invalid| invalid.perturbations[0].version = 99, "no version 99 of fog");
    refused(|invalid| invalid.perturbations[0].id = "mist".into(), "“mist”");
    refused(|invalid| invalid.perturbations[0].params.clear(), "one setting");
    refused(|invalid| invalid.others.push((invalid.model.clone(), Precision::Exact)), "each of them once");
    refused(
        |invalid| {
            let model = |number: u32| ModelRef { id: number.to_string(), ..invalid.model.clone() };
            invalid.others = (0..6).map(|number| (model(number), Precision::Exact)).collect();
        },
        "up to 6",
    );
    refused(|invalid| invalid.data.name = "a\u{1b}b".into(), "control characters");
    refused(|invalid| invalid.model.id = "m".repeat(301), "too long");
    refused(|invalid| invalid.data.source = Source::Hub, "no file on the Hub");
    refused(|invalid| invalid.data.mapping.classes = strings(&["cat"]), "at least two classes");

    let json = serde_json::to_string(&experiment("fog")).unwrap();
    let edited = |to| ImageExperiment::from_json(json.replace("\"images\":1", to).as_bytes());
    assert_fails(edited("\"images\":0"), "no format 0");
    assert_fails(edited("\"images\":99,\"new\":1"), "newer version");
    assert_fails(edited("\"images\":1,\"new\":1"), "unknown field");
}

#[test]
fn the_catalogues_sets_are_files_on_the_hub() {
    for set in &brittle_image::HUB_SETS {
        let mut experiment = experiment("fog");
        experiment.data.source = Source::Hub;
        experiment.data.name = set.path.into();
        let decoded = ImageExperiment::from_link(&experiment.fragment()).unwrap();
        assert_eq!(Images::data_label(&decoded.data), set.label);
    }
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn any_experiment_survives_its_link(
        chosen in subsequence((0..REGISTRY.len()).collect::<Vec<_>>(), 0..=REGISTRY.len()).prop_shuffle(),
        levels in prop::collection::vec(any::<Option<Index>>(), REGISTRY.len()),
        (among, ..) in select(&Among::ALL),
        limit in prop::option::of(1..u32::MAX),
        seed: u32,
        name in "\\PC{1,40}",
    ) {
        let spec = |index: usize| {
            let perturbation = REGISTRY[index];
            ImageSpec::new(perturbation, levels[index].map(|level| *level.get(perturbation.levels)))
        };
        let perturbations = chosen.into_iter().map(spec).collect();
        let mut experiment = ImageExperiment { perturbations, limit, seed, ..experiment("") };
        experiment.options.among = among;
        experiment.data.source = Source::File;
        experiment.data.name = name;
        prop_assert_eq!(ImageExperiment::from_link(&experiment.link(SITE)).unwrap(), experiment);
    }
}
