//! The choice of perturbations, with their settings and chains.

use brittle_text::perturb::{ONLY, REGISTRY, Strength, TextFamily, TextPerturbation, TextSpec, strength};
use web_sys::HtmlInputElement;
use yew::html::Scope;
use yew::prelude::*;

use super::controls::{self, Offer, paper, segments, select, switch};
use super::settings::offer;
use crate::app::{App, Msg};
use crate::state::{Edit, Place};

pub fn view(app: &App, link: &Scope<App>) -> Html {
    let specs = &app.setup.experiment.perturbations;
    let group = |(family, name): (TextFamily, &'static str)| {
        let members = || REGISTRY.iter().filter(move |known| known.family == family);
        let list: Html = members().map(|known| perturbation(known, specs, link)).collect();
        let on = members().filter(|known| specs.iter().any(|spec| spec.id == known.id)).count();
        match family {
            TextFamily::StressTest => list,
            _ => controls::family(name, on, list),
        }
    };
    html! {
        <>
            { for TextFamily::ALL.map(group) }
            <div class="actions">
                <button onclick={link.callback(|_| Msg::Edit(Edit::All))}>{ "Full stress test" }</button>
                <button class="quiet" disabled={specs.is_empty()} onclick={link.callback(|_| Msg::Edit(Edit::Clear))}>{ "Clear" }</button>
            </div>
            <p class="help">{ "The full test picks every change that applies, and ranks the weaknesses." }</p>
        </>
    }
}

fn perturbation(known: &'static TextPerturbation, specs: &[TextSpec], link: &Scope<App>) -> Html {
    let own: Vec<_> = specs.iter().enumerate().filter(|(_, spec)| spec.id == known.id).collect();
    let below = html! {
        <>
            if !own.is_empty() {
                <p class="help">
                    { known.help }
                    { for known.paper.iter().map(paper) }
                </p>
            }
            for &(index, spec) in &own { { chain(index, spec, own.len() == 1, link) } }
        </>
    };
    switch(known.label, !own.is_empty(), link.callback(|_| Msg::Edit(Edit::Toggle(known.id))), below)
}

/// With `is_alone`, no other radio buttons on the page can have the same names.
fn chain(index: usize, spec: &TextSpec, is_alone: bool, link: &Scope<App>) -> Html {
    let stage = |(stage, (known, spec)): (usize, (&'static TextPerturbation, &TextSpec))| {
        let place = Place { index, stage };
        let controls = settings(known, spec, place, is_alone && stage == 0, link);
        let onclick = link.callback(move |_| Msg::Edit(Edit::Unchain(place)));
        html! {
            if stage == 0 { { controls } } else {
                <div class="chained" role="group" aria-label={known.label}>
                    <p class="stored">
                        <strong>{ format!("Then: {}", known.label) }</strong>
                        <button class="quiet" aria-label={format!("Remove {}", known.label)} {onclick}>{ "Remove" }</button>
                    </p>
                    { controls }
                </div>
            }
        }
    };
    let can_follow = |known: &&&TextPerturbation| {
        let mut longer = spec.clone();
        longer.push(TextSpec::resolve(known, Default::default(), &[]));
        longer.chain().is_ok()
    };
    let sequels: Vec<_> = REGISTRY
        .iter()
        .filter(can_follow)
        .map(|known| offer(link, known.label, false, Edit::Chain(index, known.id)))
        .collect();
    let nothing = Offer { label: "nothing more".into(), chosen: true, choose: Callback::noop() };
    html! {
        <>
            { for spec.chain().unwrap_or_default().into_iter().enumerate().map(stage) }
            if !sequels.is_empty() { { select("Follow it with", [nothing].into_iter().chain(sequels)) } }
        </>
    }
}

fn settings(
    known: &'static TextPerturbation,
    spec: &TextSpec,
    place: Place,
    as_buttons: bool,
    link: &Scope<App>,
) -> Html {
    let set = |key, value: Option<&str>| Edit::Param(place, key, value.map(String::from));
    let params = known.params.iter().zip(known.choices(&spec.params)).map(|(param, chosen)| {
        let offers = param
            .choices
            .iter()
            .map(|choice| offer(link, choice.label, choice.id == chosen.id, set(param.id, Some(choice.id))));
        let control = if as_buttons { segments(param.label, offers) } else { select(param.label, offers) };
        html! { <>{ control }<p class="help">{ chosen.help }</p></> }
    });
    let only = spec.params.get(ONLY).map(String::as_str);
    let every = (place.stage == 0).then(|| offer(link, "every variant", only.is_none(), set(ONLY, None)));
    let variants = known
        .conditions_for(&spec.params)
        .iter()
        .map(|one| offer(link, one.label, only == Some(one.id), set(ONLY, Some(one.id))));
    html! {
        <>
            { for params }
            if known.conditions.len() > 1 { { select("Variants", every.into_iter().chain(variants)) } }
            if let Some(declared) = &known.strength { { slider(known.label, declared, spec, place, link) } }
        </>
    }
}

fn slider(name: &str, declared: &Strength, spec: &TextSpec, place: Place, link: &Scope<App>) -> Html {
    let set = move |value: String| Msg::Edit(Edit::Param(place, strength::KEY, Some(value)));
    let onchange =
        link.callback(move |event: Event| set(event.target_unchecked_into::<HtmlInputElement>().value()));
    let other = if spec.is_sweep() { declared.default.to_string() } else { strength::SWEEP.into() };
    let value = spec.params[strength::KEY].clone();
    html! {
        <>
            <div class="strength" data-control="Strength">
                if spec.is_sweep() { <span>{ "Five strengths, from 0.2 to 1" }</span> } else {
                    <span>{ format!("Strength {value}") }</span>
                    <input type="range" aria-label={format!("{name}: strength")} min="0" max="1" step="0.05" {value} {onchange} />
                }
                if place.stage == 0 {
                    <label class="check">
                        <input type="checkbox" checked={spec.is_sweep()} onchange={link.callback(move |_| set(other.clone()))} />
                        { "Sweep" }
                    </label>
                }
            </div>
            <p class="help">{ declared.help }</p>
        </>
    }
}
