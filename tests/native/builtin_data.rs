//! The built-in questions and stories are valid and give nothing away.

use std::collections::HashSet;

use brittle_text::TextExperiment;
use brittle_text::data::Builtin;
use brittle_text::experiment::select;
use brittle_text::item::Item;

#[test]
fn items_are_valid_distinct_and_balanced_in_position() {
    for (set, count) in [(Builtin::QUESTIONS, 240), (Builtin::STORIES, 500)] {
        let items = set.items();
        assert!(set.help.starts_with(&count.to_string()) && set.help.contains("model-written"));
        assert_eq!(items.iter().map(|item| &item.id).collect::<HashSet<_>>().len(), count);
        assert_eq!(items.iter().map(|item| &item.question).collect::<HashSet<_>>().len(), count);
        for item in &items {
            assert_eq!(item.validate(), Ok(()));
            assert_eq!(item.options.iter().collect::<HashSet<_>>().len(), 4, "{}", item.id);
        }
        for position in 0..4 {
            let right = items.iter().filter(|item| item.gold == position).count();
            assert!(right.abs_diff(count / 4) <= 3, "{}: position {position} is right {right} times", set.id);
        }
    }
}

#[test]
fn length_does_not_tell_the_right_option() {
    let items = Builtin::QUESTIONS.items();
    let forms: [fn(&Item) -> &Vec<String>; 2] = [|item| &item.options, |item| &item.long];
    for form in forms {
        let mut by_rank = [0.0; 4];
        let mut right_length = 0.0;
        let mut mean_length = 0.0;
        for item in &items {
            let lengths: Vec<_> = form(item).iter().map(|text| text.chars().count()).collect();
            let length = lengths[item.gold];
            let shorter = lengths.iter().filter(|&&other| other < length).count();
            let tied = lengths.iter().filter(|&&other| other == length).count();
            // Options of one length share their ranks evenly.
            for share in &mut by_rank[shorter..shorter + tied] {
                *share += 1.0 / tied as f64 / items.len() as f64;
            }
            right_length += length as f64;
            mean_length += lengths.iter().sum::<usize>() as f64 / 4.0;
        }
        assert!(by_rank.iter().all(|share| (0.21..0.29).contains(share)), "{by_rank:?}");
        assert!((right_length / mean_length - 1.0).abs() < 0.02, "{right_length} against {mean_length}");
    }
}

#[test]
fn every_option_has_a_much_longer_form() {
    for item in Builtin::QUESTIONS.items() {
        assert_eq!(item.long.len(), 4);
        assert!(
            item.options.iter().zip(&item.long).all(|(short, long)| 2 * long.len() > 3 * short.len()),
            "{}",
            item.id
        );
    }
}

#[test]
fn one_sentence_of_a_story_links_the_question_to_the_right_option_alone() {
    for item in Builtin::STORIES.items() {
        let words =
            |text: &str| -> HashSet<String> { text.split([' ', '.', '?']).map(String::from).collect() };
        let (facts, question) = item.question.rsplit_once(". ").unwrap();
        let story = item.story.as_ref().unwrap();
        let nouns = story
            .people
            .nouns
            .iter()
            .chain(&story.things.nouns)
            .flat_map(|noun| [noun.one.clone(), noun.many.clone()]);
        let asked = &words(question) & &nouns.collect();
        let relevant: Vec<_> =
            facts.split(". ").map(words).filter(|fact| !fact.is_disjoint(&asked)).collect();
        assert_eq!(relevant.len(), 1, "{}", item.question);
        let supported: Vec<_> = (0..4)
            .filter(|&index| relevant[0].contains(item.options[index].rsplit(' ').next().unwrap()))
            .collect();
        assert_eq!(supported, [item.gold], "{}", item.question);
    }
}

#[test]
fn a_larger_sample_only_adds_items_and_the_seed_changes_it() {
    let items = Builtin::QUESTIONS.items();
    let sample = |limit, seed| select(&TextExperiment { limit, seed, ..TextExperiment::default() }, &items);
    assert_eq!(sample(Some(10), 0), sample(None, 0)[..10]);
    assert_ne!(sample(Some(10), 0), sample(Some(10), 1));
    assert_eq!(sample(Some(9999), 0).len(), items.len());
}
