//! Play, step and reset, with where the training stands.

use brittle_base::device::DeviceChoice;
use brittle_ui::browser;
use brittle_ui::view::controls::button;
use brittle_ui::view::problems::Problem;
use brittle_ui::view::share::CopyLink;
use yew::prelude::*;

use super::Link;
use crate::app::{App, Msg};
use crate::training::{Control, Training};

fn press(link: &Link, control: Control) -> Callback<()> {
    link.callback(move |()| Msg::Control(control))
}

pub fn view(App { training, .. }: &App, link: &Link) -> Html {
    let Training { record, is_playing, failure, .. } = training;
    let (steps, address) = (record.plan.steps, record.plan.link(&browser::site()));
    let action = match record.next_step() {
        _ if *is_playing => "Pause",
        _ if record.has_diverged() || failure.is_some() => "Start again",
        Some(_) => "Play",
        None => "Train on",
    };
    let status = match record.step {
        Some(step) => format!("Step {step} of {steps}, on {}.", training.place()),
        None if training.is_waiting() => "Getting ready…".into(),
        None => format!("{steps} steps, which train on this device."),
    };
    html! {
        <div class="toolbar">
            <button class="run primary" onclick={press(link, Control::Toggle).reform(drop)}>{ action }</button>
            { button("Step", press(link, Control::Step)) }
            { button("Reset", press(link, Control::Reset)) }
            <div class="status">
                // Progress changes too often to be read aloud.
                <p role="status" aria-live={if *is_playing { "off" } else { "polite" }}>{ status }</p>
                <progress aria-label="Progress" max={steps.to_string()} value={record.step.unwrap_or(0).to_string()} />
            </div>
            <CopyLink link={address} />
            <button data-control="Exports" disabled={record.step.is_none()} onclick={link.callback(|_| Msg::Save)}>{ "Save curves" }</button>
        </div>
    }
}

pub fn failure(App { training, .. }: &App, link: &Link) -> Html {
    let may_be_gpu =
        training.choice == DeviceChoice::Gpu || training.device.as_ref().is_some_and(|own| own.gpu);
    let cure = html! { if may_be_gpu { { button("Train on the CPU", press(link, Control::Use(DeviceChoice::Cpu))) } } };
    html! { if let Some(message) = training.failure.clone() { <Problem {message} {cure} /> } }
}
