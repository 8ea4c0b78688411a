//! Every route, for axe-core, the keyboard and the content security policy.

use brittle_labs_spec::plan::LabPlan;
use brittle_lessons::link::{LessonSource, Shared, StudentWork};
use brittle_transfer_spec::study::TransferStudy;
use serde_json::{Value, json};
use thirtyfour::Key;

use crate::page::{Page, START, golden};
use crate::server::given;

/// Without frames, since each page is looked at by itself.
const AXE: &str = "for (const fold of document.querySelectorAll('details')) fold.open = true;
    return axe.run({ iframes: false }).then(({ violations }) => violations
        .filter((own) => ['serious', 'critical'].includes(own.impact))
        .map((own) => `${own.id}: ${own.nodes.slice(0, 3).map((node) => `${node.html.slice(0, 200)} ${node.failureSummary}`)}`))";
const REFUSED: &str =
    "const observer = new ReportingObserver(() => {}, { types: ['csp-violation'], buffered: true });
    observer.observe();
    return observer.takeRecords().map((own) => own.body.blockedURL)";

/// All that is wrong with the page as it stands, in both schemes.
async fn faults(page: &Page) -> Vec<Value> {
    let mut found = page.script(REFUSED, vec![]).await.as_array().unwrap().clone();
    page.script(
        &std::fs::read_to_string(given("BRITTLE_TOOLS").join("node_modules/axe-core/axe.min.js")).unwrap(),
        vec![],
    )
    .await;
    for scheme in ["dark", "light"] {
        page.command(
            "Emulation.setEmulatedMedia",
            json!({"features": [{"name": "prefers-color-scheme", "value": scheme}]}),
        )
        .await;
        found.extend(page.script(AXE, vec![]).await.as_array().unwrap().clone());
    }
    found
}

#[tokio::test(flavor = "multi_thread")]
async fn no_route_has_a_serious_fault_before_or_after_its_run() {
    let (page, mut found) = (Page::open("./").await, Vec::new());
    let still = "./ text.html images.html labs.html transfer.html lessons.html lessons.html#grokking lessons.html#device lessons.html#edit:grokking";
    let lesson = |id| brittle_lessons::catalog::find(id).unwrap().lesson().setup.link;
    let work = StudentWork { link: lesson("grokking"), ..StudentWork::default() };
    let handed_in = Shared { lesson: LessonSource::Id("grokking".into()), work: Some(work) };
    let further = [
        format!("lessons.html#{}", handed_in.fragment().unwrap()),
        "labs.html?embed&show=Weight%20decay#grokking".into(),
        "lessons.html?projector#new".into(),
    ];
    for place in still.split(' ').chain(further.iter().map(String::as_str)) {
        page.go(place).await;
        found.extend(faults(&page).await.into_iter().map(|own| format!("{place}: {own}")));
    }
    let mut study = TransferStudy::default();
    study.analyses.push("calibration".into());
    for place in [
        golden("t5-paraphrase").link,
        format!("images.html#{}", lesson("overconfidence")),
        format!("labs.html#{}", LabPlan::open("xor-overfitting").unwrap().fragment()),
        format!("transfer.html#{}", study.fragment()),
    ] {
        page.go(&place).await;
        page.click(START).await;
        page.find("//*[@data-finding]").await;
        page.until("the probes", async || {
            (page.count("//*[@aria-busy] | //button[.='Stop']").await == 0).then_some(())
        })
        .await;
        found.extend(faults(&page).await.into_iter().map(|own| format!("{}: {own}", &place[..12])));
        assert_eq!(
            page.count("//section[.//figure][not(.//table or .//button[.='Table'])]").await,
            0,
            "a chart of {place} has no table"
        );
    }
    assert!(found.is_empty(), "{}", found.join("\n"));
}

#[tokio::test(flavor = "multi_thread")]
async fn the_policy_refuses_inline_code_and_other_hosts() {
    let page = Page::open("./").await;
    let other = page.address.replace("127.0.0.1", "localhost");
    for place in ["./", "text.html", "images.html", "labs.html", "transfer.html", "lessons.html"] {
        page.go(place).await;
        let attempt = "document.body.append(Object.assign(document.createElement('script'), { textContent: 'window.ran = true' }));
            return fetch(`${arguments[0]}leak`, { mode: 'no-cors' }).then(() => true, () => window.ran === true)";
        assert_eq!(page.script(attempt, vec![json!(other)]).await, false, "{place}");
        assert_eq!(page.script(REFUSED, vec![]).await.as_array().unwrap().len(), 2);
    }
    assert_eq!(page.requests("leak"), 0);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_lesson_can_be_found_predicted_and_run_by_keyboard() {
    let page = Page::open("./").await;
    let press = async |key: Key| page.browser.action_chain().send_keys(key).perform().await.unwrap();
    let focused = "let own = document.activeElement;
        own = own.contentDocument?.activeElement ?? own;
        return own === own.ownerDocument.body ? '' : (own.labels?.[0] ?? own).textContent";
    let tab_to = async |words: &str| {
        for _ in 0..60 {
            press(Key::Tab).await;
            if page.script(focused, vec![]).await == words {
                return;
            }
        }
        panic!("Tab never reaches {words}");
    };
    let lesson = brittle_lessons::catalog::find("another-hospital").unwrap().lesson();
    for (words, next) in [("Lessons", "//a[@href='#new']"), (&lesson.title, "//iframe")] {
        tab_to(words).await;
        press(Key::Enter).await;
        page.find(next).await;
    }
    page.in_frame(async || ()).await;
    tab_to(&lesson.predictions[0].text).await;
    press(Key::Down).await;
    tab_to("Run").await;
    press(Key::Enter).await;
    page.expect("//p[strong='You predicted: ']", &lesson.predictions[1].text).await;
}
