//! What must hold for every perturbation, and for sweeps and chains of them.

use std::collections::BTreeSet;

use brittle_core::data::Builtin;
use brittle_core::experiment::Experiment;
use brittle_core::item::Item;
use brittle_core::link;
use brittle_core::perturb::{Family, Gold, REGISTRY, Spec};
use brittle_core::plan::Plan;
use brittle_core::query::{Form, Query, Scoring};
use brittle_core::result::LeftOut;
use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use sha2::{Digest, Sha256};

use crate::support::{item, plan, seeded};

fn examples() -> Vec<Item> {
    let equation = item("If 2x + y = 9 and y = 3, what is x?", &["x = 3", "x = 6"], 0);
    Builtin::QUESTIONS
        .items()
        .into_iter()
        .chain(Builtin::STORIES.items().into_iter().take(40))
        .chain([equation])
        .collect()
}

fn any_item() -> impl Strategy<Value = Item> {
    let odd = (
        "\\PC{1,60}( (the|a|is|x|=|\"|going to|not any|’s|\n)){0,8}",
        proptest::collection::vec("\\S\\PC{0,12}", 2..27),
        any::<usize>(),
    );
    let odd = odd.prop_map(|(question, options, gold)| Item {
        gold: gold % options.len(),
        question,
        options,
        ..Item::default()
    });
    prop_oneof![select(examples()), odd.prop_filter("valid", |item| item.validate().is_ok())]
}

fn ids() -> Vec<&'static str> {
    REGISTRY.iter().map(|known| known.id).collect()
}

fn is_right_answer(item: &Item, query: &Query) -> bool {
    let (right, answer) = (&item.options[item.gold], &query.options[query.gold]);
    match query.form {
        Form::Reply => query.question.contains(&format!("answer: {right}\n")) == (query.gold == 0),
        Form::Choice => answer == right || answer == "None of the above" && !query.options.contains(right),
    }
}

#[test]
fn each_condition_changes_some_example_and_is_declared_in_full() {
    let (items, mut condition_ids) = (examples(), BTreeSet::new());
    for known in REGISTRY {
        assert!([known.id, known.label, known.help, known.applies_to].iter().all(|text| !text.is_empty()));
        let plan = plan(&[known.id]);
        for (index, step) in plan.steps().enumerate() {
            assert!(condition_ids.insert(step.id()));
            assert!(items.iter().any(|item| plan.trials(item)[index + 1].outcome.is_ok()), "{}", step.id());
        }
    }
}

/// Links replay these prompts. A digest that changes calls for a new version of its perturbation.
#[test]
fn no_perturbation_has_changed_what_it_emits() {
    let items = examples();
    let digest = |known: &&brittle_core::perturb::Perturbation| {
        let sweep = if known.strength.is_some() { ":strength=sweep" } else { "" };
        let (plan, mut hasher) = (plan(&[&format!("{}{sweep}", known.id)]), Sha256::new());
        for trial in items.iter().flat_map(|item| plan.trials(item)) {
            for query in trial.outcome.iter().flatten() {
                let emitted = (&trial.condition, query.request(Scoring::Letter), query.gold);
                hasher.update(serde_json::to_vec(&emitted).unwrap());
            }
        }
        format!("{} {} {:x}\n", known.id, known.version, hasher.finalize())
    };
    let digests: String = REGISTRY.iter().map(digest).collect();
    assert!(digests == include_str!("../fixtures/golden/emitted.txt"), "they are now:\n{digests}");
}

#[test]
fn bad_strengths_and_chains_are_refused_with_the_cause() {
    for (text, expected) in [
        ("typos:strength=2", "from 0 to 1"),
        ("typos:strength=NaN", "from 0 to 1"),
        ("boolean:strength=1", "no setting"),
        ("casing:only=loud", "upper, title, mixed"),
        ("boolean+typos", "must come last"),
        ("typos+typos", "twice"),
        ("typos+no-change", "stands alone"),
        ("casing+typos", "last change of wording"),
        ("typos+casing:strength=sweep", "only its first"),
        ("typos+", "no perturbation"),
        ("typos+casing+synonyms+dialect+pressure+distractor+punctuation", "more than 6"),
    ] {
        let message = Spec::parse(text, &[]).unwrap_err().to_string();
        assert!(message.contains(expected), "{text}: {message}");
    }
    assert_eq!(
        Spec::parse("typos:strength=.50", &[]).unwrap(),
        Spec::parse("typos:strength=0.5", &[]).unwrap()
    );
    let message = plan(&["none-of-the-above+option-order"]).check(&examples()).unwrap_err().to_string();
    assert!(message.contains("another order"), "{message}");
}

#[test]
fn a_link_cannot_ask_for_endless_conditions() {
    let sweep = |last| Spec::parse(&format!("dialect:strength=sweep+{last}"), &[]).unwrap();
    let specs = ["typos", "casing", "synonyms", "pressure", "distractor", "punctuation"].map(sweep);
    let opened = |count: usize| {
        let experiment = Experiment { perturbations: specs[..count].into(), ..Experiment::default() };
        link::decode(&link::fragment(&experiment.versioned()))
    };
    assert!(opened(5).is_ok());
    assert!(opened(6).unwrap_err().to_string().contains("at most 200 conditions"));
}

#[test]
fn a_chain_keeps_what_each_step_did() {
    let asked = item("What melts in the sun?", &["rock", "ice"], 1);
    let plan = plan(&[
        "option-labels:only=numbers+option-order:only=reversed+casing+prompt-format:only=parentheses",
    ]);
    let trial = plan.trials(&asked).remove(1);
    assert_eq!(
        trial.condition,
        "option-labels/numbers+option-order/reversed+casing/upper+prompt-format/parentheses"
    );
    let query = trial.outcome.unwrap().remove(0);
    let request = query.request(Scoring::Letter);
    assert_eq!(request.prompt, "WHAT MELTS in THE sun?\n(1) ice\n(2) rock\nAnswer:");
    assert_eq!(request.continuations[query.gold], " 1");
}

#[test]
fn changes_to_the_list_need_scoring_by_letter() {
    let items = Builtin::QUESTIONS.items();
    let lists = |scoring| {
        Spec::all(&items, scoring)
            .iter()
            .filter(|spec| spec.perturbation().unwrap().family == Family::List)
            .count()
    };
    assert_eq!([Scoring::Letter, Scoring::Text].map(lists), [4, 0]);
    let mut experiment = plan(&["option-order"]).experiment().clone();
    experiment.prompt.scoring = Scoring::Text;
    assert!(
        Plan::new(experiment).unwrap().check(&items).unwrap_err().to_string().contains("scoring by letter")
    );
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn the_same_seed_gives_the_same_queries_and_the_right_answer_stays_right(item in any_item(), seed: u32) {
        for known in REGISTRY {
            let experiment = Experiment { seed, ..plan(&[known.id]).experiment().clone() };
            let [first, again] = [(); 2].map(|()| Plan::new(experiment.clone()).unwrap().trials(&item));
            prop_assert_eq!(&first, &again);
            for query in first[1..].iter().flat_map(|trial| trial.outcome.iter().flatten()) {
                let request = query.request(Scoring::Letter);
                prop_assert_eq!(BTreeSet::from_iter(&request.continuations).len(), query.options.len());
                match known.gold {
                    Gold::Remapped => prop_assert!(is_right_answer(&item, query), "{}: {query:?}", known.id),
                    _ => prop_assert_eq!((query.gold, query.options.len()), (item.gold, item.options.len())),
                }
            }
        }
    }

    #[test]
    fn nothing_changes_at_strength_zero(item in any_item()) {
        for known in REGISTRY.iter().filter(|known| known.strength.is_some()) {
            for trial in &plan(&[&format!("{}:strength=0", known.id)]).trials(&item)[1..] {
                prop_assert!(matches!(trial.outcome, Err(LeftOut::Unchanged | LeftOut::AboutWording)), "{trial:?}");
            }
        }
    }

    #[test]
    fn any_valid_chain_runs_and_its_link_comes_back(chain in subsequence(ids(), 1..5).prop_shuffle(), item in any_item()) {
        if let Ok(spec) = Spec::parse(&chain.join("+"), &[]) {
            let experiment = Experiment { perturbations: vec![spec], ..Experiment::default() }.versioned();
            let fragment = link::fragment(&experiment);
            prop_assert_eq!(fragment.starts_with("v2."), chain.len() > 1);
            prop_assert_eq!(&link::decode(&fragment).unwrap(), &experiment);
            for trial in Plan::new(experiment).unwrap().trials(&item) {
                prop_assert!(trial.outcome.iter().flatten().all(|query| query.gold < query.options.len()));
            }
        }
    }
}
