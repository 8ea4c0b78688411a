//! What stands in the way of a run on images, each with a way to go on.

use brittle_base::data::{DataError, Source};
use brittle_base::format::quote;
use brittle_base::model::Precision;
use brittle_eval::experiment::Subject;
use brittle_image::Images;
use brittle_image::classes::{ClassError, LEAVE_OUT, Question};
use brittle_image::experiment::Among;
use brittle_image::plan::{ImagePlanError, small_cnn};
use brittle_image::split::{self, SplitError};
use brittle_ui::experiment_page::Edit;
use brittle_ui::view::controls::{Pick, button, file_button};
use brittle_ui::view::problems::Obstacle;
use yew::prelude::*;

use crate::state::{DataMessage, ImageEdit, Page};

/// The most splits that get a button of their own.
const MAX_SPLIT_BUTTONS: usize = 10;

pub fn of_data(page: &Page) -> Option<Obstacle> {
    if page.subject.current.is_some() {
        return None;
    }
    let pin = &page.experiment.data;
    let label = Images::data_label(pin);
    Some(match pin.source {
        Source::Builtin => {
            Obstacle { message: DataError::Builtin(pin.name.clone()).to_string(), cure: Html::default() }
        }
        Source::Hub => page.hub_data_obstacle(&label),
        Source::File => {
            let message = format!(
                "This experiment uses the images in {}, which a link does not hold. Choose them; they are \
                 checked against the link.",
                quote(&label)
            );
            let on_files = page.subject.on_data.reform(DataMessage::Pinned);
            let cure = html! {
                <>
                    { file_button("Choose the folder", Pick::Folder, on_files.clone()) }
                    { file_button("Choose the files", Pick::Images, on_files) }
                </>
            };
            Obstacle { message, cure }
        }
    })
}

pub fn of_model(page: &Page, index: usize) -> Option<Obstacle> {
    let error = page.subject.plans[index].as_ref()?.as_ref().err()?;
    let ignore_labels =
        || button("Ignore the labels", page.subject.edits(ImageEdit::Among(Among::Unlabelled)));
    let cure = match error {
        ImagePlanError::Split(SplitError::Unclear(names)) => split_buttons(page, names),
        ImagePlanError::OneClass => ignore_labels(),
        ImagePlanError::Classes(error) => {
            let on_small_cnn = page.on_edit(Edit::Model(index, small_cnn().model, Precision::Exact));
            html! {
                <>
                    if let ClassError::Ambiguous(questions) = error {
                        for question in questions { { meaning_buttons(page, question) } }
                    }
                    { ignore_labels() }
                    { button("Use the small CNN", on_small_cnn) }
                </>
            }
        }
        _ => Html::default(),
    };
    Some(Obstacle { message: error.to_string(), cure })
}

fn split_buttons(page: &Page, names: &[String]) -> Html {
    let test_on = |label: &str, split: &str| {
        button(&format!("Test on {label}"), page.subject.edits(ImageEdit::Split(Some(split.into()))))
    };
    let named = names.iter().take(MAX_SPLIT_BUTTONS).map(|name| test_on(&quote(name), name));
    named.chain([test_on("every image", split::ALL)]).collect()
}

/// A button for each thing that a label may mean.
fn meaning_buttons(page: &Page, Question { label, choices, lacking }: &Question) -> Html {
    let means = |text: String, class: &str| {
        button(
            &text,
            page.subject.edits(ImageEdit::Meaning { label: label.clone(), class: Some(class.into()) }),
        )
    };
    let quoted = quote(label);
    let leave_out = match lacking {
        Some(meaning) => format!("It is {meaning}: leave it out"),
        None => format!("Leave {quoted} out"),
    };
    html! {
        <div class="actions">
            for choice in choices { { means(format!("{quoted} is {}", choice.meaning), &choice.class) } }
            { means(leave_out, LEAVE_OUT) }
        </div>
    }
}
