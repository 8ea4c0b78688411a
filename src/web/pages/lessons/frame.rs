//! An experiment's own page, in a frame. That page marks each control with `data-control`, and the words of a
//! finished result with `data-finding`, which holds the id of any but the headline; `www/view.js` hides the
//! controls that are not wanted.

use brittle_base::link::page_of;
use brittle_lessons::review::{HEADLINE, PageFindings};
use gloo::timers::callback::Interval;
use wasm_bindgen::JsCast;
use web_sys::{HtmlElement, HtmlIFrameElement};
use yew::prelude::*;

/// The time between two looks at the frame.
const POLL_MS: u32 = 200;

/// What the frame shows.
#[derive(Clone, Default, PartialEq)]
pub struct FrameState {
    /// The fragment of its experiment, as that is set now.
    pub link: String,
    pub findings: PageFindings,
    /// The names of all its controls, hidden or not.
    pub controls: Vec<String>,
}

#[derive(PartialEq, Properties)]
pub struct Props {
    /// The fragment of a checked link.
    pub link: String,
    /// The names of the controls that stay. Without this, all do.
    pub show: Option<Vec<String>>,
    pub on_seen: UseStateSetter<FrameState>,
}

/// What the frame shows, and the height of its content in pixels, once it has loaded.
fn look(frame: &NodeRef) -> Option<(FrameState, f64)> {
    let document = frame.cast::<HtmlIFrameElement>()?.content_document()?;
    let select = |selector: &str| {
        let list = document.query_selector_all(selector).ok().into_iter();
        list.flat_map(|list| {
            (0..list.length()).filter_map(move |index| Some(list.get(index)?.unchecked_into::<HtmlElement>()))
        })
    };
    let mut controls = Vec::new();
    for name in select("[data-control]").filter_map(|control| control.get_attribute("data-control")) {
        if !controls.contains(&name) {
            controls.push(name);
        }
    }
    let finding = |marked: HtmlElement| {
        let id = marked.get_attribute("data-finding").filter(|id| !id.is_empty());
        (id.unwrap_or(HEADLINE.into()), marked.inner_text())
    };
    let findings = PageFindings(select("[data-finding]").map(finding).collect());
    let link = document.location()?.hash().ok()?.strip_prefix('#')?.into();
    Some((FrameState { link, findings, controls }, document.body()?.get_bounding_client_rect().height()))
}

#[component]
pub fn Frame(Props { link, show, on_seen }: &Props) -> Html {
    let node = use_node_ref();
    let height = use_state_eq(|| 400);
    use_effect_with((), {
        let node = node.clone();
        let height = height.setter();
        let on_seen = on_seen.clone();
        move |()| {
            let polling = Interval::new(POLL_MS, move || {
                if let Some((seen, content_height)) = look(&node) {
                    height.set(content_height.ceil() as u32 + 1);
                    on_seen.set(seen);
                }
            });
            move || drop(polling)
        }
    });
    let show = show.as_ref().map(|names| format!("&show={}", js_sys::encode_uri_component(&names.join("|"))));
    let src =
        format!("{}?embed{}#{link}", page_of(link).expect("the link was checked"), show.unwrap_or_default());
    let height = height.to_string();
    html! { <iframe ref={node} class="experiment" title="The experiment" {src} {height} /> }
}
