//! One image, with a slider for the strength of a change and the model's five likeliest answers.

use std::rc::Rc;

use brittle_base::format::{capitalize, percent};
use brittle_image::message::ModelView;
use brittle_pixels::perturb::{ImageFamily, REGISTRY};
use brittle_ui::view::controls::{Offer, button, select};
use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::preview::Preview;
use super::{Link, invitation};
use crate::app::{App, Key, LookMsg, Msg};
use crate::set::Set;

pub const ID: &str = "studio";

/// With `is_first`, it comes before the settings on a phone too.
pub fn view(app: &App, link: &Link, is_first: bool) -> Html {
    let Some((set, [before, after])) = app.set().zip(app.studio()) else { return Html::default() };
    let (looks, send) = (&app.looks, link.callback(Msg::Look));
    let changes = REGISTRY
        .iter()
        .filter(|known| known.family != ImageFamily::Scene || set.album.has_scenes())
        .map(|&known| Offer {
            label: known.label.into(),
            chosen: known.id == looks.change.id,
            choose: send.reform(move |()| LookMsg::Change(known)),
        });
    let next =
        set.samples.iter().skip_while(|&id| *id != before.item).nth(1).or(set.samples.first()).cloned();
    let oninput = send.reform(|event: InputEvent| {
        LookMsg::Slide(event.target_unchecked_into::<HtmlInputElement>().value_as_number() as usize)
    });
    let (explain, method) =
        (looks.explain, looks.condition().map_or("No change".into(), |own| capitalize(&own.method())));
    html! {
        <section id={ID} class={classes!("panel", is_first.then_some("main"))} aria-label="One image" data-control="Try one image">
            <h2>{ "Try one image" }</h2>
            <div class="filters">
                { select("Change", changes) }
                <label class="field slider">
                    <span>{ &method }</span>
                    // A slider takes its value before its maximum, so each perturbation has its own.
                    <input key={looks.change.id} type="range" aria-label="Strength" aria-valuetext={method.clone()} min="0" max={looks.change.levels.len().to_string()} value={looks.position.to_string()} {oninput} />
                </label>
                if let Some(next) = next.filter(|_| set.album.photos.len() > 1) {
                    { button("Another image", send.reform(move |()| LookMsg::Try(next.clone(), None))) }
                }
            </div>
            <div class="cards">
                { side(app, set, "Unchanged", &before, None) }
                { side(app, set, looks.change.label, &after, looks.last.as_ref()) }
            </div>
            { invitation(app, link, "Ask the model") }
            if app.is_looking() {
                <label class="check">
                    <input type="checkbox" checked={explain} onchange={send.reform(move |_| LookMsg::Explain(!explain))} />
                    { "Show where the model looked (Grad-CAM)" }
                </label>
            }
        </section>
    }
}

/// `earlier` stands in until the key's own sight has come.
pub fn side(app: &App, set: &Rc<Set>, title: &str, key: &Key, earlier: Option<&Rc<ModelView>>) -> Html {
    let own = app.looks.sights.get(key);
    let content = match (own.map(Result::as_ref).or(earlier.map(Ok)), app.ready(app.shown())) {
        (Some(Err(why)), _) => {
            html! { <p class="note warning">{ format!("This image cannot be used, because {why}.") }</p> }
        }
        (Some(Ok(sight)), Some((plan, _))) => {
            let gold = set.photo(&key.item).and_then(|photo| plan.judge.gold(photo.label));
            html! {
                <>
                    <img class="picture" src={sight.explained.as_ref().unwrap_or(&sight.picture).clone()} alt={format!("{}: {title}", key.item)} />
                    <ol class="options" aria-label="Likeliest answers">
                        for (rank, &(answer, share)) in sight.top.iter().enumerate() {
                            <li class={classes!((rank == 0).then_some("chosen"))}>
                                <span class="text">{ &plan.run.details.answers[answer] }if gold == Some(answer) { <span class="gold">{ "right" }</span> }</span>
                                <svg aria-hidden="true"><rect height="100%" width={format!("{}%", 100.0 * share)} /></svg>
                                <span class="probability">{ percent(share.into()) }</span>
                            </li>
                        }
                    </ol>
                </>
            }
        }
        _ => {
            html! { <Preview set={set.clone()} item={key.item.clone()} condition={key.condition.clone()} seed={app.experiment.seed} /> }
        }
    };
    html! {
        <article class="card sight" aria-busy={(own.is_none() && app.is_looking()).then_some("true")}>
            <h3>{ title }</h3>
            { content }
        </article>
    }
}
