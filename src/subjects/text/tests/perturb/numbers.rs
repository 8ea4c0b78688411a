//! `numbers` gives the right new answer, or leaves the question out.

use std::collections::BTreeSet;

use brittle_text::result::LeftOut;
use proptest::prelude::*;

use crate::samples::{STORIES, crates, first_query, numbers_in, problem, redrawn};
use crate::support::{plan, seeded};

#[test]
fn the_answer_follows_from_the_new_numbers_and_a_greater_strength_only_changes_more() {
    let plan = plan(&["numbers:strength=sweep"]);
    let old = [14, 30, 100];
    for item in redrawn(&crates()) {
        let mut weaker = old.to_vec();
        let mut counts = Vec::new();
        for trial in plan.trials(&item).into_iter().skip(1) {
            let query = trial.outcome.unwrap().remove(0);
            let new = numbers_in(&query.question);
            let answer = numbers_in(&query.options[0])[0];
            assert!(new[0] * new[1] - new[2] == 2 * answer && answer != 160 && new.is_sorted(), "{query:?}");
            assert!((0..3).all(|i| weaker[i] == old[i] || weaker[i] == new[i]));
            counts.push((0..3).filter(|&i| new[i] != old[i]).count());
            weaker = new;
        }
        // Two changes can leave no room for the third.
        assert!(counts == [1, 1, 2, 2, 3] || counts == [1, 1, 1, 2, 2], "{counts:?}");
    }
}

#[test]
fn cents_brackets_and_commas_are_exact() {
    let item = problem(
        "A club has $1,200. It buys 30 pins at $0.10 and as many at $0.20. How much is left?",
        "<<1200-30*(.1+0.2)=1191>>1,191",
        "1,191",
    );
    for item in redrawn(&item) {
        let query = first_query("numbers", &item).unwrap();
        let new = numbers_in(&query.question);
        assert_eq!(10 * new[0] - 3 * new[1], 10 * query.options[0].parse::<i64>().unwrap());
        assert_eq!(query.question.contains(','), new[0] >= 1000, "{query:?}");
    }
}

#[test]
fn a_number_with_another_reading_stays() {
    for (question, working, answer) in [
        ("Al has 9 bags of 9 nuts and 40 more.", "<<9*9+40=121>>", "121"),
        ("Al reads 7 pages daily for a week and 40 more.", "<<7*7+40=89>>", "89"),
        ("Al has 6 nuts, doubles them, finds 12 and 40 more.", "<<6*2=12>>\n<<12+12+40=64>>", "64"),
        ("Al has 25% of a dozen nuts and 40 more.", "<<.25*12+40=43>>", "43"),
        ("Al has an 8-pack of nuts and 40 more.", "<<8+40=48>>", "48"),
        ("Al eats two nuts on each of 14 days, so for two weeks, and 40 more.", "<<2*14+40=68>>", "68"),
    ] {
        let kept = question.strip_suffix("40 more.").unwrap();
        for item in redrawn(&problem(question, working, answer)) {
            let query = first_query("numbers", &item).unwrap();
            let more = numbers_in(query.question.strip_prefix(kept).expect(question))[0];
            assert_eq!(numbers_in(&query.options[0])[0] - more, numbers_in(answer)[0] - 40);
        }
    }
}

#[test]
fn a_solution_that_does_not_account_for_everything_is_left_out() {
    let shop = "Al has 30 nuts, eats 8 and sells the rest at $5.";
    assert!(first_query("numbers", &problem(shop, "<<30-8=22>>\n<<22*5=110>>", "110")).is_ok());
    for (question, working, answer) in [
        (shop, "22 are left.\n<<22*5=110>>", "110"),
        (shop, "30-8=22\n<<22*5=110>>", "110"),
        (shop, "<<30-8=21>>\n<<21*5=105>>", "105"),
        (shop, "<<30-8=22>>\n<<22*5=110>>", "111"),
        (shop, "<<30/(8-8)*5=1>>", "1"),
        (shop, "<<30*8*5*999999999999*999999999999=1>>", "1"),
        ("Al has 30 nuts and eats 8 of the 20 salted ones.", "<<30-8=22>>", "22"),
        ("Al works from 9 a.m. until hour 11.", "<<11-9=2>>", "2"),
        ("Of 5 pals, 2 take 5 nuts and the other 3 take 8.", "<<2*5+3*8=34>>", "34"),
        ("A van takes at most 8 of the 40 boxes.", "<<40/8=5>>", "5"),
    ] {
        assert_eq!(
            first_query("numbers", &problem(question, working, answer)),
            Err(LeftOut::NoCalculation),
            "{working}"
        );
    }
}

#[test]
fn it_comes_before_any_change_of_words() {
    let query = first_query("numbers+nouns+typos", &crates()).unwrap();
    assert_eq!(query.options, first_query("numbers", &crates()).unwrap().options);
    assert!(!query.question.contains("Maria"));
    assert_eq!(first_query("typos:strength=1+numbers", &crates()), Err(LeftOut::NoCalculation));
    assert_eq!(first_query("typos:strength=1+nouns", &crates()), Err(LeftOut::NoNounSlots));
}

#[test]
fn a_storys_counts_change_one_to_one() {
    let mut changed = 0;
    for item in STORIES.iter() {
        let counts =
            |question: &str, options: &[String]| numbers_in(&format!("{question} {}", options.join(" ")));
        let old = counts(&item.question, &item.options);
        let Ok(query) = first_query("numbers", item) else {
            assert!(old.is_empty());
            continue;
        };
        let new = counts(&query.question, &query.options);
        let growth = new.iter().zip(&old).map(|(new, old)| new - old).collect::<BTreeSet<_>>();
        assert!(
            new.len() == old.len() && growth.len() == 1 && !growth.contains(&0) && query.gold == item.gold
        );
        changed += 1;
    }
    assert_eq!(changed, 200);
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn odd_text_gives_a_valid_item_or_none(odd in "[0-9.,$%/ é’]{0,24}", sum in "[-0-9.,+*/()=<>é ]{0,30}") {
        for working in [format!("<<30+8=38>>{sum}"), format!("<<{sum}=38>>")] {
            match first_query("numbers", &problem(&format!("Add 30 and 8 {odd}"), &working, "38")) {
                Ok(query) => prop_assert!(query.options[0].parse::<u64>().is_ok_and(|answer| answer != 38)),
                Err(why) => prop_assert_eq!(why, LeftOut::NoCalculation),
            }
        }
    }
}
