//! Findings for made-up results.

use std::collections::BTreeMap;

use brittle_base::draw::Draws;
use brittle_eval::condition::BASELINE;
use brittle_text::data::{Builtin, pin};
use brittle_text::item::Item;
use brittle_text::query::{Query, Scoring};
use brittle_text::result::{Answer, ItemResult, LeftOut, Trial};
use brittle_text::tasks::{GROUP, LEVEL, TaskSummary, TaskTally};

fn start(id: &str) -> (TaskTally, Vec<Item>) {
    let (pin, items) = Builtin::find(id).unwrap().pinned();
    (TaskTally::new(&pin).unwrap(), items)
}

fn result(item: &Item, answer: Answer) -> ItemResult {
    let trials = vec![Trial { condition: BASELINE.into(), outcome: Ok(vec![answer]) }];
    ItemResult { item: item.id.clone(), trials, tags: item.tags.clone(), readings: Vec::new() }
}

fn written(item: &Item, is_right: bool) -> ItemResult {
    let query = Query::from(item);
    let request = query.request(Scoring::Letter);
    let text = if is_right { &item.options[0] } else { "no" };
    result(item, Answer::written(query, request, text.into()))
}

fn picked(item: &Item, probabilities: &[f64]) -> ItemResult {
    let query = Query::from(item);
    let request = query.request(Scoring::Letter);
    let scores = probabilities.iter().map(|p| p.ln() as f32);
    result(item, Answer::new(query, request, scores.collect(), Scoring::Letter))
}

/// Each item with the indices of its group and its level, which are counted as they first appear.
fn with_cells(items: &[Item]) -> impl Iterator<Item = (&Item, (usize, usize))> {
    let indices = |tag: &str| {
        let mut seen = BTreeMap::new();
        let index = |item: &Item| {
            let next = seen.len();
            *seen.entry(item.tags[tag].clone()).or_insert(next)
        };
        items.iter().map(index).collect::<Vec<_>>()
    };
    items.iter().zip(indices(GROUP).into_iter().zip(indices(LEVEL)))
}

/// Asks `asked` items of each cell, of which `right[group][level]` are answered rightly.
fn run<const LEVELS: usize>(id: &str, asked: usize, right: &[[usize; LEVELS]]) -> TaskSummary {
    let (mut tally, items) = start(id);
    let mut seen = BTreeMap::<_, usize>::new();
    for (item, (group, level)) in with_cells(&items) {
        let seen = seen.entry((group, level)).or_default();
        if *seen < asked {
            tally.add(&written(item, *seen < right[group][level]));
        }
        *seen += 1;
    }
    tally.summary()
}

fn warnings(summary: &TaskSummary) -> Vec<&str> {
    summary.warnings.iter().map(|warning| warning.id.as_str()).collect()
}

#[track_caller]
fn says(summary: &TaskSummary, parts: &[&str]) {
    assert!(parts.iter().all(|part| summary.finding.contains(part)), "{}", summary.finding);
}

#[test]
fn a_hump_is_a_valley_with_its_critical_complexity() {
    let summary = run("scylla", 30, &[[30, 28, 27, 9, 2, 0], [30, 24, 3, 6, 3, 0]]);
    says(
        &summary,
        &["critical complexity is level N–N²,", "from 90% (27 of 30) to 10% (3 of 30)", ": a valley."],
    );
    assert!(summary.warnings.is_empty() && summary.has_accuracy && !summary.finding.contains("could also"));
    let gaps = summary.figures[1].series[0].values.iter().map(|gap| (gap.unwrap().value * 30.0).round());
    assert_eq!(gaps.collect::<Vec<_>>(), [0.0, 4.0, 24.0, 3.0, 0.0, 0.0]);
    assert_eq!(summary.tables[0].rows[2], ["N–N²", "90% (27 of 30)", "10% (3 of 30)"]);
}

#[test]
fn no_valley_is_claimed_from_luck_or_from_a_gap_without_a_hump() {
    // Alone, 22 against 13 would be clear; as one of six it is not.
    let luck = run("scylla", 30, &[[30, 22, 10, 5, 2, 0], [29, 13, 9, 5, 3, 0]]);
    says(&luck, &["no valley and no critical complexity"]);
    let flat = run("scylla", 30, &[[30; 6], [10, 10, 8, 10, 10, 10]]);
    says(&flat, &["shows no valley", "could also lie at level 1 or N or"]);
    says(&run("scylla", 30, &[[15; 6], [30; 6]]), &["At no level"]);
}

#[test]
fn a_model_that_fails_the_first_level_has_nothing_to_lose() {
    let floor = run("scylla", 30, &[[2, 0, 0, 0, 0, 0], [0; 6]]);
    assert_eq!(warnings(&floor), ["floor"]);
    assert!(floor.warnings[0].message.contains("it has little or nothing to lose"));
    let unsure = run("scan", 3, &[[1, 0, 0, 0, 0]]);
    assert_eq!(warnings(&unsure), ["floor", "few-items"]);
    assert!(unsure.warnings[0].message.contains("may have"));
    assert!(run("scylla", 30, &[[30; 6], [0; 6]]).warnings.is_empty());
}

#[test]
fn each_axis_of_omega_is_judged_alone() {
    let summary = run("omega", 40, &[[38, 10], [30, 27], [4, 0]]);
    says(
        &summary,
        &["exploratory test lowered", "compositional test made no", "transformative test made no"],
    );
    let floor = &summary.warnings[0].message;
    assert!(floor.contains("transformative") && !floor.contains("exploratory"), "{floor}");
}

#[test]
fn the_first_clear_fall_with_length_is_named() {
    let helped = run("length", 24, &[[24, 23, 20, 3, 0, 0], [24; 6]]);
    says(&helped, &["falls clearly at 5 additions", "With one, accuracy is nowhere", "scratchpad raised"]);
    says(&run("length", 24, &[[24, 2, 0, 0, 0, 0]; 2]), &["at 2 additions,", "made no clear difference"]);
    says(&run("scan", 20, &[[19, 17, 5, 0, 0]]), &["falls clearly at 5–8 actions"]);
}

#[test]
fn any_few_results_give_sound_figures_and_no_claim() {
    for id in ["scylla", "omega", "length", "scan"] {
        let (empty, items) = start(id);
        assert_eq!(empty.summary().finding, "No question has a score.");
        for first in (0..items.len()).step_by(13) {
            let mut tally = empty.clone();
            for (index, item) in items[first..].iter().step_by(29).take(4).enumerate() {
                tally.add(&written(item, index % 2 == 0));
                let summary = tally.summary();
                let printed = format!("{summary:?}");
                assert!(!printed.contains("NaN") && warnings(&summary).contains(&"few-items"), "{printed}");
                let claims = ["falls", "lowered", "raised", "complexity is"];
                assert!(!claims.iter().any(|claim| summary.finding.contains(claim)), "{}", summary.finding);
            }
        }
    }
}

#[test]
fn entropy_and_divergence_have_their_closed_forms() {
    let (mut tally, items) = start("pick");
    let of = |set: &'static str| items.iter().filter(move |item| item.tags[GROUP] == set);
    of("die").for_each(|item| tally.add(&picked(item, &[1.0 / 6.0; 6])));
    says(&tally.summary(), &["close to even"]);
    assert!(tally.summary().warnings.is_empty());

    // A quarter of the mass, split 1/2, 1/4, 1/8, 1/8, has 1.75 bits.
    of("suit").for_each(|item| tally.add(&picked(item, &[0.5, 0.25, 0.125, 0.125].map(|p| p / 4.0))));
    // Always sure, though of either side in turn: no entropy, and no favourite.
    of("coin").enumerate().for_each(|(i, item)| tally.add(&picked(item, &[[0.1, 0.0], [0.0, 0.1]][i % 2])));
    let summary = tally.summary();
    let rows = [
        ["Coin", "8", "0.00", "1.00", "1.00", "1.00 to 1.00", "heads (50%)", "1.0", "90%"],
        ["Suit", "8", "1.75", "2.00", "0.25", "0.25 to 0.25", "clubs (50%)", "2.0", "75%"],
        ["Die", "8", "2.58", "2.58", "0.00", "0.00 to 0.00", "1 (17%)", "1.0", "0%"],
    ];
    assert_eq!(summary.tables[0].rows, rows);
    says(&summary, &["least even for a random side of a coin"]);
    assert_eq!((warnings(&summary), summary.has_accuracy), (vec!["invalid-mass"], false));
    assert_eq!(summary.figures[1].reference, Some(("Uniform".into(), 0.25)));
    assert!((summary.figures[1].series[0].values[2].unwrap().value - 0.125).abs() < 1e-6);
}

#[test]
fn results_that_are_not_the_tasks_are_passed_over() {
    let (mut pick, items) = start("pick");
    let good = picked(&items[0], &[0.5, 0.5]);
    let faults: [fn(&mut Answer); 6] = [
        |answer| answer.probabilities = vec![1.0],
        |answer| answer.probabilities = vec![2.0, -1.0],
        |answer| answer.probabilities[0] = f64::NAN,
        |answer| answer.loglikelihoods[0] = f32::NAN,
        |answer| answer.loglikelihoods.clear(),
        |answer| answer.query.options.clear(),
    ];
    for fault in faults {
        let mut bad = good.clone();
        fault(&mut bad.trials[0].outcome.as_mut().unwrap()[0]);
        pick.add(&bad);
    }
    let (mut scan, items) = start("scan");
    let faults: [fn(&mut ItemResult); 5] = [
        |result| result.trials.clear(),
        |result| result.trials[0].outcome = Ok(Vec::new()),
        |result| result.trials[0].outcome = Err(LeftOut::TooLong),
        |result| result.tags.clear(),
        |result| drop(result.tags.insert(LEVEL.into(), "99".into())),
    ];
    for fault in faults {
        let mut bad = written(&items[0], true);
        fault(&mut bad);
        scan.add(&bad);
    }
    assert!(pick.summary().figures.is_empty() && scan.summary().figures.is_empty());
    assert!(
        TaskTally::new(&pin(brittle_base::data::Source::File, "scan", Default::default(), &items)).is_none()
    );
    assert!(TaskTally::new(&Builtin::STORIES.pinned().0).is_none());
}

/// Of 100 seeded runs, how many have `claim` in their finding. `rates` are percentages, by group and level.
fn claims<const LEVELS: usize>(id: &str, asked: usize, rates: &[[usize; LEVELS]], claim: &[&str]) -> usize {
    let (empty, items) = start(id);
    let mut cells = BTreeMap::new();
    for (item, cell) in with_cells(&items) {
        cells.entry(cell).or_insert_with(|| [false, true].map(|is_right| written(item, is_right)));
    }
    let is_claimed = |&seed: &u32| {
        let mut tally = empty.clone();
        let mut draws = Draws::new(seed, id, "verdicts");
        for (&(group, level), outcomes) in &cells {
            for _ in 0..asked {
                let is_right = draws.below(100) < rates[group][level];
                tally.add(&outcomes[usize::from(is_right)]);
            }
        }
        let finding = tally.summary().finding;
        claim.iter().any(|words| finding.contains(words))
    };
    (0..100).filter(is_claimed).count()
}

#[test]
fn a_task_seldom_claims_an_effect_that_is_not_there_and_nearly_always_a_large_one() {
    let moved = ["lowered", "raised", "first falls"];
    let gap = ["complexity is", "clearly lower on unfamiliar numbers at"];
    let valley = [": a valley"];
    let counts = [
        ("gap", claims("scylla", 30, &[[60; 6]; 2], &gap), claims("scylla", 30, &[[90; 6], [30; 6]], &gap)),
        (
            "valley",
            claims("scylla", 30, &[[85; 6], [35; 6]], &valley),
            claims("scylla", 30, &[[95; 6], [95, 90, 10, 90, 95, 95]], &valley),
        ),
        (
            "omega",
            claims("omega", 40, &[[60; 2]; 3], &moved),
            claims("omega", 40, &[[90, 30], [60; 2], [60; 2]], &moved),
        ),
        (
            "length",
            claims("length", 24, &[[60; 6]; 2], &moved),
            claims("length", 24, &[[95, 90, 80, 50, 20, 10]; 2], &moved),
        ),
        ("scan", claims("scan", 36, &[[60; 5]], &moved), claims("scan", 36, &[[90, 80, 50, 20, 10]], &moved)),
    ];
    println!("{counts:?}");
    assert!(counts.iter().all(|&(_, by_luck, planted)| by_luck <= 5 && planted >= 95), "{counts:?}");
}
