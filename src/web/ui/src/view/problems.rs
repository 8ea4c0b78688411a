//! The box that says what stands in the user's way.

use web_sys::Element;
use yew::prelude::*;

/// Something that keeps a run from starting.
#[derive(PartialEq, Properties)]
pub struct Obstacle {
    pub message: String,
    /// The controls that offer a way to go on, if there is one.
    pub cure: Html,
}

/// Scrolls into view when it appears, since its cause may be a control or a drop far down the page.
#[component]
pub fn Problem(Obstacle { message, cure }: &Obstacle) -> Html {
    let node = use_node_ref();
    use_effect_with((message.clone(), node.clone()), |(_, node)| {
        let screen_height = gloo::utils::document_element().client_height().into();
        if let Some(element) = node.cast::<Element>()
            && !(0.0..screen_height).contains(&element.get_bounding_client_rect().top())
        {
            element.scroll_into_view();
        }
    });
    html! { <div ref={node} class="problem" role="alert"><p>{ message }</p>{ cure.clone() }</div> }
}
