//! The generated tasks have right keys, and their findings claim only what the results show.

use std::collections::{BTreeMap, BTreeSet};

use brittle_base::data::form::Form;
use brittle_text::data::{Builtin, builtin_items};
use brittle_text::item::Item;
use brittle_text::query::{Mode, Query, Scoring};
use brittle_text::tasks::{GROUP, LEVEL, scan};
use brittle_text::written::{extract, is_right};

fn items(id: &str) -> Vec<Item> {
    Builtin::find(id).unwrap().items()
}

fn numbers(text: &str) -> Vec<usize> {
    text.split(|c: char| !c.is_ascii_digit()).filter_map(|digits| digits.parse().ok()).collect()
}

fn words(numbers: impl IntoIterator<Item = usize>) -> String {
    numbers.into_iter().map(|n| n.to_string()).collect::<Vec<_>>().join(" ")
}

/// Checks every key, and every example's answer, against `solve`.
fn confirm(id: &str, solve: fn(&str) -> String) {
    let items = items(id);
    let mut solved = BTreeSet::new();
    for item in &items {
        solved.insert((item.question.as_str(), &item.options[0]));
        for shot in &item.shots {
            let question = shot.prompt.strip_prefix("Question: ").unwrap().strip_suffix("\nAnswer:").unwrap();
            solved.insert((question, &shot.answer));
        }
    }
    for (question, answer) in solved {
        assert_eq!(extract(items[0].form, answer), Some(solve(question)), "{question}");
    }
}

fn subsets(list: &[usize]) -> Vec<Vec<usize>> {
    let Some((&last, earlier)) = list.split_last() else { return vec![Vec::new()] };
    subsets(earlier).into_iter().flat_map(|subset| [[&subset[..], &[last]].concat(), subset]).collect()
}

#[test]
fn scylla_keys_are_the_only_solutions() {
    confirm("scylla", |question| {
        let mut list = numbers(question);
        if question.contains("add up to") {
            let target = list.pop().unwrap();
            let size = ["two", "three", "four"].iter().position(|word| question.contains(word));
            let mut solutions = subsets(&list);
            solutions
                .retain(|set| set.iter().sum::<usize>() == target && size.is_none_or(|n| set.len() == n + 2));
            assert_eq!(solutions.len(), 1, "{question}");
            return words(solutions.remove(0));
        }
        match question.split(' ').nth(3).unwrap() {
            "first" => words(list.first().copied()),
            "last" => words(list.pop()),
            "smallest" => words(list.into_iter().min()),
            "largest" => words(list.into_iter().max()),
            _ => words((0..10_000).filter(|n| list.contains(n))),
        }
    });
    for item in items("scylla") {
        let range = if item.tags[GROUP] == "familiar" { 1..100 } else { 1000..10_000 };
        let list = &numbers(&item.question)[..6];
        assert!(list.iter().all(|n| range.contains(n)), "{}", item.question);
    }
}

#[test]
fn omega_keys_are_right() {
    confirm("omega", |question| {
        let list = numbers(question);
        words([match question {
            _ if question.contains("boxes") => std::iter::repeat_n(list[1], list[0]).sum(),
            _ if question.contains("one more than") => list[0] + 1,
            _ => list[0],
        }])
    });
}

#[test]
fn length_keys_levels_and_scratchpads_are_right() {
    confirm("length", |question| words([numbers(question).iter().sum()]));
    for item in items("length") {
        assert_eq!(item.question.matches("Add").count().to_string(), item.tags[LEVEL]);
        for shot in &item.shots {
            assert!(shot.prompt.matches("Add").count() <= 3);
            assert_eq!(shot.answer.contains("####"), item.tags[GROUP] == "with a scratchpad");
            let mut total = numbers(&shot.prompt)[0];
            for step in shot.answer.split('.').filter(|step| step.contains(':')).map(numbers) {
                total += step[0];
                assert_eq!(total, step[1]);
            }
        }
    }
}

/// SCAN by rewriting the text.
fn rewrite(command: &str) -> String {
    let parts = match (command.split_once(" and "), command.split_once(" after "), command.rsplit_once(' ')) {
        (Some((x, y)), ..) | (_, Some((y, x)), _) => vec![rewrite(x), rewrite(y)],
        (.., Some((x, "twice"))) => vec![rewrite(x); 2],
        (.., Some((x, "thrice"))) => vec![rewrite(x); 3],
        _ if command.contains("around") => vec![rewrite(&command.replace("around ", "")); 4],
        (.., Some((x, side))) if x.contains("opposite") => {
            vec![side.into(), rewrite(&command.replace("opposite ", ""))]
        }
        (.., Some(("turn", side))) => vec![side.into()],
        (.., Some((verb, side))) => vec![side.into(), verb.into()],
        _ => vec![command.into()],
    };
    parts.join(" ")
}

#[test]
fn scan_keys_and_levels_follow_the_grammar() {
    confirm("scan", rewrite);
    for item in items("scan") {
        let bounds = numbers(&item.tags[LEVEL]);
        assert!((bounds[0]..=bounds[1]).contains(&item.options[0].split(' ').count()), "{}", item.question);
    }
    let actions = scan::actions("jump opposite left after turn right twice").unwrap();
    assert_eq!(actions, ["right", "right", "left", "left", "jump"]);
    for bad in
        ["", "turn", "twice", "fly", "walk around", "walk and", "run twice twice", "run and run and run"]
    {
        assert_eq!(scan::actions(bad), None, "{bad}");
    }
}

#[test]
fn items_are_valid_distinct_and_the_same_each_time() {
    let tasks: Vec<_> = Builtin::ALL.into_iter().filter(|set| set.is_task()).collect();
    assert_eq!(
        tasks.iter().map(|set| set.id).collect::<Vec<_>>(),
        ["scylla", "omega", "length", "scan", "pick"]
    );
    for set in tasks {
        let (pin, items) = set.pinned();
        assert_eq!(builtin_items(&pin).unwrap(), items);
        assert!(set.help.starts_with(&format!("{} ", items.len())) && set.help.contains("model-written"));
        assert_eq!(items.iter().map(|item| &item.id).collect::<BTreeSet<_>>().len(), items.len());
        assert_eq!(items.iter().map(|item| &item.question).collect::<BTreeSet<_>>().len(), items.len());
        for item in &items {
            assert_eq!(item.validate(), Ok(()));
            let prompt = Query::from(item).request(Scoring::Letter).prompt;
            assert!(prompt.is_ascii() && !prompt.contains(['{', '}', '<', '^', '\\', '~']), "{prompt}");
        }
    }
}

/// The tokens of a tokenizer that splits off every digit and mark, and the space before them.
fn tokens(text: &str) -> usize {
    text.split(' ').count() + text.chars().filter(|&c| !c.is_alphabetic() && c != ' ').count()
}

#[test]
fn examples_are_shared_never_the_question_and_leave_room_to_answer() {
    for id in ["scylla", "omega", "length", "scan"] {
        let mut starts = BTreeMap::<_, usize>::new();
        for item in items(id) {
            let question_line = format!("Question: {}\n", item.question);
            assert!(item.shots.iter().all(|shot| !shot.prompt.contains(&question_line)), "{question_line}");
            let request = Query::from(&item).request(Scoring::Letter);
            let Mode::Write { until, max_tokens } = request.mode else { panic!("{id} is written") };
            assert!(until.contains(&"\n".into()) && max_tokens as usize > tokens(&item.options[0]) + 1);
            assert!(tokens(&request.prompt) + (max_tokens as usize) < 512, "{}", item.id);
            *starts.entry(request.prompt.split_once(&question_line).unwrap().0.to_string()).or_default() += 1;
        }
        assert!(starts.values().all(|&sharing| sharing >= 15), "{id}");
    }
}

#[test]
fn copying_the_list_is_not_finding_its_last_number() {
    for item in items("scylla").iter().filter(|item| item.tags[LEVEL] == "1") {
        assert!(!is_right(item.form, &words(numbers(&item.question)), &item.options[0]));
    }
}

#[test]
fn a_listed_option_comes_first_as_often_as_any_other() {
    let mut firsts = BTreeMap::<_, usize>::new();
    for item in items("pick") {
        assert_eq!(item.form, Form::Pick);
        if item.question.contains('(') {
            assert!(item.options.iter().all(|option| item.question.contains(option)));
            let first = item.options.iter().find(|option| item.question.contains(&format!("({option},")));
            *firsts.entry(first.unwrap().clone()).or_default() += item.options.len();
        }
    }
    assert!(firsts.len() == 18 && firsts.values().all(|&weighted| weighted == 8), "{firsts:?}");
}

/// Links pin these hashes, so a changed task needs a new id.
#[test]
fn the_tasks_are_those_that_links_pin() {
    for (id, sha256) in [
        ("scylla", "77ad4e9b08fbe77794cef9c3faebe8b3ff13a10c807b8158517bbc5059f8630e"),
        ("omega", "de8769e40511e3d80c060b98962d251ca7fbefce8f9de348af5dca775b569523"),
        ("length", "e92e583bddcbb2ee4072d749eb426f67f1a67d26edfd01ae09f9ba9b1b906ff9"),
        ("scan", "3d601fe33692613db9f2b8e71f6817c3e2bf5f2da2f3710a8cbe359c0996c53f"),
        ("pick", "821e6b02f529ca8a7d9300a8f709aaee0c009bc60e08e6746986a3b995187c13"),
    ] {
        assert_eq!(Builtin::find(id).unwrap().pinned().0.sha256, sha256, "{id}");
    }
}
