//! What leaves the page, and the way back from lm-evaluation-harness.

use brittle_ui::view::exports;
use gloo::utils::document;
use wasm_bindgen::JsCast;
use web_sys::HtmlInputElement;
use yew::html::Scope;
use yew::prelude::*;

use super::controls::{Pick, file_button};
use crate::app::{App, FileMsg, Msg, Purpose};

/// The id of the field that names the model of a log.
const MODEL_FIELD: &str = "logged-model";

pub fn view(app: &App, link: &Scope<App>) -> Html {
    let on_reports = link.callback(|files| Msg::File(FileMsg::Given(files, Purpose::Compare)));
    let (on_save, has_probes) = (link.callback(|own| Msg::File(FileMsg::Save(own))), app.probing.is_wanted());
    html! {
        if !app.runs().is_empty() && !app.runner.is_running() {
            { exports::view(["Save prompts and scores", "data"], has_probes, on_save, on_reports) }
        }
    }
}

pub fn harness(app: &App, link: &Scope<App>) -> Html {
    let on_logs = link.callback(|files| {
        let model = document()
            .get_element_by_id(MODEL_FIELD)
            .map(|field| field.unchecked_into::<HtmlInputElement>().value());
        Msg::File(FileMsg::Given(files, Purpose::Import(model.unwrap_or_default())))
    });
    html! {
        <>
            <p class="help">
                { "lm-evaluation-harness can run the same prompts on vLLM or several GPUs. The task’s README has the command; its logs come back into these charts." }
            </p>
            <button disabled={app.setup.ready.is_err()} onclick={link.callback(|_| Msg::File(FileMsg::SaveTask))}>{ "Save a task for the harness" }</button>
            <div class="ask">
                <label class="field"><span>{ "The model that it ran" }</span><input id={MODEL_FIELD} placeholder="Qwen/Qwen2.5-72B" /></label>
                { file_button("Open its logs", Pick::Json, on_logs) }
            </div>
        </>
    }
}
