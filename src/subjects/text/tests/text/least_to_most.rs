//! Least-to-most, with scripted writers.

use brittle_base::data::form::Form;
use brittle_text::item::{Item, Shot};
use brittle_text::query::Query;
use brittle_text::result::Answer;
use proptest::prelude::*;

use crate::fake_models::{ask, repair_plan, wrote};
use crate::support::{formed, seeded};

/// The repair's answer, from a model that writes `script` after its unaided answer.
fn repaired(item: &Item, script: &[&str]) -> Answer {
    let mut lines = ["no idea"].iter().chain(script).cycle();
    let mut result =
        ask(&repair_plan(&[], &["least-to-most"], 0, &[]), item, |query| wrote(query, lines.next().unwrap()));
    result.trials.remove(1).outcome.unwrap().remove(0)
}

#[test]
fn parts_are_answered_in_order_and_the_question_last() {
    let item = formed(Form::Number, "Al has 2 cats and 3 dogs. How many legs?", &["20"]);
    let split = " How many pets? How many pets? Legs on each? How many legs? And";
    let answer = repaired(&item, &[split, " 5 pets.", " 4", " 5 * 4 = 20"]);
    assert!(answer.is_right() && answer.steps.len() == 4 && answer.query == Query::from(&item));
    assert!(answer.request.prompt.ends_with(
        "Question: Al has 2 cats and 3 dogs. How many legs?\nFirst: How many pets?\nAnswer: 5 pets.\n\n\
         Question: Legs on each?\nAnswer: 4\n\nQuestion: Al has 2 cats and 3 dogs. How many legs?\nAnswer:"
    ));
    assert!(answer.steps.iter().all(|step| step.request.prompt.len() < 800));
}

#[test]
fn rounds_are_bounded_and_a_failed_split_leads_straight_to_the_question() {
    let item = formed(Form::Number, "Why?", &["1"]);
    assert_eq!(repaired(&item, &["a? b? c? d? e? f? g? h? i?"]).steps.len(), 5);
    let direct = repaired(&item, &["", "1"]);
    assert!(direct.steps.len() == 2 && direct.is_right());
}

#[test]
fn commands_are_taught_in_the_words_of_their_own_examples() {
    let cases = [
        (None, "I_TURN_LEFT I_TURN_LEFT I_WALK"),
        (Some("RTURN RUN"), "LTURN LTURN WALK"),
        (Some("left walk"), "left left walk"),
    ];
    for (given, expected) in cases {
        let shot =
            |answer: &str| Shot { prompt: "Question: a command\nAnswer:".into(), answer: answer.into() };
        let item = Item {
            shots: given.map(shot).into_iter().collect(),
            ..formed(Form::Text, "look right twice", &["R L R L"])
        };
        let answer = repaired(&item, &["look right; look right twice.", "R L", "R L R L"]);
        let prompt = &answer.request.prompt;
        assert!(
            answer.is_right() && prompt.contains(&format!("walk opposite left\nAnswer: {expected}\n")),
            "{prompt}"
        );
        assert!(prompt.ends_with("Question: look right\nAnswer: R L\n\nQuestion: look right twice\nAnswer:"));
        // The command is also among the built-in examples, which must not give it away.
        assert!(answer.steps.iter().all(|step| step.request.prompt.matches("look right twice").count() <= 1));
    }
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn any_writing_ends_in_the_question_itself(
        text in "(\\PC{0,3}[?;,.\n ]){0,12}",
        question in "jump twice|é\\PC{0,9}",
    ) {
        let answer = repaired(&formed(Form::Text, &question, &["x"]), &[&text]);
        prop_assert_eq!(&answer.steps.last().unwrap().query.question, &question);
    }
}
