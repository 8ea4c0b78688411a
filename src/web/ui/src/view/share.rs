//! Copy link.

use web_sys::HtmlInputElement;
use yew::prelude::*;

use crate::browser;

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
        let (link, offered) = (link.clone(), offered.clone());
        move |_| {
            let (link, offered) = (link.clone(), offered.clone());
            wasm_bindgen_futures::spawn_local(async move {
                let copied = browser::copy(&link).await;
                offered.set(Some((link, copied)));
            });
        }
    };
    let onfocus = |event: FocusEvent| event.target_unchecked_into::<HtmlInputElement>().select();
    html! {
        <>
            <button data-control="Copy link" {onclick}>{ "Copy link" }</button>
            if let Some((_, copied)) = offered.as_ref().filter(|(offered, _)| offered == link) {
                <div class="share">
                    <input aria-label="Link" readonly=true value={link.clone()} {onfocus} />
                    <p class="help" aria-live="polite">
                        <strong>{ if *copied { "Copied. " } else { "Copy the link from this box. " } }</strong>
                        if help.is_empty() {
                            { "It pins all that decides the result, the seed included. " }
                            <a href={format!("lessons.html{}", link.trim_start_matches(|own| own != '#'))} target="_blank">{ "Make a lesson of it" }</a>
                            { "." }
                        } else { { *help } }
                        if browser::is_loopback() {
                            { " This address means “my own computer”, so whoever opens it needs Brittle running there too." }
                        }
                    </p>
                </div>
            }
        </>
    }
}
