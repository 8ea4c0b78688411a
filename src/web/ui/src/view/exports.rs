//! What a finished run can be saved as.

use brittle_eval::export::Document;
use gloo::file::File;
use yew::prelude::*;

use super::controls::{Pick, button, file_button};

/// `samples` names the button for every query, and `data` what a report does not need.
pub fn view(
    [samples, data]: [&str; 2],
    has_probes: bool,
    on_save: Callback<Document>,
    on_reports: Callback<Vec<File>>,
) -> Html {
    let documents = [
        ("Save report", Document::Report),
        (samples, Document::Samples),
        ("Save results as CSV", Document::Conditions),
        ("Save answers as CSV", Document::Items),
    ];
    let documents =
        documents.into_iter().chain(has_probes.then_some(("Save probes as JSON", Document::Probes)));
    html! {
        <>
            <div class="actions" data-control="Exports">
                for (label, document) in documents { { button(label, on_save.reform(move |()| document)) } }
                { file_button("Compare with a report", Pick::Json, on_reports) }
            </div>
            <p class="help" data-control="Exports">{ format!("A report opens again without the model or the {data}: drop it on this page.") }</p>
        </>
    }
}
