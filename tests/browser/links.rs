//! The address bar follows the experiment, and a link is untrusted.

use crate::page::{ALERT, Page, edited_link, golden};

#[tokio::test(flavor = "multi_thread")]
async fn back_forward_and_reload_restore_the_experiment() {
    let page = Page::open(&golden("t5-paraphrase").link).await;
    page.run().await;
    let first = page.experiment().await;
    page.input("Padding").await.click().await.unwrap();
    page.select("Scored by", "option text").await;
    let last = page.experiment().await;
    assert_eq!(last.perturbations[0].params["how"], "pad");
    assert!(!page.has_results().await, "a result is only shown with its own settings");

    let scoring = async || {
        page.script("return document.querySelector('[aria-label=\"Scored by\"]').value", vec![]).await
    };
    page.browser.back().await.unwrap();
    page.browser.back().await.unwrap();
    page.finish().await;
    assert_eq!((page.experiment().await, scoring().await), (first, "letter".into()));
    assert!(page.input("Paraphrasing").await.is_selected().await.unwrap());

    page.browser.forward().await.unwrap();
    page.browser.forward().await.unwrap();
    for _reloaded in [false, true] {
        page.expect("//p[@class='caption']", "scored by option text").await;
        assert_eq!((page.experiment().await, scoring().await), (last.clone(), "option text".into()));
        assert!(page.input("Padding").await.is_selected().await.unwrap());
        page.browser.refresh().await.unwrap();
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_bad_link_gets_a_clear_message_and_a_working_page() {
    let page = Page::blank().await;
    for (fragment, expected) in [
        (&golden("flan-t5-small").link[..120], "cut short"),
        ("#v99.abc", "newer version"),
        ("#%3Cb%3E", "not a Brittle link"),
    ] {
        page.go(fragment).await;
        page.expect(ALERT, expected).await;
        assert!(page.can_run().await);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_link_cannot_name_a_model_or_data_that_is_not_on_offer() {
    let page = Page::open(&edited_link("flan-t5-small", |experiment| {
        experiment.model.id = "../../<b>elsewhere</b>".into()
    }))
    .await;
    page.expect(ALERT, "does not offer the model “../../<b>elsewhere</b>”").await;
    assert!(!page.can_run().await);
    page.go(&edited_link("flan-t5-small", |experiment| experiment.model.revision = "main".into())).await;
    page.expect(ALERT, "at revision “main”").await;
    page.go(&edited_link("flan-t5-small", |experiment| experiment.data.sha256 = "0".repeat(64))).await;
    page.expect(ALERT, "does not have the built-in data").await;
    assert!(!page.can_run().await);
    assert_eq!(page.requests("/worker.js") + page.requests("config.json"), 0);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_dropped_file_stays_through_back_and_does_not_bind_the_next_after_a_reload() {
    let page = Page::open(&golden("t5-paraphrase").link).await;
    let quiz = "question,reworded,A,B,answer\nWhat barks?,Which one woofs?,a dog,a cat,A\n";
    page.drop_files(&[("quiz.csv", quiz)]).await;
    page.expect("//article", "What barks?").await;
    page.select("Question column", "reworded").await;
    page.expect("//article", "Which one woofs?").await;
    let shows = async |column: &str, question: &str| {
        let chosen =
            async || page.find("//select[@aria-label='Question column']").await.value().await.ok()?;
        page.until(column, async || chosen().await.filter(|chosen| chosen == column)).await;
        page.expect("//article", question).await;
        assert!(page.can_run().await && page.count("//option[contains(., '(missing)')]").await == 0);
    };
    page.browser.back().await.unwrap();
    shows("question", "What barks?").await;
    page.browser.forward().await.unwrap();
    shows("reworded", "Which one woofs?").await;

    page.reload().await;
    page.expect(ALERT, "uses the file “quiz.csv”").await;
    page.drop_files(&[("new.csv", "question,A,B,answer\nWhat is wet?,sand,rain,B\n")]).await;
    page.expect("//article", "What is wet?").await;
    assert!(page.can_run().await && page.count(ALERT).await == 0);
}

#[tokio::test(flavor = "multi_thread")]
async fn settings_that_gave_way_to_other_data_return() {
    let page = Page::open("").await;
    page.enter("How many", "20").await;
    page.expect("//p[@class='sample']", "20 of 240 questions").await;
    page.input("Other nouns").await.click().await.unwrap();
    let before = page.experiment().await;
    for (data, id) in [("Task: Pick", "pick"), ("Task: Commands", "scan"), ("Story problems", "stories")] {
        page.select("Data", data).await;
        page.until_true(data, async || page.experiment().await.data.name == id).await;
        assert_ne!(page.experiment().await.perturbations, before.perturbations);
    }
    page.select("Data", "School questions").await;
    assert_eq!(page.experiment().await, before);

    page.input("Other nouns").await.click().await.unwrap();
    page.press("Use all 240").await;
    assert_eq!(page.experiment().await.limit, None);
}
