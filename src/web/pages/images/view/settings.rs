//! The choices on the left.

use brittle_base::format::megabytes;
use brittle_base::model::{ModelRef, Precision};
use brittle_eval::experiment::MAX_MODELS;
use brittle_eval::probe::Medium;
use brittle_image::experiment::Among;
use brittle_ui::desk::ModelMsg;
use brittle_ui::hub;
use brittle_ui::library::Library;
use brittle_ui::runner::Control;
use brittle_ui::view::controls::{Number, Offer, Pick, ask, devices, file_button, select};
use brittle_ui::view::{probes, stored};
use yew::prelude::*;

use super::{Link, changes, data, offer};
use crate::app::{App, Msg};
use crate::edit::Edit;

pub fn view(app: &App, link: &Link) -> Html {
    let experiment = &app.experiment;
    let among = Among::ALL
        .map(|(among, _, label)| offer(link, label, among == experiment.options.among, Edit::Among(among)));
    let on_seed = link.callback(|seed: Option<u32>| Msg::Edit(Edit::Seed(seed.unwrap_or(0))));
    html! {
        <fieldset class="settings" aria-label="Settings" disabled={app.runner.is_running()}>
            <section><h2>{ "Pick a model" }</h2>{ models(app, link) }</section>
            <section><h2>{ "Give it images" }</h2>{ data::view(app, link) }</section>
            <section><h2>{ "Change what should not matter" }</h2>{ changes::view(app, link) }</section>
            { probes::choices(Medium::Images, &experiment.methods(), &app.shortfalls, link.callback(|own| Msg::Edit(Edit::Method(own)))) }
            <details>
                <summary>{ "Expert settings" }</summary>
                <div class="row">
                    { devices(app.runner.device, link.callback(|device| Msg::Control(Control::Device(device)))) }
                    <Number label="Seed" value={experiment.seed} min=0 placeholder="0" on_change={on_seed} />
                </div>
                { select("The model may answer", among) }
                <dl class="help pins">
                    <dt>{ "Model revision" }</dt><dd>{ &experiment.model.revision }</dd>
                    <dt>{ "Data SHA-256" }</dt><dd>{ &experiment.data.sha256 }</dd>
                </dl>
            </details>
            { stored::view(&app.desk, &app.runner.history.saved, link.callback(Msg::Control)) }
        </fieldset>
    }
}

fn models(app: &App, link: &Link) -> Html {
    let (experiment, on_offer) =
        (&app.experiment, app.desk.library.as_ref().map(Library::models).unwrap_or_default());
    let entry = |model| app.desk.model(model, Precision::Exact);
    let choice = |model, place, chosen| {
        let size = match entry(model).map_or(0, |entry| entry.card.size()) {
            0 => "no download".into(),
            size => megabytes(size),
        };
        offer(
            link,
            format!("{} · {size}", ModelRef::name(model)),
            chosen,
            Edit::Model(place, Some(model.clone())),
        )
    };
    let (first, count) = (entry(&experiment.model), experiment.models().count());
    let firsts =
        on_offer.iter().map(|&model| choice(model, 0, first.is_some_and(|entry| entry.card.model == *model)));
    let rivals = on_offer.iter().filter(|&&model| experiment.models().all(|own| own != model));
    let nothing = Offer { label: "no further model".into(), chosen: true, choose: Callback::noop() };
    html! {
        <>
            { select("Model", firsts) }
            <p class="help">{ first.map_or("", |entry| &entry.card.note) }</p>
            for (place, model) in (1..).zip(&experiment.others) {
                <p class="stored">
                    { format!("and {}", model.name()) }
                    <button class="quiet" aria-label={format!("Remove {} from the experiment", model.name())} onclick={link.callback(move |_| Msg::Edit(Edit::Model(place, None)))}>{ "Remove" }</button>
                </p>
            }
            <details class="aside">
                <summary>{ "Your own model, or several" }</summary>
                { ask("Any model on the Hub", "timm/resnet34.a1_in1k", "Look it up", app.desk.on_model.reform(|name| ModelMsg::LookUp(0, name))) }
                <p class="help">{ format!("A ResNet from timm or transformers, or a ViT from transformers. This asks {}; the weights wait for Run.", hub::host()) }</p>
                { file_button("Use a model’s folder", Pick::Folder, app.desk.on_model.reform(|files| ModelMsg::Folder(0, files))) }
                if count < MAX_MODELS {
                    { select("Compare with", [nothing].into_iter().chain(rivals.map(|&model| choice(model, count, false)))) }
                    <p class="help">{ "To rank them by augmented validation, turn that on under “For ranking models”." }</p>
                }
            </details>
        </>
    }
}
