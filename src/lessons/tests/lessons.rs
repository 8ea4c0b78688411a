//! Lessons, their links and checks, and the demo.

use brittle_base::figure::Node;
use brittle_lessons::catalog::{REGISTRY, Topic, find};
use brittle_lessons::check::Check;
use brittle_lessons::demo::{Demo, MAX_SHIFT, TESTS};
use brittle_lessons::lesson::{Lesson, LessonSetup, MAX_BYTES};
use brittle_lessons::link::{LessonLink, LessonSource, StudentWork};
use brittle_lessons::review::{PageFindings, Review};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

fn markdown(before: &str, after: &str) -> String {
    LessonSetup { link: REGISTRY[0].lesson().setup.link, ..LessonSetup::default() }
        .between(&[before.into(), after.into()])
}

fn descendants(nodes: &[Node]) -> Vec<&Node> {
    nodes.iter().flat_map(|node| [node].into_iter().chain(descendants(&node.children))).collect()
}

fn words(nodes: &[Node]) -> String {
    descendants(nodes).iter().map(|node| &node.text[..]).collect()
}

#[test]
fn every_lesson_has_every_part() {
    for entry in &REGISTRY {
        let Lesson { title, predictions, setup, after, .. } = entry.lesson();
        assert!(title.ends_with('?') && predictions.len() >= 3, "{}", entry.id);
        assert_eq!(predictions.iter().filter(|prediction| prediction.is_expected).count(), 1, "{}", entry.id);
        assert!(!setup.claim.is_empty() && !setup.checks.is_empty() && setup.show.is_some(), "{}", entry.id);
        let headings: Vec<_> =
            after.iter().filter(|node| node.tag == "h3").map(|node| words(&node.children)).collect();
        assert_eq!(
            headings,
            ["What happened, and why", "At the paper’s scale", "Two things to try"],
            "{}",
            entry.id
        );
        assert_eq!(after.last().unwrap().children.len(), 2, "{}", entry.id);
    }
    assert!(
        Topic::ALL
            .iter()
            .all(|(topic, _)| REGISTRY.iter().filter(|entry| entry.topic == *topic).count() >= 2)
    );
    assert!(2 * REGISTRY.iter().filter(|entry| entry.megabytes == 0).count() >= REGISTRY.len());
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let clean = markdown("# Why?\n\nFirst.\n\n- [ ] Up\n- [x] *Down*\n\nThen.", "After.");
    let gist = |text: &str| {
        let lesson = Lesson::parse(text).unwrap();
        let before = [words(&lesson.introduction), words(&lesson.instructions)];
        (lesson.title, before, lesson.predictions, lesson.setup, words(&lesson.after))
    };
    let (title, before, predictions, _, after) = gist(&clean);
    assert_eq!((&*title, before, &*after), ("Why?", ["First.", "Then."].map(String::from), "After."));
    assert_eq!(
        predictions.iter().map(|prediction| (&*prediction.text, prediction.is_expected)).collect::<Vec<_>>(),
        [("Up", false), ("Down", true)]
    );
    for other in [
        format!("\u{feff}{}", clean.replace('\n', "\r\n")),
        clean.replace("- [x]", "\n- [X]").replace("```experiment", "```Experiment"),
        clean.replace("\"link\": \"", "\"link\": \"https://elsewhere.example/#"),
    ] {
        assert_eq!(gist(&other), gist(&clean));
    }
}

#[test]
fn a_faulty_file_gets_its_cause() {
    let good = markdown("# Why?", "");
    let link = REGISTRY[0].lesson().setup.link;
    for (text, cause) in [
        (markdown("No title", ""), "needs a title"),
        ("# Why?".into(), "exactly one block"),
        (good.repeat(2), "exactly one block"),
        (good.replace("\"link\": \"", "\"link\": \"x"), "no link to an experiment"),
        (good.replace(&link, &link[..link.len() - 8]), "cut short"),
        (good.replace("\"link\"", "\"checks\": [\"1 > 0\"], \"link\""), "Write the check “1 > 0”"),
        (good.replace("\"link\"", "\"url\""), "unknown field `url`"),
        (markdown("# Why?", &">".repeat(5000)), "more than 16 deep"),
        (markdown("# Why?", &"a".repeat(MAX_BYTES)), "limit of 32000 bytes"),
    ] {
        let message = Lesson::parse(&text).unwrap_err();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn markup_stays_text_and_only_the_web_is_linked() {
    let text = "<script>alert(1)</script>\n\n<img src=x> ![a cat](https://a.example/cat.png) \
                [b](javascript:alert(1)) [c](https://c.example)";
    let after = Lesson::parse(&markdown("# Why?", text)).unwrap().after;
    assert_eq!(words(&after), "<script>alert(1)</script>\n<img src=x> a cat b c");
    let addresses = descendants(&after)
        .into_iter()
        .flat_map(|node| &node.attributes)
        .filter(|(name, _)| ["href", "src"].contains(name));
    assert_eq!(addresses.map(|(_, address)| address).collect::<Vec<_>>(), ["https://c.example"]);
}

#[test]
fn a_check_holds_only_if_the_report_says_so() {
    let report = json!({"a": [0.25, 0.5], "shown": true, "none": null});
    let on = |text| Check::parse(text).unwrap().on(&report);
    for text in ["/a/0 < /a/1", "/a/1 >= 0.5", "/a/0 <= 0.25", "/a/0 > -1", "/shown = true"] {
        assert!(on(text).holds, "{text}");
    }
    for text in ["/a/0 > /a/1", "/a/1 < 0.5", "/shown = false", "/none < 1", "/a/2 = /a/2", "/a = /a"] {
        assert!(!on(text).holds, "{text}");
    }
    assert_eq!(on("/a/0 < /b").found, "0.250 < (not in the report)");
}

fn findings(said: &[(&str, &str)]) -> PageFindings {
    PageFindings(said.iter().map(|&(id, words)| (id.into(), words.into())).collect())
}

#[test]
fn a_lesson_hands_in_the_finding_that_answers_it() {
    let page = findings(&[("headline", "Top."), ("atc", "A."), ("calibration", "C."), ("new-samples", "N.")]);
    for (id, answer) in
        [("no-labels", "A."), ("overconfidence", "C."), ("a-few-labels", "N."), ("noise", "Top.")]
    {
        assert_eq!(page.answer(&find(id).unwrap().lesson().setup).unwrap(), answer);
    }
    assert_eq!(page.answer(&LessonSetup::default()).unwrap(), "Top.\nA.\nC.\nN.");
    assert_eq!(findings(&[("atc", "A.")]).answer(&LessonSetup::default()), None);
}

#[test]
fn a_result_from_before_a_correction_is_not_taken_for_a_forgery_or_for_other_settings() {
    let link = |version: u32, seed: u32| {
        brittle_base::link::pack(
            'v',
            version,
            json!({"version": version, "seed": seed}).to_string().as_bytes(),
        )
    };
    let work = StudentWork { link: link(2, 0), finding: "Then.".into(), ..StudentWork::default() };
    let setup = LessonSetup { finding: Some("atc".into()), ..LessonSetup::default() };
    for (link, said, review) in [
        (link(2, 0), &[][..], Review::NotRun),
        (link(2, 0), &[("headline", "Top."), ("atc", "Then.")], Review::Agrees),
        (link(5, 0), &[("headline", "Then."), ("atc", "A.")], Review::Agrees),
        (link(2, 0), &[("headline", "Top.")], Review::Differs),
        (link(5, 0), &[("headline", "Top.")], Review::Corrected),
        (link(5, 1), &[("headline", "Then.")], Review::OtherSettings),
    ] {
        assert_eq!(work.review(&setup, &link, &findings(said)), review);
    }
}

#[test]
fn golden_links_open_whole() {
    let golden: Vec<Value> = serde_json::from_str(include_str!("golden/links-1.json")).unwrap();
    assert!(!golden.is_empty());
    for case in golden {
        let (shared, _) = LessonLink::open(case["link"].as_str().unwrap()).unwrap();
        assert_eq!(json!(shared), case["holds"]);
    }
}

#[test]
fn a_link_that_could_not_be_opened_is_not_made() {
    let mut noise = brittle_pixels::Noise::new(0, "", "");
    let text = (0..1000).map(|_| format!("{:x}", noise.bits())).collect::<String>();
    assert!(
        LessonLink::from(LessonSource::Text(markdown("# Why?", &text)))
            .fragment()
            .unwrap_err()
            .contains("Shorten")
    );
}

#[test]
fn the_demo_learns_its_digits_and_shifts_only_if_it_sees_them() {
    for seed in 1..4 {
        let [plain, wide] = [false, true].map(|sees_shifts| {
            let mut demo = Demo::new(seed, sees_shifts);
            while !demo.is_trained() {
                demo.train();
            }
            [0, MAX_SHIFT].map(|shift| demo.right(shift) as f64 / TESTS as f64)
        });
        assert!(plain[0] > 0.95 && plain[1] < 0.3 && wide[1] > 0.85, "{plain:?} {wide:?}");
    }
}

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn any_text_comes_back_from_a_link_as_harmless_elements(
        after in "[ -~\n]{0,200}|[\\[\\]()<>*#!`ax \n-]{0,60}",
        name in ".{0,20}",
    ) {
        let work = StudentWork { name, link: REGISTRY[0].lesson().setup.link, ..StudentWork::default() };
        let shared = LessonLink { lesson: LessonSource::Text(markdown("# Why?", &after)), work: Some(work) };
        let address = format!("lessons.html#{}", shared.fragment().unwrap());
        let (opened, lesson) = LessonLink::open(&address).unwrap();
        prop_assert_eq!(opened, shared);
        prop_assert_eq!(&lesson.source[1], after.trim());
        let harmless = "p span h3 h4 ul ol li em strong code pre blockquote a br hr";
        let is_harmless = |node: &Node| harmless.split(' ').any(|tag| tag == node.tag);
        prop_assert!(descendants(&lesson.after).into_iter().all(is_harmless));
    }
}
