//! [`Curves`] at the width that there is, with their numbers and the buttons that save them.

use std::rc::Rc;

use brittle_base::figure::{Curves, slug};
use brittle_ui::view::figure::{Saves, element, use_width};
use brittle_ui::view::table::titled;
use yew::prelude::*;

#[derive(PartialEq, Properties)]
struct Props {
    curves: Rc<Curves>,
    /// What a saved file says under its title.
    caption: String,
}

pub fn all(charts: Vec<Curves>, caption: &str) -> Html {
    charts
        .into_iter()
        .map(|own| html! { <Chart curves={Rc::new(own)} caption={caption.to_owned()} /> })
        .collect()
}

#[component]
fn Chart(Props { curves, caption }: &Props) -> Html {
    let ((node, width), is_table) = (use_width(), use_state(|| false));
    let (saved, caption, turned) = (Rc::clone(curves), caption.clone(), is_table.clone());
    html! {
        <figure ref={node} class="figure lines">
            <figcaption>
                <span>{ &curves.title }</span>
                <button class="quiet" onclick={move |_| turned.set(!*turned)}>{ if *is_table { "Chart" } else { "Table" } }</button>
                <Saves id={slug(&curves.title)} title={curves.title.clone()} svg={Callback::from(move |()| saved.svg(&caption))} />
            </figcaption>
            { if *is_table { titled(&curves.table()) } else { element(curves.draw(width)) } }
            <p class="help">{ &curves.note }</p>
        </figure>
    }
}
