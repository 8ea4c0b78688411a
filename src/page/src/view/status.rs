//! The Run button and progress.

use brittle_core::format::{count, duration, megabytes, quote};
use yew::html::Scope;
use yew::prelude::*;

use super::controls::button;
use super::share::CopyLink;
use crate::app::{App, Msg};
use crate::browser::{self, now};
use crate::engine::Phase;
use crate::state::Run;

pub fn view(app: &App, link: &Scope<App>) -> Html {
    let run = app.runner.run_of(&app.setup.experiment).map(|run| &**run);
    let phase = app.runner.phase();
    let stopped_early =
        phase.is_none() && run.is_some_and(|run| !run.results.is_empty() && !run.is_complete());
    let (text, share) = match phase {
        Some(phase) => progress(app, phase, run.filter(|_| app.runner.is_running())),
        None => (idle(app, run), None),
    };
    let resumable = stopped_early && app.can_run() && app.runner.failure.is_none();
    let second = match phase {
        Some(Phase::Loaded) => Some(button("Stop", link.callback(|()| Msg::Stop))),
        Some(_) => Some(button("Cancel", link.callback(|()| Msg::Stop))),
        None => resumable.then(|| html! { <button class="primary" onclick={link.callback(|_| Msg::Resume)}>{ "Continue" }</button> }),
    };
    // While it runs, Run is only marked as disabled, so that it keeps the keyboard's focus.
    let running = app.runner.is_running();
    html! {
        <div class="toolbar">
            <button
                class={classes!("run", (!resumable).then_some("primary"))}
                disabled={!app.can_run() && !running}
                aria-disabled={running.then_some("true")}
                onclick={link.callback(|_| Msg::Run)}
            >
                { "Run" }
            </button>
            { second.unwrap_or_default() }
            <div class="status">
                // Progress changes too often to be read aloud.
                <p role="status" aria-live={if phase.is_some() { "off" } else { "polite" }}>{ text }</p>
                if phase.is_some() {
                    <progress aria-label="Progress" value={share.map(|share| share.to_string())} />
                }
            </div>
            <CopyLink link={brittle_core::link::encode(&browser::site(), &app.setup.experiment)} />
        </div>
    }
}

/// What the editor says beside its button.
pub fn of_question(app: &App) -> String {
    match (app.runner.phase().filter(|_| app.runner.is_scoring_question()), &app.runner.failure) {
        (Some(phase), _) => progress(app, phase, None).0,
        (None, Some(failure)) => failure.message.clone(),
        (None, None) => download_note(app).unwrap_or_default(),
    }
}

fn download_note(app: &App) -> Option<String> {
    let model = app.usable_model().filter(|model| model.to_download > 0)?;
    Some(format!(
        "Downloads {} from {}, then runs on this device.",
        megabytes(model.to_download),
        model.origin()
    ))
}

fn idle(app: &App, run: Option<&Run>) -> String {
    if let Some(name) = app.runner.reading() {
        return format!("Reading {}…", quote(&name));
    }
    match run
        .map(|run| &run.summary)
        .and_then(|summary| Some((summary, &summary.device.as_ref()?.description)))
    {
        Some((summary, device)) if summary.finished == summary.planned => {
            format!("Scored {} on {device}.", count(summary.conditions[0].n, "question"))
        }
        Some((summary, device)) => format!(
            "Stopped after {} of {} questions, scored on {device}.",
            summary.finished, summary.planned
        ),
        None if app.usable_model().is_none() => String::new(),
        None => download_note(app)
            .unwrap_or_else(|| "The model is stored in this browser, and runs on this device.".into()),
    }
}

/// What is going on, and the share of it that is done.
fn progress(app: &App, phase: Phase, run: Option<&Run>) -> (String, Option<f64>) {
    let left = |seconds: Option<f64>| {
        seconds.map(|seconds| format!(", about {} left", duration(seconds))).unwrap_or_default()
    };
    match (phase, run.map(|run| &run.summary)) {
        (Phase::Starting, _) => ("Starting the engine and checking the device…".into(), None),
        (Phase::Downloading { done, total, since }, _) => {
            let (elapsed, gained) = (now() - since.0, done - since.1);
            let seconds = (elapsed > 0.5 && gained > 0)
                .then(|| elapsed / gained as f64 * total.saturating_sub(done) as f64);
            let text = format!(
                "Downloading the model: {} of {}{}",
                megabytes(done),
                megabytes(total),
                left(seconds)
            );
            (text, Some(done as f64 / total.max(1) as f64))
        }
        (Phase::Retrying(seconds), _) => {
            (format!("The server is busy or out of reach. Trying again in {seconds} s…"), None)
        }
        (Phase::Loading, _) => ("Loading the model…".into(), None),
        (Phase::Loaded, None) => ("Scoring…".into(), None),
        (Phase::Loaded, Some(summary)) => {
            let device = match (summary.device.as_ref().map(|device| device.gpu), app.runner.workers()) {
                (None, _) => String::new(),
                (Some(true), _) => " on WebGPU".into(),
                (Some(false), ..=1) => " on the CPU".into(),
                (Some(false), workers) => format!(" on {workers} CPU cores"),
            };
            let text = format!(
                "Scored {} of {}{device}{}",
                summary.finished,
                summary.planned,
                left(app.runner.seconds_left())
            );
            (text, Some(summary.finished as f64 / summary.planned as f64))
        }
    }
}
