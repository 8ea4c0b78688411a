//! [`Curves`] at the width that there is, with their numbers and the buttons that save them.

use std::rc::Rc;

use brittle_base::figure::{Curves, slug};
use brittle_ui::view::figure::{Saves, element, use_width};
use brittle_ui::view::notes::help;
use brittle_ui::view::table::titled;
use yew::prelude::*;

#[derive(PartialEq, Properties)]
struct Props {
    curves: Rc<Curves>,
    /// What a saved file says under its title.
    caption: String,
}

pub fn charts(charts: Vec<Curves>, caption: &str) -> Html {
    let chart = |curves| html! { <Chart curves={Rc::new(curves)} caption={caption.to_owned()} /> };
    charts.into_iter().map(chart).collect()
}

#[component]
fn Chart(Props { curves, caption }: &Props) -> Html {
    let (node, width) = use_width();
    let is_table = use_state(|| false);
    let onclick = {
        let is_table = is_table.clone();
        move |_| is_table.set(!*is_table)
    };
    let svg = {
        let curves = Rc::clone(curves);
        let caption = caption.clone();
        Callback::from(move |()| curves.svg(&caption))
    };
    html! {
        <figure ref={node} class="figure lines">
            <figcaption>
                <span>{ &curves.title }</span>
                <button class="quiet" {onclick}>{ if *is_table { "Chart" } else { "Table" } }</button>
                <Saves id={slug(&curves.title)} title={curves.title.clone()} {svg} />
            </figcaption>
            { if *is_table { titled(&curves.table()) } else { element(curves.draw(width)) } }
            { help(&curves.note) }
        </figure>
    }
}
