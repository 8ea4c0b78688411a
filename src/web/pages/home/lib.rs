//! Brittle's home page. Its words and its gallery are in `index.html`, so that they paint first.

mod demo;
mod recorded;

use brittle_ui::browser;
use gloo::events::EventListener;
use yew::prelude::*;

#[component]
fn App() -> Html {
    html! { <><demo::LiveDemo /><recorded::Recorded /></> }
}

/// Draws the page, unless the address holds a link for another.
#[wasm_bindgen::prelude::wasm_bindgen(start)]
pub fn start() {
    EventListener::new(&gloo::utils::window(), "hashchange", |_| _ = browser::hand_over(0)).forget();
    if !browser::hand_over(0) {
        brittle_ui::start::<App>();
    }
}
