//! Ignores the second half of a double tap if the first half changed the button, as when Play becomes Pause.

use gloo::events::{EventListener, EventListenerOptions};
use gloo::utils::window;
use wasm_bindgen::JsCast;
use web_sys::{Element, MouseEvent};

/// The buttons that become their own opposite.
const GUARDED: &str = ".toolbar button, .stored button";
/// The most milliseconds between the halves of a finger's double tap, which not every browser counts itself.
const MAX_INTERVAL: f64 = 400.0;
/// The most pixels between them.
const MAX_DISTANCE: i32 = 30;

/// Guards the page for as long as it is open.
pub fn guard() {
    let has_touch = window().navigator().max_touch_points() > 0;
    let mut last: Option<(String, MouseEvent)> = None;
    let on_click = move |event: &web_sys::Event| {
        let button = event.target().and_then(|target| target.dyn_into::<Element>().ok());
        let button = button.filter(|target| target.matches(GUARDED) == Ok(true));
        let Some(label) = button.and_then(|button| button.text_content()) else { return };
        let click: &MouseEvent = event.unchecked_ref();
        let follows = |first: &MouseEvent| {
            let distance =
                (click.client_x() - first.client_x()).abs() + (click.client_y() - first.client_y()).abs();
            let is_quick = click.time_stamp() - first.time_stamp() < MAX_INTERVAL;
            // A key's press has a count of 0.
            click.detail() > 1 || has_touch && click.detail() == 1 && is_quick && distance < MAX_DISTANCE
        };
        if last.as_ref().is_some_and(|(first_label, first)| label != *first_label && follows(first)) {
            event.stop_propagation();
        } else {
            last = Some((label, click.clone()));
        }
    };
    let options = EventListenerOptions::run_in_capture_phase();
    EventListener::new_with_options(&window(), "click", options, on_click).forget();
}
