//! The way to lm-evaluation-harness and back.

use brittle_ui::view::controls::{Pick, file_button};
use brittle_ui::view::manual::manual_link;
use brittle_ui::view::notes::help_with;
use gloo::utils::document;
use wasm_bindgen::JsCast;
use web_sys::HtmlInputElement;
use yew::prelude::*;

use crate::state::{DataMessage, Page};

/// The id of the field that names the model of a log.
const MODEL_FIELD: &str = "logged-model";
const HELP: &str = "lm-evaluation-harness can run the same prompts on vLLM or several GPUs. The task’s \
                    README has the command; its logs come back into these charts.";

pub fn view(page: &Page) -> Html {
    let on_data = &page.subject.on_data;
    let on_logs = on_data.reform(|files| {
        let field = document().get_element_by_id(MODEL_FIELD);
        let model = field.map(|field| field.unchecked_into::<HtmlInputElement>().value()).unwrap_or_default();
        DataMessage::ImportLogs { model, files }
    });
    let onclick = on_data.reform(|_| DataMessage::SaveTask);
    let disabled = page.subject.setup.ready.is_err();
    html! {
        <details>
            <summary>{ "Models too large for this device" }</summary>
            { help_with(HELP, manual_link("reference/exports#larger-models")) }
            <button {disabled} {onclick}>{ "Save a task for the harness" }</button>
            <div class="ask">
                <label class="field">
                    <span>{ "The model that it ran" }</span>
                    <input id={MODEL_FIELD} placeholder="Qwen/Qwen2.5-72B" />
                </label>
                { file_button("Open its logs", Pick::Json, on_logs) }
            </div>
        </details>
    }
}
