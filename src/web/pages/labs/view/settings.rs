//! The controls, which follow from what a lab declares.

use brittle_labs_spec::plan::{MAX_SEEDS, MAX_STEPS, RUN_NAMES};
use brittle_labs_spec::setting::Setting;
use brittle_ui::view::controls::{Number, Offer, devices, segments, select};
use yew::prelude::*;

use super::Link;
use crate::app::{App, Edit, Msg};
use crate::training::Control;

pub fn view(app: &App, link: &Link) -> Html {
    let (plan, lab) = (app.plan(), app.plan().lab());
    let (run, is_paired) = (&plan.runs[app.in_hand], plan.runs.len() > 1);
    let now = run.settings_at(app.training.record.diverged_at(app.in_hand).unwrap_or(app.training.settled()));
    let control = |setting: &'static Setting| {
        let current = now.get(setting.id);
        let offer = |[value, label]: [String; 2]| Offer {
            label,
            chosen: value == current,
            choose: link.callback(move |()| Msg::Edit(Edit::Set(setting.id, value.clone()))),
        };
        select(setting.label, setting.suggestions(current).into_iter().map(offer))
    };
    let in_use = lab.settings.iter().filter(|own| own.needs.is_none_or(|[id, value]| now.get(id) == value));
    let (live, fixed): (Vec<_>, Vec<_>) = in_use.partition(|setting| setting.live);
    let turn = |place: usize| Offer {
        label: RUN_NAMES[place].into(),
        chosen: place == app.in_hand,
        choose: link.callback(move |()| Msg::Turn(place)),
    };
    let number = |id: &'static str, label: &'static str, value: u32, [min, max]: [u32; 2]| {
        let on_change =
            link.callback(move |own: Option<u32>| Msg::Edit(Edit::Set(id, own.unwrap_or(value).to_string())));
        html! { <Number {label} value={Some(value)} {min} {max} placeholder="" {on_change} /> }
    };
    html! {
        <div class="settings" role="group" aria-label="Settings">
            <section>
                <label class="check" data-control="Two runs side by side">
                    <input type="checkbox" checked={is_paired} onchange={link.callback(|_| Msg::Edit(Edit::Pair))} />
                    { "Two runs side by side" }
                </label>
                if is_paired { { segments("The run to set", [0, 1].map(turn)) } }
            </section>
            if !live.is_empty() {
                <section>
                    <h2>{ "While it trains" }</h2>
                    <p class="help">{ "These take effect from the next step, and the link keeps when. Reset takes them back." }</p>
                    { for live.into_iter().map(control) }
                    for (place, change) in run.changes.iter().enumerate() {
                        <p class="stored">
                            <span>{ change.describe(lab) }<span class="help">{ format!("after step {}", change.step) }</span></span>
                            <button class="quiet" onclick={link.callback(move |_| Msg::Edit(Edit::Forget(place)))}>{ "Remove" }</button>
                        </p>
                    }
                </section>
            }
            <section>
                <h2>{ "From the start" }</h2>
                <p class="help">{ "Changing one of these starts the run again." }</p>
                { for fixed.into_iter().map(control) }
                <div class="even">
                    { number("seed", "First seed", plan.seed, [0, u32::MAX]) }
                    { number("seeds", "Seeds at once", plan.seeds, [1, MAX_SEEDS]) }
                </div>
            </section>
            <section>
                <h2>{ "How long, and where" }</h2>
                <div class="even">
                    { number("steps", "Steps", plan.steps, [1, MAX_STEPS]) }
                    { devices(app.training.choice, link.callback(|choice| Msg::Control(Control::Use(choice)))) }
                </div>
            </section>
        </div>
    }
}
