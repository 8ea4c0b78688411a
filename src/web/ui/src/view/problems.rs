//! Whatever stands in a run's way, each with a way to go on.

use std::rc::Rc;

use brittle_base::data::DataRef;
use brittle_base::format::{count, quote};
use brittle_base::model::ModelRef;
use brittle_text::harness;
use web_sys::Element;
use yew::prelude::*;

use super::controls::{Pick, button, file_button};
use crate::desk::{Desk, ModelMsg};
use crate::hub;
use crate::runner::{Control, Failure, Run, Runner};

#[derive(PartialEq, Properties)]
pub struct Obstacle {
    pub message: String,
    pub cure: Html,
}

/// Scrolls into view when it appears: its cause may be a control or a drop far down the page.
#[component]
pub fn Problem(Obstacle { message, cure }: &Obstacle) -> Html {
    let node = use_node_ref();
    use_effect_with((message.clone(), node.clone()), |(_, node)| {
        let height = gloo::utils::document_element().client_height().into();
        let is_off_screen =
            |element: &Element| !(0.0..height).contains(&element.get_bounding_client_rect().top());
        node.cast::<Element>()
            .filter(is_off_screen)
            .into_iter()
            .for_each(|element| element.scroll_into_view());
    });
    html! { <div ref={node} class="problem" role="alert"><p>{ message }</p>{ cure.clone() }</div> }
}

/// What only a page can say of its experiment.
pub struct Problems<R> {
    pub obstacles: Vec<Obstacle>,
    /// Those of its models' runs that have results.
    pub runs: Vec<Rc<R>>,
    /// What an item is, such as "image".
    pub item: &'static str,
    /// Takes data in place of that which the experiment pins.
    pub on_data: Callback<DataRef>,
    pub on_control: Callback<Control>,
}

pub fn view<R: Run>(own: Problems<R>, runner: &Runner<R>, desk: &Desk) -> Html {
    let notice = desk.notice.as_ref().map(|notice| {
        let cure = notice
            .other_file
            .clone()
            .map(|pin| button("Use it as a new experiment", own.on_data.reform(move |()| pin.clone())));
        Obstacle { message: notice.message.clone(), cure: cure.unwrap_or_default() }
    });
    let failure = runner.failure.as_ref().map(|Failure { message, on_gpu, in_run }| {
        let kept = own.runs.iter().map(|run| run.progress().0).reduce(|a, b| a + b).map(|n| count(n, own.item));
        let note = kept.map(|kept| format!("\nWhat was scored before is kept: {kept}.")).unwrap_or_default();
        let cure = html! {
            if *in_run {
                { button("Try again", own.on_control.reform(|()| Control::Resume)) }
                if *on_gpu { { button("Continue on the CPU", own.on_control.reform(|()| Control::ResumeOnCpu)) } }
            }
        };
        Obstacle { message: format!("{message}{note}"), cure }
    });
    // A report needs neither its model nor its data.
    let is_report = own.runs.iter().any(|run| run.is_from_file());
    let (urgent, quiet) = if is_report { (Vec::new(), own.obstacles) } else { (own.obstacles, Vec::new()) };
    html! {
        <>
            for problem in [notice, failure].into_iter().flatten().chain(urgent) { <Problem ..problem /> }
            if !quiet.is_empty() {
                <details>
                    <summary>{ "What it takes to run it again" }</summary>
                    for Obstacle { message, cure } in quiet { <div class="obstacle"><p>{ message }</p>{ cure }</div> }
                </details>
            }
            if runner.history.has_unsaved {
                <p class="note">{ "This browser would not save the run, so save the report before you leave the page." }</p>
            }
            if runner.uncached {
                <p class="note">{ "This browser would not store the model, so the next visit will download it again." }</p>
            }
        </>
    }
}

/// For a model at this place among the experiment's that is not on offer.
pub fn missing_model(desk: &Desk, place: usize, model: &ModelRef) -> Obstacle {
    let ModelRef { id, revision } = model;
    if model.is_folder() {
        let name = quote(model.name());
        return Obstacle {
            message: format!(
                "This experiment uses the model folder {name}, which a link does not hold. Choose that folder; its files are checked against the link."
            ),
            cure: file_button(
                "Choose the folder",
                Pick::Folder,
                desk.on_model.reform(move |files| ModelMsg::Folder(place, files)),
            ),
        };
    }
    let pinned = if revision == harness::NO_REVISION { id.clone() } else { format!("{id}@{revision}") };
    Obstacle {
        message: format!("This site does not offer the model {} at revision {}.", quote(id), quote(revision)),
        cure: button(
            &format!("Look it up on {}", hub::host()),
            desk.on_model.reform(move |()| ModelMsg::LookUp(place, pinned.clone())),
        ),
    }
}
