//! The flags that settle what the page would ask about.

use anyhow::{Error, anyhow};
use brittle_image::classes::{ClassError, LEAVE_OUT, Question};
use brittle_image::plan::ImagePlanError;
use brittle_readers::images::AlbumError;

pub fn for_plan(error: ImagePlanError) -> Error {
    let advice = match &error {
        ImagePlanError::Classes(error) => for_classes(error),
        ImagePlanError::Split(_) => {
            " Name one with --split NAME, or test on every image with --split all.".into()
        }
        ImagePlanError::OneClass => " --among unlabelled ignores them.".into(),
        _ => String::new(),
    };
    anyhow!("{error}{advice}")
}

/// It starts with a space or a new line.
pub fn for_classes(error: &ClassError) -> String {
    let ClassError::Ambiguous(questions) = error else {
        return " The flags for that are --meaning LABEL=CLASS, --among unlabelled and --model small-cnn."
            .into();
    };
    let flags = |Question { label, choices, .. }: &Question| {
        let flag = |class: &str| format!("--meaning '{}'", format!("{label}={class}").replace('\'', r"'\''"));
        let meanings = choices.iter().map(|choice| format!("{} for {}", flag(&choice.class), choice.meaning));
        format!("\n  {}, or {} to leave its images out", Vec::from_iter(meanings).join(", "), flag(LEAVE_OUT))
    };
    let flags = String::from_iter(questions.iter().map(flags));
    format!(" Say which:{flags}\nOr use --model small-cnn, which trains on your own classes.")
}

pub fn for_album(error: AlbumError) -> Error {
    let message = error.to_string();
    let is_about_mapping = message.to_lowercase().contains("map ");
    anyhow!(
        "{message}{}",
        if is_about_mapping {
            " The flag is --map label=NAME, and --map label=- ignores the labels."
        } else {
            ""
        }
    )
}
