//! A stop or a crash loses nothing.

use crate::golden::json_lines;
use crate::page::{ALERT, Page, STATUS, edited_link, golden};

#[tokio::test(flavor = "multi_thread")]
async fn stop_keeps_what_was_scored_and_continue_goes_on_from_there() {
    let page = Page::open(&edited_link("llama-stories", |experiment| experiment.limit = Some(20))).await;
    // The worker pauses for a second between steps, which leaves time to press Stop.
    page.host().worker_prelude =
        "const wait = self.setTimeout; self.setTimeout = (then, delay) => wait(then, delay || 1000);".into();
    page.use_device("CPU").await;
    page.press("Run").await;
    page.find("//table[caption='So far']").await;
    page.press("Stop").await;
    page.expect(STATUS, "Stopped after").await;
    page.find("//h2[starts-with(., 'So far')][not(@data-finding)]").await;
    assert_eq!(page.count("//table[caption='Results']").await, 0);
    let kept = page.samples().await;
    let finished = page.report().await["finished"].as_u64().unwrap();
    assert!((1..20).contains(&finished) && json_lines(&kept).len() as u64 == 6 * finished);

    page.press("Continue").await;
    page.expect(STATUS, "Scored 20 questions").await;
    let resumed = page.samples().await;
    page.press("Run").await;
    page.expect(STATUS, "Scored 20 questions").await;
    assert!(resumed.starts_with(&kept));
    assert_eq!(page.samples().await, resumed);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_crashed_worker_becomes_a_message_and_the_run_goes_on() {
    let golden = golden("llama-stories");
    let page = Page::open(&golden.link).await;
    // It crashes in the pause between steps, which unlike a download's timers has no delay.
    page.host().worker_prelude = "const wait = self.setTimeout;
        self.setTimeout = (then, delay) =>
            delay ? wait(then, delay) : reportError(new Error('out of memory'));"
        .into();
    page.use_device("CPU").await;
    page.press("Run").await;
    let message = page.expect(ALERT, "The engine crashed").await;
    assert!(message.contains("out of memory") && message.contains("kept: 1 question"), "{message}");

    page.host().worker_prelude.clear();
    page.press("Try again").await;
    page.expect(STATUS, "Scored 6 questions").await;
    golden.assert_matches(&page.samples().await);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_second_run_that_fails_leaves_the_first_result() {
    let golden = golden("llama-chat");
    let page = Page::open(&golden.link).await;
    page.run().await;
    page.host().worker_prelude = "throw new Error('no engine today');".into();
    page.use_device("CPU").await;
    page.press("Run").await;
    page.expect(ALERT, "no engine today").await;
    golden.assert_matches(&page.samples().await);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_double_tap_on_run_stop_or_continue_is_one_press() {
    let page = Page::open(&golden("llama-stories").link).await;
    let double_tap = async |label: &str| {
        let button = page.find(&format!("//button[.='{label}' and not(@disabled)]")).await;
        page.browser.action_chain().double_click_element(&button).perform().await.unwrap();
    };
    page.stall().await;
    double_tap("Run").await;
    page.expect(STATUS, "Scored 1 of 6").await;
    double_tap("Stop").await;
    page.expect(STATUS, "Stopped after 1 of 6").await;
    page.reload().await;
    double_tap("Continue").await;
    page.expect(STATUS, "Scored 6 questions").await;
}
