//! Whatever stands in a run's way, each with a way to go on.

use brittle_core::data::DataRef;
use brittle_core::format::{count, quote};
use web_sys::Element;
use yew::html::Scope;
use yew::prelude::*;

use super::controls::{button, file_button};
use crate::app::{App, Msg};
use crate::state::{Blocker, Edit, Failure};

#[derive(PartialEq, Properties)]
struct Props {
    message: String,
    cure: Html,
}

/// Scrolls into view when it appears: its cause may be a control or a drop far down the page.
#[component]
fn Problem(Props { message, cure }: &Props) -> Html {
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

pub fn view(app: &App, link: &Scope<App>) -> Html {
    let problems =
        [notice(app, link), failure(app, link), blocker(app, link), missing_model(app), large_model(app)];
    html! {
        <>
            for problem in problems.into_iter().flatten() { <Problem ..problem /> }
            if app.runner.history.has_unsaved {
                <p class="note">{ "This browser would not save the run, so save the report before you leave the page." }</p>
            }
            if app.runner.uncached {
                <p class="note">{ "This browser would not store the model, so the next visit will download it again." }</p>
            }
        </>
    }
}

fn use_data(link: &Scope<App>, label: &str, pin: DataRef) -> Html {
    button(label, link.callback(move |()| Msg::Edit(Edit::Data(pin.clone()))))
}

fn notice(app: &App, link: &Scope<App>) -> Option<Props> {
    let notice = app.notice.as_ref()?;
    let cure = notice.other_file.clone().map(|pin| use_data(link, "Use it as a new experiment", pin));
    Some(Props { message: notice.message.clone(), cure: cure.unwrap_or_default() })
}

fn failure(app: &App, link: &Scope<App>) -> Option<Props> {
    let Failure { message, on_gpu, in_run } = app.runner.failure.as_ref()?;
    let kept = app.runner.run_of(&app.setup.experiment).map(|run| count(run.results.len(), "question"));
    let note = kept.map(|kept| format!("\nWhat was scored before is kept: {kept}.")).unwrap_or_default();
    let cure = html! {
        if *in_run {
            { button("Try again", link.callback(|()| Msg::Resume)) }
            if *on_gpu { { button("Continue on the CPU", link.callback(|()| Msg::ResumeOnCpu)) } }
        }
    };
    Some(Props { message: format!("{message}{note}"), cure })
}

fn blocker(app: &App, link: &Scope<App>) -> Option<Props> {
    Some(match app.setup.ready.as_ref().err()? {
        Blocker::NeedsFile(name) => Props {
            message: format!(
                "This experiment uses the file {name}, which a link does not hold. Choose that file or drop it here; its content is checked against the link."
            ),
            cure: file_button("Choose the file", link.callback(Msg::File)),
        },
        Blocker::Settings(message, cure) => {
            let cure = cure
                .clone()
                .map(|(set, pin)| use_data(link, &format!("Use the {}", set.label.to_lowercase()), pin));
            Props { message: message.clone(), cure: cure.unwrap_or_default() }
        }
    })
}

fn missing_model(app: &App) -> Option<Props> {
    let model = &app.setup.experiment.model;
    let (id, revision) = (quote(&model.id), quote(&model.revision));
    let message = format!(
        "This site does not offer the model {id} at revision {revision}. Pick another model, which makes it a new experiment."
    );
    (app.library.is_some() && app.model().is_none()).then(|| Props { message, cure: Html::default() })
}

fn large_model(app: &App) -> Option<Props> {
    let message = format!(
        "{} Pick a smaller model or 8-bit weights, or use the command line.",
        app.model()?.refusal(app.setup.experiment.precision)?
    );
    Some(Props { message, cure: Html::default() })
}
