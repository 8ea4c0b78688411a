//! The Run button and progress.

use brittle_base::format::count;
use brittle_ui::browser;
use brittle_ui::view::status::{self, Toolbar, download_note, progress};
use yew::html::Scope;
use yew::prelude::*;

use crate::app::{App, Msg};

pub fn view(app: &App, link: &Scope<App>) -> Html {
    let experiment = &app.setup.experiment;
    let shown = app.run_of(&app.shown()).map(|run| {
        (&**run, run.summary.experiment.model.name(), count(run.summary.conditions[0].n, "question"))
    });
    let bar = Toolbar {
        // Class names are taken as their field is left, which a press of Run does.
        can_run: app.can_run() || app.awaits_class_names().is_some(),
        models: experiment.each().map(|own| app.usable_model(&own, &[])).collect(),
        runs: app.runs(),
        shown,
        items: "questions",
        link: brittle_base::link::encode(&browser::site(), experiment),
        on_control: link.callback(Msg::Control),
    };
    status::view(bar, &app.runner, &app.desk)
}

/// What the editor says beside its button.
pub fn of_question(app: &App) -> String {
    match (app.runner.phase().filter(|_| app.runner.is_asking()), &app.runner.failure) {
        (Some(phase), _) => progress(&app.runner, phase).0,
        (None, Some(failure)) => failure.message.clone(),
        (None, None) => download_note(&[app.usable_model(&app.shown(), &[])]).unwrap_or_default(),
    }
}
