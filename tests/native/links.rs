//! Links survive the trip, and a bad one says what is wrong with it.

use brittle_base::link::{LinkError, MAX_FRAGMENT_CHARS, MAX_JSON_BYTES};
use brittle_text::TextExperiment;
use proptest::prelude::*;

use crate::support::seeded;

fn error_after(edit: impl FnOnce(&mut TextExperiment)) -> String {
    let mut experiment = TextExperiment::default();
    edit(&mut experiment);
    TextExperiment::from_link(&experiment.fragment()).unwrap_err().to_string()
}

#[test]
fn a_link_cut_anywhere_is_reported_as_cut() {
    let whole = TextExperiment::default().fragment();
    for length in 2..whole.len() {
        assert!(matches!(TextExperiment::from_link(&whole[..length]), Err(LinkError::Damaged)), "{length}");
    }
}

#[test]
fn a_link_from_a_newer_version_says_so() {
    assert!(
        TextExperiment::from_link("https://example.org/#v99.anything")
            .unwrap_err()
            .to_string()
            .contains("newer version")
    );
    assert!(error_after(|experiment| experiment.version = 99).contains("newer version"));
    assert!(error_after(|experiment| experiment.perturbations[0].version = 2).contains("newer Brittle"));
    assert!(
        error_after(|experiment| experiment.perturbations[0].id = "later".into())
            .contains("no perturbation “later”")
    );
}

#[test]
fn a_link_with_impossible_settings_is_refused() {
    assert!(error_after(|experiment| experiment.limit = Some(0)).contains("at least 1"));
    assert!(
        error_after(|experiment| experiment.perturbations[0].params.clear()).contains("how must be one of")
    );
    assert!(error_after(|experiment| experiment.perturbations.extend_from_within(..)).contains("twice"));
    assert!(!error_after(|experiment| experiment.data.name = "\u{1b}[2J".into()).contains('\u{1b}'));
    assert!(matches!(TextExperiment::from_link("https://example.org/page"), Err(LinkError::NotALink(_))));
}

#[test]
fn size_is_limited_before_and_after_inflating() {
    assert!(matches!(
        TextExperiment::from_link(&format!("v1.{}", "A".repeat(MAX_FRAGMENT_CHARS))),
        Err(LinkError::TooLarge)
    ));
    assert!(
        error_after(|experiment| experiment.data.name = "a".repeat(MAX_JSON_BYTES)).contains("too large")
    );
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn a_link_gives_back_its_experiment(
        seed: u32,
        limit in proptest::option::of(1..u32::MAX),
        name in "\\PC{0,40}",
    ) {
        let mut experiment = TextExperiment { seed, limit, ..TextExperiment::default() };
        experiment.data.name = name;
        let link = experiment.link("https://example.org/a/?b#old");
        let payload = link.strip_prefix("https://example.org/a/?b#v1.").unwrap();
        prop_assert!(payload.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c)));
        prop_assert_eq!(TextExperiment::from_link(&format!("{link}).\n")).unwrap(), experiment);
    }

    #[test]
    fn an_altered_link_never_opens_another_experiment(at in 0..300_usize, character in "[A-Za-z0-9]") {
        let mut link = TextExperiment::default().fragment();
        link.replace_range(at..=at, &character);
        let opened = TextExperiment::from_link(&link).ok();
        prop_assert!(opened.is_none_or(|experiment| experiment == TextExperiment::default()));
    }
}
