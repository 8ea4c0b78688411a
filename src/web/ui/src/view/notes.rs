//! The kinds of paragraph that recur. Each use of `html!` adds to a page's size, so they are made here once.

use yew::prelude::*;

/// Small print that explains a control or a figure.
pub fn help(text: &str) -> Html {
    paragraph("help", text, Html::default())
}

/// Small print that ends in a link, such as one to the manual.
pub fn help_with(text: &str, link: Html) -> Html {
    paragraph("help", text, link)
}

/// A remark on the results.
pub fn note(text: &str) -> Html {
    paragraph("note", text, Html::default())
}

/// A reason not to take the results at face value.
pub fn warning(text: &str) -> Html {
    paragraph("note warning", text, Html::default())
}

/// The line under a finding, which says what was run.
pub fn caption(text: &str) -> Html {
    paragraph("caption", text, Html::default())
}

/// One row of a list of things that can be taken away, with its button.
pub fn removable(text: &str, button: Html) -> Html {
    paragraph("stored", text, button)
}

fn paragraph(class: &'static str, text: &str, end: Html) -> Html {
    html! { <p {class}>{ text }{ end }</p> }
}

/// Marks a finding that rests on a part of the items. Stopping a run because of such a finding makes its
/// p-value too small.
pub fn so_far_mark() -> Html {
    html! { <span class="so-far">{ "So far" }</span> }
}
