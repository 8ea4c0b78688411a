//! The publications that methods come from.

use serde::Serialize;

/// A publication.
#[derive(Serialize)]
pub struct Paper {
    pub title: &'static str,
    /// Where to read it.
    pub url: &'static str,
}

/// A [`Paper`] on arXiv, from its number and its title.
#[macro_export]
macro_rules! paper {
    ($id:literal, $title:literal) => {
        $crate::paper::Paper { title: $title, url: concat!("https://arxiv.org/abs/", $id) }
    };
}
