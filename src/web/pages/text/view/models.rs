//! The choice of models.

use brittle_base::format::megabytes;
use brittle_base::model::{ModelRef, Precision};
use brittle_eval::experiment::MAX_MODELS;
use brittle_ui::desk::ModelMsg;
use brittle_ui::hub;
use brittle_ui::library::Library;
use yew::html::Scope;
use yew::prelude::*;

use super::controls::{Offer, Pick, ask, file_button, segments, select};
use super::settings::offer;
use crate::app::{App, Msg, usual_precision};
use crate::state::Edit;

pub fn view(app: &App, link: &Scope<App>) -> Html {
    let (experiment, library) = (&app.setup.experiment, app.desk.library.as_ref());
    let (on_offer, first) = (library.map(Library::models).unwrap_or_default(), app.model(experiment));
    let label = |model: &ModelRef, precision| {
        let size =
            library.and_then(|library| library.find(model, precision)).map_or(0, |entry| entry.card.size());
        format!("{} · {}", model.name(), megabytes(size))
    };
    let set = |place, model: &ModelRef, precision| Edit::Model(place, Some((model.clone(), precision)));
    let models = on_offer.iter().map(|&model| {
        let chosen = first.is_some_and(|entry| entry.card.model == *model);
        let precision = if chosen || !experiment.others.is_empty() {
            experiment.precision
        } else {
            usual_precision(model)
        };
        offer(link, label(model, precision), chosen, set(0, model, precision))
    });
    let precisions = Precision::ALL.map(|precision| {
        offer(link, precision.label(), precision == experiment.precision, Edit::Precision(precision))
    });
    let others = (1..).zip(&experiment.others).map(|(place, (model, precision))| {
        let name = format!("{}{}", model.name(), precision.suffix());
        let onclick = link.callback(move |_| Msg::Edit(Edit::Model(place, None)));
        html! {
            <p class="stored">
                { format!("and {name}") }
                <button class="quiet" aria-label={format!("Remove {name} from the experiment")} {onclick}>{ "Remove" }</button>
            </p>
        }
    });
    // A fair comparison has one precision.
    let (count, precision) = (experiment.models().count(), experiment.precision);
    let is_new = |model: &&&ModelRef| experiment.models().all(|own| own != (**model, precision));
    let rivals = on_offer
        .iter()
        .filter(is_new)
        .map(|&model| offer(link, label(model, precision), false, set(count, model, precision)));
    let nothing = Offer { label: "no further model".into(), chosen: true, choose: Callback::noop() };
    html! {
        <>
            { select("Model", models) }
            <p class="help">{ first.map_or("", |entry| &entry.card.note) }</p>
            { segments("Weights", precisions) }
            <p class="help">{ experiment.precision.help() }</p>
            { for others }
            <details class="aside">
                <summary>{ "Your own model, or several" }</summary>
                { ask("Any model on the Hub", "Qwen/Qwen2.5-0.5B", "Look it up", link.callback(|name| Msg::Model(ModelMsg::LookUp(0, name)))) }
                <p class="help">
                    { format!("T5, Llama, Qwen2, Qwen3 or GPT-2, or a BERT, DistilBERT or RoBERTa classifier. This asks {}; the weights wait for Run.", hub::host()) }
                </p>
                { file_button("Use a model’s folder", Pick::Folder, link.callback(|files| Msg::Model(ModelMsg::Folder(0, files)))) }
                <p class="help">{ "Your browser may speak of uploading, but the files stay on this device." }</p>
                if count < MAX_MODELS { { select("Compare with", [nothing].into_iter().chain(rivals)) } }
            </details>
        </>
    }
}
