//! The choice of perturbations and their levels.

use brittle_base::data::Source;
use brittle_base::format::capitalize;
use brittle_image::spec::{IMAGENET_C, ImageCondition, ImageSpec};
use brittle_pixels::perturb::{ImageFamily, ImagePerturbation, REGISTRY};
use brittle_ui::view::controls::{self, button, paper, select};
use yew::prelude::*;

use super::{Link, offer};
use crate::app::{App, Msg};
use crate::edit::Edit;

pub fn view(app: &App, link: &Link) -> Html {
    let (specs, has_scenes) = (&app.experiment.perturbations, app.experiment.data.source == Source::Builtin);
    let group = |(family, name): (ImageFamily, &'static str)| {
        let members = || REGISTRY.iter().filter(move |known| known.family == family);
        let on = members().filter(|known| specs.iter().any(|spec| spec.id == known.id)).count();
        html! {
            if family != ImageFamily::Scene || has_scenes || on > 0 {
                { controls::family(name, on, members().map(|known| perturbation(known, specs, link)).collect()) }
            }
        }
    };
    let only = |specs: Vec<ImageSpec>| link.callback(move |()| Msg::Edit(Edit::Only(specs.clone())));
    html! {
        <>
            { for ImageFamily::ALL.map(group) }
            <div class="actions">
                { button("Full stress test", only(ImageSpec::all(has_scenes))) }
                { button("ImageNet-C", only(ImageSpec::parse(IMAGENET_C).unwrap_or_default())) }
                <button class="quiet" disabled={specs.is_empty()} onclick={only(Vec::new()).reform(drop)}>{ "Clear" }</button>
            </div>
            <p class="help">{ "The full test makes each change but the attacks at a middle level, and ranks the weaknesses. ImageNet-C picks the 15 corruptions that mean corruption error needs." }</p>
        </>
    }
}

fn perturbation(known: &'static ImagePerturbation, specs: &[ImageSpec], link: &Link) -> Html {
    let own: Vec<_> = specs.iter().filter(|spec| spec.id == known.id).collect();
    let is_on = !own.is_empty();
    let choice = |label: String, level| {
        offer(link, label, own == [&ImageSpec::new(known, level)], Edit::On(known, level))
    };
    let levels = (0..known.levels.len()).map(|level| ImageCondition { perturbation: known, level });
    let levels = levels.map(|own| choice(capitalize(&own.method()), Some(own.level_id())));
    let onchange =
        link.callback(move |_| Msg::Edit(if is_on { Edit::Off(known) } else { Edit::On(known, None) }));
    html! {
        <div class={classes!("perturbation", is_on.then_some("on"))} role="group" aria-label={known.label}>
            <label class="check" data-control={known.label}><input type="checkbox" checked={is_on} {onchange} />{ known.label }</label>
            if is_on {
                <p class="help">{ known.help }{ for known.paper.iter().map(paper) }</p>
                if known.levels.len() > 1 {
                    { select("Level", [choice(format!("All {}", known.levels.len()), None)].into_iter().chain(levels)) }
                }
            }
        </div>
    }
}
