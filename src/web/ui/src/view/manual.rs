//! Links from a control to the page of the manual that explains it.

use yew::prelude::*;

/// A small question mark that links to a page of the manual, such as `reference/models`, or to a section of
/// one, such as `methods/text#scoring`.
///
/// It opens in a new tab, so that no run is lost. Always pass the target as a literal, so that a search for
/// this function's name finds every page that is linked to. Put it beside a `<label>` and not inside one.
pub fn manual_link(target: &'static str) -> Html {
    let (page, anchor) = target.split_at(target.find('#').unwrap_or(target.len()));
    let topic = target.rsplit(['/', '#']).next().unwrap_or(target).replace('-', " ");
    let name = format!("The manual on {topic} (opens in a new tab)");
    // The style sheet draws the question mark, so that it is no part of the text that it follows.
    html! {
        <a
            class="manual-link"
            href={format!("manual/{page}.html{anchor}")}
            target="_blank"
            aria-label={name.clone()}
            title={name}
        />
    }
}
