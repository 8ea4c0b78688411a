//! Every lesson, and what else a lecturer needs.

use brittle_lessons::catalog::{LessonEntry, REGISTRY, Topic};
use yew::prelude::*;

pub fn view() -> Html {
    let topic = |(topic, heading): (Topic, &str)| {
        let entries = REGISTRY.iter().filter(|entry| entry.topic == topic);
        html! { <section><h2>{ heading }</h2><ul class="tiles">{ for entries.map(card) }</ul></section> }
    };
    let about_new =
        "Any experiment, with your text and only the controls that you pick, as a link and a QR code.";
    let about_device = "What will run here, how fast, and whether it works without a network.";
    html! {
        <>
            <div class="topics">{ for Topic::ALL.map(topic) }</div>
            <section>
                <h2>{ "For the lecturer" }</h2>
                <ul class="tiles">
                    <li class="panel">
                        <a href="#new">{ "Make your own lesson" }</a>
                        <p class="help">{ about_new }</p>
                    </li>
                    <li class="panel">
                        <a href="#device">{ "Check this device" }</a>
                        <p class="help">{ about_device }</p>
                    </li>
                </ul>
            </section>
        </>
    }
}

/// A lesson's title, as a link that opens it.
pub fn link_to(entry: &LessonEntry) -> Html {
    html! { <a href={format!("#{}", entry.id)}>{ entry.lesson().title }</a> }
}

/// What a lesson has to download, in words.
pub fn download(entry: &LessonEntry) -> String {
    if entry.megabytes == 0 {
        "No model to download".into()
    } else {
        format!("A model of {} MB", entry.megabytes)
    }
}

fn card(entry: &LessonEntry) -> Html {
    html! { <li class="panel">{ link_to(entry) }<p class="help">{ download(entry) }</p></li> }
}
