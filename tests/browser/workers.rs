//! A run on the CPU is shared between workers, with the result of one.

use brittle_base::model::Precision;

use crate::offline::until_stored;
use crate::page::{Page, STATUS, edited_link};

/// Starts a run of a tiny model as if the machine had `cores`. Each step takes at least 0.2 s.
async fn start(page: &Page, cores: usize, prelude: &str) {
    page.go(&edited_link("llama-stories", |experiment| experiment.limit = Some(120))).await;
    page.host().worker_prelude = format!(
        "const wait = self.setTimeout; self.setTimeout = (then, delay) => wait(then, delay || 200);
        {prelude}"
    );
    page.pretend("hardwareConcurrency", cores as f64).await;
    page.use_device("CPU").await;
    page.press("Run").await;
    page.find("//button[.='Stop']").await;
}

async fn samples(page: &Page) -> String {
    page.expect(STATUS, "Scored 120 questions").await;
    page.samples().await
}

#[tokio::test(flavor = "multi_thread")]
async fn helpers_change_no_score_download_nothing_and_may_be_lost() {
    let page = Page::blank().await;
    // Without a cache, a helper can only have its files from the lead.
    let uncached = "Cache.prototype.put = () => Promise.reject(new Error('no quota'));";
    start(&page, 1, uncached).await;
    let alone = samples(&page).await;
    assert_eq!((page.requests("/worker.js"), page.requests(".bin")), (1, 1));

    start(&page, 3, uncached).await;
    page.expect(STATUS, "on 3 CPU cores").await;
    assert_eq!(samples(&page).await, alone);
    assert_eq!((page.requests("/worker.js"), page.requests(".bin")), (4, 2));

    // Each helper crashes in its second share.
    let crash = "const post = self.postMessage;
        let isHelper = false, shares = 0;
        self.addEventListener('message', ({ data }) => isHelper ||= Boolean(data.Load?.origin.Lent));
        self.postMessage = (event) =>
            isHelper && event.Scored && ++shares > 1
                ? reportError(new Error('out of memory'))
                : post(event);";
    start(&page, 3, crash).await;
    page.expect(STATUS, "CPU cores").await;
    page.expect(STATUS, "of 120 on the CPU").await;
    assert_eq!(samples(&page).await, alone);
}

#[tokio::test(flavor = "multi_thread")]
async fn the_workers_get_every_item_while_the_pages_timers_stall_as_in_a_hidden_tab() {
    let page = Page::open(&edited_link("llama-stories", |experiment| experiment.limit = Some(120))).await;
    page.use_device("CPU").await;
    let stall = "const post = Worker.prototype.postMessage, wait = window.setTimeout, held = [];
        let sent = 0;
        Worker.prototype.postMessage = function (command) {
            post.call(this, command);
            sent += command.Start?.items.length ?? 0;
            window.setTimeout = sent < 120 ? (then) => held.push(then) : wait;
            if (sent === 120) held.splice(0).forEach((then) => wait(then));
        };";
    page.script(stall, vec![]).await;
    page.press("Run").await;
    assert_eq!(samples(&page).await.lines().count(), 6 * 120);
}

#[tokio::test(flavor = "multi_thread")]
async fn the_service_worker_lets_workers_share_weights_which_changes_no_score() {
    // It counts the shared bytes that the page passes on to its helpers.
    let spy = "const post = Worker.prototype.postMessage;
        window.sharedBytes = 0;
        Worker.prototype.postMessage = function (message) {
            for (const [, bytes] of message instanceof Map ? message.values() : []) {
                window.sharedBytes += bytes.buffer instanceof SharedArrayBuffer ? bytes.length : 0;
            }
            post.call(this, message);
        };";
    let page = Page::blank().await;
    page.host().site_version = Some(1);
    let link = edited_link("flan-t5-small", |experiment| {
        experiment.precision = Precision::Fast;
        experiment.limit = Some(60);
    });
    let mut runs = Vec::new();
    for is_isolated in [false, true] {
        page.go(&link).await;
        assert_eq!(page.script("return crossOriginIsolated", vec![]).await, is_isolated);
        page.pretend("hardwareConcurrency", 2.0).await;
        page.script(spy, vec![]).await;
        page.press("Run").await;
        page.expect(STATUS, "on 2 CPU cores").await;
        page.expect(STATUS, "Scored 60 questions").await;
        let megabytes = page.script("return sharedBytes / 1e6", vec![]).await.as_f64().unwrap();
        assert!(if is_isolated { megabytes > 90.0 } else { megabytes == 0.0 }, "{megabytes}");
        runs.push(page.samples().await);
        until_stored(&page).await;
    }
    assert_eq!(runs[0], runs[1]);
}
