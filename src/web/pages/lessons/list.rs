//! Every lesson, and what else a lecturer needs.

use brittle_lessons::catalog::{LessonEntry, REGISTRY, Topic};
use yew::prelude::*;

pub fn view() -> Html {
    let topic = |(topic, heading): (Topic, &str)| {
        html! { <section><h2>{ heading }</h2><ul class="tiles">{ for REGISTRY.iter().filter(|own| own.topic == topic).map(card) }</ul></section> }
    };
    html! {
        <>
            <div class="topics">{ for Topic::ALL.map(topic) }</div>
            <section>
                <h2>{ "For the lecturer" }</h2>
                <ul class="tiles">
                    <li class="panel">
                        <a href="#new">{ "Make your own lesson" }</a>
                        <p class="help">{ "Any experiment, with your text and only the controls that you pick, as a link and a QR code." }</p>
                    </li>
                    <li class="panel">
                        <a href="#device">{ "Check this device" }</a>
                        <p class="help">{ "What will run here, how fast, and whether it works without a network." }</p>
                    </li>
                </ul>
            </section>
        </>
    }
}

pub fn download(entry: &LessonEntry) -> String {
    if entry.megabytes == 0 {
        "No model to download".into()
    } else {
        format!("A model of {} MB", entry.megabytes)
    }
}

fn card(entry: &LessonEntry) -> Html {
    html! { <li class="panel"><a href={format!("#{}", entry.id)}>{ entry.lesson().title }</a><p class="help">{ download(entry) }</p></li> }
}
