//! Bad networks, and the browser's cache of models.

use crate::page::{ALERT, Page, STATUS, golden};
use crate::server::Weights;

#[tokio::test(flavor = "multi_thread")]
async fn wrong_bytes_are_reported_and_never_cached() {
    let golden = golden("llama-chat");
    let page = Page::open("").await;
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
        page.press("Run").await;
        page.finish().await;
        golden.assert_matches(&page.samples().await);
        let half =
            crate::golden::fixture("models/tiny-llama/model.safetensors").metadata().unwrap().len() / 2;
        assert_eq!(page.host().ranges, [None, Some(format!("bytes={half}-"))]);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_busy_host_is_waited_for_but_not_for_ever() {
    let page = Page::open(&golden("llama-chat").link).await;
    page.host().weights = Weights::Busy(6);
    page.press("Run").await;
    page.expect(STATUS, "Trying again in 1 s").await;
    page.expect(ALERT, "answered 429").await;
    assert_eq!(page.requests(".bin"), 4);
    page.press("Try again").await;
    page.finish().await;
    assert_eq!(page.requests(".bin"), 7);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_stored_model_is_listed_and_can_be_removed() {
    let page = Page::open(&golden("llama-chat").link).await;
    page.press("Run").await;
    page.finish().await;
    page.click("//summary[.='Models stored in this browser']").await;
    page.click("//button[@aria-label='Remove tiny-llama']").await;
    page.expect("//form", "Downloads 0.1 MB").await;
    assert_eq!(page.count("//summary[.='Models stored in this browser']").await, 0);
}

#[tokio::test(flavor = "multi_thread")]
async fn two_tabs_can_download_and_run_at_once() {
    let golden = golden("llama-chat");
    let page = Page::open("").await;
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
    page.press("Run").await;
    page.finish().await;
    page.expect("//p", "would not store the model").await;
}
