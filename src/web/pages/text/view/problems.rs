//! Whatever stands in a run's way, each with a way to go on.

use brittle_base::format::quote;
use brittle_base::model::Mismatch;
use brittle_text::TextExperiment;
use brittle_text::data::Builtin;
use brittle_ui::hub;
use brittle_ui::view::problems::{self, Obstacle, Problems, missing_model};
use web_sys::HtmlInputElement;
use yew::html::Scope;
use yew::prelude::*;

use super::controls::{Pick, button, file_button};
use super::probes;
use crate::app::{App, FileMsg, Msg, Purpose};
use crate::state::{Blocker, Edit};

pub fn view(app: &App, link: &Scope<App>) -> Html {
    let models = app.setup.experiment.each().enumerate().map(|(place, own)| model(app, link, place, &own));
    let own = Problems {
        obstacles: [blocker(app, link)].into_iter().chain(models).flatten().collect(),
        runs: app.runs(),
        item: "question",
        on_data: link.callback(|pin| Msg::Edit(Edit::Data(pin))),
        on_control: link.callback(Msg::Control),
    };
    html! {
        <>
            { problems::view(own, &app.runner, &app.desk) }
            if app.runs().is_empty() { { probes::unworkable(&app.shortfalls()) } }
            if let Some(correction) = &app.correction { <p class="note correction">{ correction }</p> }
        </>
    }
}

fn download(link: &Scope<App>, what: &str, name: String) -> Html {
    let label = format!("Download {what} from {}", hub::host());
    button(&label, link.callback(move |()| Msg::File(FileMsg::Hub(name.clone()))))
}

fn blocker(app: &App, link: &Scope<App>) -> Option<Obstacle> {
    let pin = &app.setup.experiment.data;
    Some(match (app.setup.ready.as_ref().err()?, pin.hub_file()) {
        (Blocker::NeedsTask(_), _) => return None,
        (Blocker::NeedsData, Some(file)) => Obstacle {
            message: format!(
                "This experiment uses {} from the Hub. Its content is checked against the link.",
                quote(&pin.label())
            ),
            cure: download(link, "it", file.path().into()),
        },
        (Blocker::NeedsData, None) => Obstacle {
            message: format!(
                "This experiment uses the file {}, which a link does not hold. Choose that file or drop it here; its content is checked against the link.",
                quote(&pin.name)
            ),
            cure: file_button(
                "Choose the file",
                Pick::Data,
                link.callback(|files| Msg::File(FileMsg::Given(files, Purpose::Pinned))),
            ),
        },
        (Blocker::Settings(message, cure), _) => {
            let cure = cure.map(|set: Builtin| {
                let label = format!("Use the {}", set.label.to_lowercase());
                button(&label, link.callback(move |()| Msg::File(FileMsg::Builtin(set))))
            });
            Obstacle { message: message.clone(), cure: cure.unwrap_or_default() }
        }
    })
}

fn model(app: &App, link: &Scope<App>, place: usize, own: &TextExperiment) -> Option<Obstacle> {
    app.desk.library.as_ref()?;
    let Some(entry) = app.model(own) else { return Some(missing_model(&app.desk, place, &own.model)) };
    let name = quote(own.model.name());
    if let Some(refusal) = entry.refusal(own.precision) {
        let message =
            format!("{name}: {refusal} Pick a smaller model or 8-bit weights, or use the command line.");
        return Some(Obstacle { message, cure: Html::default() });
    }
    let mismatch = entry.card.check(own, &app.setup.ready.as_ref().ok()?.items).err()?;
    let cure = match mismatch {
        Mismatch::NotLabelled => Some(download(link, "SST-2", "sst2".into())),
        _ => (app.awaits_class_names() == Some(place)).then(|| class_names(app, link)),
    };
    Some(Obstacle { message: format!("{name}: {mismatch}"), cure: cure.unwrap_or_default() })
}

fn class_names(app: &App, link: &Scope<App>) -> Html {
    let onchange = link.callback(|event: Event| {
        Msg::File(FileMsg::NameClasses(event.target_unchecked_into::<HtmlInputElement>().value()))
    });
    html! {
        <label class="field">
            <span>{ "The classes’ names, with commas between them" }</span>
            <input ref={&app.class_names_field} placeholder="negative, positive" {onchange} />
        </label>
    }
}
