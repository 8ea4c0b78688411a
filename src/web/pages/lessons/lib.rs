//! Brittle's page for lessons. It runs nothing itself: an experiment is one of the other pages, in a frame.

mod compose;
mod device;
mod fields;
mod frame;

mod lesson;
mod list;
mod share;
mod storage;
mod trial;
mod work;

use std::rc::Rc;

use brittle_lessons::lesson::experiment;
use brittle_lessons::link::LessonLink;
use brittle_ui::browser;
use brittle_ui::view::problems::Problem;
use gloo::events::EventListener;
use gloo::utils::{document_element, window};
use yew::prelude::*;

use crate::compose::{Compose, Draft};

/// Before a lesson's fragment, this opens a copy of it for editing.
const EDIT: &str = "edit:";
/// The fragment of a lesson that is still to be written.
const NEW: &str = "new";

/// The view that a fragment asks for.
fn route(fragment: &str) -> Result<Html, String> {
    let compose = |draft: Draft| html! { <Compose {draft} address={fragment.to_owned()} /> };
    Ok(match (fragment, fragment.strip_prefix(EDIT)) {
        ("", _) => list::view(),
        ("device", _) => html! { <device::DeviceCheck /> },
        (NEW, _) => compose(Draft::of_experiment("")),
        (_, Some(lesson)) => compose(Draft::of_lesson(LessonLink::open(lesson)?.1)),
        _ if experiment(fragment).is_ok() => compose(Draft::of_experiment(fragment)),
        _ => match LessonLink::open(fragment)? {
            (LessonLink { lesson: source, work: Some(work) }, lesson) => {
                html! { <work::HandedIn {source} lesson={Rc::new(lesson)} {work} /> }
            }
            (LessonLink { lesson: source, .. }, lesson) => {
                html! { <lesson::View {source} lesson={Rc::new(lesson)} /> }
            }
        },
    })
}

#[component]
fn App() -> Html {
    let fragment = use_state(browser::fragment);
    use_effect_with((), {
        let fragment = fragment.setter();
        move |()| {
            let listener = EventListener::new(&window(), "hashchange", move |_| {
                fragment.set(browser::fragment());
                document_element().set_scroll_top(0);
            });
            move || drop(listener)
        }
    });
    let content = route(&fragment).unwrap_or_else(
        |message| html! { <><Problem {message} cure={Html::default()} />{ list::view() }</> },
    );
    // With a key, nothing that was typed or chosen is carried to the next lesson.
    html! { <><div class="teaching" key={fragment.as_str()}>{ content }</div></> }
}

/// Draws the page.
#[wasm_bindgen::prelude::wasm_bindgen(start)]
pub fn start() {
    brittle_ui::start::<App>();
}
