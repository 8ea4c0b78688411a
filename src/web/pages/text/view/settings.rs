//! The choices on the left.

use brittle_eval::probe::Medium;
use brittle_text::experiment::{MAX_SHOTS, Prompt};
use brittle_ui::runner::Control;
use yew::html::Scope;
use yew::prelude::*;

use super::controls::{Number, Offer, devices};
use super::{changes, data, exports, models, probes, remedies, stored};
use crate::app::{App, Msg};
use crate::state::Edit;

pub fn view(app: &App, link: &Scope<App>) -> Html {
    html! {
        <fieldset class="settings" aria-label="Settings" disabled={app.runner.is_running()}>
            <section>
                <h2>{ "Pick a model" }</h2>
                { models::view(app, link) }
            </section>
            <section>
                <h2>{ "Give it questions" }</h2>
                { data::view(app, link) }
            </section>
            <section>
                <h2>{ "Change what should not matter" }</h2>
                { changes::view(app, link) }
            </section>
            { remedies::settings(app, link) }
            { probes::choices(Medium::Text, &app.setup.experiment.methods(), &app.shortfalls(), link.callback(|own| Msg::Edit(Edit::Method(own)))) }
            <details>
                <summary>{ "Expert settings" }</summary>
                { expert(app, link) }
            </details>
            <details>
                <summary>{ "Models too large for this device" }</summary>
                { exports::harness(app, link) }
            </details>
            { stored::view(&app.desk, &app.runner.history.saved, link.callback(Msg::Control)) }
        </fieldset>
    }
}

pub fn offer(link: &Scope<App>, label: impl Into<String>, chosen: bool, edit: Edit) -> Offer {
    Offer { label: label.into(), chosen, choose: link.callback(move |()| Msg::Edit(edit.clone())) }
}

fn expert(app: &App, link: &Scope<App>) -> Html {
    let experiment = &app.setup.experiment;
    let prompt = experiment.options;
    let on_device = link.callback(|device| Msg::Control(Control::Device(device)));
    let toggle_chat = link.callback(move |_| {
        Msg::Edit(Edit::Prompt(Prompt { chat_template: !prompt.chat_template, ..prompt }))
    });
    let on_seed = link.callback(|seed: Option<u32>| Msg::Edit(Edit::Seed(seed.unwrap_or(0))));
    let on_shots = link.callback(move |shots: Option<u32>| {
        Msg::Edit(Edit::Prompt(Prompt { shots: shots.unwrap_or(0), ..prompt }))
    });
    html! {
        <>
            <div class="row">
                { devices(app.runner.device, on_device) }
                <Number label="Seed" value={experiment.seed} min=0 placeholder="0" on_change={on_seed} />
            </div>
            <Number label="Solved examples before each question" value={prompt.shots} min=0 max={MAX_SHOTS} placeholder="0" on_change={on_shots} />
            <label class="check">
                <input type="checkbox" checked={prompt.chat_template} onchange={toggle_chat} />
                { "Use the model’s chat template" }
            </label>
            <dl class="help pins">
                <dt>{ "Model revision" }</dt><dd>{ &experiment.model.revision }</dd>
                <dt>{ "Data SHA-256" }</dt><dd>{ &experiment.data.sha256 }</dd>
            </dl>
        </>
    }
}
