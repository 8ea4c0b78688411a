//! The choices on the left.

use brittle_core::data::{Builtin, DataRef, Source};
use brittle_core::experiment::Prompt;
use brittle_core::format::{count, megabytes};
use brittle_core::message::DeviceChoice;
use brittle_core::model::Precision;

use brittle_core::query::Scoring;
use yew::html::Scope;
use yew::prelude::*;

use super::controls::{Number, Offer, file_button, segments, select};
use super::{changes, stored};
use crate::app::{App, Msg};
use crate::library::{Library, usual_precision};
use crate::state::Edit;

pub fn view(app: &App, link: &Scope<App>) -> Html {
    html! {
        <fieldset class="settings" aria-label="Settings" disabled={app.runner.is_running()}>
            <section>
                <h2>{ "Pick a model" }</h2>
                { model(app, link) }
            </section>
            <section>
                <h2>{ "Give it questions" }</h2>
                { data(app, link) }
            </section>
            <section>
                <h2>{ "Change what should not matter" }</h2>
                { changes::view(app, link) }
            </section>
            <details>
                <summary>{ "Expert settings" }</summary>
                { expert(app, link) }
            </details>
            { stored::view(app, link) }
        </fieldset>
    }
}

pub fn offer(link: &Scope<App>, label: impl Into<String>, chosen: bool, edit: Edit) -> Offer {
    Offer { label: label.into(), chosen, choose: link.callback(move |()| Msg::Edit(edit.clone())) }
}

fn model(app: &App, link: &Scope<App>) -> Html {
    let experiment = &app.setup.experiment;
    let library = app.library.as_ref();
    let models = library.map(Library::models).unwrap_or_default().into_iter().map(|model| {
        let chosen = *model == experiment.model;
        let precision = if chosen { experiment.precision } else { usual_precision(model) };
        let size =
            library.and_then(|library| library.find(model, precision)).map_or(0, |entry| entry.card.size());
        let label = format!("{} · {}", model.name(), megabytes(size));
        offer(link, label, chosen, Edit::Model(model.clone(), precision))
    });
    let precisions = Precision::ALL.map(|precision| {
        let edit = Edit::Model(experiment.model.clone(), precision);
        offer(link, precision.label(), precision == experiment.precision, edit)
    });
    let prompt = experiment.prompt;
    let scorings = Scoring::ALL.map(|scoring| {
        offer(link, scoring.label(), scoring == prompt.scoring, Edit::Prompt(Prompt { scoring, ..prompt }))
    });
    html! {
        <>
            { select("Model", models) }
            <p class="help">{ app.model().map_or("", |entry| &entry.card.note) }</p>
            { segments("Weights", precisions) }
            <p class="help">{ experiment.precision.help() }</p>
            { select("Scored by", scorings) }
            <p class="help">{ prompt.scoring.help() }</p>
        </>
    }
}

fn data(app: &App, link: &Scope<App>) -> Html {
    let current = app.setup.current();
    let builtin = |pin: &DataRef| Builtin::find(&pin.name).filter(|_| pin.source == Source::Builtin);
    let sets = app.setup.data.iter().map(|set| {
        let label = builtin(&set.pin).map_or(set.pin.name.as_str(), |builtin| builtin.label);
        offer(link, label, current.is_some_and(|current| current.pin == set.pin), Edit::Data(set.pin.clone()))
    });
    let pinned = &app.setup.experiment.data;
    let missing = current
        .is_none()
        .then(|| offer(link, format!("{} (missing)", pinned.name), true, Edit::Data(pinned.clone())));
    let help = current.map(|set| match builtin(&set.pin) {
        Some(builtin) => builtin.help.into(),
        None => format!("{} from your file, which stays on this device.", count(set.items.len(), "question")),
    });
    let on_limit = link.callback(|limit| Msg::Edit(Edit::Limit(limit)));
    html! {
        <>
            <div class="row">
                { select("Data", sets.chain(missing)) }
                <Number label="How many" value={app.setup.experiment.limit} min=1 placeholder="all" on_change={on_limit} />
            </div>
            <p class="help">{ help.unwrap_or_default() }</p>
            <div class="drop">
                { file_button("Use your own file", link.callback(Msg::File)) }
                <span class="help">{ "or drop it here: CSV, TSV or JSON Lines" }</span>
            </div>
        </>
    }
}

fn expert(app: &App, link: &Scope<App>) -> Html {
    let experiment = &app.setup.experiment;
    let prompt = experiment.prompt;
    let devices =
        [(DeviceChoice::Auto, "Automatic"), (DeviceChoice::Gpu, "WebGPU"), (DeviceChoice::Cpu, "CPU")].map(
            |(device, label)| Offer {
                label: label.into(),
                chosen: device == app.runner.device,
                choose: link.callback(move |()| Msg::Device(device)),
            },
        );
    let toggle_chat = link.callback(move |_| {
        Msg::Edit(Edit::Prompt(Prompt { chat_template: !prompt.chat_template, ..prompt }))
    });
    let on_seed = link.callback(|seed: Option<u32>| Msg::Edit(Edit::Seed(seed.unwrap_or(0))));
    html! {
        <>
            <div class="row">
                { select("Device", devices) }
                <Number label="Seed" value={experiment.seed} min=0 placeholder="0" on_change={on_seed} />
            </div>
            <label class="check">
                <input type="checkbox" checked={prompt.chat_template} onchange={toggle_chat} />
                { "Use the model’s chat template" }
            </label>
            <dl class="help pins">
                <dt>{ "Model revision" }</dt><dd>{ &experiment.model.revision }</dd>
                <dt>{ "Data SHA-256" }</dt><dd>{ &experiment.data.sha256 }</dd>
            </dl>
        </>
    }
}
