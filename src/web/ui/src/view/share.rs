//! The button that copies a link, and what it says afterwards.

use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::manual::manual_link;
use crate::browser;

const LOOPBACK_NOTE: &str =
    " This address means “my own computer”, so whoever opens it needs Brittle running there too.";

#[derive(PartialEq, Properties)]
pub struct Props {
    pub link: String,
    /// What the link is for, unless it is an experiment's.
    #[prop_or_default]
    pub help: &'static str,
}

#[component]
pub fn CopyLink(Props { link, help }: &Props) -> Html {
    // The link last offered, and whether it reached the clipboard.
    let offered = use_state(|| None::<(String, bool)>);
    let onclick = {
        let link = link.clone();
        let offered = offered.clone();
        move |_| {
            let link = link.clone();
            let offered = offered.clone();
            wasm_bindgen_futures::spawn_local(async move {
                let copied = browser::copy(&link).await;
                offered.set(Some((link, copied)));
            });
        }
    };
    let onfocus = |event: FocusEvent| event.target_unchecked_into::<HtmlInputElement>().select();
    let fragment = link.find('#').map_or("", |start| &link[start..]);
    let lesson_link = format!("lessons.html{fragment}");
    html! {
        <>
            <button data-control="Copy link" {onclick}>{ "Copy link" }</button>
            if let Some((_, copied)) = offered.as_ref().filter(|(offered, _)| offered == link) {
                <div class="share">
                    <input aria-label="Link" readonly=true value={link.clone()} {onfocus} />
                    <p class="help" aria-live="polite">
                        <strong>
                            { if *copied { "Copied. " } else { "Copy the link from this box. " } }
                        </strong>
                        if help.is_empty() {
                            { "It pins all that decides the result, the seed included. " }
                            <a href={lesson_link} target="_blank">{ "Make a lesson of it" }</a>
                            { "." }
                        } else {
                            { *help }
                        }
                        if browser::is_loopback() { { LOOPBACK_NOTE } }
                        { manual_link("reference/links") }
                    </p>
                </div>
            }
        </>
    }
}
