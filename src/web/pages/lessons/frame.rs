//! An experiment's own page, in a frame. That marks each control with `data-control`, and the words of a finished
//! result with `data-finding`, which holds the id of any but the headline; `www/view.js` hides the controls that are not wanted.

use brittle_base::link::page_of;
use brittle_lessons::review::{HEADLINE, ReviewNotes};
use gloo::timers::callback::Interval;
use wasm_bindgen::JsCast;
use web_sys::{HtmlElement, HtmlIFrameElement};
use yew::prelude::*;

/// The milliseconds between looks at the frame.
const LOOK: u32 = 200;

/// What the frame shows.
#[derive(Clone, Default, PartialEq)]
pub struct Seen {
    /// The fragment of its experiment, as that is set now.
    pub link: String,
    pub findings: ReviewNotes,
    /// The names of all its controls, hidden or not.
    pub controls: Vec<String>,
}

#[derive(PartialEq, Properties)]
pub struct Props {
    /// The fragment of a checked link.
    pub link: String,
    pub show: Option<Vec<String>>,
    pub on_seen: UseStateSetter<Seen>,
}

/// Its height too.
fn look(frame: &NodeRef) -> Option<(Seen, f64)> {
    let document = frame.cast::<HtmlIFrameElement>()?.content_document()?;
    let all = |selector: &str| {
        let found = document.query_selector_all(selector).ok().into_iter();
        found.flat_map(|list| {
            (0..list.length()).filter_map(move |own| Some(list.get(own)?.unchecked_into::<HtmlElement>()))
        })
    };
    let mut controls = Vec::new();
    for name in all("[data-control]").filter_map(|own| own.get_attribute("data-control")) {
        controls.extend((!controls.contains(&name)).then_some(name));
    }
    let finding = |marked: HtmlElement| {
        let id = marked.get_attribute("data-finding").filter(|id| !id.is_empty());
        (id.unwrap_or(HEADLINE.into()), marked.inner_text())
    };
    let findings = ReviewNotes(all("[data-finding]").map(finding).collect());
    let link = document.location()?.hash().ok()?.strip_prefix('#')?.into();
    Some((Seen { link, findings, controls }, document.body()?.get_bounding_client_rect().height()))
}

#[component]
pub fn Frame(Props { link, show, on_seen }: &Props) -> Html {
    let (node, height) = (use_node_ref(), use_state_eq(|| 400));
    use_effect_with((), {
        let (node, height, on_seen) = (node.clone(), height.setter(), on_seen.clone());
        move |()| {
            let looking = Interval::new(LOOK, move || {
                if let Some((seen, own)) = look(&node) {
                    height.set(own.ceil() as u32 + 1);
                    on_seen.set(seen);
                }
            });
            move || drop(looking)
        }
    });
    let show = show.as_ref().map(|names| format!("&show={}", js_sys::encode_uri_component(&names.join("|"))));
    let src =
        format!("{}?embed{}#{link}", page_of(link).expect("the link was checked"), show.unwrap_or_default());
    html! { <iframe ref={node} class="experiment" title="The experiment" {src} height={height.to_string()} /> }
}
