//! The marking of written answers.

use brittle_base::data::form::Form;
use brittle_text::written::{extract, is_number, is_right};
use proptest::prelude::*;

use crate::support::seeded;

#[test]
fn a_number_is_the_marked_one_or_else_the_last_in_any_spelling() {
    for (text, expected) in [
        ("3 + 4 = 7 eggs, so $1,200.50.", "1200.5"),
        ("2 * 9 = 18\n#### 18\nThen 5 more", "18"),
        ("It falls to -$04.0", "-4"),
        ("5-3", "3"),
        ("5 minus 3", "3"),
        ("1, 2,3", "3"),
        ("1,2,3", "3"),
        (".5", "0.5"),
        ("It is -.25.", "-0.25"),
        ("Well...5", "5"),
        ("It ends.5", "5"),
        ("1 / 2", "0.5"),
        ("−3/4 of it", "-0.75"),
        ("2 1/2 cups", "2.5"),
        ("2½", "2.5"),
        ("$\\boxed{-\\dfrac{3}{4}}$", "-0.75"),
        ("18 / 2 = 9", "9"),
        ("–7", "-7"),
        ("minus 7", "-7"),
        ("-€7", "-7"),
        ("2,5", "2.5"),
        ("0,125", "0.125"),
        ("1.234,56 €", "1234.56"),
        ("1.234", "1.234"),
        ("1.000.000", "1000000"),
        ("1 000 000", "1000000"),
        ("1'000", "1000"),
        ("12,34,567", "1234567"),
        ("1{,}000", "1000"),
        ("2.5 million", "2500000"),
        ("3 × 10^8", "300000000"),
        ("1.5e-3", "0.0015"),
        ("2^10", "1024"),
        ("12 cm^2", "12"),
        ("44 g of CO2", "44"),
        ("at 2:00 pm", "2"),
        ("3:30", "3:30"),
        ("12.50 percent", "12.5%"),
        ("12345678901234567891", "12345678901234567891"),
    ] {
        assert_eq!(extract(Form::Number, text).as_deref(), Some(expected), "{text}");
    }
    assert_eq!(extract(Form::Number, "no idea."), None);
}

#[test]
fn numbers_are_right_by_their_value() {
    let right =
        [("1 / 2", "0.5"), ("2/6", "1/3"), ("50%", "0.5"), ("0.07", "7%"), ("50%", "50"), ("$5.00", "5")];
    let wrong = [
        (".5", "5"),
        ("1/2", "2"),
        ("0.33", "1/3"),
        ("-5", "5"),
        ("0.5%", "0.5"),
        ("0.5%", "50%"),
        ("€5", "$5"),
    ];
    for form in [Form::Number, Form::Text] {
        right.iter().for_each(|(text, key)| assert!(is_right(form, text, key), "{text} for {key}"));
        wrong.iter().for_each(|(text, key)| assert!(!is_right(form, text, key), "{text} for {key}"));
    }
    assert!([".5", "1 1/2", "−3", "+3", "50%", "$1,200.50", "5 €", "1e3"].into_iter().all(is_number));
    assert!(!["", "5 eggs", "1-2", "1, 2", "B12"].into_iter().any(is_number));
}

#[test]
fn words_are_compared_without_case_or_punctuation() {
    for (text, key) in [
        (" [3, 5,8].\nMore", "3 5 8"),
        ("jump is JUMP\n#### I_Jump  I_JUMP", "I_JUMP I_JUMP"),
        ("**Paris**.", "paris"),
        ("“Paris!”", "Paris"),
        ("- well known", "well-known"),
        ("c ++.", "C++"),
        ("B−", "B-"),
        ("x - 1", "x-1"),
        ("don’t", "don't"),
        ("<", "<"),
        ("?", "?"),
        ("東京。", "東京"),
    ] {
        assert!(is_right(Form::Text, text, key), "{text} for {key}");
    }
}

#[test]
fn symbols_tell_words_apart() {
    for [a, b] in [
        ["C#", "C++"],
        ["C", "C++"],
        ["B+", "B"],
        ["B-", "B"],
        ["A*", "A"],
        ["Na+", "Na"],
        ["F♯", "F"],
        ["x < 3", "x > 3"],
        ["x != 3", "x = 3"],
        ["a+b", "a*b"],
        ["(a+b)*(c+d)", "a+b*c+d"],
        ["(0, 1)", "[0, 1]"],
        ["f'", "f"],
        ["n!", "n"],
        [".NET", "net"],
        ["3 5", "3 5 8"],
        ["3:4", "3/4"],
        ["", ""],
    ] {
        assert!(!is_right(Form::Text, a, b) && !is_right(Form::Text, b, a), "{a} and {b}");
    }
    assert!(!is_right(Form::Text, "7", "007"));
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn whatever_has_an_answer_is_right_for_itself(text in "[0-9 ,.:/^{}()'*e€$%−½é東x-]{0,14}") {
        for form in [Form::Number, Form::Text] {
            prop_assert_eq!(is_right(form, &text, &text), extract(form, &text).is_some());
        }
    }
}
