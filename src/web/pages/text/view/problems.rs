//! What stands in the way of a run on text, each with a way to go on.

use brittle_base::data::Source;
use brittle_base::format::quote;
use brittle_base::model::Mismatch;
use brittle_text::data::{Builtin, label};
use brittle_ui::hub;
use brittle_ui::view::controls::{Pick, button, file_button};
use brittle_ui::view::problems::Obstacle;
use web_sys::HtmlInputElement;
use yew::prelude::*;

use crate::readiness::{mismatch, model_awaiting_class_names};
use crate::state::{Blocker, DataMessage, Page};

pub fn of_data(page: &Page) -> Option<Obstacle> {
    let pin = &page.experiment.data;
    Some(match page.subject.setup.ready.as_ref().err()? {
        Blocker::NeedsTask(_) => return None,
        Blocker::NeedsData if pin.source == Source::Hub => page.hub_data_obstacle(&label(pin)),
        Blocker::NeedsData => Obstacle {
            message: format!(
                "This experiment uses the file {}, which a link does not hold. Choose that file or drop it \
                 here; its content is checked against the link.",
                quote(&pin.name)
            ),
            cure: file_button(
                "Choose the file",
                Pick::Data,
                page.subject.on_data.reform(DataMessage::Pinned),
            ),
        },
        Blocker::Settings(message, serving) => {
            let use_it = |builtin: Builtin| {
                button(&format!("Use the {}", builtin.label.to_lowercase()), page.subject.uses(builtin))
            };
            Obstacle { message: message.clone(), cure: serving.map(use_it).unwrap_or_default() }
        }
    })
}

pub fn of_model(page: &Page, index: usize) -> Option<Obstacle> {
    let mismatch = mismatch(page, index)?;
    let cure = if matches!(mismatch, Mismatch::NotLabelled) {
        button(&format!("Download SST-2 from {}", hub::host()), page.on_download("sst2".into()))
    } else if model_awaiting_class_names(page) == Some(index) {
        class_names_field(page)
    } else {
        Html::default()
    };
    Some(Obstacle { message: mismatch.to_string(), cure })
}

fn class_names_field(page: &Page) -> Html {
    let onchange = page.subject.on_data.reform(|event: Event| {
        let field: HtmlInputElement = event.target_unchecked_into();
        DataMessage::NameClasses(field.value())
    });
    html! {
        <label class="field">
            <span>{ "The classes’ names, with commas between them" }</span>
            <input ref={&page.subject.class_names_field} placeholder="negative, positive" {onchange} />
        </label>
    }
}
