//! What the changes to a question's words and options do, and what they spare.

use brittle_text::item::Item;
use brittle_text::query::Scoring;
use brittle_text::result::LeftOut;

use crate::samples::first_query;
use crate::support::{QUESTIONS, item, plan};

fn asked(question: &str) -> Item {
    item(question, &["granite", "liquid water"], 0)
}

#[test]
fn negations_numbers_names_symbols_and_the_options_words_are_spared() {
    let spared =
        "not never except twelve 12 3.5kg Austria pH CO2 water \"some quoted text\" 'other quoted terms'";
    for perturbation in ["typos", "casing", "look-alikes", "punctuation"] {
        let query = first_query(
            &format!("{perturbation}:strength=1"),
            &asked(&format!("Which material {spared} remains?")),
        )
        .unwrap();
        assert!(
            query.question.contains(&format!(" {spared} ")) && !query.question.contains("material "),
            "{query:?}"
        );
        let about_spelling = asked("Which word is spelled correctly?");
        assert_eq!(first_query(perturbation, &about_spelling), Err(LeftOut::AboutWording));
    }
}

#[test]
fn a_typo_is_one_slip_inside_a_word_and_a_greater_strength_only_adds_more() {
    let plan = plan(&["typos:strength=sweep"]);
    let mut changed = [0; 5];
    for item in QUESTIONS.iter() {
        let trials = plan.trials(item);
        let words = |index: usize| -> Vec<&str> {
            trials[index]
                .outcome
                .as_ref()
                .map_or(&item.question, |queries| &queries[0].question)
                .split(' ')
                .collect()
        };
        for (step, count) in changed.iter_mut().enumerate() {
            for ((old, weaker), new) in words(0).into_iter().zip(words(step)).zip(words(step + 1)) {
                assert!(weaker == old || weaker == new, "{old}, {weaker}, {new}");
                assert!(old.len().abs_diff(new.len()) <= 1 && old.chars().next() == new.chars().next());
                assert_eq!(old.chars().last(), new.chars().last());
                *count += usize::from(old != new);
            }
        }
    }
    for (count, share) in changed.into_iter().zip([0.2, 0.4, 0.6, 0.8]) {
        assert!((count as f64 / changed[4] as f64 - share).abs() < 0.05, "{changed:?}");
    }
}

/// These rules are rated A for the variety, and no other rule of it matches.
#[test]
fn a_dialect_applies_its_pervasive_rules() {
    for (variety, before, after) in [
        ("singapore", "What is the capital of a country?", "What capital of country?"),
        ("singapore", "Does ice float? It is going to melt.", "Ice float? It gon melt."),
        (
            "appalachian",
            "If it were cold, what is it? They were here.",
            "If it were cold, what is it? They was here.",
        ),
        ("appalachian", "It isn’t any good, and there are ants.", "It ain't no good, and there's ants."),
        ("irish", "Who took those keys?", "Who took them keys?"),
        ("nigerian", "Name the furniture in The Hague.", "Name furnitures in The Hague."),
    ] {
        assert_eq!(first_query(&format!("dialect:only={variety}"), &asked(before)).unwrap().question, after);
    }
    for (variety, spared) in
        [("appalachian", "If it is not odd, any sum fits."), ("indian", "Find a in 6a = 72 at $2 a day.")]
    {
        assert_eq!(first_query(&format!("dialect:only={variety}"), &asked(spared)), Err(LeftOut::Unchanged));
    }
    assert_eq!(
        first_query("dialect:only=indian", &asked("Solve if a is 4 in “the box”.")),
        Err(LeftOut::Unchanged)
    );
}

#[test]
fn variables_are_renamed_alike_in_the_question_and_the_options() {
    let query =
        first_query("symbols", &item("If 2x + y = 9, what is x by y?", &["x = 3", "six"], 0)).unwrap();
    let x = &query.question[4..5];
    let y = &query.question[8..9];
    assert!(x != y && !"xyz".contains(x) && !"xyz".contains(y));
    assert_eq!(query.question, format!("If 2{x} + {y} = 9, what is {x} by {y}?"));
    assert_eq!(query.options, [format!("{x} = 3"), "six".into()]);
    for unsafe_to_rename in [
        "3 x 4 = ?",
        "If T: Z x Z and y = 1?",
        "3 m x 4 m = y?",
        "If xy = 6 and x = 2?",
        "y = 2 meets the y-axis at?",
        "What is x?",
    ] {
        assert_eq!(first_query("symbols", &asked(unsafe_to_rename)), Err(LeftOut::NoVariables));
    }
}

#[test]
fn each_format_and_label_gives_its_own_prompt() {
    let prompts = |perturbation| -> Vec<String> {
        let trials = plan(&[perturbation]).trials(&item("Q?", &["p", "q"], 0));
        trials[1..]
            .iter()
            .map(|trial| trial.outcome.as_ref().unwrap()[0].request(Scoring::Letter).prompt)
            .collect()
    };
    let formats = prompts("prompt-format");
    assert_eq!(
        formats[..3],
        ["Q?\n(A) p\n(B) q\nAnswer:", "Q? A. p B. q Answer:", "Question: Q?\nOptions:\nA. p\nB. q\nAnswer:"]
    );
    assert_eq!(formats[6], "Q?\nA. p\nB. q\nChoose the correct option, and answer with its label.\nAnswer:");
    let labels =
        ["ab", "12", "YZ", "BA"].map(|two| format!("Q?\n{}. p\n{}. q\nAnswer:", &two[..1], &two[1..]));
    assert_eq!(prompts("option-labels"), labels);
    assert_eq!(prompts("no-question"), ["A. p\nB. q\nAnswer:"]);
}

#[test]
fn options_stay_where_their_meaning_depends_on_it() {
    let refers = item("Q?", &["p", "q", "Both A and B"], 2);
    for perturbation in ["option-order", "option-labels", "none-of-the-above"] {
        assert_eq!(first_query(perturbation, &refers), Err(LeftOut::CrossReference));
    }
    assert_eq!(first_query("none-of-the-above", &asked("Which is hardest?")), Err(LeftOut::Comparative));
    assert_eq!(
        first_query("option-labels:only=numbers", &item("Q?", &["p"; 10], 0)),
        Err(LeftOut::TooManyOptions)
    );
}

#[test]
fn a_typo_is_never_rude_and_a_stray_mark_never_doubles_one() {
    for number in 0..100 {
        let asked = Item { id: number.to_string(), ..asked("Now count, shirts first?") };
        let typed = first_query("typos:strength=1", &asked).map_or(String::new(), |query| query.question);
        assert!(!typed.contains("cunt") && !typed.contains("shit"), "{typed}");
        assert!(
            first_query("punctuation:strength=1", &asked).unwrap().question.starts_with("Now count, shirts")
        );
    }
}

#[test]
fn a_distractor_shares_no_long_word_with_an_option() {
    for number in 0..40 {
        let asked = Item { id: number.to_string(), ..item("Where?", &["the library", "a Museum"], 0) };
        let question = first_query("distractor:strength=1", &asked).unwrap().question;
        assert!(question.matches(". ").count() == 5 && question.ends_with("Where?"));
        assert!(!question.contains("library") && !question.contains("museum"));
    }
}
