//! Whatever stands in a run's way, each with a way to go on.

use brittle_base::data::{DataError, Source};
use brittle_base::format::quote;
use brittle_base::model::{ModelRef, Precision};
use brittle_image::classes::{ClassError, LEAVE_OUT, Question};
use brittle_image::experiment::Among;
use brittle_image::plan::{ImagePlanError, small_cnn};
use brittle_image::split::{self, SplitError};
use brittle_ui::hub;
use brittle_ui::view::controls::{Pick, button, file_button};
use brittle_ui::view::probes::unworkable;
use brittle_ui::view::problems::{self, Obstacle, Problems, missing_model};
use yew::prelude::*;

use super::Link;
use crate::app::{App, FileMsg, Msg};
use crate::edit::Edit;

pub fn view(app: &App, link: &Link) -> Html {
    let models = app.experiment.models().enumerate().map(|(place, own)| model(app, link, place, own));
    let own = Problems {
        obstacles: [app.set().is_none().then(|| data(app, link))]
            .into_iter()
            .chain(models)
            .flatten()
            .collect(),
        runs: app.runs(),
        item: "image",
        on_data: link.callback(|pin| Msg::Edit(Edit::Data(pin))),
        on_control: link.callback(Msg::Control),
    };
    html! {
        <>
            { problems::view(own, &app.runner, &app.desk) }
            if let Some(correction) = &app.correction { <p class="note warning">{ correction }</p> }
            if app.runs().is_empty() { { unworkable(&app.shortfalls) } }
        </>
    }
}

fn data(app: &App, link: &Link) -> Obstacle {
    let (pin, name) = (&app.experiment.data, quote(app.experiment.data_label()));
    let (on_files, address) = (link.callback(|files| Msg::File(FileMsg::Pinned(files))), pin.name.clone());
    match pin.source {
        Source::Builtin => {
            Obstacle { message: DataError::Builtin(pin.name.clone()).to_string(), cure: Html::default() }
        }
        Source::Hub => Obstacle {
            message: format!(
                "This experiment uses {name} from the Hub. Its content is checked against the link."
            ),
            cure: button(
                &format!("Download it from {}", hub::host()),
                link.callback(move |()| Msg::File(FileMsg::Hub(address.clone()))),
            ),
        },
        Source::File => Obstacle {
            message: format!(
                "This experiment uses the images in {name}, which a link does not hold. Choose them; they are checked against the link."
            ),
            cure: html! { <>{ file_button("Choose the folder", Pick::Folder, on_files.clone()) }{ file_button("Choose the files", Pick::Images, on_files) }</> },
        },
    }
}

fn model(app: &App, link: &Link, place: usize, model: &ModelRef) -> Option<Obstacle> {
    app.desk.library.as_ref()?;
    let Some(entry) = app.desk.model(model, Precision::Exact) else {
        return Some(missing_model(&app.desk, place, model));
    };
    let name = quote(model.name());
    if let Some(refusal) = entry.refusal(Precision::Exact) {
        return Some(Obstacle {
            message: format!("{name}: {refusal} Pick a smaller model, or use the command line."),
            cure: Html::default(),
        });
    }
    let error = app.plans[place].as_ref()?.as_ref().err()?;
    let edit = |label: &str, edit: Edit| button(label, link.callback(move |()| Msg::Edit(edit.clone())));
    let answers = |Question { label, choices, lacking }: &Question| {
        let mean = |text: String, class: &str| edit(&text, Edit::Meaning(label.clone(), Some(class.into())));
        html! {
            <div class="actions">
                for choice in choices { { mean(format!("{} is {}", quote(label), choice.meaning), &choice.class) } }
                { mean(lacking.map_or(format!("Leave {} out", quote(label)), |other| format!("It is {other}: leave it out")), LEAVE_OUT) }
            </div>
        }
    };
    let cure = html! {
        <>
            if let ImagePlanError::Classes(ClassError::Ambiguous(questions)) = error { { for questions.iter().map(answers) } }
            if let ImagePlanError::Split(SplitError::Unclear(names)) = error {
                for name in names.iter().take(10) { { edit(&format!("Test on {}", quote(name)), Edit::Split(Some(name.clone()))) } }
                { edit("Test on every image", Edit::Split(Some(split::ALL.into()))) }
            }
            if matches!(error, ImagePlanError::Classes(_) | ImagePlanError::OneClass) { { edit("Ignore the labels", Edit::Among(Among::Unlabelled)) } }
            if matches!(error, ImagePlanError::Classes(_)) { { edit("Use the small CNN", Edit::Model(place, Some(small_cnn().model))) } }
        </>
    };
    Some(Obstacle { message: format!("{name}: {error}"), cure })
}
