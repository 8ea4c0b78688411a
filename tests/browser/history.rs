//! Runs are saved as they go, and outlive the page.

use brittle_text::TextExperiment;
use serde_json::{Value, json};

use crate::golden::{fixture, json_lines};
use crate::page::{Page, STATUS, edited_link, golden};

const ENTRY: &str = "//details[summary='History']/p";

/// Makes the database anew in format 1, with only this `record` and its `results`.
async fn store(page: &Page, database: &str, saved: Value) {
    // Away from the page, so that the database can be made as that version left it.
    page.browser.goto(format!("{}icon.svg", page.address)).await.unwrap();
    let script = "const [database, saved, done] = arguments, fragment = saved.record.fragment;
        indexedDB.deleteDatabase(database);
        const opening = indexedDB.open(database, 1);
        opening.onupgradeneeded = () => {
            opening.result.createObjectStore('runs').put(JSON.stringify(saved.record), fragment);
            const results = opening.result.createObjectStore('results');
            saved.results.forEach((result, index) => results.put(JSON.stringify(result), [fragment, index]));
        };
        opening.onsuccess = () => done(opening.result.close());";
    page.browser.execute_async(script, vec![json!(database), saved]).await.unwrap();
}

#[tokio::test(flavor = "multi_thread")]
async fn a_reload_in_mid_run_keeps_what_was_scored_and_the_run_resumes() {
    let golden = golden("llama-stories");
    let page = Page::open(&golden.link).await;
    page.stall().await;
    page.press("Run").await;
    page.expect(STATUS, "Scored 1 of 6").await;

    page.reload().await;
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
async fn a_finished_run_outlives_a_second_that_is_stopped() {
    let page = Page::open(&golden("llama-stories").link).await;
    page.run().await;
    let report = page.report().await;
    page.stall().await;
    page.press("Run").await;
    page.expect(STATUS, "Scored 1 of 6").await;
    page.press("Stop").await;
    for _reloaded in [false, true] {
        page.expect(STATUS, "Scored 6 questions").await;
        page.find(&format!("{ENTRY}[contains(., '6 of 6')]")).await;
        assert_eq!(page.report().await, report);
        page.reload().await;
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn an_older_tab_cannot_cut_a_run_that_another_has_finished() {
    let link = edited_link("llama-stories", |_| ());
    let page = Page::open(&link).await;
    page.stall().await;
    page.press("Run").await;
    page.expect(STATUS, "Scored 1 of 6").await;
    page.reload().await;
    page.expect(STATUS, "Stopped after 1 of 6").await;

    let older = page.browser.window().await.unwrap();
    page.browser.switch_to_window(page.browser.new_tab().await.unwrap()).await.unwrap();
    page.go(&link).await;
    page.press("Continue").await;
    page.expect(STATUS, "Scored 6 questions").await;
    let report = page.report().await;

    page.browser.switch_to_window(older).await.unwrap();
    page.stall().await;
    page.press("Continue").await;
    page.expect(STATUS, "Scored 2 of 6").await;
    page.press("Stop").await;
    for _reloaded in [false, true] {
        page.expect(STATUS, "Scored 6 questions").await;
        assert_eq!(page.report().await, report);
        page.reload().await;
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn the_history_opens_and_removes_runs_and_a_removal_can_be_undone() {
    let page = Page::blank().await;
    for seed in [1, 2] {
        page.go(&edited_link("t5-paraphrase", |experiment| experiment.seed = seed)).await;
        page.run().await;
    }
    page.go("").await;
    page.unfold("History").await;
    let latest = page.text(&format!("({ENTRY})[1]")).await;
    let year = page.script("return `${new Date().getFullYear()}`", vec![]).await;
    for words in ["seed 2: ", "(Paraphrasing)", year.as_str().unwrap()] {
        assert!(latest.contains(words), "{latest}");
    }
    page.click(&format!("({ENTRY})[2]//a")).await;
    page.finish().await;
    assert_eq!(page.experiment().await.seed, 1);
    let report = page.report().await;

    let remove = async || {
        page.click(&format!("({ENTRY})[2]/button[.='Remove']")).await;
        page.find("//button[.='Undo']").await;
        assert!(!page.has_results().await);
    };
    remove().await;
    page.press("Undo").await;
    page.finish().await;
    page.reload().await;
    assert_eq!(page.report().await, report);

    page.unfold("History").await;
    remove().await;
    page.reload().await;
    page.find("//details[summary='History'][count(p) = 1]").await;
    assert!(!page.has_results().await);
}

#[tokio::test(flavor = "multi_thread")]
async fn an_entry_shows_its_own_run_and_not_a_report_of_the_same_experiment() {
    let page = Page::open(&golden("llama-stories").link).await;
    page.run().await;
    let report = page.report().await;
    let mut shorter = report.clone();
    shorter["results"].as_array_mut().unwrap().truncate(2);
    page.drop_files(&[("shorter.json", &shorter.to_string())]).await;
    page.expect(STATUS, "From a file. Stopped after 2 of 6").await;
    page.unfold("History").await;
    page.click(&format!("{ENTRY}//a")).await;
    page.expect(STATUS, "Scored 6 questions").await;
    assert_eq!(page.report().await, report);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_comparison_is_one_entry_and_says_when_it_is_unfinished() {
    let page = Page::open(&edited_link("llama-stories", |experiment| experiment.limit = Some(2))).await;
    page.run().await;
    page.unfold("Your own model").await;
    page.select("Compare with", "tiny-t5-tied").await;
    page.stall().await;
    page.press("Continue").await;
    page.expect(STATUS, "Scored 1 of 2").await;
    page.press("Stop").await;
    page.expect(STATUS, "Unfinished: 1 of 2 models done, and 3 of 4 questions in all.").await;
    page.find("//h2[starts-with(., 'So far')]").await;
    let comparison = page.experiment().await;

    page.go("").await;
    page.find(ENTRY).await;
    page.unfold("History").await;
    assert_eq!(page.count(ENTRY).await, 1);
    page.click(&format!("{ENTRY}//a[starts-with(., 'A comparison of 2 models')]")).await;
    page.expect(STATUS, "Unfinished").await;
    assert_eq!(page.experiment().await, comparison);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_stopped_run_from_before_a_correction_is_shown_and_never_continued() {
    let old = golden("llama-stories").link;
    let experiment = TextExperiment::from_link(&old).unwrap();
    let page = Page::open(&old).await;
    assert_eq!(page.text("//p[@class='note correction']").await, experiment.correction().unwrap());
    page.run().await;
    let results = page.report().await["results"].as_array().unwrap()[..2].to_vec();
    let record = json!({
        "fragment": old[1..], "caption": "", "finding": "", "planned": 6, "finished": 2,
        "device": {"gpu": false, "description": "the CPU"}, "saved_at": 0,
    });
    store(&page, "brittle", json!({"record": record, "results": results})).await;

    page.go(&old).await;
    page.expect(STATUS, "Stopped after 2 of 6").await;
    assert_eq!(page.count("//button[.='Continue']").await, 0);
    page.press("Run").await;
    page.expect(STATUS, "Scored 6 questions").await;
    assert_eq!(page.experiment().await, experiment.versioned());
    assert_eq!(page.count("//p[@class='note correction']").await, 1);
    page.find(&format!("{ENTRY}[contains(., '2 of 6')][../p[contains(., '6 of 6')]]")).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_run_saved_in_format_1_opens_whole() {
    let saved: Value =
        serde_json::from_slice(&std::fs::read(fixture("golden/saved-run-1.json")).unwrap()).unwrap();
    let page = Page::blank().await;
    store(&page, "brittle", saved).await;

    let golden = golden("t5-own-file");
    page.go(&golden.link).await;
    page.expect(STATUS, "Scored 4 questions").await;
    golden.assert_has(&page.samples().await, &golden.queries());
    page.expect("//p[@class='note']", "1 question left out").await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_run_that_cannot_be_saved_goes_on_and_the_page_says_so() {
    let page = Page::open(&golden("llama-chat").link).await;
    page.script("IDBObjectStore.prototype.put = () => { throw new Error('no quota'); };", vec![]).await;
    page.run().await;
    page.expect("//p", "would not save the run").await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_run_on_images_saved_in_format_1_opens_whole() {
    let report: Value =
        serde_json::from_slice(&std::fs::read(fixture("released/images-1-scenes.json")).unwrap()).unwrap();
    // That format keeps a run as its report file has it, with the results apart.
    let mut run = report["runs"][0].clone();
    let results = std::mem::replace(&mut run["results"], json!([]));
    let fragment = report["link"].as_str().unwrap().split_once('#').unwrap().1;
    let record = json!({
        "fragment": fragment, "caption": "", "finding": "", "planned": 4, "finished": 4,
        "device": run["device"], "saved_at": 0.0, "rest": run.to_string(),
    });
    let page = Page::blank().await;
    store(&page, "brittle-images", json!({"record": record, "results": results})).await;

    page.go(&format!("images.html#{fragment}")).await;
    let opened = page.report().await;
    assert_eq!(opened["results"], report["runs"][0]["results"]);
    for field in ["accuracy", "delta", "p"] {
        let figure = &opened["conditions"][1][field];
        assert!(figure.is_number(), "{field}");
        assert_eq!(*figure, report["summaries"][0]["conditions"][1][field], "{field}");
    }
}
