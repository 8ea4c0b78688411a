//! A [`Figure`] at the width that there is, with buttons that save it.

use brittle_base::figure::{Figure, Node, Shape};
use gloo::events::EventListener;
use gloo::utils::{document_element, window};
use web_sys::Element;
use yew::prelude::*;
use yew::virtual_dom::VTag;

use crate::save;

#[derive(Clone, PartialEq, Properties)]
struct Props {
    figure: Figure,
    /// What a saved file says under its title.
    caption: String,
}

/// Figures side by side where they fit.
pub fn all<'a>(figures: impl IntoIterator<Item = &'a Figure>, caption: &str) -> Html {
    let plots: Vec<_> = figures
        .into_iter()
        .map(|figure| html! { <Plot figure={figure.clone()} caption={caption.to_owned()} /> })
        .collect();
    html! { if !plots.is_empty() { <div class="figures">{ for plots }</div> } }
}

/// What to put on an element, and the width at which to draw in it.
#[hook]
pub fn use_width() -> (NodeRef, f64) {
    let (node, width) = (use_node_ref(), use_state_eq(|| 600.0));
    use_effect({
        let (node, width) = (node.clone(), width.setter());
        move || {
            // The drawing is stretched as the page's type is, on a wide screen or a projector.
            let measure = move || {
                let style = window().get_computed_style(&document_element()).ok().flatten();
                let size = style.and_then(|own| own.get_property_value("font-size").ok());
                let zoom = size.map_or(1.0, |own| js_sys::parse_float(&own) / 16.0);
                node.cast::<Element>()
                    .into_iter()
                    .for_each(|own| width.set(f64::from(own.client_width()) / zoom));
            };
            measure();
            let listener = EventListener::new(&window(), "resize", move |_| measure());
            move || drop(listener)
        }
    });
    (node, *width)
}

#[component]
fn Plot(props: &Props) -> Html {
    let ((node, width), figure) = (use_width(), &props.figure);
    html! {
        <figure ref={node} class={classes!("figure", if figure.shape == Shape::Bars { "bars" } else { "lines" })}>
            <figcaption><span>{ &figure.title }</span>{ saves(figure.clone(), props.caption.clone()) }</figcaption>
            { element(figure.draw(width)) }
            <p class="help">{ &figure.note }</p>
        </figure>
    }
}

pub fn element(Node { tag, attributes, children, text }: Node) -> Html {
    let mut own = VTag::new(tag);
    attributes.into_iter().for_each(|(name, value)| own.add_attribute(name, value));
    own.add_children(children.into_iter().map(element).chain((!text.is_empty()).then(|| text.into())));
    own.into()
}

/// The buttons that save a figure.
pub fn saves(figure: Figure, caption: String) -> Html {
    let (id, title) = (figure.id.clone(), figure.title.clone());
    html! { <Saves {id} {title} svg={Callback::from(move |()| figure.svg(&caption))} /> }
}

#[derive(Clone, PartialEq, Properties)]
pub struct File {
    pub id: String,
    pub title: String,
    pub svg: Callback<(), String>,
}

#[component]
pub fn Saves(file: &File) -> Html {
    let has_failed = use_state_eq(|| false);
    let button = |kind: &'static str| {
        let (File { id, title, svg }, has_failed) = (file.clone(), has_failed.setter());
        let label = format!("Save “{title}” as {kind}");
        let onclick = move |_| {
            let (name, svg) = (format!("brittle-{id}.{}", kind.to_lowercase()), svg.emit(()));
            let has_failed = has_failed.clone();
            match kind {
                "SVG" => save::file(&name, &*svg),
                _ => yew::platform::spawn_local(async move {
                    has_failed.set(save::png(&name, &svg).await.is_err())
                }),
            }
        };
        html! { <button class="quiet" aria-label={label} {onclick}>{ kind }</button> }
    };
    html! {
        <span class="saves">
            if *has_failed { <span class="help">{ "This browser would not draw a PNG." }</span> }
            { button("SVG") }{ button("PNG") }
        </span>
    }
}
