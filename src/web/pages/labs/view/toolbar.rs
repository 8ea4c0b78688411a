//! Play, step and reset, with where the training stands.

use brittle_base::device::DeviceChoice;
use brittle_ui::browser;
use brittle_ui::view::controls::button;
use brittle_ui::view::problems::Problem;
use brittle_ui::view::share::CopyLink;
use yew::prelude::*;

use crate::state::Msg;
use crate::training::{Control, Training};

fn on_press(send: &Callback<Msg>, control: Control) -> Callback<()> {
    send.reform(move |()| Msg::Control(control))
}

pub fn view(training: &Training, send: &Callback<Msg>) -> Html {
    let Training { record, is_playing, failure, .. } = training;
    let steps = record.plan.steps;
    let action = match record.next_step() {
        _ if *is_playing => "Pause",
        _ if record.has_diverged() || failure.is_some() => "Start again",
        Some(_) => "Play",
        None => "Train on",
    };
    let status = match record.step {
        Some(step) => format!("Step {step} of {steps}, on {}.", training.device_description()),
        None if training.is_waiting() => "Getting ready…".into(),
        None => format!("{steps} steps, which train on this device."),
    };
    let steps_done = record.step.unwrap_or(0);
    html! {
        <div class="toolbar">
            <button class="run primary" onclick={on_press(send, Control::PlayOrPause).reform(drop)}>
                { action }
            </button>
            { button("Step", on_press(send, Control::Step)) }
            { button("Reset", on_press(send, Control::Reset)) }
            <div class="status">
                // Progress changes too often to be read aloud.
                <p role="status" aria-live={if *is_playing { "off" } else { "polite" }}>{ status }</p>
                <progress aria-label="Progress" max={steps.to_string()} value={steps_done.to_string()} />
            </div>
            <CopyLink link={record.plan.link(&browser::site())} />
            <button
                data-control="Exports"
                disabled={record.step.is_none()}
                onclick={send.reform(|_| Msg::Save)}
            >
                { "Save curves" }
            </button>
        </div>
    }
}

/// Why the engine stopped, if it did, with the offer of the CPU if a GPU may be the cause.
pub fn failure(training: &Training, send: &Callback<Msg>) -> Html {
    let Some(message) = training.failure.clone() else { return Html::default() };
    let may_be_gpu = training.device_choice == DeviceChoice::Gpu
        || training.device.as_ref().is_some_and(|device| device.gpu);
    let use_cpu = on_press(send, Control::UseDevice(DeviceChoice::Cpu));
    let cure = html! { if may_be_gpu { { button("Train on the CPU", use_cpu) } } };
    html! { <Problem {message} {cure} /> }
}
