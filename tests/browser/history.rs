//! Runs are saved as they go, and outlive the page.

use serde_json::Value;

use crate::golden::{fixture, json_lines};
use crate::page::{Page, STATUS, edited_link, golden};

#[tokio::test(flavor = "multi_thread")]
async fn a_reload_in_mid_run_keeps_what_was_scored_and_the_run_resumes() {
    let golden = golden("llama-stories");
    let page = Page::open(&golden.link).await;
    // The worker stalls after its first step.
    page.host().worker_prelude = "self.setTimeout = () => 0;".into();
    page.use_device("CPU").await;
    page.press("Run").await;
    page.expect(STATUS, "Scored 1 of 6").await;

    page.host().worker_prelude.clear();
    page.browser.refresh().await.unwrap();
    page.expect(STATUS, "Stopped after 1 of 6").await;
    assert_eq!(json_lines(&page.samples().await).len(), 6);
    page.press("Continue").await;
    page.expect(STATUS, "Scored 6 questions").await;
    let report = page.report().await;

    page.browser.refresh().await.unwrap();
    page.finish().await;
    assert_eq!(page.report().await, report);
    golden.assert_matches(&page.samples().await);
}

#[tokio::test(flavor = "multi_thread")]
async fn the_history_opens_and_removes_runs() {
    let page = Page::open("").await;
    for seed in [1, 2] {
        page.go(&edited_link("llama-chat", |experiment| experiment.seed = seed)).await;
        page.press("Run").await;
        page.finish().await;
    }
    page.go("").await;
    page.click("//summary[.='History']").await;
    assert!(page.text("(//p[@class='stored']//a)[1]").await.ends_with("seed 2: 2 of 2"));
    page.click("(//p[@class='stored']//a)[2]").await;
    page.finish().await;
    assert_eq!(page.experiment().await.seed, 1);

    page.click("(//p[@class='stored'][.//a]/button)[2]").await;
    page.find("//details[summary='History'][count(p) = 1]").await;
    assert!(!page.has_results().await);
    page.browser.refresh().await.unwrap();
    page.find("//details[summary='History'][count(p) = 1]").await;
    assert!(!page.has_results().await);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_run_saved_in_format_1_opens_whole() {
    let saved: Value =
        serde_json::from_slice(&std::fs::read(fixture("golden/saved-run-1.json")).unwrap()).unwrap();
    let page = Page::open("").await;
    // Away from the page, so that the database can be made as that version left it.
    page.browser.goto(format!("{}icon.svg", page.address)).await.unwrap();
    let script = "const [saved, done] = arguments, fragment = saved.record.fragment;
        indexedDB.deleteDatabase('brittle');
        const opening = indexedDB.open('brittle', 1);
        opening.onupgradeneeded = () => {
            opening.result.createObjectStore('runs').put(JSON.stringify(saved.record), fragment);
            const results = opening.result.createObjectStore('results');
            saved.results.forEach((result, index) => results.put(JSON.stringify(result), [fragment, index]));
        };
        opening.onsuccess = () => done(opening.result.close());";
    page.browser.execute_async(script, vec![saved]).await.unwrap();

    let golden = golden("t5-own-file");
    page.go(&golden.link).await;
    page.expect(STATUS, "Scored 4 questions").await;
    golden.assert_matches(&page.samples().await);
    page.expect("//p[@class='note']", "1 question left out").await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_run_that_cannot_be_saved_goes_on_and_the_page_says_so() {
    let page = Page::open(&golden("llama-chat").link).await;
    page.script("IDBObjectStore.prototype.put = () => { throw new Error('no quota'); };", vec![]).await;
    page.press("Run").await;
    page.finish().await;
    page.expect("//p", "would not save the run").await;
}
