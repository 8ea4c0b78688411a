//! The Run button and progress.

use std::rc::Rc;

use brittle_base::format::{duration, megabytes};
use yew::prelude::*;

use super::controls::button;
use super::share::CopyLink;
use crate::browser::now;
use crate::desk::Desk;
use crate::engine::Phase;
use crate::library::Entry;
use crate::runner::{Control, Run, Runner};

/// What only a page can say of its experiment.
pub struct Toolbar<'a, R> {
    pub can_run: bool,
    /// Each model, if it can be used.
    pub models: Vec<Option<&'a Entry>>,
    /// Those of their runs that have results.
    pub runs: Vec<Rc<R>>,
    /// The run that is shown or running, with its model's name and what it has scored, such as "9 images".
    pub shown: Option<(&'a R, &'a str, String)>,
    /// What the items are, such as "images".
    pub items: &'static str,
    pub link: String,
    pub on_control: Callback<Control>,
}

pub fn view<R: Run>(bar: Toolbar<R>, runner: &Runner<R>, desk: &Desk) -> Html {
    let (running, press) =
        (runner.is_running(), |control: Control| bar.on_control.reform(move |()| control.clone()));
    // A single question to a loaded model is over too soon to show.
    let phase = runner.phase().filter(|&phase| running || phase != Phase::Loaded);
    let is_done = bar.runs.iter().filter(|run| run.is_complete()).count() == bar.models.len();
    let stopped_early = phase.is_none() && !is_done && bar.runs.iter().any(|run| run.can_continue());
    let (text, share) = match (phase, &desk.errand) {
        (Some(phase), _) => progress(runner, phase),
        (None, Some(errand)) => (errand.status.clone(), None),
        (None, None) => (idle(&bar), None),
    };
    let text = match bar.shown.as_ref().filter(|_| running && bar.models.len() > 1) {
        Some((_, name, _)) => format!("{name}: {text}"),
        None => text,
    };
    let resumable = stopped_early && bar.can_run && runner.failure.is_none();
    let stop = match phase {
        Some(Phase::Loaded) => Some("Stop"),
        _ => (phase.is_some() || desk.errand.is_some()).then_some("Cancel"),
    };
    // While it runs, Run and Continue are only marked as disabled. They keep the keyboard's focus, and Stop
    // does not come to lie under the pointer.
    let is_busy = running.then_some("true");
    html! {
        <div class="toolbar">
            <button
                class={classes!("run", (!resumable).then_some("primary"))}
                disabled={!bar.can_run && !running && !desk.is_correcting()}
                aria-disabled={is_busy}
                onclick={press(Control::Run).reform(drop)}
            >
                { "Run" }
            </button>
            if resumable || running && runner.is_resumed {
                <button class="primary" aria-disabled={is_busy} onclick={press(Control::Resume).reform(drop)}>{ "Continue" }</button>
            }
            { stop.map(|label| button(label, press(Control::Stop))).unwrap_or_default() }
            <div class="status">
                // Progress changes too often to be read aloud.
                <p role="status" aria-live={if phase.is_some() { "off" } else { "polite" }}>{ text }</p>
                if phase.is_some() {
                    <progress aria-label="Progress" value={share.map(|share| share.to_string())} />
                }
            </div>
            <CopyLink link={bar.link.clone()} />
        </div>
    }
}

/// Marks a finding that rests on a part of the items. Whoever stops on seeing it makes its p too small.
pub fn so_far(is_provisional: bool) -> Html {
    html! { if is_provisional { <span class="so-far">{ "So far" }</span> } }
}

/// What using these models would download, if all can be used and that is anything.
pub fn download_note(models: &[Option<&Entry>]) -> Option<String> {
    let mut sizes: Vec<(String, u64)> = Vec::new();
    for &model in models {
        let (host, size) = (model?.host(), model?.to_download);
        match sizes.iter_mut().find(|(known, _)| *known == host) {
            Some((_, sum)) => *sum += size,
            None => sizes.extend((size > 0).then_some((host, size))),
        }
    }
    let parts: Vec<_> =
        sizes.iter().map(|(host, size)| format!("{} from {host}", megabytes(*size))).collect();
    (!parts.is_empty()).then(|| format!("Downloads {}, then runs on this device.", parts.join(" and ")))
}

fn idle<R: Run>(Toolbar { models, runs, shown, items, .. }: &Toolbar<R>) -> String {
    let is_from_file = shown.as_ref().is_some_and(|(run, ..)| run.is_from_file());
    let origin = if is_from_file { "From a file. " } else { "" };
    // Continuing with another model may take a download.
    let further = download_note(models).filter(|_| models.len() > 1 && !is_from_file);
    let further = further.map(|note| format!(" {note}")).unwrap_or_default();
    let (complete, all) = (runs.iter().filter(|run| run.is_complete()).count(), models.len());
    if all > 1 && complete < all && !runs.is_empty() {
        let finished: usize = runs.iter().map(|run| run.progress().0).sum();
        let planned = all * runs[0].progress().1;
        return format!(
            "{origin}Unfinished: {complete} of {all} models done, and {finished} of {planned} {items} in all.{further}"
        );
    }
    let scored =
        shown.as_ref().and_then(|(run, _, scored)| Some((run, scored, run.record().device?.description)));
    let Some((run, scored, device)) = scored else {
        let ready = match models[..] {
            _ if models.iter().any(Option::is_none) => "",
            [Some(model)] if model.card.files.is_empty() => "The model trains and runs on this device.",
            _ => "The model is stored in this browser, and runs on this device.",
        };
        return download_note(models).unwrap_or(ready.into());
    };
    let (finished, planned) = run.progress();
    if run.is_complete() {
        format!("{origin}Scored {scored} on {device}.{further}")
    } else {
        format!("{origin}Stopped after {finished} of {planned} {items}, scored on {device}.")
    }
}

/// What is going on, and the share of it that is done.
pub fn progress<R: Run>(runner: &Runner<R>, phase: Phase) -> (String, Option<f64>) {
    let left = |seconds: Option<f64>| {
        seconds.map(|seconds| format!(", about {} left", duration(seconds))).unwrap_or_default()
    };
    match (phase, runner.active().map(|run| run.progress())) {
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
        (Phase::Training(done), _) => ("Training the model…".into(), Some(f64::from(done) / 100.0)),
        (Phase::Loaded, Some((finished, planned))) => {
            let device = match runner.workers() {
                None => String::new(),
                Some((_, true)) => " on WebGPU".into(),
                Some((..=1, _)) => " on the CPU".into(),
                Some((workers, _)) => format!(" on {workers} CPU cores"),
            };
            let text = format!("Scored {finished} of {planned}{device}{}", left(runner.seconds_left()));
            (text, Some(finished as f64 / planned as f64))
        }
    }
}
