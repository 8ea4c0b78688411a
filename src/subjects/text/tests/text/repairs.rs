//! Prompt repairs, with stand-in models whose habits are planted.

use brittle_base::data::form::Form;
use brittle_base::draw::Draws;
use brittle_text::item::Item;
use brittle_text::plan::TextPlan;
use brittle_text::query::{Query, Scoring};
use brittle_text::repair::REGISTRY;
use brittle_text::result::{Answer, LeftOut, all_right};
use proptest::prelude::*;

use crate::fake_models::{ask, biased, questions, repair_plan, scored, summarise, with_repairs, wrote};
use crate::support::{formed, item, seeded};

/// Answers arbitrarily, from the prompt alone.
fn arbitrary(query: Query) -> Option<Answer> {
    let prompt = query.request(Scoring::Letter).prompt;
    let draw = |i: usize| Draws::new(i as u32, &prompt, "").below(1000);
    if query.form.is_written() {
        return wrote(query, &format!("Is it {}? Or {}?", draw(0), draw(1)));
    }
    scored(query, |i| draw(i) as f32 / -100.0)
}

#[test]
fn shuffling_and_calibration_remove_a_letter_bias() {
    let items = questions(40);
    let plan = repair_plan(&["option-labels:only=numbers"], &["choice-shuffle", "calibrate"], 2, &items);
    for item in &items {
        let result = ask(&plan, item, biased);
        assert_eq!(result.answers("baseline").unwrap()[0].predicted, 0);
        for (trial, plain) in result.trials[2..].iter().zip(result.trials[..2].iter().cycle()) {
            let [answer, plain] = [trial, plain].map(|trial| &trial.outcome.as_ref().unwrap()[0]);
            assert!(answer.is_right() && answer.query == plain.query && answer.steps[0] == *plain);
            assert!((answer.probabilities.iter().sum::<f64>() - 1.0).abs() < 1e-12);
        }
    }
}

#[test]
fn a_majority_beats_confidence_and_a_full_tie_favours_no_place() {
    let plan = repair_plan(&[], &["choice-shuffle"], 0, &[]);
    let mostly_y = |query: Query| {
        let options = query.options.clone();
        let (liked, lead) = if options[0] == "z" { ("z", 9.0) } else { ("y", 0.1) };
        scored(query, |i| if options[i] == liked { lead } else { 0.0 })
    };
    let items = [item("Q?", &["x", "y", "z"], 1)];
    let row = &summarise(&plan, &items, mostly_y).analysis.repairs.unwrap().rows[0];
    assert_eq!((row.accuracy, row.agreement), (Some(1.0), Some(2.0 / 3.0)));

    let blind = ask(&plan, &item("Q?", &["z", "y", "x"], 0), |query| scored(query, |i| -0.7 * i as f32));
    assert_eq!(blind.answers("baseline~choice-shuffle").unwrap()[0].predicted, 2);
}

#[test]
fn calibration_keeps_the_frame_of_statements_and_replies() {
    let prior = |answers: &[Answer]| answers[0].steps[1].request.prompt.clone();
    let plan = repair_plan(&["boolean"], &["calibrate"], 0, &[]);
    let result = ask(&plan, &item("Sky?", &["red", "blue"], 1), biased);
    let pair = result.answers("boolean/pair~calibrate").unwrap();
    assert!(all_right(pair) && !all_right(result.answers("boolean/pair").unwrap()));
    assert_eq!(
        prior(pair),
        "N/A\nProposed answer: N/A\nIs the proposed answer correct? Answer yes or no.\nAnswer:"
    );
    assert_eq!(prior(result.answers("baseline~calibrate").unwrap()), "N/A\nA. N/A\nB. N/A\nAnswer:");

    for (question, expected) in
        [("Is it so? Say yes or no.", "N/A Say yes or no.\nAnswer:"), ("Hm. So?", "N/A\nAnswer:")]
    {
        let result = ask(&plan, &Item { form: Form::Reply, ..item(question, &["yes", "no"], 1) }, biased);
        assert_eq!(prior(result.answers("baseline~calibrate").unwrap()), expected);
    }
}

#[test]
fn calibration_corrects_a_classifier() {
    let items = [Item { form: Form::Label, ..item("Dull.", &["good", "bad"], 1) }];
    let classify = |query: Query| {
        let request = query.classification();
        let logits = if request.prompt == "N/A" { vec![4.0, -1.0] } else { vec![3.0, 1.0] };
        Some(Answer::new(query, request, logits, Scoring::Letter))
    };
    let plan = repair_plan(&[], &["calibrate"], 0, &[]);
    let result = ask(&plan, &items[0], classify);
    let answer = &result.answers("baseline~calibrate").unwrap()[0];
    assert_eq!((answer.predicted, &answer.loglikelihoods[..]), (1, &[-1.0, 2.0][..]));
    assert!(summarise(&plan, &items, classify).caption.contains("scored by the classifier’s label, seed"));
}

#[test]
fn trials_follow_their_ids_and_are_left_out_one_by_one() {
    let asked = Item { tags: [("subject".into(), "art".into())].into(), ..item("Q?", &["x", "y", "z"], 0) };
    let plan = repair_plan(
        &["no-change", "none-of-the-above:only=wrong"],
        &["choice-shuffle", "least-to-most", "calibrate"],
        0,
        &[],
    );
    let result = ask(&plan, &asked, |query| {
        if query.options[0] == "y" && query.options[2] == "x" { None } else { biased(query) }
    });
    let outcomes: Vec<_> = result.trials[3..]
        .iter()
        .map(|trial| (&trial.condition[..], trial.outcome.as_deref().map(all_right)))
        .collect();
    assert_eq!(
        outcomes,
        [
            ("baseline~choice-shuffle", Err(&LeftOut::TooLong)),
            ("none-of-the-above/wrong~choice-shuffle", Err(&LeftOut::CrossReference)),
            ("baseline~least-to-most", Err(&LeftOut::NoRepair)),
            ("none-of-the-above/wrong~least-to-most", Err(&LeftOut::NoRepair)),
            ("baseline~calibrate", Ok(true)),
            ("none-of-the-above/wrong~calibrate", Ok(true)),
        ]
    );
    assert!(result.trials.iter().map(|trial| trial.condition.clone()).eq(plan.condition_ids()));
    assert_eq!(plan.labels().skip(7).collect::<Vec<_>>()[0], "Unchanged, with “Calibration”");
    assert_eq!(result.tags, asked.tags);
}

#[test]
fn repairs_that_cannot_be_run_are_refused() {
    let refusal = |perturbations, repairs| {
        TextPlan::new(with_repairs(perturbations, repairs, 0)).err().map(|error| error.to_string())
    };
    assert!(refusal(&[], &["magic"]).unwrap().contains("no repair “magic”. It has: choice-shuffle"));
    assert!(refusal(&[], &["calibrate", "calibrate"]).unwrap().contains("twice"));
    let many =
        ["dialect:strength=sweep", "prompt-format", "option-order", "option-labels", "typos:strength=sweep"];
    let every_repair: Vec<_> = REGISTRY.iter().map(|repair| repair.id).collect();
    assert_eq!(refusal(&many, &[]), None);
    assert!(refusal(&many, &every_repair).unwrap().contains("at most 200 conditions"));

    let applies = |items: &[Item]| {
        every_repair.iter().map(|id| repair_plan(&[], &[id], 0, &[]).check(items).is_ok()).collect::<Vec<_>>()
    };
    assert_eq!(applies(&questions(2)), [true, true, false, true]);
    assert_eq!(applies(&[formed(Form::Number, "2 + 2?", &["4"])]), [false, false, true, false]);
    let chain = repair_plan(&["none-of-the-above+option-order"], &[], 0, &[]).check(&questions(9));
    assert!(chain.unwrap_err().to_string().contains("another order"));
    assert!(repair_plan(&["typos:strength=0"], &[], 0, &[]).check(&questions(9)).is_ok());
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn no_repair_looks_at_the_right_answer(
        number in 0..20_usize,
        shift in 1..4_usize,
        shots in 0..3_u32,
        is_written: bool,
    ) {
        let sum = |n: usize| formed(Form::Number, &format!("What is {n} plus 1?"), &[&(n + 1).to_string()]);
        let mut items = if is_written { (0..20).map(sum).collect() } else { questions(20) };
        let every_repair: Vec<_> = REGISTRY.iter().map(|repair| repair.id).collect();
        let observe = |items: &[Item]| {
            let plan = repair_plan(&["casing:only=upper"], &every_repair, shots, items);
            let result = ask(&plan, &items[number], arbitrary);
            let answers = result.trials.into_iter().flat_map(|trial| trial.outcome.unwrap_or_default());
            let seen = |answer: Answer| {
                let steps = answer.model_answers().iter();
                let requests: Vec<_> = steps.map(|step| step.request.clone()).collect();
                (requests, (!is_written).then_some(answer.predicted), answer.probabilities, answer.written)
            };
            answers.map(seen).collect::<Vec<_>>()
        };
        let before = observe(&items);
        if is_written {
            items[number].options = vec!["777".into()];
            items[number].worked = Some("#### 777".into());
        } else {
            items[number].gold = (items[number].gold + shift) % items[number].options.len();
        }
        prop_assert!(before.len() >= 3);
        prop_assert_eq!(before, observe(&items));
    }
}
