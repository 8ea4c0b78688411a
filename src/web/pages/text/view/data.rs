//! The choice of data, and how its questions are put.

use brittle_base::data::hub::HubSet;
use brittle_base::data::{DataRef, Source};
use brittle_base::format::count;
use brittle_text::data::Builtin;
use brittle_text::experiment::Prompt;
use brittle_text::query::Scoring;
use brittle_ui::hub;
use yew::html::Scope;
use yew::prelude::*;

use super::controls::{Number, Offer, Pick, ask, file_button, select};
use super::settings::offer;
use crate::app::{App, FileMsg, Msg, Purpose};
use crate::state::{DataSet, Edit};

pub fn view(app: &App, link: &Scope<App>) -> Html {
    let (experiment, current) = (&app.setup.experiment, app.setup.current());
    let is_current = |pin: &DataRef| current.is_some_and(|set| set.pin == *pin);
    let builtin = Builtin::ALL.map(|set| Offer {
        label: format!("{}{}", if set.is_task() { "Task: " } else { "" }, set.label),
        chosen: current.and_then(|current| current.pin.builtin()).is_some_and(|own| own.id == set.id),
        choose: link.callback(move |()| Msg::File(FileMsg::Builtin(set))),
    });
    let given = || app.setup.data.iter().map(|set| &set.pin).filter(|pin| pin.source != Source::Builtin);
    let own = given().map(|pin| offer(link, pin.label(), is_current(pin), Edit::Data(pin.clone())));
    let remote =
        HubSet::ALL.into_iter().filter(|set| given().all(|pin| !set.is_at(&pin.name))).map(|set| Offer {
            label: format!("{} (downloads from {})", set.label, hub::host()),
            chosen: false,
            choose: link.callback(move |()| Msg::File(FileMsg::Hub(set.id.into()))),
        });
    let pinned = &experiment.data;
    let missing = current
        .is_none()
        .then(|| offer(link, format!("{} (missing)", pinned.name), true, Edit::Data(pinned.clone())));
    let prompt = experiment.options;
    let scorings = Scoring::ALL.map(|scoring| {
        offer(link, scoring.label(), scoring == prompt.scoring, Edit::Prompt(Prompt { scoring, ..prompt }))
    });
    let intake = app.intake.as_ref().filter(|intake| intake.gave(pinned));
    let preview = intake.and_then(|intake| intake.preview.as_ref());
    let warnings = preview.map(|(_, preview)| preview.notes.warnings()).unwrap_or_default();
    let on_files = link.callback(|files| Msg::File(FileMsg::Given(files, Purpose::Open)));
    let on_limit = link.callback(|limit| Msg::Edit(Edit::Limit(limit)));
    html! {
        <>
            <div class="row">
                { select("Data", builtin.into_iter().chain(own).chain(missing).chain(remote)) }
                <Number label="How many" value={experiment.limit} min=1 placeholder="all" on_change={on_limit} />
            </div>
            <p class="help">{ current.map(help).unwrap_or_default() }</p>
            { for warnings.into_iter().map(|(_, warning)| html! { <p class="note warning">{ warning }</p> }) }
            if current.is_none_or(|set| set.items.iter().any(|item| item.form.is_choice())) {
                { select("Scored by", scorings) }
                <p class="help">{ prompt.scoring.help() }</p>
            }
            <div class="drop">
                { file_button("Use your own file", Pick::Data, on_files.clone()) }
                { file_button("Use a folder of files", Pick::Folder, on_files) }
                <span class="help">{ "or drop them here: CSV, JSON, xlsx, Parquet or a report" }</span>
            </div>
            <details class="aside">
                <summary>{ "Another data set on the Hub" }</summary>
                { ask("A file’s address", "hf://datasets/OWNER/NAME/test.parquet", "Download", link.callback(|name| Msg::File(FileMsg::Hub(name)))) }
            </details>
        </>
    }
}

fn help(DataSet { pin, items }: &DataSet) -> String {
    let questions = count(items.len(), "question");
    match (pin.builtin(), pin.source) {
        (Some(set), _) => set.help.into(),
        (None, Source::Hub) => {
            format!("{questions}. {}", HubSet::at(&pin.name).map_or("From the Hub.", |set| set.help))
        }
        (None, _) => format!("{questions} from your file, which stays on this device."),
    }
}
