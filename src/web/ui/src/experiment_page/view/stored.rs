//! What the browser keeps between visits: runs and models.

use brittle_base::format::megabytes;
use js_sys::{Date, JSON};
use yew::prelude::*;

use crate::archive::Record;
use crate::experiment_page::{Control, ExperimentPage, SubjectPage};
use crate::history::{Action, Entry};
use crate::library::Library;
use crate::services::ServiceMessage;
use crate::view::controls::quiet_button;
use crate::view::notes::removable;

impl<P: SubjectPage> ExperimentPage<P> {
    pub(super) fn stored(&self) -> Html {
        let runs = self.runner.history.saved.iter().map(|entry| self.history_row(entry));
        let models = self.services.library.iter().flat_map(Library::stored).map(|(entry, size)| {
            let card = entry.card.clone();
            let name = format!("{}{}", card.model.name(), card.precision.suffix());
            let on_remove = self.services.on_message.reform(move |()| ServiceMessage::Forget(card.clone()));
            let button = quiet_button("Remove", format!("Remove {name}"), on_remove);
            removable(&format!("{name} · {}", megabytes(size)), button)
        });
        html! {
            <>
                { folded_list("History", runs.collect()) }
                { folded_list("Models stored in this browser", models.collect()) }
            </>
        }
    }

    fn history_row(&self, entry: &Entry) -> Html {
        let on = |action: Action| self.on_control(Control::History(action, entry.fragment.clone()));
        let Record { caption, finding, .. } = &entry.records[0];
        if entry.is_removed {
            let undo = quiet_button("Undo", "Undo the removal".into(), on(Action::Undo));
            return removable(&format!("Removed: {caption}"), undo);
        }
        let model_count = entry.members.len();
        let mut lines = Vec::new();
        if model_count > 1 {
            lines.push(format!("A comparison of {model_count} models"));
        }
        for Record { caption, planned, finished, .. } in &entry.records {
            lines.push(format!("{caption}: {finished} of {planned}"));
        }
        html! {
            <p class="stored">
                <span>
                    <a href={format!("#{}", entry.fragment)} onclick={on(Action::Open).reform(drop)}>
                        { lines.join("\n") }
                    </a>
                    <span class="help">{ format!("{} · {}", date(entry.saved_at()), entry.settings) }</span>
                    if model_count == 1 { <span class="help">{ finding }</span> }
                </span>
                { quiet_button("Remove", format!("Remove {caption}"), on(Action::Remove)) }
            </p>
        }
    }
}

/// A time in seconds since 1970, in the visitor's time zone.
fn date(seconds: f64) -> String {
    let style = JSON::parse(r#"{"dateStyle":"medium","timeStyle":"short"}"#).expect("it is JSON");
    Date::new(&(seconds * 1000.0).into()).to_locale_string("en-GB", &style).into()
}

fn folded_list(title: &'static str, rows: Vec<Html>) -> Html {
    html! { if !rows.is_empty() { <details><summary>{ title }</summary>{ for rows }</details> } }
}
