//! Settings and links.

use brittle_base::link;
use brittle_labs_spec::catalog::REGISTRY;
use brittle_labs_spec::plan::{LabPlan, MAX_CHANGES};
use proptest::prelude::*;
use proptest::sample::Index;
use serde_json::{Value, json};

fn plan(settings: &[&str]) -> LabPlan {
    let mut plan = LabPlan::open("grokking").unwrap();
    settings.iter().for_each(|setting| plan.set(0, setting).unwrap());
    plan
}

#[test]
fn every_default_idea_and_dependency_is_valid() {
    for lab in REGISTRY {
        LabPlan::new(lab).check().unwrap();
        for idea in lab.ideas {
            let plan = LabPlan::of_idea(lab, idea);
            assert!(plan.check().is_ok() && plan != LabPlan::new(lab), "{}", idea.label);
        }
        for [id, value] in lab.settings.iter().filter_map(|setting| setting.needs) {
            lab.setting(id).unwrap().accept(value).unwrap();
        }
    }
}

#[test]
fn a_setting_written_another_way_gives_the_same_link() {
    assert_eq!(
        plan(&[" rate = 1e-1 ", "operation=MULTIPLY", "decay=-0", "width=64.0"]),
        plan(&["rate=0.1", "operation=multiply", "decay=0", "width=64"])
    );
    for setting in ["rate=NaN", "rate=inf", "width=64.5", "rate@-1=1", "seed=-1", "seed@3=1", "steps=0", "="]
    {
        let mut edited = plan(&[]);
        assert!(edited.set(0, setting).is_err() && edited == plan(&[]), "{setting}");
    }
}

#[test]
fn changes_apply_from_their_step_in_any_order_of_giving() {
    let plan = plan(&["rate@20=1", "rate@10=3", "rate@10=0.1"]);
    let rates = [0, 9, 10, 19, 20].map(|step| plan.runs[0].settings_at(step).number("rate"));
    assert_eq!(rates, [0.01, 0.01, 0.1, 0.1, 1.0]);
}

#[test]
fn a_run_goes_on_only_if_its_past_stays_the_same() {
    let goes_on = |settings: &[&str]| plan(settings).continues(&plan(&["rate@10=1"]), 20);
    assert!(goes_on(&["rate@10=1", "decay@20=0"]) && goes_on(&["rate@10=1", "steps=20"]));
    for other in ["decay@19=0", "steps=19", "seed=2", "seeds=2", "width=32", "rate@10=3"] {
        assert!(!goes_on(&["rate@10=1", other]), "{other}");
    }
}

#[test]
fn what_is_set_last_holds_to_the_end_and_reset_takes_back_changes_made_by_hand() {
    let opened = plan(&["share@100=0.1"]);
    let mut edited = opened.clone();
    edited.set_from(0, "decay", 50, "0").unwrap();
    let mut reset = edited.clone();
    reset.take_back_changes(&opened);
    assert_eq!(reset, opened);

    edited.set_from(0, "decay", 0, "1").unwrap();
    assert_eq!(edited, plan(&["decay=1", "share@100=0.1"]));
}

#[test]
fn an_old_link_to_a_corrected_lab_says_so_and_any_other_stays_as_it_was() {
    for lab in REGISTRY {
        let old = LabPlan { version: 1, ..LabPlan::new(lab) }.fragment();
        let mut opened = LabPlan::open(&old).unwrap();
        let is_corrected = !lab.corrections.is_empty();
        assert!(old.starts_with("l1.") && opened.fragment() == old, "{}", lab.id);
        assert_eq!(opened.correction().is_some(), is_corrected, "{}", lab.id);
        opened.upgrade();
        assert_eq!((opened.correction(), opened.fragment().starts_with("l2.")), (None, is_corrected));
        assert_eq!(opened, LabPlan::new(lab));
    }
}

#[test]
fn a_link_that_asks_too_much_or_something_unknown_is_refused() {
    let change = |setting: &str, step: u32| json!({"step": step, "setting": setting, "value": "1"});
    let run = json!(plan(&[]).runs[0]);
    let edits: [(&str, Value, &str); 11] = [
        ("/lab", json!("<b>"), "has no lab"),
        ("/version", json!(3), "A newer Brittle"),
        ("/seeds", json!(9), "from 1 to 8"),
        ("/steps", json!(4_000_000_000_u32), "from 1 to 1000000"),
        ("/runs", json!([]), "one run, or two"),
        ("/runs", json!([run, run, run]), "one run, or two"),
        ("/runs/0/settings", json!({}), "model must be"),
        ("/runs/0/settings/modulus", json!("100000"), "from 13 to 53"),
        ("/runs/0/changes", json!([change("rate", 5), change("rate", 4)]), "in the order"),
        ("/runs/0/changes", json!(vec![change("rate", 5); MAX_CHANGES + 1]), "up to 100 changes"),
        ("/runs/0/changes", json!([change("speed", 5)]), "no setting"),
    ];
    for (pointer, value, expected) in edits {
        let mut edited = json!(plan(&[]));
        *edited.pointer_mut(pointer).unwrap() = value;
        let fragment = link::pack('l', 1, edited.to_string().as_bytes());
        let message = LabPlan::open(&fragment).unwrap_err().to_string();
        assert!(message.contains(expected), "{pointer}: {message}");
    }
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn whatever_can_be_set_survives_its_link(lab: Index, seed: u32, edits: Vec<(Index, Index, u16)>) {
        let lab = *lab.get(&REGISTRY);
        let mut plan = LabPlan { seed, seeds: 8, ..LabPlan::new(lab) };
        for (setting, value, step) in edits {
            let setting = setting.get(lab.settings);
            let [value, _] = value.get(&setting.suggestions(setting.default)).clone();
            plan.set(0, &format!("{}@{}={value}", setting.id, step * u16::from(setting.live))).unwrap();
        }
        prop_assert_eq!(plan.each_seed().count(), 8);
        prop_assert_eq!(LabPlan::open(&plan.link("https://example.org/brittle")).unwrap(), plan);
    }
}
