//! A double tap is one press where its first half changes the button, as Play becomes Pause.

use gloo::events::{EventListener, EventListenerOptions};
use gloo::utils::window;
use wasm_bindgen::JsCast;
use web_sys::{Element, PointerEvent};

/// The most milliseconds between the halves of a finger's double tap, which not every browser counts.
const INTERVAL: f64 = 400.0;

/// Holds for as long as the page does.
pub fn guard() {
    let (mut last_label, mut last_time) = (String::new(), f64::NEG_INFINITY);
    let on_click = move |event: &web_sys::Event| {
        let button = event.target().and_then(|target| target.dyn_into::<Element>().ok());
        let button = button.filter(|target| target.tag_name() == "BUTTON");
        let Some(label) = button.and_then(|button| button.text_content()) else { return };
        let is_quick_touch =
            event.dyn_ref::<PointerEvent>().is_some_and(|event| event.pointer_type() == "touch")
                && event.time_stamp() - last_time < INTERVAL;
        let is_second = event.unchecked_ref::<web_sys::UiEvent>().detail() > 1 || is_quick_touch;
        if is_second && label != last_label {
            event.stop_propagation();
        } else {
            (last_label, last_time) = (label, event.time_stamp());
        }
    };
    EventListener::new_with_options(
        &window(),
        "click",
        EventListenerOptions::run_in_capture_phase(),
        on_click,
    )
    .forget();
}
