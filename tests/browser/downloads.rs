//! Bad networks, and the browser's cache of models.

use crate::page::{ALERT, Page, STATUS, edited_link, golden};
use crate::server::{Seen, Weights};

/// The `Range` header of each request for weights.
fn ranges_asked(page: &Page) -> Vec<Option<String>> {
    page.seen().into_iter().filter(Seen::is_for_weights).map(|request| request.range).collect()
}

#[tokio::test(flavor = "multi_thread")]
async fn wrong_bytes_are_reported_and_never_cached() {
    let golden = golden("llama-chat");
    let page = Page::blank().await;
    for weights in [Weights::LoginPage, Weights::Corrupt] {
        page.go(&golden.link).await;
        page.host().weights = weights;
        page.press("Run").await;
        page.expect(ALERT, "does not match its checksum").await;
    }
    page.host().weights = Weights::Serve;
    page.press("Try again").await;
    page.finish().await;
    golden.assert_matches(&page.samples().await);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_download_cut_halfway_goes_on_whether_or_not_the_host_serves_ranges() {
    let golden = golden("llama-chat");
    for ranges in [true, false] {
        let page = Page::open(&golden.link).await;
        page.host().weights = Weights::CutOnce { ranges };
        page.run().await;
        golden.assert_matches(&page.samples().await);
        let half =
            crate::golden::fixture("models/tiny-llama/model.safetensors").metadata().unwrap().len() / 2;
        assert_eq!(ranges_asked(&page), [None, Some(format!("bytes={half}-"))]);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_stalled_download_is_taken_up_again() {
    let page = Page::open(&golden("llama-chat").link).await;
    page.host().weights = Weights::StallOnce;
    page.run().await;
    assert!(matches!(ranges_asked(&page)[..], [None, Some(_)]));
}

/// The number of entries in one of the browser's caches.
async fn entries(page: &Page, cache: &str) -> u64 {
    let script = "return caches.open(arguments[0]).then((cache) => cache.keys()).then((keys) => keys.length)";
    page.script(script, vec![cache.into()]).await.as_u64().unwrap()
}

#[tokio::test(flavor = "multi_thread")]
async fn a_download_goes_on_after_a_reload_and_leaves_no_pieces() {
    let golden = golden("llama-chat");
    let page = Page::open(&golden.link).await;
    page.host().weights = Weights::StallOnce;
    page.press("Run").await;
    let has_piece = async || page.requests(".bin") == 1 && entries(&page, "brittle-unfinished").await > 0;
    page.until_true("a stored piece", has_piece).await;
    page.go(&golden.link).await;
    page.run().await;
    golden.assert_matches(&page.samples().await);
    assert!(matches!(ranges_asked(&page)[..], [None, Some(_)]));
    assert_eq!(entries(&page, "brittle-unfinished").await, 0);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_stored_file_that_is_damaged_is_downloaded_again() {
    let page = Page::open(&edited_link("llama-chat", |experiment| experiment.seed += 1)).await;
    page.run().await;
    let zero_the_ends = "return caches.open('brittle-models').then(async (cache) => {
        for (const key of await cache.keys()) {
            const bytes = new Uint8Array(await (await cache.match(key)).arrayBuffer());
            await cache.put(key, new Response(bytes.fill(0, -100)));
        }
    })";
    page.script(zero_the_ends, vec![]).await;
    let golden = golden("llama-chat");
    page.go(&golden.link).await;
    page.run().await;
    golden.assert_matches(&page.samples().await);
    assert_eq!(page.requests(".bin"), 2);
}

#[tokio::test(flavor = "multi_thread")]
async fn the_hub_gets_no_referer_its_window_is_waited_out_and_shards_are_one_table() {
    let page = Page::open_with_hub(&golden("llama-chat").link).await;
    page.script("navigator.storage.persist = async () => (window.hasAsked = true)", vec![]).await;
    page.host().hub_refusals = 1;
    page.unfold("Another data set").await;
    page.enter("A file’s address", "hf://datasets/team/shards/test-00000-of-00002.csv").await;
    page.expect(STATUS, "answered 429. Trying again in 2 s").await;
    page.expect("//p[@class='caption']", "team/shards/test-*-of-00002.csv").await;
    assert!(page.experiment().await.data.name.contains(crate::hub_files::COMMIT));
    assert_eq!(page.requests(".csv"), 2);
    page.run().await;
    for request in page.seen().iter().filter(|request| request.is_for_hub() || request.is_for_weights()) {
        assert!(!request.has_referer, "{request:?}");
    }
    assert_eq!(page.script("return window.hasAsked", vec![]).await, true);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_busy_host_is_waited_for_but_not_for_ever() {
    let page = Page::open(&golden("llama-chat").link).await;
    page.host().weights = Weights::Busy(11);
    page.press("Run").await;
    page.expect(STATUS, "Trying again in 1 s").await;
    page.expect(ALERT, "answered 429").await;
    assert_eq!(page.requests(".bin"), 10);
    page.press("Try again").await;
    page.finish().await;
    assert_eq!(page.requests(".bin"), 12);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_stored_model_is_listed_and_can_be_removed() {
    let page = Page::open(&golden("llama-chat").link).await;
    page.run().await;
    page.click("//summary[.='Models stored in this browser']").await;
    page.click("//button[@aria-label='Remove tiny-llama']").await;
    page.expect("//form", "Downloads 0.1 MB").await;
    assert_eq!(page.count("//summary[.='Models stored in this browser']").await, 0);
}

#[tokio::test(flavor = "multi_thread")]
async fn two_tabs_can_download_and_run_at_once() {
    let golden = golden("llama-chat");
    let page = Page::blank().await;
    let tabs = [page.browser.window().await.unwrap(), page.browser.new_tab().await.unwrap()];
    page.host().weights = Weights::Busy(2);
    for tab in &tabs {
        page.browser.switch_to_window(tab.clone()).await.unwrap();
        page.go(&golden.link).await;
        page.press("Run").await;
    }
    for tab in tabs {
        page.browser.switch_to_window(tab).await.unwrap();
        page.finish().await;
        golden.assert_matches(&page.samples().await);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn without_storage_the_model_runs_uncached_and_the_page_says_so() {
    let page = Page::open(&golden("llama-chat").link).await;
    page.host().worker_prelude = "Cache.prototype.put = () => Promise.reject(new Error('no quota'));".into();
    page.run().await;
    page.expect("//p", "would not store the model").await;
}
