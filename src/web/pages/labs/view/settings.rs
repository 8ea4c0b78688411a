//! The controls, which follow from what a lab declares.

use brittle_labs_spec::plan::{MAX_SEEDS, MAX_STEPS, RUN_NAMES};
use brittle_labs_spec::setting::{Setting, Settings};
use brittle_ui::view::controls::{Number, Offer, devices, segments, select};
use brittle_ui::view::manual::manual_link;
use brittle_ui::view::notes::help;
use yew::prelude::*;

use crate::state::{Edit, Msg, State};
use crate::training::Control;

const LIVE_HELP: &str =
    "These take effect from the next step, and the link keeps when. Reset takes them back.";

pub fn view(state: &State, send: &Callback<Msg>) -> Html {
    let State { training, selected_run, .. } = state;
    let plan = state.plan();
    let step = training.record.diverged_at(*selected_run).unwrap_or(training.committed_steps());
    let current = plan.runs[*selected_run].settings_at(step);
    let has_effect = |setting: &&Setting| setting.needs.is_none_or(|[id, value]| current.get(id) == value);
    let (live, fixed): (Vec<_>, Vec<_>) =
        plan.lab().settings.iter().filter(has_effect).partition(|setting| setting.live);
    let on_device = send.reform(|choice| Msg::Control(Control::UseDevice(choice)));
    html! {
        <div class="settings" role="group" aria-label="Settings">
            { runs(state, send) }
            if !live.is_empty() {
                <section>
                    <h2>{ "While it trains" }{ manual_link("reference/labs#controls") }</h2>
                    { help(LIVE_HELP) }
                    { selects(&live, &current, send) }
                    { changes(state, send) }
                </section>
            }
            <section>
                <h2>{ "From the start" }</h2>
                { help("Changing one of these starts the run again.") }
                { selects(&fixed, &current, send) }
                <div class="even">
                    { number("seed", "First seed", plan.seed, [0, u32::MAX], send) }
                    { number("seeds", "Seeds at once", plan.seeds, [1, MAX_SEEDS], send) }
                </div>
            </section>
            <section>
                <h2>{ "How long, and where" }</h2>
                <div class="even">
                    { number("steps", "Steps", plan.steps, [1, MAX_STEPS], send) }
                    { devices(training.device_choice, on_device) }
                </div>
            </section>
        </div>
    }
}

/// The choice of one run or two, and of the run whose settings are shown.
fn runs(state: &State, send: &Callback<Msg>) -> Html {
    let has_two = state.plan().runs.len() > 1;
    let onchange = send.reform(|_| Msg::Edit(Edit::ToggleSecondRun));
    let offer = |run: usize| Offer {
        label: RUN_NAMES[run].into(),
        chosen: run == state.selected_run,
        choose: send.reform(move |()| Msg::SelectRun(run)),
    };
    html! {
        <section>
            <label class="check" data-control="Two runs side by side">
                <input type="checkbox" checked={has_two} {onchange} />
                { "Two runs side by side" }
            </label>
            if has_two { { segments("The run to set", [0, 1].map(offer)) } }
        </section>
    }
}

fn selects(settings: &[&'static Setting], current: &Settings, send: &Callback<Msg>) -> Html {
    let control = |&setting: &&'static Setting| {
        let current = current.get(setting.id);
        let offer = |[value, label]: [String; 2]| Offer {
            label,
            chosen: value == current,
            choose: send.reform(move |()| Msg::Edit(Edit::Set(setting.id, value.clone()))),
        };
        select(setting.label, setting.suggestions(current).into_iter().map(offer))
    };
    settings.iter().map(control).collect()
}

/// The selected run's changes in mid-run.
fn changes(state: &State, send: &Callback<Msg>) -> Html {
    let plan = state.plan();
    html! {
        for (index, change) in plan.runs[state.selected_run].changes.iter().enumerate() {
            <p class="stored">
                <span>
                    { change.describe(plan.lab()) }
                    <span class="help">{ format!("after step {}", change.step) }</span>
                </span>
                <button class="quiet" onclick={send.reform(move |_| Msg::Edit(Edit::RemoveChange(index)))}>
                    { "Remove" }
                </button>
            </p>
        }
    }
}

/// A field for one of the settings that every lab has. Left empty, it keeps its value.
fn number(
    id: &'static str,
    label: &'static str,
    value: u32,
    [min, max]: [u32; 2],
    send: &Callback<Msg>,
) -> Html {
    let on_change =
        send.reform(move |typed: Option<u32>| Msg::Edit(Edit::Set(id, typed.unwrap_or(value).to_string())));
    html! { <Number {label} value={Some(value)} {min} {max} placeholder="" {on_change} /> }
}
